import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDamage } from '../../pipeline/corpus/errors.ts';
import { LineReader, LineWriter, memberFiles } from '../../pipeline/corpus/files/members.ts';
import { readJsonl, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { prose } from '../support/text.ts';

async function written(base, kind, lines) {
  const writer = new LineWriter(base, kind);
  for (const line of lines) writer.add(Buffer.from(line));
  await writer.commit();
  return new LineReader(base, kind);
}

const lines = fc.array(
  fc.tuple(fc.string(), fc.constantFrom(0, 1, 1, 1, 100, 30_000)).map(([text, times]) => text.repeat(times)),
  { maxLength: 100, size: 'max' },
);

test.each(['documents', 'chunks'])(
  'any line of a file of %s is read by itself, and none past the last',
  async (kind) => {
    const base = join(workspace().folder, 'part');
    await fc.assert(
      fc.asyncProperty(lines, async (own) => {
        const reader = await written(base, kind, own);
        const backwards = [...own.keys()].reverse().map((at) => reader.at(at).toString());
        expect(backwards.reverse()).toEqual(own);
        expect(() => reader.at(own.length)).toThrow(RangeError);
      }),
      { seed: 1, numRuns: 12 },
    );
  },
);

test.each(['documents', 'chunks'])('a changed byte in a file of %s is damage, and never another text', async (kind) => {
  const base = join(workspace().folder, 'part');
  await written(base, kind, ['The mill stands by the weir.']);
  const [path] = memberFiles(base, kind);
  const bytes = readFileSync(path);
  bytes[12] ^= 1;
  writeFileSync(path, bytes);
  await expect(async () => new LineReader(base, kind).at(0)).rejects.toSatisfy(isDamage);
});

test('extracted/*.jsonl.gz has a Document for every page, for any reader of gzip', async () => {
  const space = workspace();
  const texts = Array.from({ length: 40 }, (_, at) => (at === 0 ? 'Too short.' : prose(at)));
  await space.ingest(space.write('rows.jsonl', jsonl(texts.map((text) => ({ text })))), { until: 'extract' });
  const folder = join(space.corpus, 'extracted');
  const files = readdirSync(folder).filter((name) => name.endsWith('.jsonl.gz'));
  expect(files.flatMap((name) => readJsonl(join(folder, name))).map(({ text }) => text)).toEqual(texts);
});
