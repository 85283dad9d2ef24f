// Which documents go into which shard. They fill the shards in the order in which they were stored.

import type { Catalog } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { AS_RANKED } from '../catalog/pages.ts';
import { sha256 } from '../corpus/records/document.ts';

/** As JSONL. A shard is sorted in memory, and Arrow's offsets end at 2 GiB. */
const SHARD_BYTES = { least: 24 * 2 ** 20, most: 32 * 2 ** 20 };
const NO_END = Number.MAX_SAFE_INTEGER;

/** The exported documents that cite a version from `start` up to just before `end`. */
export interface Span {
  start: number;
  end: number;
  /** The last version that had a say in where it ends, and what the log then held up to there. */
  seen: number;
  stamp: string;
  /** These stand for which Documents and which chunks it holds, in which order. */
  contents: Record<Log, string>;
}

/** For a query that is given a span's `start` and `end`. */
export const IN_SPAN = 'log.cited >= ? and log.cited < ?';

function stampOf(catalog: Catalog, start: number, seen: number): string {
  const stamp = "select count(*) || ' ' || coalesce(max(revision), 0) from documents_log where cited between ? and ?";
  return catalog.value(stamp, start, seen) as string;
}

/**
 * A shard ends before the lowest id in its last stretch, and not where it is full: else one new or lost document would
 * move the ends of all later shards.
 */
function findEnd(catalog: Catalog, start: number): Pick<Span, 'end' | 'seen'> {
  const rows = 'select cited, bytes, substr(id, 1, 8) as lot from documents_log where cited >= ? order by cited';
  let best: { cited: number; lot: string } | undefined;
  let total = 0;
  for (const { cited, bytes, lot } of catalog.each<{ cited: number; bytes: number; lot: string }>(rows, start)) {
    const isFull = total > 0 && total + bytes > SHARD_BYTES.most;
    if ((isFull || total >= SHARD_BYTES.least) && (!best || lot < best.lot)) best = { cited, lot };
    if (isFull && best) return { end: best.cited, seen: cited };
    total += bytes;
  }
  return { end: NO_END, seen: NO_END };
}

function cutSpan(catalog: Catalog, start: number): Span {
  const { end, seen } = findEnd(catalog, start);
  const lists = `select group_concat(record || digest || coalesce(overlay, '')) as documents, group_concat(chunks_digest) as chunks from (
    select (select record from versions where id = cited) as record, digest, overlay, chunks_digest
    from documents_log as log where ${IN_SPAN} order by ${AS_RANKED})`;
  const { documents, chunks } = catalog.get(lists, start, end) as Record<Log, string | null>;
  const contents = { documents: sha256(documents ?? ''), chunks: sha256(chunks ?? '') };
  return { start, end, seen, stamp: stampOf(catalog, start, seen), contents };
}

/** Only the spans in which the log has changed are cut again. An empty corpus has one empty span. */
export function spansOf(catalog: Catalog): Span[] {
  const before = new Map(catalog.setting<{ value: Span[] }>('spans')?.value.map((span) => [span.start, span]));
  return catalog.memo('spans', () => {
    const spans: Span[] = [];
    for (let start = 0; start < NO_END; start = spans[spans.length - 1].end) {
      const known = before.get(start);
      spans.push(known && known.stamp === stampOf(catalog, start, known.seen) ? known : cutSpan(catalog, start));
    }
    return spans;
  });
}
