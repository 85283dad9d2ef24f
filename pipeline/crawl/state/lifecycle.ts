// A page's life: its statuses, the moves between them, and what sends it back into the frontier.
// Other files decide when something happens to a page. What that does to the page is decided here.

import type { Bar } from '../../corpus/records/page-list.ts';
import { type Failure, type PageStatus, REASONS } from '../../corpus/records/reasons.ts';
import { publishedUrl } from '../../corpus/urls/credentials.ts';
import { FEED } from '../../formats/detect.ts';
import type { Sites } from '../../options/sites.ts';
import type { PageRow, Standing, Version } from './schema.ts';
import type { PageFilter, State } from './state.ts';
import { linkedOptOutsIn } from './stated.ts';

interface Move {
  from: readonly PageStatus[];
  to: PageStatus;
  /** What becomes of the page's stored version, which is what the export holds. */
  version: 'kept' | 'replaced' | 'dropped' | 'restored' | 'erased';
  /** For the docs. */
  when: string;
}

const ALIVE = ['pending', 'fetched', 'failed', 'rejected', 'gone'] as const;

/** Every change of status. A new page is `pending`. */
// biome-ignore format: a table
export const MOVES = {
  refuse:  { from: ['pending'],             to: 'rejected',  version: 'kept',     when: 'it is a trap, an action or a feed' },
  admit:   { from: ['rejected'],            to: 'pending',   version: 'kept',     when: 'the cause of that refusal is gone' },
  store:   { from: ALIVE,                   to: 'fetched',   version: 'replaced', when: 'it has new bytes' },
  confirm: { from: ['fetched', 'failed'],   to: 'fetched',   version: 'kept',     when: 'it answers 304, or with the same bytes' },
  fail:    { from: ALIVE,                   to: 'failed',    version: 'kept',     when: 'an error may pass: a 500, a timeout, a wall' },
  reject:  { from: ALIVE,                   to: 'rejected',  version: 'dropped',  when: 'it is no document, or is disallowed' },
  vanish:  { from: ALIVE,                   to: 'gone',      version: 'dropped',  when: 'it answers 404 or 410, or is deleted' },
  restore: { from: ALIVE,                   to: 'fetched',   version: 'restored', when: 'the gate withholds its change' },
  retract: { from: ALIVE,                   to: 'pending',   version: 'dropped',  when: 'its only version is withheld, or lost' },
  bounce:  { from: ['rejected'],            to: 'failed',    version: 'restored', when: 'its new redirect leads to a wall' },
  abandon: { from: ['failed'],              to: 'failed',    version: 'dropped',  when: '`--allow-mass-delete` accepts its wall' },
  forget:  { from: [...ALIVE, 'forgotten'], to: 'forgotten', version: 'erased',   when: '`forget` names it' },
} as const satisfies Record<string, Move>;

/** A bar hides a page's status for as long as the seeds and options call for it. Users see it as `rejected`. */
const BARS: Record<Bar, Failure> = {
  removed: { reason: 'out-of-scope', detail: 'its seed was removed' },
  'out-of-scope': { reason: 'out-of-scope', detail: 'outside the present --scope' },
  pruned: { reason: 'pruned', detail: 'matches --prune' },
  blocked: { reason: 'blocked-domain', detail: 'is in a list of --block-domains' },
};

/**
 * Within a host queue, lower goes first. The last wait until no other page is queued or in flight. Those below 0 are
 * the errands of fetch/errands.ts.
 */
export const PRIORITY = { policy: -2, witness: -1, urgent: 0, normal: 1, last: 2 } as const;

/** Pages that the crawl may ask for. */
export const isFetchable: PageFilter = (eb) =>
  eb.and([eb('source', 'is', null), eb('barred', 'is', null), eb('status', '!=', 'forgotten')]);

export const isWebSeed: PageFilter = (eb) =>
  eb.and([eb('url', '=', eb.ref('seed')), eb('source', 'is', null), eb('barred', 'is distinct from', 'removed')]);

/** Seeds, and the pages that they redirect to. */
export const isEntryPoint: PageFilter = (eb) =>
  eb.or([isWebSeed(eb), eb.and([eb('depth', '=', 0), eb('hops', '>', 0)])]);

export function isOnOrigin(origin: string): PageFilter {
  const start = `${origin}/`;
  return (eb) =>
    eb('host', '=', new URL(origin).hostname).and(
      eb.fn('substr', ['url', eb.lit(1), eb.lit(start.length)]),
      '=',
      start,
    );
}

/** Pages that the run under way has changed, and that may yet be put back. */
export const wasReplaced: PageFilter = (eb) => eb('prior', 'is not', null);

/** Web pages that a run asked for. */
export function askedIn(run: number): PageFilter {
  return (eb) => eb.and({ run, source: null });
}

