import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { damagedFile } from '../errors.ts';
import { gunzipFile } from './gunzip.ts';

const CHUNK_BYTES = 1 << 18;
const NEWLINE = 0x0a;

/** A file's bytes, inflated on the way if `gzip`. */
export function readBytes(path: string, gzip: boolean = path.endsWith('.gz')): Readable {
  return gzip ? Readable.from(gunzipFile(path, CHUNK_BYTES)) : createReadStream(path, { highWaterMark: CHUNK_BYTES });
}

/**
 * Lines without their newline, a batch for each chunk: a promise for each line would cost more than most uses of it.
 * A line longer than `maxBytes` is cut soon after that length, so that it can be refused without being held.
 */
export async function* splitLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<Buffer[]> {
  let open: Buffer[] = [];
  let openBytes = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end);
      lines.push(open.length > 0 ? Buffer.concat([...open, piece]) : piece);
      open = [];
      openBytes = 0;
      start = end + 1;
    }
    if (start < chunk.length && openBytes <= maxBytes) {
      open.push(chunk.subarray(start));
      openBytes += chunk.length - start;
    }
    yield lines;
  }
  if (open.length > 0) yield [Buffer.concat(open)];
}

export function readLines(path: string): AsyncGenerator<Buffer[]> {
  return splitLines(readBytes(path));
}

/** The values of one of our own JSONL files, in batches. */
export async function* readJsonLines<T>(path: string): AsyncGenerator<T[]> {
  yield* parseJsonLines<T>(path, readBytes(path));
}

export async function* parseJsonLines<T>(path: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<T[]> {
  try {
    for await (const lines of splitLines(chunks)) yield lines.map((line) => JSON.parse(line.toString()));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? error : damagedFile(path, error);
  }
}

export const jsonLine = (value: unknown): string => onOneLine(JSON.stringify(value));

/** Keeps JSON on one line also for readers that end lines at U+0085, U+2028 or U+2029. */
export function onOneLine(json: string): string {
  return json.replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
