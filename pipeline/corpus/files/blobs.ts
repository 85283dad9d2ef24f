// A file of numbered byte strings, of which any one is read by itself. They are not compressed, and lie in the order in
// which they were added. A table follows them, with the entry of number 0 last, and then the trailer.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { damagedFile } from '../errors.ts';
import { AtomicFile } from './atomic.ts';
import { extend, NOTHING, TRAILER_BYTES } from './checksum.ts';

/** An entry has an offset of six bytes, then a length and a CRC-32 of four each. */
const ENTRY = { length: 6, crc32: 10, bytes: 14 };

export class BlobWriter {
  readonly #file: AtomicFile;
  /** By number. A small buffer for each entry would hold on to the whole pool that it was cut from. */
  #table = Buffer.alloc(64 * ENTRY.bytes);
  #count = 0;
  #offset = 0;

  constructor(path: string) {
    this.#file = new AtomicFile(path, { compress: false, trailer: true });
  }

  /** The blob is these pieces, end to end. */
  add(number: number, ...pieces: Uint8Array[]): void {
    const { bytes, crc32 } = pieces.reduce(extend, NOTHING);
    this.#count = Math.max(this.#count, number + 1);
    if (this.#table.length < this.#count * ENTRY.bytes) {
      const larger = Buffer.alloc(2 * this.#count * ENTRY.bytes);
      this.#table.copy(larger);
      this.#table = larger;
    }
    const entry = this.#entryOf(number);
    entry.writeUIntLE(this.#offset, 0, ENTRY.length);
    entry.writeUInt32LE(bytes, ENTRY.length);
    entry.writeUInt32LE(crc32, ENTRY.crc32);
    for (const piece of pieces) this.#file.output.write(piece);
    this.#offset += bytes;
  }

  commit(): Promise<void> {
    for (let number = this.#count - 1; number >= 0; number--) this.#file.output.write(this.#entryOf(number));
    return this.#file.commit();
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }

  #entryOf(number: number): Buffer {
    return this.#table.subarray(number * ENTRY.bytes, (number + 1) * ENTRY.bytes);
  }
}

/** Keeps the file that it read last open, so the blobs of one file are best asked for together. */
export class BlobReader {
  #file: { path: string; descriptor: number; end: number } | null = null;

  at(path: string, number: number): Buffer {
    if (this.#file?.path !== path) {
      this.close();
      const descriptor = openSync(path, 'r');
      this.#file = { path, descriptor, end: fstatSync(descriptor).size - TRAILER_BYTES };
    }
    const { descriptor, end } = this.#file;
    const read = (offset: number, length: number): Buffer => {
      if (offset < 0 || offset + length > end) throw damagedFile(path);
      const bytes = Buffer.allocUnsafe(length);
      if (readSync(descriptor, bytes, 0, length, offset) < length) throw damagedFile(path);
      return bytes;
    };
    const entry = read(end - (number + 1) * ENTRY.bytes, ENTRY.bytes);
    const blob = read(entry.readUIntLE(0, ENTRY.length), entry.readUInt32LE(ENTRY.length));
    if (extend(NOTHING, blob).crc32 !== entry.readUInt32LE(ENTRY.crc32)) throw damagedFile(path);
    return blob;
  }

  close(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = null;
  }
}
