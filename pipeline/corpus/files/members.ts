// A file of lines that are compressed in gzip members, with an index, so that one line is read without inflating all.

import { closeSync, openSync, readSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { damagedFile } from '../errors.ts';
import { AtomicFile, GZIP_LEVEL } from './atomic.ts';
import { readCached, writeCached } from './cache.ts';

const MEMBER_BYTES = 2 ** 17;
const NEWLINE = Buffer.from('\n');

/** An entry of the index. */
interface Member {
  firstLine: number;
  offset: number;
  bytes: number;
}

/** The lines and their index. */
export const memberFiles = (base: string): [string, string] => [`${base}.jsonl.gz`, `${base}.members`];

export class LineWriter {
  readonly #file: AtomicFile;
  readonly #indexPath: string;
  readonly #members: Member[] = [];
  readonly #next = { firstLine: 0, offset: 0 };
  #lines: Buffer[] = [];
  #bytes = 0;

  constructor(base: string) {
    const [path, index] = memberFiles(base);
    this.#file = new AtomicFile(path, { compress: false, trailer: true });
    this.#indexPath = index;
  }

  add(line: Buffer): void {
    if (this.#bytes >= MEMBER_BYTES) this.#flush();
    this.#lines.push(line, NEWLINE);
    this.#bytes += line.length + 1;
  }

  async commit(): Promise<void> {
    this.#flush();
    await this.#file.commit();
    await writeCached(this.#indexPath, this.#members);
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }

  #flush(): void {
    const member = gzipSync(Buffer.concat(this.#lines), { level: GZIP_LEVEL, chunkSize: MEMBER_BYTES });
    this.#file.output.write(member);
    this.#members.push({ ...this.#next, bytes: member.length });
    this.#next.firstLine += this.#lines.length / 2;
    this.#next.offset += member.length;
    this.#lines = [];
    this.#bytes = 0;
  }
}

function inflate(path: string, { offset, bytes }: Member): Buffer {
  const member = Buffer.allocUnsafe(bytes);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, member, 0, bytes, offset);
    // A member ends in its inflated size, which may be wrong if it is damaged.
    return gunzipSync(member, { chunkSize: Math.min(member.readUInt32LE(bytes - 4), 8 * MEMBER_BYTES) + 64 });
  } catch (error) {
    throw damagedFile(path, error);
  } finally {
    closeSync(descriptor);
  }
}

/** Keeps the member that it read last, so lines are best asked for in order. */
export class LineReader {
  readonly #path: string;
  readonly #members: Member[];
  #firstLine = 0;
  #lines: Buffer[] = [];

  constructor(base: string) {
    const [path, index] = memberFiles(base);
    this.#path = path;
    this.#members = readCached(index);
  }

  /** The line holds on to its whole member. */
  at(line: number): Buffer {
    if (line < this.#firstLine || line >= this.#firstLine + this.#lines.length) {
      const member = this.#members.findLast(({ firstLine }) => firstLine <= line) as Member;
      const text = inflate(this.#path, member);
      this.#firstLine = member.firstLine;
      this.#lines = [];
      for (let start = 0, end = text.indexOf(10); end >= 0; start = end + 1, end = text.indexOf(10, start))
        this.#lines.push(text.subarray(start, end));
    }
    return this.#lines[line - this.#firstLine];
  }
}
