import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { prose } from '../support/text.ts';
import { applied, checksums, nights, timeless } from './support.ts';

/** Windows refuses to rename a folder in which a file is open. No other system can be made to, so this plays it. */
function holdExport(renames) {
  const reader = { holdsFor: renames };
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (!from.endsWith('export') || reader.holdsFor-- <= 0) return renameSync(from, to);
    throw Object.assign(new Error('EPERM: operation not permitted, rename'), { code: 'EPERM', syscall: 'rename' });
  };
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs.renameSync = renameSync;
    syncBuiltinESMExports();
  });
  return reader;
}

async function edited() {
  const space = nights();
  space.write('notes/a.txt', prose('a'));
  await space.ingest(join(space.folder, 'notes'), { format: 'jsonl' });
  space.write('notes/a.txt', prose('edited', 150));
  return space;
}

test('a reader that holds a file of the export for a moment is waited for', async () => {
  const space = await edited();
  const reader = holdExport(2);
  await space.recrawl();
  expect([reader.holdsFor, space.documents()]).toMatchObject([-1, [{ text: prose('edited', 150) }]]);
});

test('one that keeps holding it ends the run with the cause, and the export is as it was', async () => {
  const space = await edited();
  const before = checksums(join(space.corpus, 'export'));
  const reader = holdExport(Number.POSITIVE_INFINITY);
  await expect(space.recrawl()).rejects.toThrow(/Cannot rename .*export.*has a file open there, close it/);
  expect(checksums(join(space.corpus, 'export'))).toEqual(before);
  reader.holdsFor = 0;
  expect((await space.recrawl()).changes).toMatchObject({ upserts: 1, deletes: 0 });
  expect(applied(space)).toEqual(timeless(space.documents()));
});
