// A document's chunks are stored as one JSON array. Each is encoded once, and its line is later cut out of that array.

import { jsonLine } from '../files/lines.ts';

// A quote in a string has a backslash before it, so these stand only between chunks and between fields.
const BETWEEN_CHUNKS = Buffer.from('},{"id":"');
const BEFORE_SOURCE = Buffer.from(',"source":');
const AFTER_SOURCE = Buffer.from(',"published":');
const BEFORE_ID = '{"id":"'.length;

const [OPEN, COMMA, CLOSE] = ['[', ',', ']'].map((mark) => Buffer.from(mark));

/** The array of some chunks' JSON. */
export function chunkArray(chunks: Buffer[]): Buffer {
  return Buffer.concat([OPEN, ...chunks.flatMap((chunk) => [COMMA, chunk]).slice(1), CLOSE]);
}

/** The exported line of each chunk in a stored array. The lines are copies. */
export function chunkLines(stored: Buffer, source: string): Buffer[] {
  const lines: Buffer[] = [];
  const field = Buffer.from(`${BEFORE_SOURCE}${jsonLine(source)}`);
  for (let start = 1; start < stored.length - 1; ) {
    const end = stored.indexOf(BETWEEN_CHUNKS, start) + 1 || stored.length - 1;
    const tail = stored.lastIndexOf(AFTER_SOURCE, end);
    const head = stored.lastIndexOf(BEFORE_SOURCE, tail);
    lines.push(Buffer.concat([stored.subarray(start, head), field, stored.subarray(tail, end)]));
    start = end + 1;
  }
  return lines;
}

export const chunkIdIn = (line: Buffer): string => line.toString('latin1', BEFORE_ID, line.indexOf('"', BEFORE_ID));
