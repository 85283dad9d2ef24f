import { cachePath, readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Unit } from '../../corpus/run/units.ts';
import type { DedupMode } from '../../options/dedup-mode.ts';
import { bandKey } from '../bands.ts';
import { KEPT_IN_BUCKET } from '../buckets.ts';
import { ESTIMATE_MARGIN, estimate, MOST_VERIFIED, mayAgree, rounded } from '../compare.ts';
import { agreeInFacts } from '../facts.ts';
import { type Key, KeyIndex } from '../key-index.ts';
import { chooseBands } from '../minhash.ts';
import type { Excluded } from '../outside.ts';
import { jaccard } from '../shingles.ts';
import { readSignatures, type Signature, SignedTexts, type Stored } from '../signed.ts';
import type { Batch } from './sign.ts';

export interface MatchInput {
  /** The names of their signatures. */
  parts: string[];
  /** What each part's result is named after, beside the part. */
  key: string;
  /** Those of all references, in order. */
  batches: { name: string; source: string }[];
  threshold: number;
  mode: DedupMode;
}

/** Documents by a key, as linked lists. A list is closed once it has had its number of visits. */
class Lists {
  readonly #keys: KeyIndex;
  readonly #heads: Int32Array;
  readonly #next: Int32Array;
  readonly #visitsLeft: Uint8Array;

  constructor(keys: Key[], mostVisits: number) {
    this.#keys = new KeyIndex(keys.length);
    this.#heads = new Int32Array(keys.length).fill(-1);
    this.#next = new Int32Array(keys.length);
    this.#visitsLeft = new Uint8Array(keys.length).fill(mostVisits);
    for (const [document, key] of keys.entries()) {
      const list = this.#keys.add(...key);
      this.#next[document] = this.#heads[list];
      this.#heads[list] = document;
    }
  }

  visit(key: Key, each: (document: number) => void): void {
    const list = this.#keys.get(...key);
    if (list < 0 || this.#visitsLeft[list] === 0) return;
    this.#visitsLeft[list]--;
    for (let document = this.#heads[list]; document >= 0; document = this.#next[document]) each(document);
  }
}

/**
 * Finds the Documents of some parts that copy a text of the references. What is found for one Document does not depend
 * on the others, so a part is matched once.
 */
export const matchParts: Unit<MatchInput> = async ({ parts, key, batches, threshold, mode }, { layout }) => {
  const byPart = parts.map((part) => readSignatures(cachePath(layout, 'sign', part)));
  const ours = byPart.flat();
  const { bands, width } = mode === 'exact' ? { bands: 0, width: 0 } : chooseBands(threshold);
  // A reference may lack the titles that our documents have, so those are no part of a bucket's key.
  const keyIn = (band: number, own: Signature): Key => [bandKey(own, band, width), mode === 'safe' ? own.facts[0] : 0];
  const byWords = new Lists(
    ours.map(({ words }) => words),
    1,
  );
  const byBand = Array.from(
    { length: bands },
    (_, band) =>
      new Lists(
        ours.map((own) => keyIn(band, own)),
        KEPT_IN_BUCKET,
      ),
  );

  const copies = new Map<Stored, Omit<Excluded, 'line'>>();
  const longShots = new Uint8Array(ours.length);
  const comparedWith: Stored[] = [];
  const texts = new SignedTexts();
  /** Their exact similarity, if one is a near copy of the other. */
  const similarityOf = (document: number, theirs: Stored): number | undefined => {
    const own = ours[document];
    if (comparedWith[document] === theirs || copies.has(own)) return;
    comparedWith[document] = theirs;
    if (mode === 'safe' && !mayAgree(own, theirs)) return;
    const guess = estimate(own, theirs);
    if (guess < threshold - ESTIMATE_MARGIN || (guess < threshold && longShots[document] >= MOST_VERIFIED)) return;
    if (guess < threshold) longShots[document]++;
    const similarity = jaccard(texts.words(own), texts.words(theirs));
    if (similarity >= threshold && (mode === 'near' || agreeInFacts(texts.marked(own), texts.marked(theirs))))
      return rounded(similarity);
  };

  try {
    for (const { name, source } of batches) {
      const base = cachePath(layout, 'against', name);
      const { urls } = readCached<Batch>(base);
      const original = `a document of --against ${source}`;
      for (const [line, theirs] of readSignatures(base).entries()) {
        const duplicate_of = urls[line];
        byWords.visit(theirs.words, (document) =>
          copies.set(ours[document], {
            reason: 'duplicate',
            detail: `the same text as ${original}`,
            duplicate_of,
            similarity: 1,
          }),
        );
        const compare = (document: number): void => {
          const similarity = similarityOf(document, theirs);
          const detail = `similarity ${similarity} with ${original}`;
          if (similarity) copies.set(ours[document], { reason: 'near-duplicate', detail, duplicate_of, similarity });
        };
        for (let band = 0; band < bands && theirs.length > 0; band++) byBand[band].visit(keyIn(band, theirs), compare);
      }
    }
  } finally {
    texts.close();
  }

  for (const [at, part] of parts.entries()) {
    const found = byPart[at].flatMap((own, line) => (copies.has(own) ? { line, ...copies.get(own) } : []));
    await writeCached(cachePath(layout, 'against', `${part}-${key}`), found);
  }
};
