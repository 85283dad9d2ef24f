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

  const scan = kind === 'html' ? scanHtml({ url, headers, body }) : null;
  return scan?.refresh ? redirect(scan.refresh.location, scan.refresh.base) : { type: 'page', kind, scan };
}
