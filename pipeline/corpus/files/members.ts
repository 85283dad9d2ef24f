// A file of lines that are compressed a few at a time, with an index, so that one line is read without inflating all.

import { closeSync, openSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { crc32, gunzipSync, gzipSync } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { AtomicFile, GZIP_LEVEL } from './atomic.ts';
import { BlobReader, BlobWriter } from './blobs.ts';

/** Dedup reads single lines, so reading a member must not cost many times as much as working on one of them. */
const MEMBER = { bytes: 2 ** 17, lines: 32 };
const NEWLINE = Buffer.from('\n');
/** The numbers in the index for each member. */
const ENTRY = { firstLine: 0, offset: 1, bytes: 2, crc32: 3, length: 4 };

let library: typeof import('lz4-napi') | undefined;
const lz4 = (): typeof import('lz4-napi') => (library ??= createRequire(import.meta.url)('lz4-napi'));

const CODECS = {
  /** Users read `extracted/*.jsonl.gz` with tools of their own. */
  documents: {
    extension: 'jsonl.gz',
    pack: (bytes: Buffer) => gzipSync(bytes, { level: GZIP_LEVEL, chunkSize: (bytes.length >> 1) + 64 }),
    // A gzip member ends in its inflated size.
    unpack: (bytes: Buffer) => gunzipSync(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 }),
  },
  /** LZ4 is five times as quick, and takes two fifths more room. */
  chunks: {
    extension: 'lines',
    pack: (bytes: Buffer) => lz4().compressSync(bytes),
    unpack: (bytes: Buffer) => lz4().uncompressSync(bytes),
  },
};

/** What the lines are. */
type Kind = keyof typeof CODECS;

/** The lines and their index. */
export const memberFiles = (base: string, kind: Kind): [string, string] => [
  `${base}.${CODECS[kind].extension}`,
  `${base}.members`,
];

export class LineWriter {
  readonly #file: AtomicFile;
  readonly #indexPath: string;
  readonly #kind: Kind;
  readonly #index: number[] = [];
  readonly #next = { line: 0, offset: 0 };
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(base: string, kind: Kind) {
    const [path, index] = memberFiles(base, kind);
    this.#file = new AtomicFile(path, { compress: false, trailer: true });
    this.#indexPath = index;
    this.#kind = kind;
  }

  add(line: Buffer): void {
    this.#pieces.push(line, NEWLINE);
    this.#bytes += line.length + 1;
    if (this.#bytes >= MEMBER.bytes || this.#pieces.length === 2 * MEMBER.lines) this.#flush();
  }

  async commit(): Promise<void> {
    if (this.#pieces.length > 0) this.#flush();
    await this.#file.commit();
    const index = new BlobWriter(this.#indexPath);
    try {
      index.add(0, new Uint8Array(new Float64Array(this.#index).buffer));
      await index.commit();
    } finally {
      await index.discard();
    }
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }

  #flush(): void {
    const member = CODECS[this.#kind].pack(Buffer.concat(this.#pieces, this.#bytes));
    this.#file.output.write(member);
    this.#index.push(this.#next.line, this.#next.offset, member.length, crc32(member));
    this.#next.line += this.#pieces.length / 2;
    this.#next.offset += member.length;
    this.#pieces = [];
    this.#bytes = 0;
  }
}

/** Keeps the member that it read last, so lines are best asked for in order. */
export class LineReader {
  readonly #path: string;
  readonly #kind: Kind;
  readonly #index: Float64Array;
  #firstLine = 0;
  #text: Buffer = Buffer.alloc(0);
  /** Where each line of that member starts, and where one more would. */
  #starts = [0];

  constructor(base: string, kind: Kind) {
    const [path, index] = memberFiles(base, kind);
    this.#path = path;
    this.#kind = kind;
    const blobs = new BlobReader();
    try {
      this.#index = new Float64Array(new Uint8Array(blobs.at(index, 0)).buffer);
    } finally {
      blobs.close();
    }
  }

  /** The line holds on to its whole member. */
  at(line: number): Buffer {
    const isAtHand = line >= this.#firstLine && line < this.#firstLine + this.#starts.length - 1;
    if (!isAtHand && this.#index.length > 0) this.#read(this.#entryOf(line));
    const own = line - this.#firstLine;
    if (own + 1 >= this.#starts.length) throw new RangeError(`${this.#path} has no line ${line}.`);
    return this.#text.subarray(this.#starts[own], this.#starts[own + 1] - 1);
  }

  #entryOf(line: number): Float64Array {
    let [low, high] = [0, this.#index.length / ENTRY.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#index[middle * ENTRY.length + ENTRY.firstLine] <= line) low = middle;
      else high = middle;
    }
    return this.#index.subarray(low * ENTRY.length);
  }

  #read(entry: Float64Array): void {
    const member = Buffer.allocUnsafe(entry[ENTRY.bytes]);
    const descriptor = openSync(this.#path, 'r');
    try {
      const length = readSync(descriptor, member, 0, member.length, entry[ENTRY.offset]);
      if (length < member.length || crc32(member) !== entry[ENTRY.crc32]) throw damagedFile(this.#path);
    } finally {
      closeSync(descriptor);
    }
    const text = CODECS[this.#kind].unpack(member);
    this.#firstLine = entry[ENTRY.firstLine];
    this.#text = text;
    this.#starts = [0];
    for (let end = text.indexOf(10); end >= 0; end = text.indexOf(10, end + 1)) this.#starts.push(end + 1);
  }
}
