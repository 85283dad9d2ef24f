import { hashShingles, MULTIPLIERS, shingleCount } from './shingles.ts';
import { mix } from './tokens.ts';

/** A signature has this many MinHash values, each reduced to one byte (b-bit MinHash). */
export const SIGNATURE_BYTES = 128;
export const SIGNATURE_WORDS = SIGNATURE_BYTES / 4;

const BIN_BITS = 7;
const EMPTY = 2 ** (32 - BIN_BITS);

const minima = new Int32Array(SIGNATURE_BYTES);
let shingles = new Int32Array(1 << 14);

/**
 * Writes a text's signature to `into`, by one-permutation MinHash. A shingle's hash picks one bin and can only lower
 * that bin's minimum, so a shingle costs one hash rather than 128. An empty bin copies the minimum of another bin,
 * found by a probe sequence that is the same for every text (densification).
 */
export function sign(tokens: Int32Array, into: Uint32Array): void {
  into.fill(0, 0, SIGNATURE_WORDS);
  const count = shingleCount(tokens.length);
  if (count === 0) return;
  if (shingles.length < count) shingles = new Int32Array(count);
  hashShingles(tokens, MULTIPLIERS[0], shingles);

  minima.fill(EMPTY);
  for (let at = 0; at < count; at++) {
    const hash = mix(shingles[at]);
    const bin = hash & (SIGNATURE_BYTES - 1);
    if (hash >>> BIN_BITS < minima[bin]) minima[bin] = hash >>> BIN_BITS;
  }
  for (let bin = 0; bin < SIGNATURE_BYTES; bin++) {
    let from = bin;
    for (let probe = 1; minima[from] === EMPTY; probe++) from = mix((probe << BIN_BITS) | bin) & (SIGNATURE_BYTES - 1);
    into[bin >>> 2] |= (mix((minima[from] << BIN_BITS) | bin) & 0xff) << ((bin & 3) * 8);
  }
}

/** How many of the four bytes of two signature words are equal. */
export function equalBytes(a: number, b: number): number {
  const difference = a ^ b;
  const zeroes = ~(((difference & 0x7f7f7f7f) + 0x7f7f7f7f) | difference | 0x7f7f7f7f);
  return Math.imul(zeroes >>> 7, 0x01010101) >>> 24;
}

/** The chance that a pair right at the threshold shares a band must be at least this. */
const RECALL = 0.997;

/** Chooses the widest LSH band, in bytes, that still reaches `RECALL`. Wider bands give fewer false candidates. */
export function chooseBands(threshold: number): { bands: number; width: number } {
  const bandsOf = (width: number): number => Math.floor(SIGNATURE_BYTES / width);
  let width = 16;
  while (width > 1 && 1 - (1 - threshold ** width) ** bandsOf(width) < RECALL) width--;
  return { bands: bandsOf(width), width };
}
