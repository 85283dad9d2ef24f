// A gzip file of lines that is written whole, and then appended to in place.
//
//   head | members, trailer | members, trailer | …
//
// Each write ends in a trailer (see checksum.ts) for all that lies before it. The head is two more trailers. They are
// blank until the first append, and then copies of the first and the last one. An append counts once the head names it,
// so readers pass over one that was cut off, and can still tell a file that has lost its end. Checksums take the head
// to be blank. A file without a head is read to its end, and is not appended to.

import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { Output, writeAtomic } from './atomic.ts';
import { type Checksum, checksumIn, extend, matchesTrailer, NOTHING, TRAILER_BYTES, trailerOf } from './checksum.ts';
import { parseJsonLines } from './lines.ts';

const BLANK_HEAD = Buffer.concat([trailerOf(NOTHING), trailerOf(NOTHING)]);
const CHUNK_BYTES = 1 << 18;

type Fill<T = unknown> = (output: Output) => Promise<T>;

/** The file as it was when it was opened, whatever a run does to it meanwhile. */
export class AppendableFile {
  /** Where the whole write ends, and where the last append does. */
  readonly wholeEnd: number;
  readonly end: number;
  readonly #path: string;
  readonly #descriptor: number;
  /** Null if nothing was ever appended. */
  readonly #head: { first: Checksum; last: Checksum } | null;

  constructor(path: string, flags: 'r' | 'r+' = 'r') {
    this.#path = path;
    this.#descriptor = openSync(path, flags);
    const { size } = fstatSync(this.#descriptor);
    const [first, last] = [1, 2].map((count) => checksumIn(this.#trailerBefore(count * TRAILER_BYTES)));
    this.#head = first && last?.bytes ? { first, last } : null;
    this.wholeEnd = this.#head ? this.#head.first.bytes + TRAILER_BYTES : size;
    this.end = this.#head ? this.#head.last.bytes + TRAILER_BYTES : size;
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  /** Names the content up to the end of a write, by that offset and the trailer there. */
  cursorAt(end: number): string {
    return `${end} ${this.#trailerBefore(end).toString('base64url')}`;
  }

  /** The values of the lines between the ends of two writes, in batches. */
  async *lines<T>(start: number, end: number): AsyncGenerator<T[]> {
    if (end === 0) throw damagedFile(this.#path);
    if (start === end) return;
    const members = Readable.from(this.#chunks(start, end), { objectMode: false });
    const inflated = pipeline(members, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
    try {
      yield* parseJsonLines<T>(this.#path, inflated);
    } finally {
      // It must not read on once the file is closed.
      members.destroy();
    }
  }

  isIntact(): boolean {
    // Half of a blank head would pass for an empty file with its trailer.
    if (!this.#head) return this.end > TRAILER_BYTES && matchesTrailer(this.#path);
    const { first, last } = this.#head;
    if (![first, last].every((stated) => this.#trailerBefore(stated.bytes + TRAILER_BYTES).equals(trailerOf(stated))))
      return false;
    let checksum = extend(NOTHING, BLANK_HEAD);
    for (const chunk of this.#chunks(BLANK_HEAD.length, last.bytes)) checksum = extend(checksum, chunk);
    return checksum.crc32 === last.crc32;
  }

  /** For a file that `writeWhole` has made. Closes it. */
  async append(fill: Fill): Promise<void> {
    try {
      const last = this.#trailerBefore(this.end);
      if (!this.#head) this.#commit(last);
      this.#commit(await this.#writeAfter(last, fill));
    } finally {
      this.close();
    }
  }

  /** Gives the new last trailer. */
  async #writeAfter(last: Buffer, fill: Fill): Promise<Buffer> {
    const before = checksumIn(last);
    if (!before) throw damagedFile(this.#path);
    let checksum = extend(before, last);
    try {
      await compress(fill, (member) => {
        this.#writeAt(checksum.bytes, member);
        checksum = extend(checksum, member);
      });
      this.#writeAt(checksum.bytes, trailerOf(checksum));
      // An append that was cut off may have been longer.
      ftruncateSync(this.#descriptor, checksum.bytes + TRAILER_BYTES);
      fsyncSync(this.#descriptor);
      return trailerOf(checksum);
    } catch (error) {
      // Other programs do not go by the head.
      ftruncateSync(this.#descriptor, this.end);
      throw error;
    }
  }

  /** The head lies within one sector, which a disk writes whole or not at all. */
  #commit(last: Buffer): void {
    this.#writeAt(0, Buffer.concat([this.#trailerBefore(this.wholeEnd), last]));
    fsyncSync(this.#descriptor);
  }

  #writeAt(position: number, bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; )
      done += writeSync(this.#descriptor, bytes, done, bytes.length - done, position + done);
  }

  #trailerBefore(end: number): Buffer {
    // What the file lacks must not pass for the zeros in which a trailer ends.
    const trailer = Buffer.alloc(TRAILER_BYTES, 0xff);
    readSync(this.#descriptor, trailer, 0, TRAILER_BYTES, Math.max(0, end - TRAILER_BYTES));
    return trailer;
  }

  *#chunks(start: number, end: number): Generator<Buffer> {
    for (let position = start; position < end; ) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
      const bytes = readSync(this.#descriptor, chunk, 0, chunk.length, position);
      if (bytes === 0) throw damagedFile(this.#path);
      position += bytes;
      yield chunk.subarray(0, bytes);
    }
  }
}

export function isIntact(path: string): boolean {
  const file = new AppendableFile(path);
  try {
    return file.isIntact();
  } finally {
    file.close();
  }
}

async function compress<T>(fill: Fill<T>, sink: (member: Uint8Array) => void): Promise<T> {
  const output = new Output(sink, true);
  const result = await fill(output);
  output.flush();
  return result;
}

export function writeWhole<T>(path: string, fill: Fill<T>): Promise<T> {
  const write: Fill<T> = (file) => {
    file.write(BLANK_HEAD);
    return compress(fill, (member) => file.write(member));
  };
  return writeAtomic(path, write, { compress: false, trailer: true });
}
