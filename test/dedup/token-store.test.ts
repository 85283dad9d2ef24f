import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { versionAt } from '../../pipeline/corpus/records/parts.ts';
import { TokenStore } from '../../pipeline/dedup/token-store.ts';
import { workspace } from '../support/corpus.ts';

test('tokens that memory cannot hold come back from a file, which goes at the end', () => {
  const folder = join(workspace().folder, 'sign');
  const store = new TokenStore(folder, { versions: 4, tokens: 40 });
  const numbers = [...Array(30).keys()];
  const versionOf = (number) => versionAt(1 + (number % 3), 2000 * number);
  const tokensOf = (number, isMarked) => ({
    marked: Int32Array.from({ length: 3 * number }, (_, at) => -at * number),
    facts: isMarked ? [2 ** 32 - 1, number] : undefined,
  });
  for (const isMarked of [false, true]) {
    for (const number of numbers) store.set(versionOf(number), tokensOf(number, isMarked));
    for (const number of numbers) expect(store.get(versionOf(number))).toMatchObject(tokensOf(number, isMarked));
  }
  expect([store.get(versionAt(1, 1)), readdirSync(folder).length]).toEqual([undefined, 1]);
  store.close();
  expect(readdirSync(folder)).toEqual([]);
});
