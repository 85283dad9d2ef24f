import type { BandColumns, Bands } from './bands.ts';
import { KeyIndex } from './key-index.ts';
/**
 * A bucket remembers only its first few kept documents, which keeps the work linear. A crowded bucket comes from a
 * shared template, and two documents that are similar beyond their template are likely to share a small bucket too.
 */
export const KEPT_IN_BUCKET = 24;

/** A list that grows, off the heap. */
class Numbers {
  values = new Int32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.values.length) {
      const longer = new Int32Array(this.length * 2);
      longer.set(this.values);
      this.values = longer;
    }
    this.values[this.length++] = value;
  }
}

/** The buckets that some rows of the bands lie in, with all their members. A bucket of one is left out. */
export class Buckets {
  /** Whether any bucket has more members than it remembers. */
  isCrowded = false;
  /** A membership is a position in these two: its bucket, and the same row's membership before it, or -1. */
  readonly #bucket = new Numbers();
  readonly #previous = new Numbers();
  /** For each row, its last membership. */
  readonly #last: Int32Array;
  /** For each bucket, its kept documents as a linked list of memberships. */
  readonly #heads: Int32Array;
  readonly #nextKept: Int32Array;
  readonly #keptRow: Int32Array;
  readonly #keptCounts: Uint8Array;
  readonly #isDisturbed: Uint8Array;

  constructor(bands: Bands, columns: BandColumns[], rows: Int32Array) {
    this.#last = new Int32Array(bands.rows).fill(-1);
    const count = columns.length > 0 ? this.#group(bands, columns, rows) : 0;
    this.#heads = new Int32Array(count).fill(-1);
    this.#keptCounts = new Uint8Array(count);
    this.#isDisturbed = new Uint8Array(count);
    this.#nextKept = new Int32Array(this.#bucket.length);
    this.#keptRow = new Int32Array(this.#bucket.length);
  }

  has(row: number): boolean {
    return this.#last[row] >= 0;
  }

  /** Adds the kept documents in a row's buckets to `found`. */
  keptBeside(row: number, found: Set<number>): Set<number> {
    for (let own = this.#last[row]; own >= 0; own = this.#previous.values[own])
      for (let kept = this.#heads[this.#bucket.values[own]]; kept >= 0; kept = this.#nextKept[kept])
        found.add(this.#keptRow[kept]);
    return found;
  }

  /** `as` is what `keptBeside` will give for it. */
  keep(row: number, as: number): void {
    for (let own = this.#last[row]; own >= 0; own = this.#previous.values[own]) {
      const bucket = this.#bucket.values[own];
      if (this.#keptCounts[bucket] >= KEPT_IN_BUCKET) continue;
      this.#keptCounts[bucket]++;
      this.#keptRow[own] = as;
      this.#nextKept[own] = this.#heads[bucket];
      this.#heads[bucket] = own;
    }
  }

  /** Notes that a row has come, gone or changed its fate. That matters to no bucket that is full already. */
  disturb(row: number): void {
    for (let own = this.#last[row]; own >= 0; own = this.#previous.values[own])
      if (this.#keptCounts[this.#bucket.values[own]] < KEPT_IN_BUCKET) this.#isDisturbed[this.#bucket.values[own]] = 1;
  }

  isDisturbed(row: number): boolean {
    for (let own = this.#last[row]; own >= 0; own = this.#previous.values[own])
      if (this.#isDisturbed[this.#bucket.values[own]]) return true;
    return false;
  }

  #join(row: number, bucket: number): void {
    this.#previous.push(this.#last[row]);
    this.#last[row] = this.#bucket.length;
    this.#bucket.push(bucket);
  }

  /** Says how many buckets there are. */
  #group(bands: Bands, columns: BandColumns[], rows: Int32Array): number {
    const [high, low, keyOfRow] = [0, 0, 0].map(() => new Int32Array(bands.rows));
    const [sizes, homesOfKeys, buckets] = [0, 0, 0].map(() => new Int32Array(rows.length));
    const keys = new KeyIndex(rows.length);
    // A few copies share nearly every band, and need only one bucket. A row's home is its largest one that cannot fill up.
    const [homes, homeSizes] = [new Int32Array(bands.rows).fill(-1), new Uint8Array(bands.rows)];
    let count = 0;
    for (const [highName, lowName] of columns) {
      bands.read(highName, high);
      bands.read(lowName, low);
      keys.clear();
      for (const row of rows) if ((high[row] | low[row]) !== 0) keys.add(high[row], low[row]);
      sizes.fill(0);
      for (let row = 0; row < bands.rows; row++) {
        const key = keys.get(high[row], low[row]);
        keyOfRow[row] = key;
        if (key < 0) continue;
        if (sizes[key]++ === 0) homesOfKeys[key] = homes[row];
        else if (homesOfKeys[key] !== homes[row]) homesOfKeys[key] = -1;
      }
      buckets.fill(-1);
      for (let row = 0; row < bands.rows; row++) {
        const key = keyOfRow[row];
        if (key < 0 || sizes[key] === 1 || homesOfKeys[key] >= 0) continue;
        if (buckets[key] < 0) buckets[key] = count++;
        this.#join(row, buckets[key]);
        this.isCrowded ||= sizes[key] > KEPT_IN_BUCKET;
        if (sizes[key] >= KEPT_IN_BUCKET || sizes[key] <= homeSizes[row]) continue;
        homes[row] = buckets[key];
        homeSizes[row] = sizes[key];
      }
    }
    return count;
  }
}
