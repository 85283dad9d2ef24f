const SHINGLE_WORDS = 5;
/** A similarity is kept and shown in so many parts of 1. */
export const SIMILARITY_UNIT = 1e4;

/** Odd multipliers for two independent hashes of a shingle. */
export const MULTIPLIERS = [0x9e3779b1 | 0, 0x7feb352d] as const;

/** A text of fewer than five words is one shingle. */
export function shingleCount(tokens: number): number {
  return tokens === 0 ? 0 : Math.max(1, tokens - SHINGLE_WORDS + 1);
}

/** Writes the hash of each shingle (five consecutive words) to `into`. A rolling hash makes each one a single step. */
export function hashShingles(tokens: Int32Array, multiplier: number, into: Int32Array): void {
  let hash = 0;
  let leaving = 1;
  const first = Math.min(SHINGLE_WORDS, tokens.length);
  for (let at = 0; at < first; at++) {
    hash = (Math.imul(hash, multiplier) + tokens[at]) | 0;
    leaving = Math.imul(leaving, multiplier);
  }
  into[0] = hash;
  for (let at = first; at < tokens.length; at++) {
    hash = (Math.imul(hash, multiplier) + tokens[at] - Math.imul(tokens[at - SHINGLE_WORDS], leaving)) | 0;
    into[at - SHINGLE_WORDS + 1] = hash;
  }
}

let high = new Int32Array(0);
let low = new Int32Array(0);
let slots = new Int32Array(0);

/** The exact Jaccard similarity of two texts' sets of shingles. Shingles are compared by a 64-bit hash. */
export function jaccard(a: Int32Array, b: Int32Array): number {
  const most = shingleCount(a.length) + shingleCount(b.length);
  if (most === 0) return 0;
  const bits = 32 - Math.clz32(most * 2);
  const mask = 2 ** bits - 1;
  if (high.length < most) {
    high = new Int32Array(most);
    low = new Int32Array(most);
  }
  // A slot of the hash table is three numbers: the two halves of a hash, and a bit for each text that has the shingle.
  if (slots.length < 3 * (mask + 1)) slots = new Int32Array(3 * (mask + 1));
  slots.fill(0, 0, 3 * (mask + 1));

  let union = 0;
  let shared = 0;
  for (const [tokens, side] of [
    [a, 1],
    [b, 2],
  ] as const) {
    hashShingles(tokens, MULTIPLIERS[0], high);
    hashShingles(tokens, MULTIPLIERS[1], low);
    for (let shingle = shingleCount(tokens.length) - 1; shingle >= 0; shingle--) {
      let slot = high[shingle] >>> (32 - bits);
      while (slots[slot * 3 + 2] !== 0 && (slots[slot * 3] !== high[shingle] || slots[slot * 3 + 1] !== low[shingle])) {
        slot = (slot + 1) & mask;
      }
      const sides = slots[slot * 3 + 2];
      if (sides === 0) union++;
      else if (sides === 1 && side === 2) shared++;
      slots[slot * 3] = high[shingle];
      slots[slot * 3 + 1] = low[shingle];
      slots[slot * 3 + 2] = sides | side;
    }
  }
  return shared / union;
}
