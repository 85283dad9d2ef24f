import { LRUCache } from 'lru-cache';
import type { Failure } from '../corpus/records/reasons.ts';
import type { ChangedPage } from './changed-pages.ts';
import { missingEnd, type OwnText, ownText, sharedPassages, type TextFate, textFate } from './own-text.ts';

/** How many changed pages are searched for shared passages, of one host and of all. Longer texts are cut for that. */
const SAMPLED = { ofHost: 64, ofAll: 256, words: 4096 };

/** A text that lacks this share of itself at the end is a teaser. */
const TEASER_LACKS = 1 / 3;
/** An answer with fewer passages says nothing, not even that its page has expired. */
const SHELL_PASSAGES = 2;

/**
 * How a document would be lost.
 * - `vanished`: the site says that it is not there, or is elsewhere.
 * - `refused`: it is there, and today's filters or dedup do not take what it now says.
 * - `walled`: a wall stands in its place. It keeps its version.
 * - `detoured`: it redirects to a new page that stands in for many, or it is an entry point on a detour to another host.
 * - `replaced`: a short or common text stands in its place, such as a note on maintenance or on an expired offer.
 * - `emptied`: a shell or a teaser stands in its place.
 * - `cut-off`: its answer broke off.
 */
export type LossKind = 'vanished' | 'refused' | 'walled' | 'detoured' | 'replaced' | 'emptied' | 'cut-off';

export interface Loss {
  kind: LossKind;
  cause: Failure;
}

const TEASER: Failure = { reason: 'too-short', detail: 'only the beginning of its text is left' };
const CUT_OFF: Failure = { reason: 'network-error', detail: 'the answer had no length, and broke off' };
const DETOUR: Failure = { reason: 'redirect', detail: 'it redirects to another host for the time being' };
const TEXT_LOSSES: Partial<Record<TextFate, Failure>> = {
  shrunk: { reason: 'too-short', detail: 'under a quarter of its text is left' },
  displaced: { reason: 'near-duplicate', detail: 'its text has given way to one that other pages show too' },
};
const DOUBTED: Failure = { reason: 'near-duplicate', detail: 'it changed like the pages that lost their text' };
const REDIRECTED: Failure = { reason: 'redirect', detail: 'it redirects' };

/** What is wrong with the text that a redirect leads to is no news without the redirect. */
function withDestination({ redirects, destination }: ChangedPage, cause: Failure | null): Failure | null {
  return cause && redirects
    ? { ...cause, detail: `redirects to ${destination.split('?', 1)[0]}: ${cause.detail}` }
    : cause;
}

type WordsOf = (version: number) => Int32Array;
type Side = 'before' | 'after';
/** The passages that pages shared before this run, those that they share after it, and the new ones among these. */
type Shared = Record<Side | 'fresh', Set<number>>;

/** Compares each page's two texts, in the light of what some other changed pages say. */
export class Comparison {
  readonly #wordsOf: WordsOf;
  readonly #shared: Shared[];
  /** Each page's two texts are asked for several times in a row. */
  readonly #lastTexts = new LRUCache<string, OwnText>({ max: 4 });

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
  lossOf(page: ChangedPage): Loss | null {
    const { isAtStake, drop } = page;
    // A seed need not be exported for its detour to let another host in.
    if (!isAtStake) return page.startsDetour && page.before >= 0 ? { kind: 'detoured', cause: DETOUR } : null;
    if (page.isWalled) return drop && { kind: 'walled', cause: drop };
    const cause = page.after < 0 ? drop : withDestination(page, this.#whyLost(page));
    const isDiverted = page.leadsToNewPage && this.#fateOf(page) === 'displaced';
    if (page.startsDetour || isDiverted) return { kind: 'detoured', cause: cause ?? DETOUR };
    if (page.after < 0 || page.redirects || drop?.reason === 'soft-404') return cause && { kind: 'vanished', cause };
    if (drop?.reason === 'noindex') return { kind: 'refused', cause: drop };

    const after = this.#text(page, 'after');
    const missing = missingEnd(this.#text(page, 'before'), after);
    if (missing > 0 && page.isUnfinished) return { kind: 'cut-off', cause: CUT_OFF };
    if (missing >= TEASER_LACKS && page.isFetched) return { kind: 'emptied', cause: cause ?? TEASER };
    if (!cause) return null;
    if (page.needsJavaScript || after.passages.length < SHELL_PASSAGES) return { kind: 'emptied', cause };
    const hasCollapsed = drop?.reason === 'too-short' || this.#fateOf(page) in TEXT_LOSSES;
    return { kind: hasCollapsed ? 'replaced' : 'refused', cause };
  }

  /** Whether a page that was lost is a document again, and no stub of what it was. */
  isBack(page: ChangedPage): boolean {
    if (page.drop || page.redirects) return false;
    return page.lost < 0 || this.lossOf({ ...page, before: page.lost, isAtStake: true }) === null;
  }

  /** Whether a document has changed, and still says what it said. */
  isKept(page: ChangedPage): boolean {
    return page.isAtStake && page.after >= 0 && !page.redirects && this.#fateOf(page) === 'kept';
  }

  #whyLost(page: ChangedPage): Failure | null {
    const { drop } = page;
    if (drop && drop.reason !== 'duplicate' && drop.reason !== 'near-duplicate') return drop;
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
    const key = `${page[side]} ${others}`;
    const shared = this.#shared.map((passages) => passages[others]);
    const text = this.#lastTexts.get(key) ?? ownText(this.#wordsOf(page[side]), shared);
    this.#lastTexts.set(key, text);
    return text;
  }
}
