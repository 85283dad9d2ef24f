import type { Chunk } from '../corpus/records/chunk.ts';
import type { Shortfall } from '../corpus/records/coverage.ts';
import type { Failure, Reason } from '../corpus/records/reasons.ts';
import { publishedUrl, withoutCredentials } from '../corpus/urls/credentials.ts';

/** What is known of a page beside its content. Unknown is null. */
export interface PageMetadata {
  /** The HTTP status. Null from `extract`. */
  status: number | null;
  content_type: string;
  /** ISO 8601 in UTC. Null from `extract`. */
  fetched_at: string | null;
  description: string | null;
  /** ISO 639-1, or 639-3 where there is no such code. */
  language: string | null;
  author: string | null;
  /** YYYY-MM-DD. */
  published: string | null;
  license: string | null;
  /** The page seems to get some or all of its content from scripts, and was not rendered. */
  needs_javascript: boolean;
  /** The AI opt-outs of the page and of its site, sorted, as in a Document. `extract` knows only the page's own. */
  opt_outs: string[];
  /** A robots meta tag or X-Robots-Tag header asks that the page not be indexed. */
  noindex: boolean;
  /** Some pages of a PDF are scans, and their text is missing. */
  unread_pages: boolean;
  /** A formula or a chart in a PDF came out in fragments. */
  jumbled: boolean;
  /** Text that the page shows may be missing, as with a Document's flag `partial`. */
  partial: boolean;
  /** Why, if it is. */
  partial_cause: Shortfall['cause'] | null;
  /** The estimated share of a web page's content that `markdown` holds, from 0 to 1. */
  coverage: number | null;
  /** If the extractor has left much out, a value for `select` that brings it in. */
  suggested_select: string | null;
  [tag: `og:${string}`]: string | undefined;
}

export interface Page {
  /** After redirects: the one to cite. */
  url: string;
  requested_url: string;
  title: string | null;
  markdown: string;
  metadata: PageMetadata;
  /** Whether it came from the archive. */
  cached: boolean;
  /** Only if `chunk` was given. */
  chunks?: Chunk[];
}

/** There is nothing to read at a URL. */
export class PageError extends Error {
  override name = 'PageError';
  readonly reason: Reason;
  /** Where it failed, which after a redirect is not the URL that was asked for. */
  readonly url: string;
  /** The HTTP status, if the site answered. */
  readonly status: number | null;

  constructor(address: string, { reason, detail }: Failure, status: number | null = null) {
    const url = publishedUrl(address);
    super(`${url.length > 200 ? `${url.slice(0, 200)}…` : url}: ${withoutCredentials(detail)}`);
    this.reason = reason;
    this.url = url;
    this.status = status;
  }
}

/** The address guard refused to dial. Trying again is of no use: the address must be allowed. */
export class BlockedAddressError extends PageError {
  override name = 'BlockedAddressError';
}

export function pageError(url: string, failure: Failure, status: number | null = null): PageError {
  return new (failure.reason === 'blocked-address' ? BlockedAddressError : PageError)(url, failure, status);
}
