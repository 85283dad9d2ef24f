import { join } from 'node:path';
import type { Layout } from '../corpus/files/layout.ts';
import { type AddRow, Table, writeTable } from '../corpus/files/table.ts';
import { type Unit, unitKey } from '../corpus/run/units.ts';
import { SIGNED, signaturesPath } from './sign-unit.ts';
import { mix } from './tokens.ts';

export interface BucketsInput {
  parts: string[];
  /** The number of documents in all parts together. A document's id is its position among them. */
  documents: number;
  /** The numbers of the LSH bands that this unit covers. */
  bands: number[];
  /** The number of signature bytes in a band. */
  width: number;
}

export function bucketsPath(layout: Layout, input: BucketsInput): string {
  return join(layout.dedup, `buckets-${unitKey(input)}.table`);
}

export function bandKey(signatures: Table, row: number, band: number, width: number): number {
  let key = 0;
  for (let at = band * width; at < (band + 1) * width; at++) {
    key = Math.imul(key ^ (key >>> 15) ^ ((signatures.get(row, at >>> 2) >>> ((at & 3) * 8)) & 0xff), 0x2c1b3c6d);
  }
  // Key 0 is reserved for documents without words, which go in no bucket.
  return signatures.get(row, SIGNED.tokens) === 0 ? 0 : mix(key) || 1;
}

function group(keys: Int32Array[], documents: number, add: AddRow): void {
  const mask = 2 ** (32 - Math.clz32(documents * 1.5)) - 1;
  const firstInSlot = new Int32Array(mask + 1);
  const bucketOf = new Int32Array(documents);
  let buckets = 0;
  for (const bandKeys of keys) {
    firstInSlot.fill(-1);
    bucketOf.fill(-1);
    for (let document = 0; document < documents; document++) {
      const key = bandKeys[document];
      if (key === 0) continue;
      let slot = key & mask;
      while (firstInSlot[slot] >= 0 && bandKeys[firstInSlot[slot]] !== key) slot = (slot + 1) & mask;
      const first = firstInSlot[slot];
      if (first < 0) {
        firstInSlot[slot] = document;
        continue;
      }
      if (bucketOf[first] < 0) {
        bucketOf[first] = buckets++;
        add([first, bucketOf[first]]);
      }
      add([document, bucketOf[first]]);
    }
  }
}

/**
 * Groups documents into LSH buckets: those with the same hash for one of the given bands share a bucket. Writes a row
 * `[document, bucket]` for each member of a bucket that has at least two.
 */
export const findBuckets: Unit<BucketsInput> = async (input, { layout }) => {
  const keys = input.bands.map(() => new Int32Array(input.documents));
  let start = 0;
  for (const part of input.parts) {
    const signatures = Table.read(signaturesPath(layout, part));
    for (const [index, band] of input.bands.entries()) {
      for (let row = 0; row < signatures.length; row++)
        keys[index][start + row] = bandKey(signatures, row, band, input.width);
    }
    start += signatures.length;
  }

  await writeTable(bucketsPath(layout, input), 2, (add) => group(keys, input.documents, add));
};
