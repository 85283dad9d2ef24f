import { sha256 } from '../../corpus/records/document.ts';
import type { PageStatus } from '../../corpus/records/page-list.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Failure, Reason } from '../../corpus/records/reasons.ts';
import { FEED } from '../../formats/detect.ts';
import type { HtmlScan } from '../../web/answer/html-scan.ts';
import type { PageRow } from './schema.ts';

/** The columns that describe one stored version of a page. */
const NO_VERSION = {
  segment: null,
  record: null,
  body_hash: null,
  etag: null,
  last_modified: null,
  text_hash: null,
  gist: null,
  noindex: 0,
} satisfies Partial<PageRow>;

export type Version = Pick<PageRow, keyof typeof NO_VERSION>;
export type Validators = Pick<Version, 'etag' | 'last_modified'>;

/** What asking for a page, or reading it from disk, came to. */
export type PageOutcome =
  | { type: 'stored'; version: Omit<Version, 'segment'>; member: Buffer }
  | { type: 'unchanged'; validators: Partial<Validators> }
  | { type: 'redirect'; target: string }
  | { type: 'listing' }
  | { type: 'failure'; failure: Failure };

const PASSING_FAILURES = new Set<Reason>(['network-error', 'timeout', 'http-error', 'blocked-address']);

/** The headers that extraction reads. Others change with every response. */
const CONTENT_HEADERS = /^(content-(type|language|signal|usage)|x-robots-tag|tdm-.*)$/;

export function bodyHash({ kind, headers, body }: Pick<RawPage, 'kind' | 'headers' | 'body'>): string {
  const relevant = Object.entries(headers).filter(([name]) => CONTENT_HEADERS.test(name));
  return sha256(`${kind} ${relevant.sort()} ${sha256(body)}`).slice(0, 32);
}

/** What the guard against bad nights compares. A page that was not scanned goes by the hash of its body. */
export function fingerprintsOf(hash: string, scan: HtmlScan | null): Pick<Version, 'text_hash' | 'gist' | 'noindex'> {
  const ofBody = Number.parseInt(hash.slice(0, 8), 16) | 0;
  return { text_hash: scan?.textHash ?? ofBody, gist: scan?.gist ?? ofBody, noindex: Number(scan?.noindex ?? false) };
}

function statusAfter(reason: Reason): PageStatus {
  if (reason === 'gone' || reason === 'forgotten') return reason;
  return PASSING_FAILURES.has(reason) ? 'failed' : 'rejected';
}

function versionOf(page: PageRow): Version {
  return Object.fromEntries(
    Object.keys(NO_VERSION).map((column) => [column, page[column as keyof Version]]),
  ) as Version;
}

/** Puts a version in place of the page's own, which is kept until the run is known to be no bad night. */
function replaceVersion(page: PageRow, version: Version, run: number): Partial<PageRow> {
  const wasPublished = page.record !== null && page.first_run !== run;
  return { ...version, prior: page.prior ?? (wasPublished ? JSON.stringify(versionOf(page)) : null) };
}

export function withoutVersion(page: PageRow, failure: Failure): PageRow {
  return {
    ...page,
    ...NO_VERSION,
    ...failure,
    status: statusAfter(failure.reason),
    queued: null,
    target: null,
    expanded: null,
    offsite: 0,
    prior: null,
  };
}

/** A page as it stands after an outcome. `segment` is where a new record went. */
export function settle(
  before: PageRow,
  outcome: PageOutcome,
  run: number,
  at: number,
  segment: number | null,
): PageRow {
  const page: PageRow = { ...before, queued: null, changed: 0, run, attempted_at: at };
  const fetched = { status: 'fetched', reason: null, detail: null, target: null, listing: 0 } as const;
  const lose = (failure: Failure): PageRow => ({
    ...withoutVersion(page, failure),
    ...replaceVersion(page, NO_VERSION, run),
  });
  switch (outcome.type) {
    case 'stored': {
      const first = page.first_run === null ? { first_run: run, first_depth: page.depth } : {};
      return { ...page, ...fetched, ...first, ...replaceVersion(page, { ...outcome.version, segment }, run) };
    }
    case 'unchanged':
      return { ...page, ...fetched, ...outcome.validators };
    case 'redirect':
      return { ...lose({ reason: 'redirect', detail: `redirects to ${outcome.target}` }), target: outcome.target };
    case 'listing':
      return { ...lose(FEED), listing: 1 };
    case 'failure': {
      const { failure } = outcome;
      return statusAfter(failure.reason) === 'failed' ? { ...page, ...failure, status: 'failed' } : lose(failure);
    }
  }
}
