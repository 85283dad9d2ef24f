import { LRUCache } from 'lru-cache';
import { upTo } from '../../corpus/recent.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { includeMatcher } from '../../corpus/urls/included.ts';
import type { Sites } from '../../options/sites.ts';
import type { Answer } from '../../web/answer/interpret.ts';
import type { Scan } from '../../web/answer/scan.ts';
import { hashString } from '../../web/answer/text-fingerprint.ts';
import type { PageRow } from '../state/schema.ts';
import { TextMemory } from './novelty.ts';
import { trap } from './urls.ts';
import { type Yield, Yields } from './yields.ts';

/** One page under more URLs than this comes from a server that answers every path. */
const MOST_COPIES = 10;
/** How many characters make new text: `--min-length`, within these bounds. `--purpose rag` keeps short pages. */
const ENOUGH = { least: 20, most: 200 };

/** What a page's links inherit from it. */
export interface Legacy {
  streak: number;
  trap: Failure | null;
}

export interface Lesson extends Legacy {
  /** The shapes on its host whose URLs were cut, and are worth asking for after all. */
  revived: string[];
}

/** Finds the traps that show only in what pages say. It learns in memory, so each run starts anew. */
export class TrapFinder {
  readonly yields = new Yields();
  readonly #text = new TextMemory();
  readonly #copies = new LRUCache<string, number>(upTo(50_000));
  /** The recent pages that were a copy, links and all. */
  readonly #wereCopies = new LRUCache<string, true>(upTo(10_000));
  readonly #sites: Sites;
  readonly #isExported: (url: string) => (url: string) => boolean;

  constructor(sites: Sites) {
    this.#sites = sites;
    this.#isExported = sites.perSite(includeMatcher);
  }

  learn(page: PageRow, answer: Answer): Lesson {
    const result = this.#yieldOf(page, answer);
    const scan = answer.type === 'page' ? answer.scan : null;
    return {
      revived: result ? this.yields.learn(page, result, scan?.canonical ?? null) : [],
      streak: result === 'new' ? 0 : page.streak + 1,
      trap: scan && this.#echo(page, scan),
    };
  }

  /** Null for what says nothing about a shape, such as an error that may pass. */
  #yieldOf({ url, host }: PageRow, answer: Answer): Yield | null {
    if (answer.type === 'listing') return null;
    // If its target has new text, the credit comes from there.
    if (answer.type === 'redirect') return 'copy';
    if (answer.type === 'failure')
      return ['gone', 'unsupported-type'].includes(answer.failure.reason) ? 'nothing' : null;
    const { isNoindex, language, text } = answer.scan;
    if (isNoindex) return 'noindex';
    if (answer.kind !== 'html' && answer.kind !== 'markdown') return 'new';
    // Dedup may prefer a page to its twin under another language, and never sees a twin that is excluded.
    const space = hashString(`${host} ${language} ${this.#isExported(url)(url)}`);
    const { minLength, purpose } = this.#sites.optionsAt(url);
    const enough = purpose === 'rag' ? ENOUGH.least : Math.min(ENOUGH.most, Math.max(ENOUGH.least, minLength));
    return this.#text.add(space, text.passages, enough);
  }

  /** Relative links on a page that is served under every path lead to ever new paths, each of a new shape. */
  #echo({ url, host, via }: PageRow, { copyHash, links }: Scan): Failure | null {
    if (links.length === 0) return null;
    const key = `${host} ${copyHash}`;
    const copies = (this.#copies.get(key) ?? 0) + 1;
    this.#copies.set(key, copies);
    if (copies > 1) this.#wereCopies.set(url, true);
    const isEcho = copies > MOST_COPIES && via !== null && this.#wereCopies.has(via);
    return isEcho ? trap(`linked only from a page seen under ${MOST_COPIES} other URLs`) : null;
  }
}
