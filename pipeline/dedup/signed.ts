// Signing a text, and the file that holds the signatures of a part or of a reference. Each has the same size.

import { hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { damagedFile } from '../corpus/errors.ts';
import { AtomicFile } from '../corpus/files/atomic.ts';
import { readChecked } from '../corpus/files/checksum.ts';
import type { Key } from './key-index.ts';
import { SIGNATURE_WORDS, sign } from './minhash.ts';
import type { Subject } from './subject.ts';
import { keyOf, tokenize } from './tokens.ts';

/** All that is kept of every text. Its words and facts are found only once it has a neighbour: see wording.ts. */
export interface Signature {
  minhash: Uint32Array;
  /** Equal for texts with the same words, numbers and signs. */
  words: Key;
  subject: Subject;
  /** How many tokens it has. */
  length: number;
}

/** The MinHash values, the two keys and the length. */
const RECORD_WORDS = SIGNATURE_WORDS + 5;
const OPEN_FILES = 128;

export const signaturesFile = (base: string): string => `${base}.minhash`;

export function signText(text: string, subject: Subject, tokens = tokenize(text)): Signature {
  const minhash = new Uint32Array(SIGNATURE_WORDS);
  sign(tokens.hashes.subarray(0, tokens.count), minhash);
  // A text of mere punctuation is a copy only of itself.
  const words = tokens.count > 0 ? keyOf(tokens) : keyOfBytes(hash('sha256', text, 'buffer'));
  return { minhash, words, subject, length: tokens.count };
}

const keyOfBytes = (bytes: Buffer): Key => [bytes.readUInt32BE(0), bytes.readUInt32BE(4)];

function unpack(records: Uint32Array, start: number): Signature {
  const rest = start + SIGNATURE_WORDS;
  return {
    minhash: records.subarray(start, rest),
    words: [records[rest], records[rest + 1]],
    subject: [records[rest + 2], records[rest + 3]],
    length: records[rest + 4],
  };
}

export class SignatureWriter {
  readonly #file: AtomicFile;
  readonly #record = new Uint32Array(RECORD_WORDS);
  readonly #bytes = new Uint8Array(this.#record.buffer);

  constructor(base: string) {
    this.#file = new AtomicFile(signaturesFile(base), { trailer: true });
  }

  /** Null keeps the place of a text that is not signed. All its keys are 0. */
  add(signature: Signature | null): void {
    if (signature) {
      const { minhash, words, subject, length } = signature;
      this.#record.set(minhash);
      this.#record.set([words[0], words[1], subject[0], subject[1], length], SIGNATURE_WORDS);
    } else this.#record.fill(0);
    this.#file.output.write(this.#bytes);
  }

  commit(): Promise<void> {
    return this.#file.commit();
  }

  discard(): Promise<void> {
    return this.#file.discard();
  }
}

export function readSignatures(base: string): Signature[] {
  const records = new Uint32Array(new Uint8Array(readChecked(signaturesFile(base))).buffer);
  return Array.from({ length: records.length / RECORD_WORDS }, (_, line) => unpack(records, line * RECORD_WORDS));
}

/** Reads single signatures. */
export class SignatureReader {
  readonly #descriptors = new LRUCache<string, number>({
    max: OPEN_FILES,
    memoMethod: (path) => openSync(path, 'r'),
    dispose: (descriptor) => closeSync(descriptor),
  });

  at(base: string, line: number): Signature {
    const [path, record] = [signaturesFile(base), new Uint32Array(RECORD_WORDS)];
    const bytes = record.byteLength;
    if (readSync(this.#descriptors.memo(path), record, 0, bytes, line * bytes) < bytes) throw damagedFile(path);
    return unpack(record, 0);
  }

  close(): void {
    this.#descriptors.clear();
  }
}
