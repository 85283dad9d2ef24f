import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packWords, unpackWords } from '../../pipeline/dedup/against/packed-words.ts';
import { mix } from '../../pipeline/dedup/tokens.ts';

/** So many marked hashes, from a vocabulary of this size. */
const wordsOf = (length, vocabulary) =>
  Int32Array.from({ length }, (_, at) => (mix(at) >>> 0) % vocabulary).map((word) => (mix(word) & ~7) | (word % 5));

test('packed words come back as they were', () => {
  const vocabularies = fc.constantFrom(1, 33, 65, 500, 8192, 20_000);
  fc.assert(
    fc.property(fc.constantFrom(0, 1, 100, 40_000), vocabularies, (length, vocabulary) => {
      const words = wordsOf(length, vocabulary);
      return unpackWords(packWords(words), length).join() === words.join();
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a repeated word takes a byte, and bytes that end early are refused', () => {
  const packed = packWords(wordsOf(1000, 10));
  expect(packed.length).toBe(10 * 4 + 990);
  expect(() => unpackWords(packed.subarray(0, -1), 1000)).toThrow(RangeError);
});
