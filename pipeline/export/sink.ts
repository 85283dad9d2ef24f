import type { CatalogRun } from '../catalog/catalog.ts';
import { entriesAfter, type Log, type LogEntry, lastPosition } from '../catalog/log.ts';
import type { Problem } from '../corpus/run/problems.ts';
import type { RunResult } from '../library/types.ts';

/** What the sinks have to tell the user. */
export type Delivered = Partial<Pick<RunResult, 'exported' | 'rewritten' | 'changes' | 'chunks' | 'embeddings'>>;

export interface Delivery {
  /** False if the catalog is as it was when this sink last ran to its end. */
  hasChanged: boolean;
  /**
   * What has changed since then, oldest first: upserts with their whole Document or Chunk, and deletes. A sink whose
   * output has been deleted asks for all of it, with an `after` of 0.
   */
  entries(log: Log, after?: number): Iterable<LogEntry>;
  /** The positions after which they come. At 0 the sink is new, or the log was lost, and its output starts anew. */
  cursor: Record<Log, number>;
  /** What the sinks before it in the list have to tell, once all of them are done. */
  earlier: Promise<Delivered>;
  /** Why the run counts as failed so far. */
  problems: Problem[];
}

/** An output of the corpus. Its cursor on the change log moves on once `write` has returned. */
export interface Sink {
  /** Its cursor is kept under this name. */
  name: string;
  /** After a kill it gets the same entries again, and perhaps later ones, so it must be harmless to repeat. */
  write(run: CatalogRun, delivery: Delivery): Promise<Delivered | undefined>;
}

type Cursor = Record<Log, number> & { revision: string };

export async function deliver(
  run: CatalogRun,
  sink: Sink,
  earlier: Promise<Delivered>,
  problems: Problem[],
): Promise<Delivered | undefined> {
  const { catalog } = run;
  // The sink need not wait for it.
  earlier.catch(() => {});
  const cursor = catalog.setting<Cursor>(`sink ${sink.name}`) ?? { revision: '', documents: 0, chunks: 0 };
  const { revision } = catalog;
  const end: Cursor = {
    revision,
    documents: lastPosition(catalog, 'documents'),
    chunks: lastPosition(catalog, 'chunks'),
  };
  const entries = (log: Log, after = cursor[log]): Iterable<LogEntry> => entriesAfter(catalog, log, after);
  const delivery = { hasChanged: cursor.revision !== revision, entries, cursor, earlier, problems };
  const delivered = await sink.write(run, delivery);
  catalog.set(`sink ${sink.name}`, end);
  return delivered;
}
