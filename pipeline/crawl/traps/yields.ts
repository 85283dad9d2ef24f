import { LRUCache } from 'lru-cache';
import { upTo } from '../../corpus/recent.ts';
import { type Shapes, shapesOf } from '../../corpus/urls/shapes.ts';
import type { PageRow } from '../state/schema.ts';
import type { Novelty } from './novelty.ts';

/** What came of asking for a URL. `nothing` is a dead link, or a file that is no document. */
export type Yield = Novelty | 'noindex' | 'nothing';

/** A shape is spent when it has wasted this much since it last gave or led to new text. */
const PATIENCE = 50;
/** What one page wastes. A copy under another path is less sure a sign than one under another query. */
const WASTE = { noindex: 5, copyWithQuery: 5, copy: 2, doubtful: 1 };
/** A parameter that has been tried less often may be the one that matters. */
const LEAST_TRIES = 3;
/** After so many pages in a row without new text, a route is going in circles. */
const LONG_STREAK = 4;
/** How many pages before it on its route share the credit for new text. */
const CREDITED_HOPS = 3;
/** Of the URLs that a spent shape would lose, the 4th, 8th, 16th and so on are fetched, in case it is mistaken. */
const FIRST_PROBE = 4;

type Page = Pick<PageRow, 'url' | 'host' | 'via' | 'streak'>;

interface Tally {
  tries: number;
  /** How many of its pages gave or led to text of their own. */
  fruit: number;
  waste: number;
  cut: number;
}

const globsOf = ({ whole, parameters }: Shapes): Set<string> =>
  new Set([whole, ...parameters.flatMap(({ here, anywhere }) => [here, anywhere])]);

/** An endless run of URLs feeds itself: each is linked from another of its shape, which had nothing new. */
function feedsItself({ via, streak }: Page, shapes: Shapes): boolean {
  if (via === null || streak === 0) return false;
  const own = globsOf(shapes);
  return streak >= LONG_STREAK || [...globsOf(shapesOf(via))].some((glob) => own.has(glob));
}

/** What each shape of URL on each host has yielded in this run. */
export class Yields {
  readonly #tallies = new LRUCache<string, Tally>(upTo(50_000));
  /** For a page without new text, the page that linked to it. */
  readonly #linkedFrom = new LRUCache<string, string>(upTo(20_000));

  /** The spent shape for which a page should not be asked for, if there is one. */
  spentShape(page: Page): string | null {
    const shapes = shapesOf(page.url);
    const tally = (glob: string): Tally => this.#tally(page.host, glob);
    const isSpent = (glob: string, isNarrow: boolean): boolean => {
      const { fruit, waste } = tally(glob);
      // A shape's first page may have seemed new only for its template.
      if (fruit <= 1 && waste >= PATIENCE * (1 + fruit)) return true;
      return isNarrow && waste >= PATIENCE && feedsItself(page, shapes);
    };
    if (isSpent(shapes.whole, true)) return shapes.whole;
    const { fruit, waste } = tally(shapes.whole);
    if (fruit > 0 && waste < PATIENCE) return null;
    if (shapes.parameters.some(({ anywhere }) => tally(anywhere).tries < LEAST_TRIES)) return null;
    const spent = shapes.parameters.flatMap(({ here, anywhere }) =>
      isSpent(anywhere, false) ? anywhere : isSpent(here, true) ? here : [],
    );
    return spent[0] ?? null;
  }

  /** Counts one more URL that a spent shape would lose. Says whether to fetch it all the same. */
  isProbe(host: string, shape: string): boolean {
    const cut = ++this.#tally(host, shape).cut;
    return cut >= FIRST_PROBE && (cut & (cut - 1)) === 0;
  }

  /** Takes in what a page gave. Gives the shapes that had lost URLs, and have now borne fruit. */
  learn(page: Page, result: Yield, canonical: string | null): string[] {
    const shapes = shapesOf(page.url);
    const tallies = [...globsOf(shapes)].map((glob) => this.#tally(page.host, glob));
    for (const tally of tallies) tally.tries++;
    if (result === 'new') {
      // The page's canonical twin will seem a copy, and is the one to keep.
      const credited = canonical ? [page.url, canonical] : [page.url];
      for (let via = page.via, hops = 0; via && hops < CREDITED_HOPS; hops++) {
        credited.push(via);
        via = this.#linkedFrom.get(via) ?? null;
      }
      return [...new Set(credited)].flatMap((url) => this.#credit(page.host, url));
    }
    if (page.via !== null) this.#linkedFrom.set(page.url, page.via);
    // A list has an end, so short entries that differ only in their numbers are all worth a request.
    if (result === 'little' && !feedsItself(page, shapes)) return this.#credit(page.host, page.url);
    const copy = shapes.parameters.length > 0 ? WASTE.copyWithQuery : WASTE.copy;
    const waste = result === 'noindex' ? WASTE.noindex : result === 'copy' ? copy : WASTE.doubtful;
    for (const tally of tallies) tally.waste += shapes.isPaged || tally.fruit > 1 ? WASTE.doubtful : waste;
    return [];
  }

  #credit(host: string, url: string): string[] {
    return [...globsOf(shapesOf(url))].filter((glob) => {
      const tally = this.#tally(host, glob);
      const hadLost = tally.cut > 0;
      Object.assign(tally, { fruit: tally.fruit + 1, waste: 0, cut: 0 });
      return hadLost;
    });
  }

  #tally(host: string, glob: string): Tally {
    const key = `${host} ${glob}`;
    const tally = this.#tallies.get(key) ?? { tries: 0, fruit: 0, waste: 0, cut: 0 };
    if (!this.#tallies.has(key)) this.#tallies.set(key, tally);
    return tally;
  }
}
