// A table's file is a run of pieces. A piece has two words for its number of rows and of words in a row, then the rows'
// words, then their texts. A row's last word says where its text ends.

import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { damagedFile } from '../errors.ts';
import type { Output } from './atomic.ts';
import { matchesTrailer, TRAILER_BYTES } from './checksum.ts';

/** Pieces are small, so that a look at one row reads little. `rows` is a power of two. `cachedBytes` is for those of all open tables together. */
export const PIECES = { rows: 64, cachedBytes: 2 ** 25 };

const HEADER_BYTES = 8;
const OPEN_FILES = 128;

export interface Piece {
  words: Uint32Array;
  texts: Buffer;
}

/** What a file holds. Every piece but the last has `pieceRows`. */
export interface Outline {
  length: number;
  stride: number;
  pieceRows: number;
  /** Where each piece starts, and where the last one ends. */
  offsets: number[];
}

const padding = (bytes: number): number => (4 - (bytes % 4)) % 4;

export function writePiece(output: Output, { words, texts }: Piece, rows: number, stride: number): void {
  const textBytes = rows > 0 ? words[rows * stride - 1] : 0;
  output.write(new Uint8Array(Uint32Array.of(rows, stride).buffer));
  output.write(new Uint8Array(words.buffer, words.byteOffset, rows * stride * 4));
  output.write(texts.subarray(0, textBytes));
  output.write('\0'.repeat(padding(textBytes)));
}

/** `bytes` must start at a multiple of four in their memory. */
export function pieceIn(bytes: Buffer): Piece {
  const count = bytes.readUInt32LE(0) * bytes.readUInt32LE(4);
  return {
    words: new Uint32Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, count),
    texts: bytes.subarray(HEADER_BYTES + count * 4),
  };
}

export function outlineOf(size: number, wordAt: (offset: number) => number): Outline {
  const outline = { length: 0, stride: wordAt(4), pieceRows: Math.max(1, wordAt(0)), offsets: [0] };
  for (let offset = 0; offset < size; ) {
    const rows = wordAt(offset);
    offset += HEADER_BYTES + rows * outline.stride * 4;
    const textBytes = rows > 0 ? wordAt(offset - 4) : 0;
    offset += textBytes + padding(textBytes);
    outline.length += rows;
    outline.offsets.push(offset);
  }
  return outline;
}

/** A file's checksum tells it from any that had its name before. Inodes and times do not on every file system. */
function trailerIn(descriptor: number): Buffer {
  const trailer = Buffer.alloc(TRAILER_BYTES);
  readSync(descriptor, trailer, 0, TRAILER_BYTES, Math.max(0, fstatSync(descriptor).size - TRAILER_BYTES));
  return trailer;
}

/** They are closed at the next turn of the event loop, since Windows cannot replace a file that is open. */
const descriptors = new LRUCache<PieceFile, number>({ max: OPEN_FILES, dispose: (open) => closeSync(open) });
/** A run opens some tables again and again, and need check each only once. */
const files = new Map<string, PieceFile>();
/** The pieces in memory, in two generations. When the newer is full, the older goes. */
let cached = { older: [] as [PieceFile, number][], newer: [] as [PieceFile, number][], bytes: 0 };

function ageCache(): void {
  for (const [file, index] of cached.older) file.pieces[index] = undefined;
  cached = { older: cached.newer, newer: [], bytes: 0 };
}

/** Gives back the memory and the files of all open tables. They can still be used. */
export function releasePieces(): void {
  ageCache();
  ageCache();
  descriptors.clear();
  files.clear();
}

/** A table's file, of which only the pieces that were read last are in memory. */
export class PieceFile {
  readonly outline: Outline;
  readonly pieces: (Piece | undefined)[];
  readonly #path: string;
  readonly #trailer: Buffer;

  static at(path: string): PieceFile {
    const descriptor = openSync(path, 'r');
    const trailer = trailerIn(descriptor);
    closeSync(descriptor);
    const known = files.get(path);
    const file = known && trailer.equals(known.#trailer) ? known : new PieceFile(path, trailer);
    files.set(path, file);
    return file;
  }

  constructor(path: string, trailer: Buffer) {
    if (!matchesTrailer(path)) throw damagedFile(path);
    this.#path = path;
    this.#trailer = trailer;
    const word = Buffer.alloc(4);
    this.outline = outlineOf(statSync(path).size - TRAILER_BYTES, (offset) => this.#read(word, offset).readUInt32LE(0));
    this.pieces = this.outline.offsets.map(() => undefined);
  }

  load(index: number): Piece {
    const { offsets } = this.outline;
    const bytes = this.#read(Buffer.allocUnsafeSlow(offsets[index + 1] - offsets[index]), offsets[index]);
    if (cached.bytes >= PIECES.cachedBytes / 2) ageCache();
    cached.newer.push([this, index]);
    cached.bytes += bytes.length;
    this.pieces[index] = pieceIn(bytes);
    return this.pieces[index];
  }

  #read(into: Buffer, offset: number): Buffer {
    if (readSync(this.#descriptor(), into, 0, into.length, offset) < into.length) throw damagedFile(this.#path);
    return into;
  }

  #descriptor(): number {
    const known = descriptors.get(this);
    if (known !== undefined) return known;
    if (descriptors.size === 0) setImmediate(() => descriptors.clear());
    const descriptor = openSync(this.#path, 'r');
    descriptors.set(this, descriptor);
    if (trailerIn(descriptor).equals(this.#trailer)) return descriptor;
    descriptors.delete(this);
    throw new Error(`${this.#path} was replaced while it was being read. Run the same command again.`);
  }
}
