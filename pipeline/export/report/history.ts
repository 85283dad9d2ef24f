import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readLines } from '../../corpus/files/lines.ts';
import type { ChangesResult } from '../changes/index.ts';
import { changeNumbers, changePath } from '../changes/ledger.ts';
import type { ChangeCounts } from './data.ts';

const LAST_FILES = 30;
const DELETE = '{"op":"delete"';

/** A change file only ever changes by losing lines, so its size tells whether a count still holds. */
type Counted = ChangeCounts & { bytes: number };

async function countChanges(path: string): Promise<Omit<ChangeCounts, 'file'>> {
  const counts = { upserts: 0, deletes: 0 };
  for await (const lines of readLines(path))
    for (const line of lines) counts[line.toString('latin1', 0, DELETE.length) === DELETE ? 'deletes' : 'upserts']++;
  return counts;
}

/** What the last change files hold, oldest first. They hold whole documents, so the counts are kept for next time. */
export async function changeHistory(layout: Layout, latest: ChangesResult): Promise<ChangeCounts[]> {
  const cache = join(layout.cache, 'change-counts');
  const known = readCached<Counted[]>(cache, []);
  const history: Counted[] = [];
  for (const number of changeNumbers(layout).slice(-LAST_FILES)) {
    const path = changePath(layout, number);
    const file = basename(path);
    const bytes = statSync(path).size;
    const { upserts, deletes } =
      path === latest.file
        ? latest
        : (known.find((counted) => counted.file === file && counted.bytes === bytes) ?? (await countChanges(path)));
    history.push({ file, bytes, upserts, deletes });
  }
  if (JSON.stringify(history) !== JSON.stringify(known)) await writeCached(cache, history);
  return history.map(({ bytes: _, ...counts }) => counts);
}