/** Pages that have a version, and met a wall in a run. */
export function metWall(run: number): PageFilter {
  return (eb) => eb.and({ run, status: 'failed', reason: 'blocked-page' }).and('record', 'is not', null);
}

/** Any XML counts as a feed, unless a format claims it. */
export const wasRefusedForItsType: PageFilter = (eb) =>
  eb.and([eb('reason', 'in', ['unsupported-type', 'feed']), eb('listing', '=', 0), eb('run', 'is not', null)]);

/** For each event, the pages that it queues again. Those that are merely due are queued by recrawl/schedule.ts. */
const RETRIES = {
  'formats changed': [{ pages: wasRefusedForItsType }],
  'max-bytes changed': [{ pages: (eb) => eb('reason', '=', 'too-large') }],
  'access changed': [{ pages: (eb) => eb.or([eb('status', '=', 'failed'), eb('reason', '=', 'robots')]) }],
  // What the workers may dial is not known to the command, and being refused again costs no request.
  'workers joined': [{ pages: (eb) => eb('reason', '=', 'blocked-address') }],
  // A site's sitemaps and feeds are found on a visit to its entry point.
  'sitemaps turned on': [{ pages: isEntryPoint, priority: PRIORITY.urgent }],
  'crawl repeated': [
    { pages: (eb) => eb.and([isEntryPoint(eb), eb('status', 'in', ['failed', 'gone'])]), priority: PRIORITY.urgent },
    { pages: (eb) => eb('reason', '=', 'robots') },
    // A site's max-pages put these off.
    { pages: (eb) => eb.and([eb('changed', '=', 1), eb('status', 'in', ['rejected', 'gone'])]) },
    // The gate withheld their last answer, or it was a wall.
    { pages: (eb) => eb.and([eb('changed', '=', 1), eb('record', 'is not', null), eb('reason', 'is not', null)]) },
    // The schedule asks only for some weeks for a document that, say, redirects to a maintenance page.
    { pages: (eb) => eb.and([eb('status', '=', 'rejected'), eb('first_run', 'is not', null)]) },
  ],
} satisfies Record<string, { pages: PageFilter; priority?: number }[]>;

export async function retryPages(state: State, event: keyof typeof RETRIES, now: number): Promise<void> {
  for (const { pages, priority } of RETRIES[event] as { pages: PageFilter; priority?: number }[])
    await state.updatePages((eb) => eb.and([isFetchable(eb), pages(eb)]), enqueued(now, priority));
}

/** The columns of a page that is in the frontier, and due since a time. */
export function enqueued(since: number, priority: number = PRIORITY.normal): Pick<PageRow, 'queued' | 'priority'> {
  return { queued: since, priority };
}

export const DEQUEUED = { queued: null, priority: PRIORITY.normal } as const;

export const NO_LINKS = { links_depth: null, links_stale: 0, offsite: 0 } as const;

// biome-ignore format: one record
const NO_VERSION: Version = {
  segment: null, record: null, body_hash: null, etag: null, last_modified: null, policy_headers: null, later_opt_outs: null,
  served_run: null, unfinished: null, stated: null,
};

export function blankPage(url: string, host: string, seed: string): PageRow {
  // biome-ignore format: a line for each group of PageRow
  return {
    url, address: null, host, status: 'pending', reason: null, detail: null, shape: null, barred: null,
    host_queue: host, queued: null, priority: PRIORITY.normal, changed: 0,
    seed, via: null, depth: 0, requested: null, hops: 0, streak: 0, nofollow: null, listing: 0, lastmod: null,
    target: null, landed: null, links_depth: null, links_stale: 0, scope_key: null, offsite: 0,
    found_run: null, first_run: null, first_depth: null, run: null, refused_run: null, attempted_at: null, checked_at: null,
    lost_at: null, lost_record: null, doubt: null, detour: 0, wall: null,
    segment: null, record: null, body_hash: null, etag: null, last_modified: null, policy_headers: null, later_opt_outs: null,
    served_run: null, unfinished: null, stated: null,
    prior: null, opt_outs: null, erased: null, source: null, reading: null, place: null, rank: null,
  };
}

/** The page's version as `prior` keeps it. A page that no earlier run has stored needs none. */
function priorOf(page: PageRow): string | null {
  if (page.prior !== null || page.first_run === null || page.first_run === page.run) return page.prior;
  return JSON.stringify(page, Object.keys(NO_VERSION));
}

/** The version that the run under way replaced. Its `record` is null if the page had none. */
export function priorVersion({ prior }: Pick<PageRow, 'prior'>): Version {
  return { ...NO_VERSION, ...JSON.parse(prior ?? '{}') };
}

