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

/** A signature in a file. `start` is where its tokens are. */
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
      this.#start += text.length;
      words.output.write(bytesOf(text.marked));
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
    return unpack(base, this.#read(signedFiles(base)[1], new Uint32Array(RECORD_WORDS), line * RECORD_WORDS));
  }

  text(base: string, line: number): SignedText {
    const signature = this.signature(base, line);
    return { ...signature, marked: this.marked(signature) };
  }

  marked({ base, start, length }: Stored): Int32Array {
    return this.#read(signedFiles(base)[0], new Int32Array(length), start);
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

  #read<Words extends Int32Array | Uint32Array>(path: string, into: Words, start: number): Words {
    if (readSync(this.#descriptors.memo(path), into, 0, into.byteLength, start * 4) < into.byteLength)
      throw damagedFile(path);
    return into;
  }
}
