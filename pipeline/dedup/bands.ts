// The catalog keeps the LSH bands by column: for each part and band, one key for every version. A million documents have
// 21 million keys. A pass over these columns takes less time than a night's updates of an index would.

import { setImmediate } from 'node:timers/promises';
import type { Catalog } from '../catalog/catalog.ts';
import { cachePath } from '../corpus/files/cache.ts';
import { lineInSegment, type Part, segmentOf, versionAt } from '../corpus/records/parts.ts';
import { chooseBands } from './minhash.ts';
import { readSignatures, type Signature } from './signed.ts';
import { mix } from './tokens.ts';
import type { VersionTexts } from './version-texts.ts';

/** Versions share a bucket if they agree in both columns. `low` may be left out. Two keys of 0 are no bucket. */
export type BandColumns = [high: string, low?: string];

/** The same words make one more band, so that copies always find each other. */
export const SAME_WORDS: BandColumns = ['words', 'more words'];
/** The column that tells apart the documents which stay under `--dedup safe`. It is 0 until `learnFacts` fills it in. */
export const FACTS = 'facts';

/** Texts have the same key if they agree in a band. One without words has 0. */
export function bandKey({ minhash, length }: Signature, band: number, width: number): number {
  let key = 0;
  for (let at = band * width; at < (band + 1) * width; at++)
    key = Math.imul(key ^ (key >>> 15) ^ ((minhash[at >>> 2] >>> ((at & 3) * 8)) & 0xff), 0x2c1b3c6d);
  return length === 0 ? 0 : mix(key) || 1;
}

export function bandNames(threshold: number): string[] {
  return Array.from({ length: chooseBands(threshold).bands }, (_, band) => String(band));
}

export function storeBands(catalog: Catalog, { segment, signed }: Part, threshold: number): void {
  const signatures = readSignatures(cachePath(catalog.layout, 'sign', signed));
  const store = (band: string, keyOf: (signature: Signature) => number): void => {
    const keys = new Int32Array(signatures.length);
    for (let line = 0; line < keys.length; line++) keys[line] = keyOf(signatures[line]);
    catalog.run('replace into bands values (?, ?, ?)', band, segment, new Uint8Array(keys.buffer));
  };
  const { width } = chooseBands(threshold);
  for (const band of bandNames(threshold)) store(band, (signature) => bandKey(signature, Number(band), width));
  for (const [at, name] of SAME_WORDS.entries()) store(name as string, ({ words }) => words[at]);
  store(FACTS, () => 0);
}

/** The columns of all parts, end to end. A version's place in them is its `row`. */
export class Bands {
  readonly rows: number = 0;
  readonly #catalog: Catalog;
  readonly #starts = new Map<number, number>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    const lengths = 'select segment, length(keys) / 4 as length from bands where band = ? order by segment';
    for (const { segment, length } of catalog.all<{ segment: number; length: number }>(lengths, FACTS)) {
      this.#starts.set(segment, this.rows);
      this.rows += length;
    }
  }

  /** -1 for a version whose part is gone. */
  rowOf(version: number): number {
    const start = this.#starts.get(segmentOf(version));
    return start === undefined ? -1 : start + lineInSegment(version);
  }

  /** The versions of the rows that pass a test, a list for each part. */
  *versionsWhere(test: (row: number) => boolean): Generator<number[]> {
    const ends = [...this.#starts.values(), this.rows].slice(1);
    for (const [at, [segment, start]] of [...this.#starts].entries()) {
      const versions: number[] = [];
      for (let row = start; row < ends[at]; row++) if (test(row)) versions.push(versionAt(segment, row - start));
      yield versions;
    }
  }

  /** Fills in the column `FACTS` for the rows that pass a test. It stays, so that a night reads only its new texts. */
  async learnFacts(test: (row: number) => boolean, texts: VersionTexts, signal: AbortSignal): Promise<void> {
    const ofPart = 'band = ? and segment = ?';
    for (const versions of this.versionsWhere(test)) {
      if (versions.length === 0) continue;
      const segment = segmentOf(versions[0]);
      const stored = this.#catalog.value(`select keys from bands where ${ofPart}`, FACTS, segment) as Uint8Array;
      const bytes = new Uint8Array(stored);
      const keys = new Int32Array(bytes.buffer);
      const unknown = versions.filter((version) => keys[lineInSegment(version)] === 0);
      if (unknown.length === 0) continue;
      await setImmediate(undefined, { signal });
      for (const version of unknown) {
        const [{ facts }, { subject }] = [texts.wordingOf(version), texts.of(version)];
        keys[lineInSegment(version)] = mix(mix(mix(facts[0]) ^ subject[0]) ^ subject[1]) || 1;
      }
      this.#catalog.run(`update bands set keys = ? where ${ofPart}`, bytes, FACTS, segment);
    }
  }

  read(band: string | undefined, into: Int32Array): void {
    if (band === undefined) into.fill(0);
    const bytes = new Uint8Array(into.buffer);
    const parts = 'select segment, keys from bands where band = ?';
    for (const { segment, keys } of this.#catalog.each<{ segment: number; keys: Uint8Array }>(parts, band ?? null))
      bytes.set(keys, (this.#starts.get(segment) as number) * 4);
  }
}
