import { detectWall } from '../../corpus/parsing/walls/index.ts';
import { decodeText } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { routeOf, withoutRoute } from '../../corpus/urls/routes.ts';
import { isSamePage, withoutSessionId } from '../../corpus/urls/same-page.ts';
import { storedKind } from '../../formats/detect.ts';
import type { FormatTraits } from '../../formats/format.ts';
import type { Response } from '../client/index.ts';
import { failureOf, locationOf, type Redirect, redirectTo } from '../status.ts';
import { type ListingEntry, looksLikeListing, readListing, TOO_BIG } from './listing.ts';
import { isLlmsTxt, type PageLinks, type Scan, scanPage } from './scan.ts';

/** A longer wait is a page that someone is meant to read first. */
const MAX_REFRESH_SECONDS = 5;

/** What a response amounts to. */
export type Answer =
  | { type: 'page'; kind: string; scan: Scan }
  | ({ type: 'redirect' } & Redirect)
  /** An llms.txt has a `scan`. */
  | { type: 'listing'; entries: ListingEntry[]; scan?: Scan }
  /** A wall may have `links` that lead on to pages which are open to all. */
  | { type: 'failure'; failure: Failure; links?: PageLinks };

export interface Reading {
  mayBeListing: boolean;
  formats: readonly FormatTraits[];
  /** Our name in robots.txt. */
  agent: string;
  isRendered(url: string): boolean;
}

function redirect(location: string, base: string, { isRendered }: Reading): Answer {
  const found = redirectTo(location, base);
  if ('reason' in found) return { type: 'failure', failure: found };
  // A Location without a fragment keeps that of the request (RFC 9110, 10.2.2).
  const own = isRendered(found.target + routeOf(location)) ? routeOf(location) : '';
  const route = location.includes('#') ? own : routeOf(base);
  // The target is stored, and a session id in it may be the value of a login's cookie.
  return { type: 'redirect', target: withoutSessionId(found.target) + route, address: found.address + route };
}

export async function interpret(url: string, response: Response, reading: Reading): Promise<Answer> {
  const { mayBeListing, formats, agent } = reading;
  const location = locationOf(response);
  if (location !== null) return redirect(location, url, reading);
  const failure = failureOf(response);
  // The client names --max-bytes, which is not the limit that a sitemap meets.
  if (failure?.reason === 'too-large' && mayBeListing && looksLikeListing(url))
    return { type: 'failure', failure: TOO_BIG };
  if (failure) return { type: 'failure', failure };

  const { headers, body } = response;
  const type = headers['content-type'];
  const kind = storedKind(url, type, body, formats);
  const listing = mayBeListing && kind !== 'html' && kind !== 'pdf' ? await readListing(body, url, type) : null;
  if (listing) return 'reason' in listing ? { type: 'failure', failure: listing } : { type: 'listing', ...listing };

  const html = kind === 'html' ? decodeText(body, type) : undefined;
  const wall = html === undefined ? null : detectWall(html);
  // A challenge's links and its refresh are part of the test, or bait for crawlers.
  if (wall?.kind === 'challenge') return { type: 'failure', failure: wall.failure };
  const scan = await scanPage({ url, kind: typeof kind === 'string' ? kind : '', headers, body }, agent, html);
  if (wall) return { type: 'failure', failure: wall.failure, links: scan };
  const { refresh, links } = scan;
  if (
    refresh &&
    refresh.seconds <= MAX_REFRESH_SECONDS &&
    !isSamePage(withoutRoute(url), withoutRoute(refresh.address))
  )
    return redirect(refresh.address, url, reading);
  if (typeof kind !== 'string') return { type: 'failure', failure: kind };
  if (!mayBeListing || !isLlmsTxt(url, kind) || links.length === 0) return { type: 'page', kind, scan };
  return { type: 'listing', entries: links.map((link) => ({ url: link, lastmod: null, listing: false })), scan };
}
