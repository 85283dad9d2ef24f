// Two texts are compared first by MinHash's estimate, and then by their exact Jaccard similarity.

import { equalBytes, SIGNATURE_BYTES, SIGNATURE_WORDS } from './minhash.ts';
import { SIMILARITY_UNIT } from './shingles.ts';
import type { Signature } from './signed.ts';

/**
 * A pair is not compared exactly if its MinHash estimate is more than this below the threshold, which is over four
 * standard deviations of the estimate.
 */
export const ESTIMATE_MARGIN = 0.18;
/** The most exact comparisons that are made for one candidate. */
export const MOST_VERIFIED = 12;

export function estimate(a: Signature, b: Signature): number {
  let equal = 0;
  for (let word = 0; word < SIGNATURE_WORDS; word++) equal += equalBytes(a.minhash[word], b.minhash[word]);
  return equal / SIGNATURE_BYTES;
}

export const rounded = (similarity: number): number => Math.round(similarity * SIMILARITY_UNIT) / SIMILARITY_UNIT;
