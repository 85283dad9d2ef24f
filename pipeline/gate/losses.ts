import type { Failure } from '../corpus/records/reasons.ts';
import type { ChangedPage } from './changed-pages.ts';
import { type OwnText, ownText, sharedPassages, type TextFate, textFate } from './own-text.ts';

/** How many changed pages are searched for shared passages, of one host and of all. Longer texts are cut for that. */
const SAMPLED = { ofHost: 64, ofAll: 256, words: 4096 };

const TEXT_LOSSES: Partial<Record<TextFate, Failure>> = {
  shrunk: { reason: 'too-short', detail: 'under a quarter of its text is left' },
  displaced: { reason: 'near-duplicate', detail: 'its text has given way to one that other pages show too' },
};
const DOUBTED: Failure = { reason: 'near-duplicate', detail: 'it changed like the pages that lost their text' };
const REDIRECTED: Failure = { reason: 'redirect', detail: 'it redirects' };

type WordsOf = (version: number) => Int32Array;
type Side = 'before' | 'after';
/** The passages that pages shared before this run, those that they share after it, and the new ones among these. */
type Shared = Record<Side | 'fresh', Set<number>>;

/** Compares each page's two texts, in the light of what some other changed pages say. */
export class Comparison {
  readonly #wordsOf: WordsOf;
  readonly #shared: Shared[];

  private constructor(wordsOf: WordsOf, pages: ChangedPage[], most: number, wider: Shared[]) {
    const sharedOn = (side: Side): Set<number> => {
      // Copies are left out, or a document with two of them would seem to have no text of its own.
      const versions = pages.filter((page) => page.isAtStake && page.after >= 0).map((page) => page[side]);
      const count = Math.min(most, versions.length);
      const sample = Array.from({ length: count }, (_, at) => versions[Math.floor((at * versions.length) / count)]);
      return sharedPassages(sample.map((version) => wordsOf(version).subarray(0, SAMPLED.words)));
    };
    const [before, after] = [sharedOn('before'), sharedOn('after')];
    const fresh = new Set([...after].filter((passage) => !before.has(passage)));
    this.#wordsOf = wordsOf;
    this.#shared = [...wider, { before, after, fresh }];
  }

  /** One block page may stand in for the pages of many small hosts. */
  static ofAll(wordsOf: WordsOf, pages: ChangedPage[]): Comparison {
    return new Comparison(wordsOf, pages, SAMPLED.ofAll, []);
  }

  ofHost(pages: ChangedPage[]): Comparison {
    return new Comparison(this.#wordsOf, pages, SAMPLED.ofHost, this.#shared);
  }

  /** Why a document would leave the export or lose its text, if it would. A move to an address of its own is no loss. */
  lossOf(page: ChangedPage): Failure | null {
    const { isAtStake, drop } = page;
    if (!isAtStake) return null;
    const isCopy = drop?.reason === 'duplicate' || drop?.reason === 'near-duplicate';
    if (page.after < 0 || (drop && !isCopy)) return drop;
    const fate = this.#fateOf(page);
    // A page that says what it said is a copy only because of another page, or of --threshold.
    return TEXT_LOSSES[fate] ?? (fate === 'kept' ? null : drop);
  }

  /** On a host that has a bad night, an answer is taken only if nothing speaks against it. */
  doubtAbout(page: ChangedPage): Failure | null {
    if (page.drop) return page.drop;
    if (page.redirects) return REDIRECTED;
    if (this.#text(page, 'after', 'fresh').ownShare < 9 / 10) return DOUBTED;
    if (!page.isAtStake) return null;
    return ['kept', 'rewritten'].includes(this.#fateOf(page)) ? null : DOUBTED;
  }

  #fateOf(page: ChangedPage): TextFate {
    const before = this.#text(page, 'before');
    const after = this.#text(page, 'after');
    const isSame = Buffer.from(before.passages.buffer).equals(Buffer.from(after.passages.buffer));
    return isSame ? 'kept' : textFate(before, after);
  }

  #text(page: ChangedPage, side: Side, others: keyof Shared = side): OwnText {
    return ownText(
      this.#wordsOf(page[side]),
      this.#shared.map((shared) => shared[others]),
    );
  }
}
