import fc from 'fast-check';
import * as cl100k from 'gpt-tokenizer/encoding/cl100k_base';
import * as o200k from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { byWords } from '../../pipeline/corpus/tokens/word-counts.ts';

const PARTS = [
  ...' \n\r\t/.,:-_("0179aszAé語😀\u0301\u0085\u00a0\u2003\u3000\ufeff\u0000',
  ...['  ', '\n\n', "'s", "'LL", "'", 'word', ' the', 'Camel', '2024', '...', '\ud83d', 'x'.repeat(47)],
];
const texts = fc.array(fc.constantFrom(...PARTS), { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));

test.each(Object.entries({ o200k, cl100k }))('counting by words gives the counts of %s', (_, { countTokens }) => {
  const count = byWords(countTokens);
  fc.assert(
    fc.property(texts, (text) => count(text) === countTokens(text)),
    { seed: 1, numRuns: 5000 },
  );
});

test('long lines that come again, in other company, count the same', () => {
  const count = byWords(o200k.countTokens);
  const lines = fc.array(
    fc.tuple(texts, texts).map((ends) => ends.join(' one mill'.repeat(8))),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(lines, (own) =>
      [own.join('\n\n'), ...own, own.toReversed().join('\n')].every((text) => count(text) === o200k.countTokens(text)),
    ),
    { seed: 1, numRuns: 400 },
  );
});

test('a word is counted once, and counts stay right when the cache has been full', () => {
  let calls = 0;
  const count = byWords((word) => {
    calls++;
    return word.length;
  });
  expect(count(' one two one two one')).toBe(20);
  expect(calls).toBe(2);
  const many = Array.from({ length: 300_000 }, (_, at) => at % 140_000).join(' ');
  expect(count(many)).toBe(many.length);
});
