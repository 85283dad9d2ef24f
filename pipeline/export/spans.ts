// Which documents go into which shard.

import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import type { Log } from '../catalog/log.ts';
import { sha256 } from '../corpus/records/document.ts';
import { type Order, shuffledOrder, storedOrder } from './orders.ts';

/** As JSONL. A shard is sorted in memory, and Arrow's offsets end at 2 GiB. */
const SHARD_BYTES = { least: 24 * 2 ** 20, most: 32 * 2 ** 20 };
const NO_END = Number.MAX_SAFE_INTEGER;

/** The documents of a split whose places in its order run from `start` up to just before `end`. */
interface Cut {
  split: string;
  /** Counts from 0 in each split. */
  number: number;
  start: number;
  end: number;
  /** The last place that had a say in where it ends, and what the log then held up to there. */
  seen: number;
  stamp: string;
  /** These stand for which Documents and which chunks it holds, in which order. */
  contents: Record<Log, string>;
}

export interface Span extends Cut {
  /** For each of its documents, in the order of the shard's rows, a column of the log or a list of several. */
  list<T>(...columns: string[]): T[];
}

/**
 * A shard ends before the lowest id in its last stretch, and not where it is full: else one new or lost document would
 * move the ends of all later shards.
 */
function findEnd(order: Order, start: number): Pick<Cut, 'end' | 'seen'> {
  let best: { place: number; id: string } | undefined;
  let total = 0;
  for (const { place, bytes, id } of order.from(start)) {
    const isFull = total > 0 && total + bytes > SHARD_BYTES.most;
    if ((isFull || total >= SHARD_BYTES.least) && (!best || id < best.id)) best = { place, id };
    if (isFull && best) return { end: best.place, seen: place };
    total += bytes;
  }
  return { end: NO_END, seen: NO_END };
}

function cutSpan(catalog: Catalog, order: Order, start: number): Omit<Cut, 'split' | 'number'> {
  const { end, seen } = findEnd(order, start);
  const columns = '(select record from versions where versions.id = cited) as record, digest, overlay, chunks_digest';
  const [rows, ...values] = order.select(columns, start, end);
  const lists = `select group_concat(record || digest || coalesce(overlay, '')) as documents, group_concat(chunks_digest) as chunks from (${rows})`;
  const { documents, chunks } = catalog.get(lists, ...values) as Record<Log, string | null>;
  const contents = { documents: sha256(documents ?? ''), chunks: sha256(chunks ?? '') };
  return { start, end, seen, stamp: order.stamp(start, seen), contents };
}

/** Only the spans in which the log has changed are cut again. An empty split has one empty span. */
export function spansOf({ catalog, options: { shuffle } }: CatalogRun, splits: string[]): Span[] {
  const orders = new Map(
    splits.map((split) => [
      split,
      shuffle === null ? storedOrder(catalog, split) : shuffledOrder(catalog, split, shuffle),
    ]),
  );
  const before = new Map(
    catalog.setting<{ value: Cut[] }>('spans')?.value.map((cut) => [`${cut.split} ${cut.start}`, cut]),
  );
  const cutAll = (): Cut[] =>
    [...orders].flatMap(([split, order]) => {
      const cuts: Cut[] = [];
      for (let start = 0; start < NO_END; start = cuts[cuts.length - 1].end) {
        const known = before.get(`${split} ${start}`);
        const cut = known && known.stamp === order.stamp(start, known.seen) ? known : cutSpan(catalog, order, start);
        cuts.push({ ...cut, split, number: cuts.length });
      }
      return cuts;
    });
  return catalog.memo('spans', cutAll, splits, shuffle).map((cut) => ({
    ...cut,
    list(...columns) {
      const [rows, ...values] = (orders.get(cut.split) as Order).select(columns.join(), cut.start, cut.end);
      const item = columns.length > 1 ? `json_array(${columns.join()})` : columns[0];
      return JSON.parse(catalog.value(`select json_group_array(${item}) from (${rows})`, ...values) as string);
    },
  }));
}
