import type { Catalog } from '../catalog/catalog.ts';
import type { Place } from '../catalog/log.ts';
import { outOfStep, PLACE } from '../catalog/log.ts';
import { codeOf } from '../corpus/errors.ts';
import { segmentOf } from '../corpus/records/parts.ts';
import type { Run } from '../corpus/run/context.ts';
import type { Executor } from '../corpus/run/units.ts';
import type { ChunkSize } from '../export/chunks/cut.ts';
import { storedSettings } from '../options/settings.ts';
import { DEFAULT_TOKENIZER, findTokenizer } from '../options/tokenizer.ts';
import type { ChunksInput, Followed, Wanted } from './tasks.ts';
import { hasChunks } from './tasks.ts';

// Follows the change log for an output that holds chunks and keeps its cursor itself: the index, or a pushed table.

/** Of the Documents' lines, which hold a text twice. */
const BATCH = { bytes: 2 ** 21, documents: 1000 };
const DEFAULT_SIZE: ChunkSize = { chunk: 512, chunkOverlap: 0 };

/** All entries up to `position` are applied as they were at that commit. Its token tells one history from another. */
export interface Cursor {
  commit: number;
  token: string;
  position: number;
}

export interface Batch<Prepared> {
  /** The ids of the documents that have left. They go before the others are written. */
  removed: string[];
  documents: Prepared[];
  /** To be stored with this batch. */
  cursor: Cursor | null;
}

export interface Follower extends Pick<Run, 'config' | 'signal' | 'emit'> {
  /** A snapshot. */
  catalog: Catalog;
  executor: Pick<Executor, 'width' | 'runHere'>;
}

export interface Output {
  name: 'index' | 'push';
  cursor: Cursor | null;
  /** The `stamp` that it holds for a document. */
  stampOf?(id: string): string | undefined;
}

export function endOfLog(catalog: Catalog): Cursor {
  return catalog.get(
    'select number as "commit", token, documents as position from commits order by number desc limit 1',
  ) as Cursor;
}

/** False once the corpus has come back from a backup, or has lost its catalog. */
export function continues(catalog: Catalog, cursor: Cursor | null | undefined): cursor is Cursor {
  return Boolean(cursor && catalog.value('select token from commits where number = ?', cursor.commit) === cursor.token);
}

/** For an output whose cursor is of no use: those of its documents that are not exported. */
export function strangers(catalog: Catalog, held: Iterable<string>): string[] {
  const left = new Set(held);
  if (left.size > 0)
    for (const { id } of catalog.each<{ id: string }>('select id from documents_log where digest is not null'))
      left.delete(id);
  return [...left];
}

/** How to cut a document whose chunks are not in the cache: as the corpus would, or else at 512 tokens. */
async function cuttingOf({ catalog, config }: Follower): Promise<Pick<ChunksInput, 'size' | 'tokenizer'>> {
  const settings = storedSettings(config);
  const { chunk, chunkOverlap } = settings;
  if (chunk === null) return { size: DEFAULT_SIZE, tokenizer: DEFAULT_TOKENIZER };
  const isCached = catalog.parts().every((part) => hasChunks(catalog.layout, part));
  const tokenizer = isCached ? null : await findTokenizer(catalog.layout, config, settings);
  return { size: { chunk, chunkOverlap }, tokenizer: tokenizer ?? DEFAULT_TOKENIZER };
}

type Entry = Place & Wanted & { position: number; id: string; bytes: number | null };

function* inBatches(entries: Iterable<Entry>): Generator<Entry[]> {
  let [batch, bytes]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.bytes ?? 0;
    if (bytes < BATCH.bytes && batch.length < BATCH.documents) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** What has changed since a cursor that the log continues, or else all there is. Threads work ahead on it. */
export async function* follow<Prepared extends Followed>(
  follower: Follower,
  { name, cursor, stampOf }: Output,
): AsyncGenerator<Batch<Prepared>> {
  const { catalog, executor, signal, emit } = follower;
  const end = endOfLog(catalog);
  const [since, after] = [cursor?.commit ?? 0, cursor?.position ?? 0];
  // A document keeps its position if only its chunks or its source have changed.
  const changed = `from documents_log as log where position in (
    select position from documents_log where position > ?2
    union all select position from documents_log where cited is not null and revision > ?1 and position <= ?2)`;
  const total = catalog.value(`select count(*) ${changed}`, since, after) as number;
  const entries = `select position, id, digest, bytes, chunks_digest, ${PLACE} ${changed} order by position`;
  const cutting = await cuttingOf(follower);
  const parts = catalog.parts();

  const prepare = async (batch: Entry[]): Promise<Batch<Prepared> & { count: number }> => {
    const kept = batch.filter(({ digest }) => digest !== null);
    if (kept.some(({ is_there }) => !is_there)) throw outOfStep(catalog);
    const segments = new Set(kept.map(({ current }) => segmentOf(current)));
    const input: ChunksInput = {
      ...cutting,
      parts: parts.filter(({ segment }) => segments.has(segment)),
      wanted: kept.map((entry) => ({ ...entry, held: stampOf?.(entry.id) })).sort((a, b) => a.current - b.current),
    };
    const { position } = batch[batch.length - 1];
    return {
      removed: batch.flatMap(({ id, digest }) => (digest === null ? id : [])),
      documents: kept.length > 0 ? await executor.runHere<Prepared[]>(name, input, []) : [],
      cursor: position > after ? { ...end, position } : cursor,
      count: batch.length,
    };
  };

  const ahead: ReturnType<typeof prepare>[] = [];
  let done = 0;
  const next = async (): Promise<Batch<Prepared>> => {
    const batch = await (ahead.shift() as ReturnType<typeof prepare>);
    signal.throwIfAborted();
    done += batch.count;
    emit({ type: 'progress', stage: name, done, total });
    return batch;
  };
  try {
    for (const batch of inBatches(catalog.each<Entry>(entries, since, after))) {
      const work = prepare(batch);
      // Its failure is thrown when its turn has come.
      work.catch(() => {});
      if (ahead.push(work) > executor.width) yield await next();
    }
    while (ahead.length > 0) yield await next();
  } catch (error) {
    // A run has removed the files that the snapshot names.
    throw codeOf(error) === 'ENOENT' ? outOfStep(catalog) : error;
  } finally {
    await Promise.allSettled(ahead);
  }
  yield { removed: [], documents: [], cursor: end };
}
