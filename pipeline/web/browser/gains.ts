import { LRUCache } from 'lru-cache';
import type { ScriptSign } from '../../corpus/parsing/rendered.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { shapesOf } from '../../corpus/urls/shapes.ts';
import type { Scan } from '../answer/scan.ts';
import { hashString } from '../answer/text-fingerprint.ts';

/** After so many pages to which the browser added nothing, it is spared for that sign: on one shape of URL, or on the whole host. */
const FRUITLESS = { shape: 5, host: 20 };
/** One in so many is still rendered. The URL decides which, so it is the same one each night. */
const PROBE_EVERY = 16;
const MOST_REMEMBERED = 2000;

interface Tally {
  fruitless: number;
  hasGained: boolean;
  spared: number;
  /** What scripts have added to earlier pages, such as the word on a button. */
  added: Set<number>;
}

/** Learns where `--render auto` is of no use. It learns in memory, so each run starts anew. */
export class Gains {
  readonly #tallies = new LRUCache<string, Tally>({
    max: 10_000,
    memoMethod: () => ({ fruitless: 0, hasGained: false, spared: 0, added: new Set() }),
  });
  readonly #notice: Notify;

  constructor(notice: Notify) {
    this.#notice = notice;
  }

  isWorthRendering(url: string, sign: ScriptSign): boolean {
    const { shape, host } = this.#talliesOf(url, sign);
    const isSpent = shape.fruitless >= FRUITLESS.shape || (host.fruitless >= FRUITLESS.host && !host.hasGained);
    if (shape.hasGained || !isSpent || (hashString(url) >>> 8) % PROBE_EVERY === 0) return true;
    shape.spared++;
    return false;
  }

  learn(url: string, sign: ScriptSign, plain: Scan, rendered: Scan): void {
    const { shape, host, glob } = this.#talliesOf(url, sign);
    const known = new Set(plain.text.passages.map(({ exact }) => exact));
    const links = new Set(plain.links);
    const added = [
      ...rendered.text.passages.flatMap(({ exact, isFurniture }) => (isFurniture || known.has(exact) ? [] : exact)),
      ...rendered.links.flatMap((link) => (links.has(link) ? [] : hashString(link))),
    ].filter((hash) => !host.added.has(hash));
    // On the first page, a template's additions cannot be told from the page's own.
    const isFirst = host.added.size === 0 && host.fruitless === 0;
    for (const hash of added.slice(0, Math.max(0, MOST_REMEMBERED - host.added.size))) host.added.add(hash);
    if (added.length > 0 && isFirst) return;
    if (added.length > 0 && !shape.hasGained && shape.spared > 0) {
      const pages = `${new URL(url).origin}${glob}`;
      const message = `Scripts add to ${url}, and ${shape.spared} pages like it were not rendered. --render '${pages}' renders them all.`;
      this.#notice('needs-render', message);
    }
    for (const tally of [shape, host]) {
      if (added.length > 0) tally.hasGained = true;
      else tally.fruitless++;
    }
  }

  #talliesOf(url: string, { kind, place }: ScriptSign): { shape: Tally; host: Tally; glob: string } {
    const key = `${new URL(url).host} ${kind} ${place}`;
    const glob = shapesOf(url).whole;
    return { shape: this.#tallies.memo(`${key} ${glob}`), host: this.#tallies.memo(key), glob };
  }
}
