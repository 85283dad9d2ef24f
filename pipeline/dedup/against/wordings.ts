// A reference's texts are not kept. So their wordings are, as blobs: the key of the facts, and then the packed tokens.

import { BlobReader, BlobWriter } from '../../corpus/files/blobs.ts';
import type { Wording } from '../wording.ts';
import { packWords, unpackWords } from './packed-words.ts';

const KEY_BYTES = 8;

export const wordingsFile = (base: string): string => `${base}.words`;

export class WordingWriter extends BlobWriter {
  addWording(line: number, { facts, marked }: Wording): void {
    const key = Buffer.allocUnsafe(KEY_BYTES);
    key.writeUInt32LE(facts[0]);
    key.writeUInt32LE(facts[1], KEY_BYTES / 2);
    this.add(line, key, packWords(marked));
  }
}

export class WordingReader extends BlobReader {
  /** `length` is the number of its tokens. */
  wordingAt(base: string, line: number, length: number): Wording {
    const blob = this.at(wordingsFile(base), line);
    const marked = unpackWords(blob.subarray(KEY_BYTES), length);
    return { facts: [blob.readUInt32LE(0), blob.readUInt32LE(KEY_BYTES / 2)], marked };
  }
}
