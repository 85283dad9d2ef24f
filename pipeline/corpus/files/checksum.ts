// An internal file ends in a trailer with its length and CRC-32. The trailer has the form of an empty gzip member
// (RFC 1952) with the two numbers in its extra field, so a `.gz` file that ends in one is still read by any tool.

import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { readBytes } from './lines.ts';

const TRAILER = Buffer.from(`1f8b08040000000000ff0e00434d0a00${'00'.repeat(10)}0300${'00'.repeat(8)}`, 'hex');
export const TRAILER_BYTES = TRAILER.length;
const LENGTH = { at: 16, bytes: 6 };
const CHUNK_BYTES = 1 << 20;

export interface Checksum {
  bytes: number;
  crc32: number;
}

export function extend({ bytes, crc32: before }: Checksum, data: Uint8Array): Checksum {
  // zlib takes the null pointer of an empty buffer as a request for the initial value.
  return { bytes: bytes + data.length, crc32: data.length === 0 ? before : crc32(data, before) };
}

export const NOTHING: Checksum = { bytes: 0, crc32: 0 };

export function trailerOf(checksum: Checksum): Buffer {
  const trailer = Buffer.from(TRAILER);
  trailer.writeUIntLE(checksum.bytes, LENGTH.at, LENGTH.bytes);
  trailer.writeUInt32LE(checksum.crc32, LENGTH.at + LENGTH.bytes);
  return trailer;
}

/** Null if these bytes are no trailer. */
export function checksumIn(trailer: Buffer): Checksum | null {
  const bytes = trailer.readUIntLE(LENGTH.at, LENGTH.bytes);
  const checksum = { bytes, crc32: trailer.readUInt32LE(LENGTH.at + LENGTH.bytes) };
  return trailer.equals(trailerOf(checksum)) ? checksum : null;
}

/** The checksum of all but the last `tailBytes` of a file, and those bytes. */
export function checksumOf(path: string, tailBytes = 0): Checksum & { tail: Buffer } {
  const descriptor = openSync(path, 'r');
  try {
    const end = fstatSync(descriptor).size - tailBytes;
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, Math.max(end, tailBytes)));
    const next = (most: number): Buffer => chunk.subarray(0, readSync(descriptor, chunk, 0, most, null));
    let checksum = NOTHING;
    for (let left = end; left > 0; left -= CHUNK_BYTES) checksum = extend(checksum, next(Math.min(left, CHUNK_BYTES)));
    return { ...checksum, tail: next(tailBytes) };
  } finally {
    closeSync(descriptor);
  }
}

export function matchesTrailer(path: string): boolean {
  const { tail, ...checksum } = checksumOf(path, TRAILER.length);
  return tail.equals(trailerOf(checksum));
}

/** A file's bytes without its trailer. */
export function readChecked(path: string): Buffer {
  const file = readFileSync(path);
  const content = file.subarray(0, -TRAILER.length);
  if (trailerOf(extend(NOTHING, content)).equals(file.subarray(content.length))) return content;
  throw damagedFile(path);
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of readBytes(path, false)) hash.update(chunk);
  return hash.digest('hex');
}
