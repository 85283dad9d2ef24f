import { routeOf } from './routes.ts';
import { publicSuffixes } from './suffixes.ts';

export const MAX_URL_LENGTH = 4096;

const TRACKING_PARAMETER = /^(?:utm_|(?:gclid|fbclid)(?:=|$))/;

/**
 * The one spelling of a page's address, or null unless it is http or https.
 * Document ids follow from it, so what this returns for a given input must never change.
 */
export function normalizeUrl(input: string, base?: string): string | null {
  let url: URL;
  try {
    url = new URL(input, base);
  } catch {
    return null;
  }
  if (url.protocol !== 'https:' && url.protocol !== 'http:') return null;
  if (url.username || url.password) {
    url.username = '';
    url.password = '';
  }
  // The rest works on the string: `search` cannot tell `/p?` from `/p`, and `searchParams` re-encodes.
  const fragmentAt = url.href.indexOf('#');
  const href = fragmentAt < 0 ? url.href : url.href.slice(0, fragmentAt);
  const queryAt = href.indexOf('?');
  if (queryAt < 0) return encodeCarets(href);
  return encodeCarets(href.slice(0, queryAt)) + withoutTracking(href.slice(queryAt + 1));
}

/** The same with its `user:password@`, if it has one: what is sent. */
export function normalizeAddress(input: string, base?: string): string | null {
  const url = normalizeUrl(input, base);
  if (url === null || !input.includes('@')) return url;
  const { username, password } = new URL(input, base);
  return username || password ? url.replace('//', () => `//${username}:${password}@`) : url;
}

/** Newer Nodes encode `^` in a path and Node 20 does not. An id must not depend on which one ran. */
function encodeCarets(path: string): string {
  return path.includes('^') ? path.replaceAll('^', '%5E') : path;
}

function withoutTracking(query: string): string {
  if (query === '') return '?';
  const kept = query
    .split('&')
    .filter((parameter) => !TRACKING_PARAMETER.test(parameter))
    .join('&');
  return kept === '' ? '' : `?${kept}`;
}

const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|“(.*)”|‘(.*)’)$/;
const BARE_HOST = /^(\[[\da-f:.]+\]|[^\s/?#:@]+)(?::\d+)?(?:[/?#]|$)/i;
const LOCAL_HOST = /^\[|^\d+(?:\.\d+){3}$|^localhost$|\.(?:localhost|local|internal|lan|test|example)$/i;

/** An address as a person types or pastes it, normalised, with its credentials and its route. Null for words, file names and other schemes. */
export function parseTypedUrl(text: string): string | null {
  const trimmed = text.replace(/[\u200b\u200e\u200f\u2060]/g, '').trim();
  const typed = (WRAPPED.exec(trimmed)?.slice(1).join('') ?? trimmed).trim();
  // The URL parser deletes these, which would glue two things into one address.
  if (/[\t\r\n]/.test(typed)) return null;
  const hasScheme = /^https?:/i.test(typed);
  if (!hasScheme && !startsWithHost(typed)) return null;
  const url = normalizeAddress(hasScheme ? typed : `https://${typed}`);
  // It also allows commas and quotes in a host, where they can only be a slip.
  return url && /^(?:[\w.-]+|\[.+\])$/.test(new URL(url).hostname) ? url + routeOf(typed) : null;
}

/** A known suffix is what tells `example.com` from `urls.txt`. */
function startsWithHost(typed: string): boolean {
  const host = BARE_HOST.exec(typed)?.[1];
  if (!host) return false;
  if (LOCAL_HOST.test(host)) return true;
  const { isIcann, domain } = publicSuffixes().parse(host);
  return isIcann === true && (domain !== null || /\../.test(host));
}
