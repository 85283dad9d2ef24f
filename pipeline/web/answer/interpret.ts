import type { PageKind } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { detectFormat, refuseEarly } from '../../formats/detect.ts';
import type { Request, Response } from '../client.ts';
import { failureOf, locationOf, redirectTarget } from '../status.ts';
import { type HtmlScan, scanHtml } from './html-scan.ts';
import { type ListingEntry, readListing } from './listing.ts';

/** What a response amounts to. */
export type Answer =
  | { type: 'page'; kind: PageKind; scan: HtmlScan | null }
  | { type: 'redirect'; target: string }
  | { type: 'listing'; entries: ListingEntry[] }
  | { type: 'failure'; failure: Failure };

export function pageRequest(url: string, maxBytes: number, mayBeListing: boolean): Request {
  return { url, maxBytes, refuse: (headers, start) => refuseEarly(url, headers['content-type'], start, mayBeListing) };
}

function redirect(location: string, base: string): Answer {
  const target = redirectTarget(location, base);
  return typeof target === 'string' ? { type: 'redirect', target } : { type: 'failure', failure: target };
}

export async function interpret(url: string, response: Response, mayBeListing: boolean): Promise<Answer> {
  const location = locationOf(response);
  if (location !== null) return redirect(location, url);
  const failure = failureOf(response);
  if (failure) return { type: 'failure', failure };

  const { headers, body } = response;
  const kind = detectFormat(url, headers['content-type'], body);
  const listing =
    mayBeListing && kind !== 'html' && kind !== 'pdf' ? await readListing(body, url, headers['content-type']) : null;
  if (listing) return 'reason' in listing ? { type: 'failure', failure: listing } : { type: 'listing', ...listing };
  if (typeof kind !== 'string') return { type: 'failure', failure: kind };

  const scan = kind === 'html' ? scanHtml({ url, headers, body }) : null;
  return scan?.refresh ? redirect(scan.refresh.location, scan.refresh.base) : { type: 'page', kind, scan };
}
