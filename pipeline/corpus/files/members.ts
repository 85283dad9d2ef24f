// A file of lines that are compressed in gzip members, with an index, so that one line is read without inflating all.

import { closeSync, openSync, readSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { GZIP_LEVEL, writeAtomic } from './atomic.ts';
import { Table } from './table.ts';

const MEMBER_BYTES = 2 ** 17;
/** The columns of the index, a row for each member. */
const MEMBER = { lines: 0, bytes: 1, columns: 2 } as const;
const NEWLINE = Buffer.from('\n');

/** The lines and their index. */
export const memberFiles = (base: string): [string, string] => [`${base}.jsonl.gz`, `${base}.members`];

/** Writes the lines that `fill` hands in. */
export async function writeMembers(base: string, fill: (add: (line: Buffer) => void) => Promise<void>): Promise<void> {
  const [path, index] = memberFiles(base);
  const members = new Table(MEMBER.columns);
  await writeAtomic(
    path,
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
  await members.write(index);
}

function inflate(path: string, member: Buffer): Buffer {
  try {
    // A member ends in its inflated size, which may be wrong if it is damaged.
    const size = member.readUInt32LE(member.length - 4);
    return gunzipSync(member, { chunkSize: Math.min(size, 8 * MEMBER_BYTES) + 64 });
  } catch (error) {
    throw damagedFile(path, error);
  }
}

/** The lines with these numbers, which must ascend, or else all of them. */
export function* readMembers(base: string, numbers?: readonly number[]): Generator<Buffer> {
  const [path, index] = memberFiles(base);
  const members = Table.read(index);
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
        const picked: Buffer[] = [];
        let pickedBytes = 0;
        for (let number = first, start = 0; number < end; number++) {
          const stop = lines.indexOf(NEWLINE[0], start);
          if (number === wanted()) {
            next++;
            pickedBytes += stop - start;
            picked.push(lines.subarray(start, stop));
          }
          start = stop + 1;
        }
        // Copies, where a few lines would hold on to the whole member.
        for (const line of picked) yield 2 * pickedBytes < lines.length ? Buffer.from(line) : line;
      }
      first = end;
      offset = offset + bytes;
    }
  } finally {
    closeSync(descriptor);
  }
}
