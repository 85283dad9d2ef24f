import { nearSpellings, withoutPunctuation } from '../../../corpus/urls/near-spellings.ts';
import { routeOf } from '../../../corpus/urls/routes.ts';
import type { UrlRow } from '../data.ts';

// These follow corpus/urls/normalize.ts, which needs Node and so cannot be part of the page.
const TRACKING_PARAMETER = /^(?:utm_|(?:gclid|fbclid)(?:=|$))/;
const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|`(.*)`|“(.*)”|‘(.*)’)$/;
const WEB_SCHEME = /^https?:\/*/i;
const STARTS_WITH_HOST = /^(?:\[[\da-f:.]+\]|localhost|[^\s/?#:@.]+(?:\.[^\s/?#:@.]+)+)(?::\d+)?(?:[/?#]|$)/i;

export interface UrlMatches {
  /** The address that was typed, for `why`. Null if it was only a part of one. */
  address: string | null;
  /** The page at that address, or else those whose address differs only in a slip. */
  exact: UrlRow[];
  /** The other URLs that contain what was typed. */
  partial: UrlRow[];
}

function unwrapped(query: string): string {
  const trimmed = query.replace(/[\u200b\u200e\u200f\u2060]/g, '').trim();
  return (WRAPPED.exec(trimmed)?.slice(1).join('') ?? trimmed).trim();
}

function normalized(typed: string): string[] {
  if (!URL.canParse(typed)) return [];
  const { origin, pathname, search, href } = new URL(typed);
  const parameters = search.slice(1).split('&');
  const kept = parameters.filter((parameter) => !TRACKING_PARAMETER.test(parameter)).join('&');
  const hasEmptyQuery = search === '' && href.split('#')[0].endsWith('?');
  return [origin + pathname.replaceAll('^', '%5E') + (kept !== '' || hasEmptyQuery ? `?${kept}` : '') + routeOf(href)];
}

function webSpellings(typed: string): string[] {
  if (WEB_SCHEME.test(typed)) return normalized(typed);
  return STARTS_WITH_HOST.test(typed) ? [`https://${typed}`, `http://${typed}`].flatMap(normalized) : [];
}

/** Leaves out what people get wrong about an address: its scheme, `www.`, escapes and letter case. */
function loosely(url: string): string {
  const bare = url.replace(WEB_SCHEME, '').replace(/^www\./i, '');
  try {
    return decodeURI(bare).toLowerCase();
  } catch {
    return bare.toLowerCase();
  }
}

/** The rows of the likeliest reading that any row has: as it was typed, without a full stop, or spelt nearly so. */
function meant(rows: UrlRow[], typed: string): UrlRow[] {
  const readings = [typed, unwrapped(withoutPunctuation(typed))].map((text) => [
    text,
    `file:${text}`,
    ...webSpellings(text),
  ]);
  for (const spellings of [...readings, readings.flat().flatMap(nearSpellings)]) {
    const found = rows.filter(({ url }) => spellings.includes(url));
    if (found.length > 0) return found;
  }
  return [];
}

/** Gives a function that finds a URL as people type or paste it, or a part of one. */
export function urlSearch(rows: UrlRow[]): (query: string) => UrlMatches {
  let loose: string[] | undefined;
  return (query) => {
    const typed = unwrapped(query);
    if (typed === '') return { address: null, exact: [], partial: rows };
    const web = webSpellings(typed);
    const parts = [typed, ...web, ...(web.length > 0 ? [withoutPunctuation(typed)] : [])].map((spelling) =>
      loosely(spelling).replace(/(?<=.)\/$/, ''),
    );
    loose ??= rows.map(({ url }) => loosely(url));
    const keys = loose;
    const exact = meant(rows, typed);
    const partial = rows.filter((row, at) => !exact.includes(row) && parts.some((part) => keys[at].includes(part)));
    // `index.html` looks like a host, but is more likely a part of the URLs that have it.
    const isWebAddress = web.length > 0 && (typed.includes('/') || partial.length === 0);
    return { address: isWebAddress || typed.startsWith('file:') ? typed : null, exact, partial };
  };
}
