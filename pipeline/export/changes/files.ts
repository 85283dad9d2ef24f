import { setImmediate } from 'node:timers/promises';
import type { Catalog, CatalogRun } from '../../catalog/catalog.ts';
import { entriesAfter, type Log, lastPosition } from '../../catalog/log.ts';
import { isTemporary, sweep, writeAtomic } from '../../corpus/files/atomic.ts';
import type { RunResult } from '../../library/types.ts';
import type { Sink } from '../sink.ts';
import { statisticsOf } from '../statistics.ts';
import { Feed } from './feed.ts';

const LINES_BETWEEN_PAUSES = 256;
/** These take the place of a line's opening brace. */
const STARTS = { upsert: Buffer.from('{"op":"upsert",'), delete: Buffer.from('{"op":"delete",') };
const NEWLINE = Buffer.from('\n');

export type ChangesResult = NonNullable<RunResult['changes']>;

/** Writes what the log holds after the last change file, whatever caused it. The file gets its name once the export is `swapped` in. */
async function writeNext(
  { catalog, signal }: CatalogRun,
  feed: Feed,
  swapped: Promise<unknown>,
): Promise<ChangesResult> {
  const { log } = feed;
  const note = (file: { number: number; position: number }): void => {
    catalog.insert('change_files', [{ log, ...file }], 'on conflict do nothing');
    catalog.set(`next ${log} file`, null);
  };
  sweep(feed.folder, isTemporary);
  const last = feed.last(catalog);
  note(last);
  const next = { number: last.number + 1, position: lastPosition(catalog, log) };
  const counts = { upserts: 0, deletes: 0 };
  if (next.position === last.position) return { file: null, ...counts };

  await writeAtomic(feed.path(next.number), async (output) => {
    for (const { op, pieces } of entriesAfter(catalog, log, last.position)) {
      if (++counts[`${op}s`] % LINES_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
      output.write(STARTS[op]);
      for (let at = 0; at < pieces.length; at++) output.write(at === 0 ? pieces[0].subarray(1) : pieces[at]);
      output.write(NEWLINE);
    }
    await swapped;
    catalog.set(`next ${log} file`, next);
    catalog.sync();
  });
  note(next);
  return { file: feed.path(next.number), ...counts };
}

function countEntries(catalog: Catalog, log: Log, after: number): ChangesResult {
  const counts = `select count(digest) as upserts, count(*) - count(digest) as deletes from ${log}_log where position > ?`;
  return { file: null, ...(catalog.get(counts, after) as Omit<ChangesResult, 'file'>) };
}

/**
 * `changes/` and `changes/chunks/`. A file and its place in the log must be noted as one, so these keep their own
 * cursors. Under `--changes off` those stay behind, and the first file afterwards leaves no gap.
 */
export const changeFiles: Sink = {
  name: 'change files',
  async write(run, { cursor, earlier }) {
    const { layout, catalog, options } = run;
    const follow = async (log: Log): Promise<ChangesResult> => {
      const feed = new Feed(layout, log);
      if (options.changes === 'on') return writeNext(run, feed, earlier);
      // A log that was restored begins with what the change files have announced already.
      return countEntries(catalog, log, Math.max(cursor[log], feed.last(catalog).position));
    };
    const [changes, chunks] = [await follow('documents'), await follow('chunks')];
    const hasChunks = options.chunk !== null || chunks.deletes > 0;
    return { changes, ...(hasChunks && { chunks: { exported: statisticsOf(catalog).chunks, ...chunks } }) };
  },
};
