import { closeSync, openSync, readSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { GZIP_LEVEL, writeAtomic } from '../files/atomic.ts';
import type { Layout } from '../files/layout.ts';
import { Table } from '../files/table.ts';
import { documentsPath, membersPath } from './parts.ts';

/** Lines are compressed in gzip members of about this size, so that one Document is read without inflating its part. */
const MEMBER_BYTES = 2 ** 17;
/** The columns of a part's index, a row for each member. */
const MEMBER = { lines: 0, bytes: 1, columns: 2 } as const;
const NEWLINE = Buffer.from('\n');

/** Writes a part's Documents, each as the line that `fill` hands in, and the index to them. */
export async function writeDocuments(
  layout: Layout,
  part: string,
  fill: (add: (line: Buffer) => void) => Promise<void>,
): Promise<void> {
  const members = new Table(MEMBER.columns);
  await writeAtomic(
    documentsPath(layout, part),
    async (output) => {
      let pieces: Buffer[] = [];
      let bytes = 0;
      const flush = (): void => {
        const member = gzipSync(Buffer.concat(pieces), { level: GZIP_LEVEL, chunkSize: MEMBER_BYTES });
        members.add([pieces.length / 2, member.length]);
        output.write(member);
        pieces = [];
        bytes = 0;
      };
      await fill((line) => {
        if (bytes >= MEMBER_BYTES) flush();
        pieces.push(line, NEWLINE);
        bytes += line.length;
      });
      flush();
    },
    { compress: false, trailer: true },
  );
  await members.write(membersPath(layout, part));
}

function inflate(path: string, member: Buffer): Buffer {
  try {
    return gunzipSync(member, { chunkSize: 2 * MEMBER_BYTES });
  } catch (error) {
    throw damagedFile(path, error);
  }
}

/** A part's lines with these numbers, which must ascend, or else all of them. */
export function* readDocumentLines(layout: Layout, part: string, numbers?: readonly number[]): Generator<Buffer> {
  const path = documentsPath(layout, part);
  const members = Table.read(membersPath(layout, part));
  const descriptor = openSync(path, 'r');
  try {
    let next = 0;
    const wanted = (): number | undefined => (numbers ? numbers[next] : next);
    for (let member = 0, first = 0, offset = 0; member < members.length; member++) {
      const end = first + members.get(member, MEMBER.lines);
      const bytes = members.get(member, MEMBER.bytes);
      if ((wanted() ?? end) < end) {
        const compressed = Buffer.allocUnsafe(bytes);
        const lines = inflate(path, compressed.subarray(0, readSync(descriptor, compressed, 0, bytes, offset)));
        for (let number = first, start = 0; number < end; number++) {
          const stop = lines.indexOf(NEWLINE[0], start);
          if (number === wanted()) {
            next++;
            yield lines.subarray(start, stop);
          }
          start = stop + 1;
        }
      }
      first = end;
      offset = offset + bytes;
    }
  } finally {
    closeSync(descriptor);
  }
}
