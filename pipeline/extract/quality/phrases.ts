import type { Words } from './words.ts';

/** Up to this length Gopher measures the most frequent n-gram, and from the next all repeats together. */
const LONGEST_TOP_GRAM = 4;

const tablesOf = (capacity: number): Int32Array[] => Array.from({ length: 5 }, () => new Int32Array(capacity));
/** The hash table, and for each remaining position: its first word, the hash of its n-gram, and that hash's slot. */
let tables = tablesOf(2 ** 12);

/**
 * By n, the share of characters in repeated n-grams. Each round counts the n-grams of one length in a hash table. An
 * n-gram can repeat only where its first n - 1 words do, so only those positions go on to the next round.
 */
export function phraseShares({ count, hashes, ends }: Words, longest = 10): number[] {
  const shares = new Array<number>(longest + 1).fill(0);
  const capacity = 2 ** Math.ceil(Math.log2(2 * count + 2));
  if (tables[0].length < capacity) tables = tablesOf(capacity);
  const [keys, counts, starts, grams, slots] = tables;
  for (let start = 0; start < count; start++) {
    starts[start] = start;
    grams[start] = hashes[start];
  }
  let candidates = count;
  for (let n = 2; n <= longest && candidates > 1; n++) {
    while (candidates > 0 && starts[candidates - 1] + n > count) candidates--;
    const shift = Math.clz32(2 * candidates + 1);
    const mask = -1 >>> shift;
    counts.fill(0, 0, mask + 1);
    let topCount = 1;
    let topCharacters = 0;
    let repeatedCharacters = 0;
    let covered = 0;
    for (let i = 0; i < candidates; i++) {
      const start = starts[i];
      const gram = Math.imul((grams[i] << 5) ^ (grams[i] >>> 27) ^ hashes[start + n - 1], 0x9e3779b1);
      let slot = gram >>> shift;
      while (counts[slot] !== 0 && keys[slot] !== gram) slot = (slot + 1) & mask;
      keys[slot] = grams[i] = gram;
      slots[i] = slot;
      if (++counts[slot] === 1) continue;
      repeatedCharacters += ends[start + n] - ends[Math.max(start, covered)];
      covered = start + n;
      if (counts[slot] > topCount) {
        topCount = counts[slot];
        topCharacters = topCount * (ends[start + n] - ends[start]);
      }
    }
    // The copies of the commonest n-gram may overlap.
    shares[n] = Math.min(1, (n <= LONGEST_TOP_GRAM ? topCharacters : repeatedCharacters) / ends[count]);
    let kept = 0;
    for (let i = 0; i < candidates; i++) {
      if (counts[slots[i]] === 1) continue;
      starts[kept] = starts[i];
      grams[kept++] = grams[i];
    }
    candidates = kept;
  }
  return shares;
}
