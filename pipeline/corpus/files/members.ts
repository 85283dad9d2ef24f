// A file of lines that are compressed a few at a time, so that one line is read without inflating all. Each such member
// is a blob (see blobs.ts), whose first byte names its codec. Blob 0 holds the number of each member's first line.

import { createRequire } from 'node:module';
import { gunzipSync, gzipSync } from 'node:zlib';
import { GZIP_LEVEL } from './atomic.ts';
import { BlobReader, BlobWriter } from './blobs.ts';

/** Dedup reads single lines, so reading a member must not cost many times as much as working on one of them. */
const MEMBER = { bytes: 2 ** 17, lines: 32 };
const NEWLINE = Buffer.from('\n');
const NUMBER_BYTES = 4;

/** LZ4 is five times as quick as gzip, and takes two fifths more room. */
export type Packing = 'quick' | 'small';

let library: typeof import('lz4-napi') | undefined;
const lz4 = (): typeof import('lz4-napi') => (library ??= createRequire(import.meta.url)('lz4-napi'));

const CODECS: { packing: Packing; pack(bytes: Buffer): Buffer; unpack(bytes: Buffer): Buffer }[] = [
  { packing: 'quick', pack: (bytes) => lz4().compressSync(bytes), unpack: (bytes) => lz4().uncompressSync(bytes) },
  {
    packing: 'small',
    pack: (bytes) => gzipSync(bytes, { level: GZIP_LEVEL, chunkSize: (bytes.length >> 1) + 64 }),
    // A gzip member ends in its inflated size.
    unpack: (bytes) => gunzipSync(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 }),
  },
];

export const linesFile = (base: string): string => `${base}.lines`;

export class LineWriter {
  readonly #file: BlobWriter;
  readonly #codec: number;
  readonly #firstLines: number[] = [];
  #count = 0;
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(base: string, packing: Packing) {
    this.#file = new BlobWriter(linesFile(base));
    this.#codec = CODECS.findIndex((codec) => codec.packing === packing);
  }

  add(line: Buffer): void {
    if (this.#pieces.length === 0) this.#firstLines.push(this.#count);
    this.#count++;
    this.#pieces.push(line, NEWLINE);
    this.#bytes += line.length + 1;
    if (this.#bytes >= MEMBER.bytes || this.#pieces.length === 2 * MEMBER.lines) this.#flush();
  }

  commit(): Promise<void> {
    if (this.#pieces.length > 0) this.#flush();
    const index = Buffer.allocUnsafe(this.#firstLines.length * NUMBER_BYTES);
    for (const [member, line] of this.#firstLines.entries()) index.writeUInt32LE(line, member * NUMBER_BYTES);
    this.#file.add(0, index);
    return this.#file.commit();
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }

  #flush(): void {
    const packed = CODECS[this.#codec].pack(Buffer.concat(this.#pieces, this.#bytes));
    this.#file.add(this.#firstLines.length, Buffer.of(this.#codec), packed);
    this.#pieces = [];
    this.#bytes = 0;
  }
}

/** Keeps the member that it read last, so lines are best asked for in order. */
export class LineReader {
  readonly #path: string;
  readonly #index: Buffer;
  #firstLine = 0;
  #text: Buffer = Buffer.alloc(0);
  /** Where each line of that member starts, and where one more would. */
  #starts = [0];

  constructor(base: string) {
    this.#path = linesFile(base);
    this.#index = this.#blob(0);
  }

  /** The line holds on to its whole member. */
  at(line: number): Buffer {
    const isAtHand = line >= this.#firstLine && line < this.#firstLine + this.#starts.length - 1;
    if (!isAtHand && this.#index.length > 0) this.#read(this.#memberOf(line));
    const own = line - this.#firstLine;
    if (own + 1 >= this.#starts.length) throw new RangeError(`${this.#path} has no line ${line}.`);
    return this.#text.subarray(this.#starts[own], this.#starts[own + 1] - 1);
  }

  #memberOf(line: number): number {
    let [low, high] = [0, this.#index.length / NUMBER_BYTES];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#index.readUInt32LE(middle * NUMBER_BYTES) <= line) low = middle;
      else high = middle;
    }
    return low;
  }

  #read(member: number): void {
    const blob = this.#blob(member + 1);
    const text = CODECS[blob[0]].unpack(blob.subarray(1));
    this.#firstLine = this.#index.readUInt32LE(member * NUMBER_BYTES);
    this.#text = text;
    this.#starts = [0];
    for (let end = text.indexOf(10); end >= 0; end = text.indexOf(10, end + 1)) this.#starts.push(end + 1);
  }

  #blob(number: number): Buffer {
    const blobs = new BlobReader();
    try {
      return blobs.at(this.#path, number);
    } finally {
      blobs.close();
    }
  }
}
