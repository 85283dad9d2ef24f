// Two texts are compared first by MinHash's estimate, and then by their exact Jaccard similarity.

import { LRUCache } from 'lru-cache';
import type { Catalog } from '../catalog/catalog.ts';
import { cachePath } from '../corpus/files/cache.ts';
import { lineInSegment, segmentOf } from '../corpus/records/parts.ts';
import { equalBytes, SIGNATURE_BYTES, SIGNATURE_WORDS } from './minhash.ts';
import { SIMILARITY_UNIT } from './shingles.ts';
import { type Signature, SignedTexts, type Stored } from './signed.ts';
import { isOtherSubject } from './subject.ts';
import { hashTokens } from './tokens.ts';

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

/** Whether two texts have the same facts in the same order, and no other title or headline. */
export function mayAgree(a: Signature, b: Signature): boolean {
  return a.facts[0] === b.facts[0] && a.facts[1] === b.facts[1] && !isOtherSubject(a.subject, b.subject);
}

export const rounded = (similarity: number): number => Math.round(similarity * SIMILARITY_UNIT) / SIMILARITY_UNIT;

/** The signed texts of the catalog's versions. */
export class VersionTexts extends SignedTexts {
  readonly #catalog: Catalog;
  readonly #bases: Map<number, string>;
  readonly #signatures = new LRUCache<number, Stored>({
    max: 2 ** 15,
    memoMethod: (version) => this.signature(this.#bases.get(segmentOf(version)) as string, lineInSegment(version)),
  });

  constructor(catalog: Catalog) {
    super();
    this.#catalog = catalog;
    this.#bases = new Map(
      catalog.parts().map(({ segment, signed }) => [segment, cachePath(catalog.layout, 'sign', signed)]),
    );
  }

  of(version: number): Stored {
    return this.#signatures.memo(version);
  }

  /** Also for a version that the filters have dropped, and that is not signed. */
  wordsOf(version: number): Int32Array {
    const signature = this.of(version);
    return signature.length > 0
      ? this.words(signature)
      : hashTokens(this.#catalog.reader().document(version).text).slice();
  }
}
