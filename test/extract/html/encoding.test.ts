import { getEncoding } from 'encoding-sniffer';
import { expect, test } from 'vitest';
import { encodingOf } from '../../../pipeline/corpus/records/raw-page.ts';

test('the search for a charset stops early, with the answer of a search to its end', () => {
  const starts = ['', '\xef\xbb\xbf', '\xff\xfe', '<\0?\0x\0', '<?xml version="1.0" encoding="koi8-r"?>'];
  const found = new Set();
  for (const start of starts)
    for (const label of [undefined, 'shift_jis', 'no-such-thing'])
      for (const length of [0, 200, 225, 235, 245, 500, 65500, 65530]) {
        const metas = '<meta charset="none"><meta charset="iso-8859-2"><meta charset="gbk">';
        const body = Buffer.from(`${start}${' '.repeat(length)}${metas}`, 'latin1');
        const whole = getEncoding(body, {
          transportLayerEncodingLabel: label,
          maxBytes: 65536,
          defaultEncoding: 'utf-8',
        });
        expect(encodingOf(body, label ? `text/html; charset=${label}` : 'text/html')).toBe(whole);
        found.add(whole);
      }
  expect(found).toEqual(new Set(['UTF-8', 'UTF-16LE', 'KOI8-R', 'Shift_JIS', 'ISO-8859-2']));
});
