import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseBands, equalBytes, SIGNATURE_WORDS, sign } from '../../pipeline/dedup/minhash.ts';
import { jaccard } from '../../pipeline/dedup/shingles.ts';
import { hashTokens } from '../../pipeline/dedup/tokens.ts';
import { plantedPairs, trueJaccard } from './pairs.ts';

const tokens = (text) => hashTokens(text).slice();

function estimate(a, b) {
  const [left, right] = [a, b].map((text) => {
    const signature = new Uint32Array(SIGNATURE_WORDS);
    sign(tokens(text), signature);
    return signature;
  });
  return left.reduce((equal, word, at) => equal + equalBytes(word, right[at]), 0) / 128;
}

test('words are the same whatever their case and punctuation, and numbers are words', () => {
  expect(tokens('Größe, МИР — again!')).toEqual(tokens('größe мир again'));
  expect(tokens('row 12')).not.toEqual(tokens('row 13'));
  expect(tokens('… !!')).toHaveLength(0);
});

test('each character of a script without spaces is a word', () => {
  expect(tokens('東京は abc晴れ𠮷😀')).toEqual(tokens('東 京 は abc 晴 れ 𠮷 😀'));
  expect(tokens('東京は abc晴れ𠮷😀')).toHaveLength(8);
});

test('the similarity is that of the sets of shingles', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 60, size: 'max' }).map((words) => words.join(' '));
  fc.assert(
    fc.property(text, text, (a, b) => jaccard(tokens(a), tokens(b)) === trueJaccard(a, b)),
    { seed: 1, numRuns: 500 },
  );
});

test('equal bytes are counted', () => {
  const bytes = fc.uint8Array({ minLength: 8, maxLength: 8, max: 255 }).map((all) => all.map((byte) => byte & 0x81));
  fc.assert(
    fc.property(bytes, (all) => {
      const [a, b] = new Uint32Array(all.buffer);
      return equalBytes(a, b) === [0, 1, 2, 3].filter((at) => all[at] === all[at + 4]).length;
    }),
    { seed: 2 },
  );
});

test('signatures estimate the similarity without bias', () => {
  const errors = plantedPairs(0.6, 400).map(({ a, b, similarity }) => estimate(a, b) - similarity);
  expect(Math.abs(errors.reduce((sum, error) => sum + error) / errors.length)).toBeLessThan(0.01);
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(0.18);
});

test('a lower threshold gets narrower bands', () => {
  expect([0.7, 0.8, 0.9].map(chooseBands)).toEqual([
    { bands: 32, width: 4 },
    { bands: 21, width: 6 },
    { bands: 14, width: 9 },
  ]);
});
