// A sketch is the MinHash signature of a text with all its lines, in Base64. It tells copies of a document from others.

import { equalBytes, SIGNATURE_BYTES, SIGNATURE_WORDS, sign } from '../../dedup/minhash.ts';
import { hashTokens } from '../../dedup/tokens.ts';

/** Two copies of one original are less alike than each is with it, and a sketch only estimates. */
const SHARE_OF_THRESHOLD = 3 / 4;

export function sketchOf(text: string): string {
  const words = new Uint32Array(SIGNATURE_WORDS);
  sign(hashTokens(text), words);
  return Buffer.from(words.buffer).toString('base64');
}

export function unpacked(sketch: string): Uint32Array {
  const words = new Uint32Array(SIGNATURE_WORDS);
  Buffer.from(words.buffer).write(sketch, 'base64');
  return words;
}

/** Whether two texts may be near copies by `--threshold`. */
export function areAlike(a: Uint32Array, b: Uint32Array, threshold: number): boolean {
  let equal = 0;
  for (let at = 0; at < SIGNATURE_WORDS; at++) equal += equalBytes(a[at], b[at]);
  return equal >= SIGNATURE_BYTES * threshold * SHARE_OF_THRESHOLD;
}
