// A list of domains as a hash table on disk, so that no thread, worker or later run has to hold or parse it.
// The file has where each bucket begins, and then the 64-bit hashes, bucket by bucket. Numbers are little-endian.

import { closeSync, openSync, readSync } from 'node:fs';
import { endianness } from 'node:os';
import { damagedFile } from '../errors.ts';
import { writeAtomic } from '../files/atomic.ts';

const BUCKET_BITS = 16;
const BUCKETS = 2 ** BUCKET_BITS;
const HEAD_BYTES = 4 * (BUCKETS + 1);
const BLOCK_HALVES = 2 ** 17;
/** The hashes are put in order in so many slices, so that they are never held twice. */
const SLICES = 8;

const bucketOf = (high: number): number => high >>> (32 - BUCKET_BITS);

/** Writes the two halves of a name's hash. */
function hashInto(halves: Uint32Array, at: number, name: string): void {
  let high = 0x9e3779b9;
  let low = 0x7f4a7c15;
  for (let position = 0; position < name.length; position++) {
    const code = name.charCodeAt(position);
    high = Math.imul(high ^ code, 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low ^ code, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  halves[at] = Math.imul(high, 0x27d4eb2f);
  halves[at + 1] = low;
}

function bytesOf(numbers: Uint32Array): Buffer {
  const bytes = Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  return endianness() === 'LE' ? bytes : Buffer.from(bytes).swap32();
}

export class TableWriter {
  size = 0;
  readonly #blocks: Uint32Array[] = [];
  readonly #counts = new Uint32Array(BUCKETS);

  add(name: string): void {
    const at = (2 * this.size++) % BLOCK_HALVES;
    if (at === 0) this.#blocks.push(new Uint32Array(BLOCK_HALVES));
    const block = this.#blocks[this.#blocks.length - 1];
    hashInto(block, at, name);
    this.#counts[bucketOf(block[at])]++;
  }

  write(path: string): Promise<void> {
    const starts = new Uint32Array(BUCKETS + 1);
    for (let bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] = starts[bucket] + this.#counts[bucket];
    return writeAtomic(
      path,
      (output) => {
        output.write(bytesOf(starts));
        for (let from = 0; from < BUCKETS; from += BUCKETS / SLICES)
          output.write(bytesOf(this.#slice(starts, from, from + BUCKETS / SLICES)));
      },
      { trailer: true },
    );
  }

  /** The hashes of some buckets, in their order. */
  #slice(starts: Uint32Array, from: number, to: number): Uint32Array {
    const slice = new Uint32Array(2 * (starts[to] - starts[from]));
    const next = starts.slice(from, to).map((start) => start - starts[from]);
    for (const [number, block] of this.#blocks.entries()) {
      const end = Math.min(BLOCK_HALVES, 2 * this.size - number * BLOCK_HALVES);
      for (let at = 0; at < end; at += 2) {
        const bucket = bucketOf(block[at]);
        if (bucket < from || bucket >= to) continue;
        const place = 2 * next[bucket - from]++;
        slice[place] = block[at];
        slice[place + 1] = block[at + 1];
      }
    }
    return slice;
  }
}

export class Table {
  readonly #path: string;
  readonly #hash = new Uint32Array(2);
  #descriptor: number | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  has(name: string): boolean {
    hashInto(this.#hash, 0, name);
    const [high, low] = this.#hash;
    const bounds = this.#read(4 * bucketOf(high), 8);
    const [start, end] = [bounds.readUInt32LE(0), bounds.readUInt32LE(4)];
    if (start === end) return false;
    const hashes = this.#read(HEAD_BYTES + 8 * start, 8 * (end - start));
    for (let at = 0; at < hashes.length; at += 8)
      if (hashes.readUInt32LE(at) === high && hashes.readUInt32LE(at + 4) === low) return true;
    return false;
  }

  /** The file stays open only until the event loop turns, so nobody has to close it. */
  #read(position: number, length: number): Buffer {
    if (this.#descriptor === undefined) {
      const descriptor = openSync(this.#path, 'r');
      this.#descriptor = descriptor;
      setImmediate(() => {
        this.#descriptor = undefined;
        closeSync(descriptor);
      });
    }
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.#descriptor, bytes, 0, length, position) < length) throw damagedFile(this.#path);
    return bytes;
  }
}
