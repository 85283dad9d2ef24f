import { Table } from '../corpus/files/table.ts';

/**
 * A bucket offers only its first few kept documents. A crowded bucket is a shared template, and two documents
 * that are near beyond their template meet in an uncrowded one too. This keeps the work linear.
 */
const KEPT_IN_BUCKET = 24;

/** For each document, the kept documents that share an LSH bucket with it. */
export class Neighbours {
  /** A document's memberships run from its start to the next document's. */
  readonly #starts: Uint32Array;
  readonly #buckets: Uint32Array;
  /** Each bucket's kept candidates, as a list linked through the memberships. Zero ends it. */
  readonly #heads: Uint32Array;
  readonly #next: Uint32Array;
  readonly #candidates: Uint32Array;
  readonly #sizes: Uint8Array;

  /** `paths` are the files of the `buckets` units. Each is read twice, so that only one is in memory. */
  constructor(documents: number, paths: string[]) {
    const starts = new Uint32Array(documents + 2);
    for (const path of paths) {
      const members = Table.read(path);
      for (let row = 0; row < members.length; row++) starts[members.get(row, 0) + 2]++;
    }
    for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];

    this.#buckets = new Uint32Array(starts[documents + 1]);
    let buckets = 0;
    for (const path of paths) {
      const members = Table.read(path);
      const first = buckets;
      for (let row = 0; row < members.length; row++) {
        this.#buckets[starts[members.get(row, 0) + 1]++] = first + members.get(row, 1);
        buckets = Math.max(buckets, first + members.get(row, 1) + 1);
      }
    }
    this.#starts = starts;
    this.#heads = new Uint32Array(buckets);
    this.#sizes = new Uint8Array(buckets);
    this.#next = new Uint32Array(this.#buckets.length);
    this.#candidates = new Uint32Array(this.#buckets.length);
  }

  of(document: number): Set<number> {
    const found = new Set<number>();
    for (let at = this.#starts[document]; at < this.#starts[document + 1]; at++) {
      for (let link = this.#heads[this.#buckets[at]]; link !== 0; link = this.#next[link - 1])
        found.add(this.#candidates[link - 1]);
    }
    return found;
  }

  keep(document: number, candidate: number): void {
    for (let at = this.#starts[document]; at < this.#starts[document + 1]; at++) {
      const bucket = this.#buckets[at];
      if (this.#sizes[bucket] >= KEPT_IN_BUCKET) continue;
      this.#sizes[bucket]++;
      this.#candidates[at] = candidate;
      this.#next[at] = this.#heads[bucket];
      this.#heads[bucket] = at + 1;
    }
  }
}