const VERSION_CHANGES: Record<Move['version'], (page: PageRow) => Partial<PageRow>> = {
  kept: () => ({}),
  replaced: (page) => ({ prior: priorOf(page), later_opt_outs: null }),
  dropped: (page) => ({ ...NO_VERSION, ...NO_LINKS, target: null, prior: page.record ? priorOf(page) : page.prior }),
  restored: (page) => ({ ...priorVersion(page), prior: null }),
  erased: () => ({ ...NO_VERSION, ...NO_LINKS, target: null, prior: null }),
};

function move(page: PageRow, name: keyof typeof MOVES, change: Partial<PageRow> = {}): PageRow {
  const { from, to, version }: Move = MOVES[name];
  if (!from.includes(page.status)) throw new Error(`${page.url} is ${page.status}, and so cannot ${name}.`);
  // V8 copies the first spread of a literal at once, and any later one slowly.
  return Object.assign(
    { ...page, status: to, reason: null, detail: null, shape: null },
    VERSION_CHANGES[version](page),
    change,
  );
}

/** A page as it stands after one more link to it. A refused link counts only if it is the first. */
export function afterLink(page: PageRow, isNew: boolean, refusal: Failure | null): PageRow {
  if (isNew) return refusal ? move(page, 'refuse', { ...refusal, refused_run: page.found_run }) : page;
  const wasRefused = page.status === 'rejected' && page.run === null;
  return wasRefused && !refusal ? admitted(page) : page;
}

export function admitted(page: PageRow): PageRow {
  return move(page, 'admit');
}

export type Validators = Pick<Version, 'etag' | 'last_modified' | 'policy_headers'>;

export const NO_VALIDATORS: Validators = { etag: null, last_modified: null, policy_headers: null };

/** What came of asking for a page, or of reading it from disk. */
export type PageOutcome =
  | { type: 'stored'; version: Pick<Version, 'record' | 'body_hash'> & Validators; isUnfinished?: boolean }
  /** A 304 has no `validators`. */
  | { type: 'unchanged'; validators?: Validators }
  /** See `PageRow.detour`. */
  | { type: 'redirect'; target: string; isDetour?: boolean }
  | { type: 'listing' }
  /** It was queued only so that its origin's policies would be read. */
  | { type: 'skipped' }
  /** Its site has had its `max-pages` for this run. */
  | { type: 'deferred' }
  /** It is to wait until all else on its host is done. */
  | { type: 'postponed' }
  /** It was not asked for, as a trap or an action. A page that was asked for before stays as it is. */
  | { type: 'refused'; failure: Failure }
  /** `optOuts` are those that the failed response stated. */
  | { type: 'failure'; failure: Failure; optOuts?: string[] };

const IS_DOCUMENT = { target: null, listing: 0 } as const;

/** Opt-outs hold even if the answer that stated them is not taken. Only a whole page, and no 304, can lift them. */
function withOptOuts(page: PageRow, optOuts: string[]): PageRow {
  if (optOuts.length === 0 || page.record === null) return page;
  const all = new Set<string>([...JSON.parse(page.later_opt_outs ?? '[]'), ...optOuts]);
  return { ...page, ...NO_VALIDATORS, later_opt_outs: JSON.stringify([...all].sort()) };
}

/** A page as it stands after an outcome in a run. `segment` is where a new record went. */
export function afterOutcome(
  before: PageRow,
  outcome: PageOutcome,
  run: number,
  at: number,
  segment: number | null,
): PageRow {
  if (outcome.type === 'deferred') {
    // The next run queues pending and due pages by itself. Any other needs the mark to be asked again.
    const isScheduled = ['pending', 'fetched', 'failed'].includes(before.status);
    return { ...before, ...DEQUEUED, changed: isScheduled ? before.changed : 1 };
  }
  if (outcome.type === 'skipped') return { ...before, ...DEQUEUED };
  if (outcome.type === 'postponed') return { ...before, priority: PRIORITY.last };
  if (outcome.type === 'refused') {
    const left = { ...before, ...DEQUEUED, changed: 0, refused_run: run };
    // With a new time it is not the longest unfetched, which would take a place under every night's cap.
    return before.status === 'pending' ? move(left, 'refuse', outcome.failure) : { ...left, attempted_at: at };
  }
  const page: PageRow = Object.assign({ ...before, changed: 0, run, attempted_at: at }, DEQUEUED);
  switch (outcome.type) {
    case 'stored': {
      const first = page.first_run === null ? { first_run: run, first_depth: page.depth } : {};
      const served = { segment, served_run: run, unfinished: outcome.isUnfinished ? 1 : null };
      return move(page, 'store', Object.assign(served, IS_DOCUMENT, first, outcome.version));
    }
    case 'unchanged': {
      const renewed = outcome.validators && { ...outcome.validators, later_opt_outs: null };
      return move(page, 'confirm', { ...IS_DOCUMENT, ...renewed, served_run: run });
    }
    case 'redirect': {
      const target = publishedUrl(outcome.target);
      return move(page, 'reject', {
        reason: 'redirect',
        detail: `redirects to ${target}`,
        target,
        detour: Number(outcome.isDetour ?? false),
      });
    }
    case 'listing':
      return move(page, 'reject', { ...FEED, listing: 1 });
    case 'failure': {
      const { status } = REASONS[outcome.failure.reason];
      const name = status === 'failed' ? 'fail' : status === 'gone' ? 'vanish' : 'reject';
      // A document behind a wall is asked for again by the next run.
      const changed = Number(outcome.failure.reason === 'blocked-page' && page.record !== null);
      return move(withOptOuts(page, outcome.optOuts ?? []), name, { ...outcome.failure, changed });
    }
  }
}

