import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { readLines } from '../../corpus/files/lines.ts';
import { Feed } from '../changes/feed.ts';
import type { ChangesResult } from '../changes/files.ts';
import type { ChangeCounts } from './data.ts';

const LAST_FILES = 30;
const DELETE = '{"op":"delete"';
/** Inside a JSON string its quotes would be escaped, so this is only ever the field. */
const FETCHED_AT = '"fetched_at":"';

/** A change file only ever changes by losing lines, so its size tells whether a count still holds. */
type Counted = ChangeCounts & { bytes: number };

/** Its `asOf` is the newest fetch among the file's upserts. */
async function countChanges(path: string): Promise<Omit<ChangeCounts, 'file'>> {
  const counts = { upserts: 0, deletes: 0 };
  let newest = '';
  for await (const lines of readLines(path)) {
    for (const line of lines) {
      const isDelete = line.toString('latin1', 0, DELETE.length) === DELETE;
      counts[isDelete ? 'deletes' : 'upserts']++;
      if (isDelete) continue;
      const start = line.lastIndexOf(FETCHED_AT) + FETCHED_AT.length;
      const fetchedAt = line.toString('latin1', start, line.indexOf('"', start));
      if (fetchedAt > newest) newest = fetchedAt;
    }
  }
  return { ...counts, asOf: newest || null };
}

/**
 * What the last change files hold, oldest first. They hold whole documents, so the counts are kept for next time.
 *
 * A change file has no date in it, and `forget` or a copy changes its mtime. So a new one is dated by `lastAttempt`,
 * the crawl's last request, which is kept with its counts. If that is lost, it is dated by the pages in it.
 */
export async function changeHistory(
  { layout, catalog }: CatalogRun,
  latest: ChangesResult,
  lastAttempt: string | null,
): Promise<ChangeCounts[]> {
  const known = catalog.setting<Counted[]>('change counts') ?? [];
  const history: Counted[] = [];
  for (const path of new Feed(layout, 'documents').paths().slice(-LAST_FILES)) {
    const file = basename(path);
    const bytes = statSync(path).size;
    if (path === latest.file) {
      history.push({ file, bytes, upserts: latest.upserts, deletes: latest.deletes, asOf: lastAttempt });
      continue;
    }
    const before = known.find((counted) => counted.file === file);
    const { upserts, deletes, asOf = null } = before?.bytes === bytes ? before : await countChanges(path);
    history.push({ file, bytes, upserts, deletes, asOf: before?.asOf ?? asOf });
  }
  catalog.set('change counts', history);
  return history.map(({ bytes: _, ...counts }) => counts);
}
