import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDamage } from '../../pipeline/corpus/errors.ts';
import { LineReader, LineWriter, linesFile } from '../../pipeline/corpus/files/members.ts';
import { workspace } from '../support/corpus.ts';

async function written(base, packing, lines) {
  const writer = new LineWriter(base, packing);
  for (const line of lines) writer.add(Buffer.from(line));
  await writer.commit();
  return new LineReader(base);
}

const lines = fc.array(
  fc.tuple(fc.string(), fc.constantFrom(0, 1, 1, 1, 100, 30_000)).map(([text, times]) => text.repeat(times)),
  { maxLength: 100, size: 'max' },
);

test.each(['quick', 'small'])('any line of a %s file is read by itself, and none past the last', async (packing) => {
  const base = join(workspace().folder, 'part');
  await fc.assert(
    fc.asyncProperty(lines, async (own) => {
      const reader = await written(base, packing, own);
      const backwards = [...own.keys()].reverse().map((at) => reader.at(at).toString());
      expect(backwards.reverse()).toEqual(own);
      expect(() => reader.at(own.length)).toThrow(RangeError);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test.each(['quick', 'small'])('a changed byte in a %s file is damage, and never another text', async (packing) => {
  const base = join(workspace().folder, 'part');
  await written(base, packing, ['The mill stands by the weir.']);
  const bytes = readFileSync(linesFile(base));
  bytes[12] ^= 1;
  writeFileSync(linesFile(base), bytes);
  await expect(async () => new LineReader(base).at(0)).rejects.toSatisfy(isDamage);
});
