// A cursor names a position in a log, and the commit that it belongs to. A corpus that has come back from a backup, or
// has lost its catalog, gives that position another commit.

import type { Catalog } from '../catalog/catalog.ts';
import { entriesAfter, type Log, openLog } from '../catalog/log.ts';
import { HistoryError, UsageError } from '../corpus/errors.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import type { ChangesOptions } from './types.ts';

function tokenAt(catalog: Catalog, log: Log, position: number): { token: string; end: number } | undefined {
  return catalog.get(`select token, ${log} as end from commits where ${log} >= ? order by number limit 1`, position);
}

function positionOf(catalog: Catalog, log: Log, cursor: string): number {
  const [, named, position, token] = /^(documents|chunks)-(\d+)-(\w+)$/.exec(cursor) ?? [];
  if (named !== log) throw new UsageError(`after needs a cursor that readChanges has given for ${log}.`);
  if (tokenAt(catalog, log, Number(position))?.token === token) return Number(position);
  throw new HistoryError(
    `The history of ${catalog.layout.root} does not continue the cursor ${cursor}: the corpus was restored from a backup or made anew, or its catalog was lost. Empty your index, and read again without a cursor.`,
  );
}

export function* readChanges(
  corpus: string,
  { after, chunks, signal }: ChangesOptions,
): Generator<{ cursor: string; change: never }> {
  const log = chunks ? 'chunks' : 'documents';
  const catalog = openLog(layoutOf(corpus));
  try {
    let commit = { token: '', end: -1 };
    for (const { position, op, line } of entriesAfter(
      catalog,
      log,
      after == null ? 0 : positionOf(catalog, log, after),
    )) {
      signal?.throwIfAborted();
      if (position > commit.end) commit = tokenAt(catalog, log, position) as typeof commit;
      yield { cursor: `${log}-${position}-${commit.token}`, change: { op, ...JSON.parse(line.toString()) } as never };
    }
  } finally {
    catalog.close();
  }
}
