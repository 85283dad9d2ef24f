import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonLine } from '../../pipeline/corpus/files/lines.ts';
import { BLANK_DOCUMENT } from '../../pipeline/corpus/records/document.ts';
import { documentIn, lineOf, lineWith, overlaid } from '../../pipeline/corpus/records/document-line.ts';

// biome-ignore format: one list
const PIECES = [
  'a', 'word ', 'é', '字', '🌊', '\n', '\t', '\\', '\\n', '"', '/', '\u0001', '\u2028', '\u0085', '’', '\ufffd', '\r', '\u007f',
  ',', ',"token_count":', ',"text":"', '","markdown":"', '","word_count":',
];
const text = fc.string({ unit: fc.constantFrom(...PIECES) });

test('a Document is written as JSON writes it, and read back, whatever its texts hold', () => {
  const property = fc.property(text, text, fc.option(text), text, (title, plain, markdown, extra) => {
    const document = { ...BLANK_DOCUMENT, title, license: title, text: plain, markdown: markdown ?? plain, extra };
    const line = lineOf(document);
    expect(String(line)).toBe(jsonLine(document));

    const read = documentIn(line);
    const { escaped, ...others } = read;
    expect({ ...others, text: read.text, markdown: read.markdown }).toEqual(document);
    const target = Buffer.alloc(3 + escaped.text.bytes.length);
    expect(target.toString('utf8', 3, escaped.text.writeTo(target, 3))).toBe(plain);

    const chosen = { title, text: plain, markdown: document.markdown, extra };
    expect(String(lineWith(read, Object.keys(chosen)))).toBe(jsonLine(chosen));
    for (const fields of [{ source: extra }, { opt_outs: ['noai'], token_count: 3 }, { requested_url: `${extra}.` }])
      expect(String(Buffer.concat(overlaid(line, fields)))).toBe(jsonLine({ ...document, ...fields }));
  });
  fc.assert(property, { seed: 18, numRuns: 2000 });
});

test.each(['half \ud83c a wave', '"\n'.repeat(100_000)])('so is one with a lone surrogate, or many escapes', (own) => {
  const document = { ...BLANK_DOCUMENT, text: own, markdown: `${own}!` };
  expect(String(lineOf(document)) === jsonLine(document)).toBe(true);
});
