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
  readonly #entries: (Buffer | undefined)[] = [];
  #offset = 0;

  constructor(path: string) {
    this.#file = new AtomicFile(path, { compress: false, trailer: true });
  }

  add(number: number, blob: Buffer): void {
    const entry = Buffer.allocUnsafe(ENTRY.bytes);
    entry.writeUIntLE(this.#offset, 0, ENTRY.length);
    entry.writeUInt32LE(blob.length, ENTRY.length);
    entry.writeUInt32LE(extend(NOTHING, blob).crc32, ENTRY.crc32);
    this.#entries[number] = entry;
    this.#file.output.write(blob);
    this.#offset += blob.length;
  }

  commit(): Promise<void> {
    const none = Buffer.alloc(ENTRY.bytes);
    for (const entry of this.#entries.reverse()) this.#file.output.write(entry ?? none);
    return this.#file.commit();
  }

  discard(): Promise<void> {
    return this.#file.discard();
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
