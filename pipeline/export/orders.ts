// The two orders in which the documents of a split fill its shards.

import type { Catalog } from '../catalog/catalog.ts';
import { AS_RANKED, LOT } from '../catalog/pages.ts';
import { sha256 } from '../corpus/records/document.ts';
import { TRAIN } from '../options/training.ts';

/** A document's place in an order, the length of its line, and the start of its id. */
export interface Placed {
  place: number;
  bytes: number;
  id: string;
}

export interface Order {
  /** The documents from a place on. */
  from(start: number): Iterable<Placed>;
  /** A query and its values: columns of `log`, for a shard of the places from `start` up to just before `end`. */
  select(columns: string, start: number, end: number): [sql: string, ...values: (string | number)[]];
  /** Differs once a document has come, gone or changed between these places. */
  stamp(start: number, last: number): string;
}

const IN_SPLIT = `coalesce(log.split, '${TRAIN}') = ?`;
const ID_DIGITS = 8;

/** Shards are filled as the documents were stored, and each is sorted in dedup's order. A place is a version. */
export function storedOrder(catalog: Catalog, split: string): Order {
  const rows = `from documents_log as log where ${IN_SPLIT} and log.cited >= ?`;
  const stamp = `select count(*) || ' ' || coalesce(max(revision), 0) ${rows} and cited <= ?`;
  return {
    from: (start) =>
      catalog.each(
        `select cited as place, bytes, substr(id, 1, ${ID_DIGITS}) as id ${rows} order by cited`,
        split,
        start,
      ),
    select: (columns, start, end) => [
      `select ${columns} ${rows} and log.cited < ? order by ${AS_RANKED}`,
      split,
      start,
      end,
    ],
    stamp: (start, last) => catalog.value(stamp, split, start, last) as string,
  };
}

/** The log's positions, lengths and ids of a split, and in `sorted` their indexes by the hash. It takes 40 bytes a document. */
function shuffle(
  catalog: Catalog,
  split: string,
  seed: number,
): Record<'positions' | 'lengths' | 'ids' | 'sorted', number[]> {
  const rows = `select position, log.bytes, log.id, ${LOT} as lot
    from documents_log as log cross join versions on versions.id = log.cited where ${IN_SPLIT}`;
  type Row = Record<'position' | 'bytes', number> & Record<'id' | 'lot', string>;
  const [positions, lengths, ids, draws]: number[][] = [[], [], [], []];
  for (const { position, bytes, id, lot } of catalog.each<Row>(rows, split)) {
    positions.push(position);
    lengths.push(bytes);
    ids.push(Number.parseInt(id.slice(0, ID_DIGITS), 16));
    draws.push(Number.parseInt(sha256(`shuffle ${seed} ${lot}`).slice(0, 13), 16));
  }
  const sorted = [...positions.keys()].sort((a, b) => draws[a] - draws[b] || ids[a] - ids[b]);
  return { positions, lengths, ids, sorted };
}

/** By a hash of the seed and each document's lot. A place is a row's number. Nothing is drawn until it is needed. */
export function shuffledOrder(catalog: Catalog, split: string, seed: number): Order {
  let drawn: ReturnType<typeof shuffle> | undefined;
  let stamp: string | undefined;
  const draw = (): ReturnType<typeof shuffle> => (drawn ??= shuffle(catalog, split, seed));
  return {
    *from(start) {
      const { lengths, ids, sorted } = draw();
      for (let place = start; place < sorted.length; place++) {
        const at = sorted[place];
        yield { place, bytes: lengths[at], id: ids[at].toString(16).padStart(ID_DIGITS, '0') };
      }
    },
    select(columns, start, end) {
      const { positions, sorted } = draw();
      return [
        `select ${columns} from json_each(?) as drawn cross join documents_log as log on position = drawn.value order by drawn.key`,
        JSON.stringify(sorted.slice(start, end).map((at) => positions[at])),
      ];
    },
    // One new document moves the places of all that follow it.
    stamp: () => (stamp ??= `${storedOrder(catalog, split).stamp(0, Number.MAX_SAFE_INTEGER)} by ${seed}`),
  };
}
