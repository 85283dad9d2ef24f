import type { Failure } from '../../corpus/records/reasons.ts';
import { MAX_URL_LENGTH } from '../../corpus/urls/normalize.ts';
import { withoutSessionId } from '../../corpus/urls/same-page.ts';

const LIMITS = {
  /** `/img/img/logo` is a real path. A third time in a row is a relative link that never ends. */
  repeatsInRow: 3,
  repeats: 5,
  segments: 32,
};

export function trap(detail: string): Failure {
  return { reason: 'trap', detail };
}

export const TOO_LONG = trap(`over the limit of ${MAX_URL_LENGTH} characters a URL`);
const HAS_SESSION_ID = trap('holds a session id; the page is fetched without it');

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
  if (url.length > MAX_URL_LENGTH) return TOO_LONG;
  if (withoutSessionId(url) !== url) return HAS_SESSION_ID;
  const segments = pathname.split('/').slice(1);
  if (segments.length > LIMITS.segments) return trap(`over ${LIMITS.segments} path segments`);
  return segments.length >= LIMITS.repeatsInRow && repeatsItself(segments) ? trap('the path repeats itself') : null;
}
