import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonLine } from '../../pipeline/corpus/files/lines.ts';
import { BLANK_DOCUMENT } from '../../pipeline/corpus/records/document.ts';
import { documentIn, lineOf } from '../../pipeline/corpus/records/document-line.ts';

// biome-ignore format: one list
const PIECES = [
  'a', 'word ', 'é', '字', '🌊', '\n', '\t', '\\', '\\n', '"', '/', '\u0001', '\u2028', ',', ',"text":"', '","markdown":"', '","word_count":',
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
  });
  fc.assert(property, { seed: 18, numRuns: 2000 });
});
