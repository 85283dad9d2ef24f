import { detectWall } from '../../corpus/parsing/walls/index.ts';
import { decodeText } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { storedKind } from '../../formats/detect.ts';
import type { FormatTraits } from '../../formats/format.ts';
import type { Response } from '../client.ts';
import { failureOf, locationOf, redirectTarget } from '../status.ts';
import { type HtmlScan, scanHtml } from './html-scan.ts';
import { type ListingEntry, readListing } from './listing.ts';

/** What a response amounts to. */
export type Answer =
  | { type: 'page'; kind: string; scan: HtmlScan | null }
  | { type: 'redirect'; target: string }
  | { type: 'listing'; entries: ListingEntry[] }
  /** A wall may have `links` that lead on to pages which are open to all. */
  | { type: 'failure'; failure: Failure; links?: string[] };

function redirect(location: string, base: string): Answer {
  const target = redirectTarget(location, base);
  return typeof target === 'string' ? { type: 'redirect', target } : { type: 'failure', failure: target };
}

function interpretHtml(url: string, { headers, body }: Response): Answer {
  const html = decodeText(body, headers['content-type']);
  const wall = detectWall(html);
  // A challenge's links and its refresh are part of the test, or bait for crawlers.
  if (wall?.kind === 'challenge') return { type: 'failure', failure: wall.failure };
  const scan = scanHtml({ url, headers, body }, html);
  if (wall) return { type: 'failure', failure: wall.failure, links: scan.links };
  return scan.refresh ? redirect(scan.refresh.location, scan.refresh.base) : { type: 'page', kind: 'html', scan };
}

export async function interpret(
  url: string,
  response: Response,
  mayBeListing: boolean,
  formats: readonly FormatTraits[],
): Promise<Answer> {
  const location = locationOf(response);
  if (location !== null) return redirect(location, url);
  const failure = failureOf(response);
  if (failure) return { type: 'failure', failure };

  const { headers, body } = response;
  const kind = storedKind(url, headers['content-type'], body, formats);
  const listing =
    mayBeListing && kind !== 'html' && kind !== 'pdf' ? await readListing(body, url, headers['content-type']) : null;
  if (listing) return 'reason' in listing ? { type: 'failure', failure: listing } : { type: 'listing', ...listing };
  if (typeof kind !== 'string') return { type: 'failure', failure: kind };
  return kind === 'html' ? interpretHtml(url, response) : { type: 'page', kind, scan: null };
}
