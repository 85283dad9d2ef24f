import { messageOf } from '../errors.ts';
import { addHeader } from '../records/headers.ts';

/** Twice the longest head that the client takes, which is a little longer as it is stored. */
const MAX_HEAD_BYTES = 1 << 19;
const RECORD_START = 'WARC/';
/** Two line ends, of which some writers leave out one or both. */
const RECORD_END = /^(?:\r?\n\r?\n|[\r\n]*$|(?:\r?\n)?WA)/;

export interface WarcRecord {
  /** Where the record starts in the uncompressed stream. */
  offset: number;
  /** Lower-case names. */
  fields: Record<string, string>;
  /** The bytes from the version line to the block. */
  head: Buffer;
  /** Null if it is larger than the reader was told to hold. */
  block: Buffer | null;
}

export interface WarcDamage {
  offset: number;
  damage: string;
}

/** WARC 1.0's grammar put a URI in angle brackets, and wget follows it. */
export const bare = (uri = ''): string => uri.replace(/^<|>$/g, '');

/** `Name: value` lines after a first line of another form, as in WARC and HTTP. Folded and repeated lines are joined. */
function parseFields(head: string): Record<string, string> {
  const fields: Record<string, string> = Object.create(null);
  for (const line of head
    .replace(/\r?\n[ \t]+/g, ' ')
    .split('\n')
    .slice(1)) {
    const colon = line.indexOf(':');
    if (colon < 1) continue;
    const name = line.slice(0, colon).trim().toLowerCase();
    const value = line.slice(colon + 1).trim();
    addHeader(fields, name, value);
  }
  return fields;
}

/** Where the empty line after a head ends, or -1. Some writers end lines without the CR. */
function headEnd(bytes: Buffer): number {
  const limit = Math.min(bytes.length, MAX_HEAD_BYTES);
  for (let at = bytes.indexOf(0x0a); at >= 0 && at < limit; at = bytes.indexOf(0x0a, at + 1)) {
    if (bytes[at + 1] === 0x0a) return at + 2;
    if (bytes[at + 1] === 0x0d && bytes[at + 2] === 0x0a) return at + 3;
  }
  return -1;
}

const isLineEnd = (byte: number): boolean => byte === 0x0a || byte === 0x0d;

/** A window on a stream of bytes. */
class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  offset = 0;
  readonly #chunks: AsyncIterator<Buffer>;

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  /** Widens the window to `length` bytes. False if the stream ends first. */
  async fill(length: number): Promise<boolean> {
    if (this.bytes.length >= length) return true;
    const parts = this.bytes.length > 0 ? [this.bytes] : [];
    let have = this.bytes.length;
    while (have < length) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      parts.push(value);
      have += value.length;
    }
    this.bytes = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    return have >= length;
  }

  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    this.offset += taken.length;
    return taken;
  }

  async skip(length: number): Promise<boolean> {
    let left = length;
    while (left > 0 && (await this.fill(1))) left -= this.take(left).length;
    return left === 0;
  }

  /** Moves on to the next `marker`. Says whether there is one, and whether more than line ends lay before it. */
  async seek(marker: string): Promise<{ found: boolean; junk: boolean }> {
    let junk = false;
    // With the last record's line ends in the window, the next chunk would have to be copied to join them.
    while (isLineEnd(this.bytes[0])) this.take(1);
    for (;;) {
      const more = await this.fill(marker.length);
      const at = this.bytes.indexOf(marker);
      const passed = this.take(at >= 0 ? at : this.bytes.length - (more ? marker.length - 1 : 0));
      junk ||= passed.some((byte) => !isLineEnd(byte));
      if (at >= 0 || !more) return { found: at >= 0, junk };
    }
  }
}

async function readRecord(cursor: Cursor, maxBlockBytes: number): Promise<WarcRecord | WarcDamage> {
  const { offset } = cursor;
  let end = headEnd(cursor.bytes);
  while (end < 0 && cursor.bytes.length < MAX_HEAD_BYTES && (await cursor.fill(cursor.bytes.length + 1))) {
    end = headEnd(cursor.bytes);
  }
  if (end < 0) {
    cursor.take(MAX_HEAD_BYTES);
    return { offset, damage: 'the header of a record does not end' };
  }
  const head = cursor.take(end);
  const fields = parseFields(head.toString());
  if (!/^\d{1,15}$/.test(fields['content-length'] ?? ''))
    return { offset, damage: 'a record has no valid Content-Length' };
  const length = Number(fields['content-length']);
  const fits = length <= maxBlockBytes;
  if (!(await (fits ? cursor.fill(length) : cursor.skip(length))))
    return { offset, damage: 'the file ends inside a record' };
  // A wrong Content-Length would take in the start of the next record, or let a cut record pass for complete.
  const after = fits ? length : 0;
  await cursor.fill(after + 4);
  if (!RECORD_END.test(cursor.bytes.toString('latin1', after, after + 4)))
    return { offset, damage: 'a record does not end where its Content-Length says' };
  return { offset, fields, head, block: fits ? cursor.take(length) : null };
}

/** The records of an uncompressed WARC stream. Damage is reported in its place, and reading goes on at the next record. */
export async function* readWarc(
  chunks: AsyncIterable<Buffer>,
  maxBlockBytes: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<WarcRecord | WarcDamage> {
  const iterator = chunks[Symbol.asyncIterator]();
  const cursor = new Cursor(iterator);
  try {
    for (let recovering = false; ; ) {
      const { offset } = cursor;
      const { found, junk } = await cursor.seek(RECORD_START);
      if (junk && !recovering) yield { offset, damage: 'bytes that belong to no record' };
      if (!found) return;
      const record = await readRecord(cursor, maxBlockBytes);
      recovering = 'damage' in record;
      yield record;
    }
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    yield { offset: cursor.offset, damage: `broken gzip stream (${messageOf(error)})` };
  } finally {
    await iterator.return?.();
  }
}

/** The HTTP response in the block of a `response` record, or null if it holds none. */
export function parseResponse(block: Buffer): { status: number; headers: Record<string, string>; body: Buffer } | null {
  for (let rest = block; ; ) {
    const end = headEnd(rest);
    const head = rest.toString('latin1', 0, end < 0 ? Math.min(rest.length, MAX_HEAD_BYTES) : end);
    const status = Number(/^HTTP\/[\d.]+ +(\d{3})/.exec(head)?.[1]);
    if (!status) return null;
    rest = rest.subarray(end < 0 ? rest.length : end);
    // Interim responses, such as 103 Early Hints, come before the real one.
    const isInterim = status < 200 && rest.toString('latin1', 0, 5) === 'HTTP/';
    if (!isInterim) return { status, headers: parseFields(head), body: rest };
  }
}
