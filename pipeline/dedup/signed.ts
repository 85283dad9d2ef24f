// Signing a text, and the two files that hold the signed texts of a part or of a reference. One has a signature of fixed
// size for each. The other has the hash of each word, so that a pair is verified without reading its Documents.

import { hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { damagedFile } from '../corpus/errors.ts';
import { AtomicFile } from '../corpus/files/atomic.ts';
import { readChecked } from '../corpus/files/checksum.ts';
import { FACT, markFacts } from './facts.ts';
import type { Key } from './key-index.ts';
import { SIGNATURE_WORDS, sign } from './minhash.ts';
import { MOST_BYTES_A_WORD, packWords, unpackWords } from './packed-words.ts';
import type { Subject } from './subject.ts';
import { keyOf, MARK_BITS, tokenize } from './tokens.ts';

export interface Signature {
  minhash: Uint32Array;
  /** Equal for texts with the same words, numbers and signs, and for those with the same facts in the same order. */
  words: Key;
  facts: Key;
  subject: Subject;
  /** How many tokens it has. */
  length: number;
}

export interface SignedText extends Signature {
  /** The hash of each token, with the marks of `markFacts`. */
  marked: Int32Array;
}

/** A signature in a file. `start` is the byte at which its tokens are. */
export type Stored = Signature & { base: string; start: number };

/** The MinHash values, the three keys, the length and the start. */
const RECORD_WORDS = SIGNATURE_WORDS + 8;
const OPEN_FILES = 128;

export const signedFiles = (base: string): [words: string, signatures: string] => [`${base}.words`, `${base}.minhash`];

/** The result holds only until the next text is signed. */
export function signText(text: string, subject: Subject, fetchedAt: string | null): SignedText {
  const all = tokenize(text);
  const marked = all.hashes.subarray(0, all.count);
  const minhash = new Uint32Array(SIGNATURE_WORDS);
  sign(marked, minhash);
  // A text of mere punctuation is a copy only of itself.
  const words = all.count > 0 ? keyOf(all) : keyOfBytes(hash('sha256', text, 'buffer'));
  markFacts(text, all, fetchedAt);
  return { minhash, words, facts: keyOf(all, FACT), subject, length: all.count, marked };
}

const keyOfBytes = (bytes: Buffer): Key => [bytes.readUInt32BE(0), bytes.readUInt32BE(4)];
const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

function unpack(base: string, record: Uint32Array): Stored {
  const [w0, w1, f0, f1, title, headline, length, start] = record.subarray(SIGNATURE_WORDS);
  const minhash = record.subarray(0, SIGNATURE_WORDS);
  return { minhash, words: [w0, w1], facts: [f0, f1], subject: [title, headline], length, base, start };
}

export class SignedWriter {
  readonly #files: AtomicFile[];
  readonly #record = new Uint32Array(RECORD_WORDS);
  #start = 0;

  constructor(base: string) {
    this.#files = signedFiles(base).map((path) => new AtomicFile(path, { trailer: true }));
  }

  /** Null keeps the place of a text that is not signed. All its keys are 0. */
  add(text: SignedText | null): void {
    const [words, signatures] = this.#files;
    this.#record.fill(0);
    if (text) {
      this.#record.set(text.minhash);
      this.#record.set([...text.words, ...text.facts, ...text.subject, text.length, this.#start], SIGNATURE_WORDS);
      const packed = packWords(text.marked);
      this.#start += packed.length;
      words.output.write(packed);
    }
    signatures.output.write(bytesOf(this.#record));
  }

  async commit(): Promise<void> {
    for (const file of this.#files) await file.commit();
  }

  async discard(): Promise<void> {
    for (const file of this.#files) await file.discard();
  }
}

export function readSignatures(base: string): Stored[] {
  const words = new Uint32Array(new Uint8Array(readChecked(signedFiles(base)[1])).buffer);
  return Array.from({ length: words.length / RECORD_WORDS }, (_, line) =>
    unpack(base, words.subarray(line * RECORD_WORDS, (line + 1) * RECORD_WORDS)),
  );
}

/** Reads single signatures and their tokens. */
export class SignedTexts {
  readonly #descriptors = new LRUCache<string, number>({
    max: OPEN_FILES,
    memoMethod: (path) => openSync(path, 'r'),
    dispose: (descriptor) => closeSync(descriptor),
  });

  signature(base: string, line: number): Stored {
    const [path, record] = [signedFiles(base)[1], new Uint32Array(RECORD_WORDS)];
    if (this.#read(path, record, line * record.byteLength) < record.byteLength) throw damagedFile(path);
    return unpack(base, record);
  }

  text(base: string, line: number): SignedText {
    const signature = this.signature(base, line);
    return { ...signature, marked: this.marked(signature) };
  }

  marked({ base, start, length }: Stored): Int32Array {
    const [path, bytes] = [signedFiles(base)[0], Buffer.allocUnsafe(length * MOST_BYTES_A_WORD)];
    const packed = bytes.subarray(0, this.#read(path, bytes, start));
    try {
      return unpackWords(packed, length);
    } catch (error) {
      throw damagedFile(path, error);
    }
  }

  /** The hash of each token, without the marks. */
  words(signature: Stored): Int32Array {
    const words = this.marked(signature);
    for (let at = 0; at < words.length; at++) words[at] &= ~MARK_BITS;
    return words;
  }

  close(): void {
    this.#descriptors.clear();
  }

  /** Says how many bytes there were. */
  #read(path: string, into: Buffer | Uint32Array, start: number): number {
    return readSync(this.#descriptors.memo(path), into, 0, into.byteLength, start);
  }
}
