import { LRUCache } from 'lru-cache';
import type { Failure } from '../../corpus/records/reasons.ts';
import { MAX_URL_LENGTH } from '../../corpus/urls/normalize.ts';
import type { HtmlScan } from '../../web/answer/html-scan.ts';

const LIMITS = {
  /** `/img/img/logo` is a real path. A third time in a row is a relative link that never ends. */
  repeatsInRow: 3,
  repeats: 5,
  segments: 32,
  /** One page under more URLs than this has ids in its links, or a server that answers every path. */
  copies: 10,
  /** Pages in a row that differ from earlier ones only in their numbers: a calendar. */
  streak: 50,
  /** One path that says the same, numbers aside, under more queries than this has a session id that we do not know. */
  variants: 50,
};

const SESSION_ID =
  /;jsessionid=[^/?;]*|(?<=[?&])(?:(?:phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cftoken)=[^&]*|(?:sid|sess(?:ion)?(?:_?id)?)=(?=[\w-]*[a-z])[\w-]{16,})(?:&|$)/gi;

function trap(detail: string): Failure {
  return { reason: 'trap', detail };
}

export function withoutSessionId(url: string): string {
  const bare = url.replace(SESSION_ID, '');
  return bare === url ? url : bare.replace(/[?&]$/, '');
}

function repeatsItself(segments: string[]): boolean {
  // Numbers repeat in honest paths, such as /2011/11/11/11/.
  return segments.some((segment, at) => {
    if (/^\d*$/.test(segment)) return false;
    const inRow = segments.slice(at, at + LIMITS.repeatsInRow).filter((other) => other === segment).length;
    return inRow === LIMITS.repeatsInRow || segments.filter((other) => other === segment).length >= LIMITS.repeats;
  });
}

/** Traps that show in the URL alone. */
export function urlTrap(url: string, pathname: string): Failure | null {
  if (url.length > MAX_URL_LENGTH) return trap(`over the limit of ${MAX_URL_LENGTH} characters a URL`);
  if (withoutSessionId(url) !== url) return trap('holds a session id; the page is fetched without it');
  const segments = pathname.split('/').slice(1);
  if (segments.length > LIMITS.segments) return trap(`over ${LIMITS.segments} path segments`);
  return segments.length >= LIMITS.repeatsInRow && repeatsItself(segments) ? trap('the path repeats itself') : null;
}

/** What a page's links inherit from it. */
export interface Novelty {
  streak: number;
  trap: Failure | null;
}

/** Finds the traps that show only in repeated text. Its counts are in memory: losing some only makes it find a trap later. */
export class RepeatDetector {
  readonly #seen = new LRUCache<string, number>({ max: 50_000 });

  judge(host: string, streakBefore: number, scan: HtmlScan): Novelty {
    const copies = this.#count(`${host} ${scan.copyHash}`);
    const streak = this.#count(`${host}~${scan.gist}`) > 1 ? streakBefore + 1 : 0;
    if (copies > LIMITS.copies)
      return { streak, trap: trap(`linked only from a page seen under ${LIMITS.copies} other URLs`) };
    // A real catalogue's entries are linked from a list. In a trap they are linked from one another, which makes a streak.
    if (this.#count(`${host}?${scan.variantHash}`) > LIMITS.variants && streak > 1)
      return { streak, trap: trap(`linked only from a page seen with ${LIMITS.variants} other queries`) };
    if (streak < LIMITS.streak) return { streak, trap: null };
    return { streak, trap: trap(`reached through ${LIMITS.streak} pages in a row that differ only in their numbers`) };
  }

  #count(key: string): number {
    const count = (this.#seen.get(key) ?? 0) + 1;
    this.#seen.set(key, count);
    return count;
  }
}