/** A page as it stands once its links are queued. `offsite` of them lay outside the scope. */
export function afterExpansion(page: PageRow, scopeKey: number, offsite: number, isRedirect: boolean): PageRow {
  const reason = !isRedirect ? page.reason : offsite > 0 ? 'out-of-scope' : 'redirect';
  return { ...page, reason, links_depth: page.depth, links_stale: 0, scope_key: scopeKey, offsite };
}

/** Takes back what this run did to a page. It stays due, so that `--allow-mass-delete` works on the very next run. */
export function withheld(page: PageRow, cause: Failure, optOuts: string[]): PageRow {
  if (priorVersion(page).record === null) {
    const first = page.first_run === page.run ? { first_run: null, first_depth: null } : {};
    return move(page, 'retract', { ...first, prior: null });
  }
  const links = page.source === null ? { links_depth: page.depth, links_stale: 1 } : NO_LINKS;
  const name = cause.reason === 'blocked-page' && page.target !== null ? 'bounce' : 'restore';
  const stated = [...optOuts, ...linkedOptOutsIn(page.stated)];
  return withOptOuts(move(page, name, { ...IS_DOCUMENT, ...links, ...cause, changed: 1 }), stated);
}

export function abandoned(page: PageRow): PageRow {
  return move(page, 'abandon', { reason: page.reason, detail: page.detail, changed: 0 });
}

/** A page whose record is lost is pending again. */
export function withoutRecord(page: PageRow): PageRow {
  return move(page, 'retract', { prior: page.prior });
}

/** A page that has only a stand-in for its record is asked for again, and whatever comes is stored. */
export function toRefetch(page: PageRow, now: number): PageRow {
  const isAsked = page.source === null && page.barred === null;
  return { ...page, ...NO_VALIDATORS, body_hash: null, changed: 1, ...(isAsked && enqueued(now, PRIORITY.urgent)) };
}

export function forgotten(page: PageRow, contentHash: string | null): PageRow {
  const erased = page.erased ?? contentHash;
  return move(page, 'forget', { ...DEQUEUED, address: null, reason: 'forgotten', detail: 'erased on request', erased });
}

/** The columns that set a bar or lift it. The next plan queues a page that is free again and still pending. */
export function barred(bar: Bar | null): Pick<PageRow, 'barred' | 'queued' | 'priority'> {
  return { barred: bar, ...DEQUEUED };
}

/** Why a pending page is too deep to be fetched, if it is. */
export function beyondDepth({ url, depth }: Pick<PageRow, 'url' | 'depth'>, sites: Sites<'depth'>): string | null {
  const own = sites.siteOf(url)?.options.depth;
  if (depth <= (own ?? sites.general.depth)) return null;
  return own === undefined ? `beyond --depth ${sites.general.depth}` : `beyond its site's depth of ${own}`;
}

/** A page's status as users see it. */
export function statusOf({ status, barred }: Pick<Standing, 'status' | 'barred'>): PageStatus {
  return barred !== null && status !== 'forgotten' ? 'rejected' : status;
}

/** The same, with the reason that goes with it. */
export function standingOf(
  page: Standing & Pick<PageRow, 'url' | 'depth'>,
  sites: Sites<'depth'>,
): Omit<Standing, 'barred'> {
  const status = statusOf(page);
  if (page.barred !== null && status === 'rejected') return { status, ...BARS[page.barred] };
  if (status !== 'pending') return { status, reason: page.reason, detail: page.detail };
  const beyond = beyondDepth(page, sites);
  const detail = beyond ? `at depth ${page.depth}, ${beyond}` : 'still queued when the crawl ended';
  return { status, reason: 'not-reached', detail };
}

/** The reverse of `standingOf`, for a state that is rebuilt from the page list. Under a bar, a failure is not known. */
export function standingFrom(seen: Standing, hasVersion: boolean): Standing {
  const isHidden = seen.status === 'pending' || (seen.barred !== null && seen.status !== 'forgotten');
  return isHidden
    ? { status: hasVersion ? 'fetched' : 'pending', reason: null, detail: null, barred: seen.barred }
    : seen;
}
