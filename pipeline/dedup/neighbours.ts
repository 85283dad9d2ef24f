import { Table } from '../corpus/files/table.ts';

/**
 * A bucket remembers only its first few kept documents, which keeps the work linear. A crowded bucket comes from a
 * shared template, and two documents that are similar beyond their template are likely to share a small bucket too.
 */
export const KEPT_IN_BUCKET = 24;

/** For each document, the kept documents that share an LSH bucket with it. */
export class Neighbours {
  /** Document d's buckets are the entries of `#buckets` from `#starts[d]` to just before `#starts[d + 1]`. */
  readonly #starts: Uint32Array;
  readonly #buckets: Uint32Array;
  /**
   * Each bucket's kept documents form a linked list. `#heads` and `#next` contain 1 + an index into `#candidates`, or 0
   * at the end of the list. `#next` and `#candidates` are parallel to `#buckets`.
   */
  readonly #heads: Uint32Array;
  readonly #next: Uint32Array;
  readonly #candidates: Uint32Array;
  readonly #sizes: Uint8Array;

  /** `paths` are the files of the `buckets` units. */
  constructor(documents: number, paths: string[]) {
    // A counting sort by document. While `#buckets` is being filled, `starts[d + 1]` is where document d writes next.
    const starts = new Uint32Array(documents + 2);
    for (const path of paths) {
      const members = Table.open(path);
      for (let row = 0; row < members.length; row++) starts[members.get(row, 0) + 2]++;
    }
    for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];

    this.#buckets = new Uint32Array(starts[documents + 1]);
    let buckets = 0;
    for (const path of paths) {
      const members = Table.open(path);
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

  /** The candidate rows of the kept documents in this document's buckets. */
  of(document: number): Set<number> {
    const found = new Set<number>();
    for (let at = this.#starts[document]; at < this.#starts[document + 1]; at++) {
      for (let entry = this.#heads[this.#buckets[at]]; entry !== 0; entry = this.#next[entry - 1])
        found.add(this.#candidates[entry - 1]);
    }
    return found;
  }

  /** Records a document as kept. `candidate` is its row in the candidates table. */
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
