import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Key, KeyIndex } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import { unitKey } from '../corpus/run/units.ts';
import { mix } from './tokens.ts';

/** A row is four 32-bit words: two for the pair's key, and two for its similarity as a 64-bit float. */
const COLUMNS = 4;
const similarity = new Float64Array(1);
const words = new Uint32Array(similarity.buffer);

export function verifiedPath(layout: Layout): string {
  return join(layout.dedup, `verified-${unitKey()}.table`);
}

/**
 * A cache of the exact similarities from the previous run, keyed by the hashes of the two texts. A repeated run, such
 * as a nightly one, has few new pairs.
 */
export class Verified {
  readonly #path: string;
  readonly #before: Table;
  readonly #index: KeyIndex;
  readonly #now = new Table(COLUMNS);

  constructor(layout: Layout) {
    this.#path = verifiedPath(layout);
    this.#before = existsSync(this.#path) ? Table.open(this.#path) : new Table(COLUMNS);
    this.#index = new KeyIndex(this.#before.length);
    for (let row = 0; row < this.#before.length; row++)
      this.#index.set(this.#before.get(row, 0), this.#before.get(row, 1), row);
  }

  similarity(a: Key, b: Key, compute: () => number): number {
    const high = (a[0] ^ mix(b[0])) >>> 0;
    const low = (a[1] ^ mix(b[1])) >>> 0;
    const row = this.#index.get(high, low);
    if (row < 0) similarity[0] = compute();
    else words.set([this.#before.get(row, 2), this.#before.get(row, 3)]);
    this.#now.add([high, low, words[0], words[1]]);
    return similarity[0];
  }

  /** Keeps the pairs that were asked for in this run, and no others. */
  write(): Promise<void> {
    return this.#now.write(this.#path);
  }
}
