import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect } from 'vitest';

export const manifestOf = ({ corpus }) => JSON.parse(readFileSync(join(corpus, 'export/manifest.json'), 'utf8'));

/** The ids of each document of a split, with its end-of-text token. It goes by the index, as Megatron does. */
export function readTokens({ corpus }, split = 'train') {
  const [index, data] = ['idx', 'bin'].map((kind) => readFileSync(join(corpus, `export/tokens/${split}.${kind}`)));
  const long = (at) => Number(index.readBigInt64LE(at));
  const [size, count] = [{ 4: 4, 8: 2 }[index[17]], long(18)];
  expect([index.toString('latin1', 0, 9), long(9), long(26)]).toEqual(['MMIDIDX\0\0', 1, count + 1]);
  const bounds = Array.from({ length: count + 1 }, (_, at) => long(34 + 12 * count + 8 * at));
  expect([bounds, index.length]).toEqual([[...bounds.keys()], 34 + 20 * count + 8]);
  const sequences = Array.from({ length: count }, (_, at) => {
    const offset = long(34 + 4 * count + 8 * at);
    return Array.from({ length: index.readInt32LE(34 + 4 * at) }, (_, n) => data.readUIntLE(offset + n * size, size));
  });
  expect(sequences.reduce((total, ids) => total + ids.length * size, 0)).toBe(data.length);
  return sequences;
}

/** The texts in the token files of a split, under the default tokenizer. */
export function tokenTexts(space, split = 'train') {
  return readTokens(space, split).map((ids) => {
    expect(ids.at(-1)).toBe(199_999);
    return decode(ids.slice(0, -1));
  });
}
