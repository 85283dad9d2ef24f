import { cachePath, readCached, writeCached } from '../../corpus/files/cache.ts';
import { type Part, versionAt } from '../../corpus/records/parts.ts';
import type { Unit } from '../../corpus/run/units.ts';
import type { DedupMode } from '../../options/dedup-mode.ts';
import { bandKey } from '../bands.ts';
import { KEPT_IN_BUCKET } from '../buckets.ts';
import { ESTIMATE_MARGIN, estimate, MOST_VERIFIED, rounded } from '../compare.ts';
import { agreeInFacts } from '../facts.ts';
import { type Key, KeyIndex } from '../key-index.ts';
import { chooseBands } from '../minhash.ts';
import type { Excluded } from '../outside.ts';
import { jaccard } from '../shingles.ts';
import { readSignatures, type Signature } from '../signed.ts';
import { isOtherSubject } from '../subject.ts';
import { VersionTexts } from '../version-texts.ts';
import { isSameKey, type Wording, withoutMarks } from '../wording.ts';
import type { Batch } from './sign.ts';
import { WordingReader } from './wordings.ts';

export interface MatchInput {
  parts: Part[];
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

  has(key: Key): boolean {
    return this.#keys.get(...key) >= 0;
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
  const byPart = parts.map(({ signed }) => readSignatures(cachePath(layout, 'sign', signed)));
  const ours = byPart.flat();
  const versions = byPart.flatMap((own, at) => own.map((_, line) => versionAt(parts[at].segment, line)));
  const { bands, width } = mode === 'exact' ? { bands: 0, width: 0 } : chooseBands(threshold);
  const [texts, wordings] = [new VersionTexts(layout, parts), new WordingReader()];
  const baseOf = (name: string): string => cachePath(layout, 'against', name);

  // A reference may lack the titles that our documents have, so those are no part of a bucket's key.
  const keyIn = (band: number, own: Signature, facts = 0): Key => [bandKey(own, band, width), facts];
  const listsBy = (factsOf: (document: number) => number, mostVisits: number): Lists[] =>
    Array.from(
      { length: bands },
      (_, band) =>
        new Lists(
          ours.map((own, document) => keyIn(band, own, factsOf(document))),
          mostVisits,
        ),
    );
  /** Finds the facts of the Documents that share a band with a reference's text, and notes which texts those are. */
  const findFacts = (): { facts: Uint32Array; met: Set<number>[] } => {
    const [lists, hasMet] = [listsBy(() => 0, 1), new Uint8Array(ours.length)];
    const met = batches.map(({ name }) => {
      const lines = new Set<number>();
      for (const [line, theirs] of readSignatures(baseOf(name)).entries()) {
        for (let band = 0; band < bands && theirs.length > 0; band++) {
          const own = keyIn(band, theirs);
          if (!lists[band].has(own)) continue;
          lines.add(line);
          lists[band].visit(own, (document) => hasMet.fill(1, document, document + 1));
        }
      }
      return lines;
    });
    const factsOf = (version: number, document: number): number =>
      hasMet[document] && texts.wordingOf(version).facts[0];
    return { facts: Uint32Array.from(versions, factsOf), met };
  };

  const copies = new Map<Signature, Omit<Excluded, 'line'>>();
  const longShots = new Uint8Array(ours.length);
  const comparedWith: Signature[] = [];
  /** Their exact similarity, if one is a near copy of the other. */
  const similarityOf = (document: number, theirs: Signature, theirWording: () => Wording): number | undefined => {
    const own = ours[document];
    if (comparedWith[document] === theirs || copies.has(own)) return;
    comparedWith[document] = theirs;
    const guess = estimate(own, theirs);
    if (guess < threshold - ESTIMATE_MARGIN || (guess < threshold && longShots[document] >= MOST_VERIFIED)) return;
    const wording = mode === 'safe' ? texts.wordingOf(versions[document]) : null;
    if (wording && (isOtherSubject(own.subject, theirs.subject) || !isSameKey(wording.facts, theirWording().facts)))
      return;
    if (guess < threshold) longShots[document]++;
    const { marked } = theirWording();
    const similarity = jaccard(texts.wordsOf(versions[document]), withoutMarks(marked));
    if (similarity >= threshold && (!wording || agreeInFacts(wording.marked, marked))) return rounded(similarity);
  };

  try {
    const found = mode === 'safe' ? findFacts() : null;
    const byWords = new Lists(
      ours.map(({ words }) => words),
      1,
    );
    const byBand = listsBy((document) => found?.facts[document] ?? 0, KEPT_IN_BUCKET);
    for (const [batch, { name, source }] of batches.entries()) {
      const base = baseOf(name);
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
        if (theirs.length === 0 || (found && !found.met[batch].has(line))) continue;
        let known: Wording | undefined;
        const wording = (): Wording => (known ??= wordings.wordingAt(base, line, theirs.length));
        const compare = (document: number): void => {
          const similarity = similarityOf(document, theirs, wording);
          const detail = `similarity ${similarity} with ${original}`;
          if (similarity) copies.set(ours[document], { reason: 'near-duplicate', detail, duplicate_of, similarity });
        };
        const facts = found ? wording().facts[0] : 0;
        for (let band = 0; band < bands; band++) byBand[band].visit(keyIn(band, theirs, facts), compare);
      }
    }
  } finally {
    texts.close();
    wordings.close();
  }

  for (const [at, { signed }] of parts.entries()) {
    const found = byPart[at].flatMap((own, line) => (copies.has(own) ? { line, ...copies.get(own) } : []));
    await writeCached(baseOf(`${signed}-${key}`), found);
  }
};
