import { randomBytes } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { damagedFile } from '../corpus/errors.ts';
import { lineInSegment, segmentOf } from '../corpus/records/parts.ts';
import type { Key } from './key-index.ts';

/** `facts` is there if the tokens are marked. */
export interface StoredTokens {
  marked: Int32Array;
  facts?: Key;
}

const IN_MEMORY = { versions: 2 ** 14, tokens: 2 ** 22 };
/** In the file, these numbers come before the tokens: how many they are, whether they are marked, and the facts. */
const HEAD_WORDS = 4;

/** The tokens of versions, so that no text is cut twice in a run. What memory cannot hold goes to a temporary file. */
export class TokenStore {
  readonly #folder: string;
  readonly #recent: LRUCache<number, StoredTokens & { isInFile?: true }>;
  /** By segment and line, where a version starts in the file. */
  readonly #offsets = new Map<number, number[]>();
  #file: { path: string; descriptor: number; bytes: number } | undefined;

  constructor(folder: string, limits = IN_MEMORY) {
    this.#folder = folder;
    this.#recent = new LRUCache({
      max: limits.versions,
      maxSize: limits.tokens,
      // Even a text that alone passes the limit is kept.
      sizeCalculation: ({ marked }) => Math.min(marked.length + 1, limits.tokens >> 2),
      dispose: (tokens, version, reason) => {
        if (reason === 'evict' && !tokens.isInFile) this.#write(version, tokens);
      },
    });
  }

  get(version: number): StoredTokens | undefined {
    return this.#recent.get(version) ?? this.#read(version);
  }

  set(version: number, tokens: StoredTokens): void {
    this.#recent.set(version, tokens);
  }

  close(): void {
    this.#offsets.clear();
    if (!this.#file) return;
    closeSync(this.#file.descriptor);
    rmSync(this.#file.path, { force: true });
    this.#file = undefined;
  }

  #write(version: number, { marked, facts }: StoredTokens): void {
    if (!this.#file) {
      // After a kill, the next run sweeps a file with such a name away.
      const path = join(this.#folder, `tokens.tmp-${randomBytes(6).toString('hex')}`);
      mkdirSync(this.#folder, { recursive: true });
      this.#file = { path, descriptor: openSync(path, 'wx+'), bytes: 0 };
    }
    const record = new Int32Array(HEAD_WORDS + marked.length);
    record.set([marked.length, facts ? 1 : 0, ...(facts ?? [])]);
    record.set(marked, HEAD_WORDS);
    writeFileSync(this.#file.descriptor, record);
    const offsets = this.#offsets.get(segmentOf(version)) ?? [];
    offsets[lineInSegment(version)] = this.#file.bytes;
    this.#offsets.set(segmentOf(version), offsets);
    this.#file.bytes += record.byteLength;
  }

  #read(version: number): StoredTokens | undefined {
    const offset = this.#offsets.get(segmentOf(version))?.[lineInSegment(version)];
    if (offset === undefined || !this.#file) return undefined;
    const { path, descriptor } = this.#file;
    const read = (words: number, start: number): Int32Array => {
      const into = new Int32Array(words);
      if (readSync(descriptor, into, 0, into.byteLength, start) < into.byteLength) throw damagedFile(path);
      return into;
    };
    const head = read(HEAD_WORDS, offset);
    const facts: Key | undefined = head[1] ? [head[2] >>> 0, head[3] >>> 0] : undefined;
    const tokens = { marked: read(head[0], offset + head.byteLength), facts, isInFile: true as const };
    this.#recent.set(version, tokens);
    return tokens;
  }
}
