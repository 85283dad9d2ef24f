import type { Failure } from '../../corpus/records/reasons.ts';
import type { PageRow } from '../state/schema.ts';

/** As `queued`: ahead of every page that is merely due. */
export const URGENT = 0;
/** As `expanded`: greater than any depth, so the page's links are taken again. */
export const STALE_LINKS = 2 ** 30;

/** What holds for the whole of one run. */
export interface CrawlPass {
  number: number;
  startedAt: number;
  maxDepth: number;
  /** A recrawl fetches pages that it learns have changed. A crawl leaves them to the next recrawl. */
  nightly: boolean;
}

/** One way to a URL. */
export type Link = Pick<
  PageRow,
  'url' | 'host' | 'lane' | 'seed' | 'via' | 'depth' | 'requested' | 'hops' | 'streak' | 'listing' | 'lastmod'
> & {
  pruned: boolean;
  /** Why not to follow this link, though another to the same URL may be. */
  refusal: Failure | null;
  /** The link was seen in this run, not read again from `raw/`: a sign that its target exists. */
  fresh: boolean;
};

export function blankPage(url: string, host: string, seed: string): PageRow {
  // biome-ignore format: a line for each group of PageRow
  return {
    url, host, lane: host, status: 'pending', reason: null, detail: null, barred: null, queued: null, changed: 0,
    seed, via: null, depth: 0, requested: null, hops: 0, streak: 0, listing: 0, lastmod: null, target: null, landed: null,
    expanded: null, scope_key: null, offsite: 0,
    first_run: null, first_depth: null, run: null, attempted_at: null, checked_at: null,
    segment: null, record: null, body_hash: null, etag: null, last_modified: null,
    text_hash: null, gist: null, noindex: 0, prior: null, opt_outs: null, erased: null, source: null, reading: null,
  };
}

/** Of two equally short ways, the one without redirects wins, then the lesser URL: so timing decides nothing. */
function isPlainer(link: Link, page: PageRow): boolean {
  return link.depth === page.depth && page.requested !== null && (link.requested ?? '') < page.requested;
}

function takeWay(page: PageRow, link: Link, run: CrawlPass): void {
  // What users have indexed keeps its requested_url.
  if (page.first_run === null || page.first_run === run.number) {
    page.requested = link.requested;
    if (page.first_run !== null) page.first_depth = link.depth;
  }
  if (page.barred === 'removed' && page.expanded !== null) page.expanded = STALE_LINKS;
  Object.assign(page, { seed: link.seed, via: link.via, depth: link.depth, hops: link.hops, streak: link.streak });
}

/** Whether a link gives cause to fetch a page that was fetched in an earlier run. */
function isNews(page: PageRow, link: Link): boolean {
  // A redirect to a page that used to redirect: the site has turned one of them round.
  if (link.fresh && (page.status === 'gone' || (link.hops > 0 && page.target !== null))) return true;
  if (link.lastmod === null || page.status !== 'fetched') return false;
  return page.lastmod === null ? Date.parse(link.lastmod) > (page.attempted_at ?? 0) : link.lastmod !== page.lastmod;
}

/** A page as it stands after one more link to it. Gives `known` itself if the link adds nothing. */
export function mergeLink(known: PageRow | undefined, link: Link, run: CrawlPass): PageRow {
  const isSeed = link.via === null;
  if (known && (known.status === 'forgotten' || (known.source !== null && !isSeed))) return known;
  const page = known ? { ...known, source: null } : blankPage(link.url, link.host, link.seed);

  const neverAsked = page.status === 'rejected' && page.run === null;
  if (!known || (neverAsked && !link.refusal)) {
    Object.assign(page, { status: link.refusal ? 'rejected' : 'pending', reason: null, detail: null, ...link.refusal });
  }
  if (!known || isSeed || page.barred === 'removed' || link.depth < page.depth || isPlainer(link, page))
    takeWay(page, link, run);
  Object.assign(page, { host: link.host, lane: link.lane, barred: link.pruned ? 'pruned' : null });
  if (page.record === null) page.listing ||= link.listing;

  const isDue = page.run !== null && page.run !== run.number && isNews(page, link);
  if (isDue && page.status === 'fetched') page.changed = 1;
  page.lastmod = link.lastmod ?? page.lastmod;
  if (page.barred !== null) page.queued = null;
  else if (page.status === 'pending' && page.depth <= run.maxDepth)
    page.queued = Math.min(page.queued ?? run.startedAt, isSeed || link.hops > 0 ? URGENT : run.startedAt);
  else if (isDue && (run.nightly || page.status !== 'fetched')) page.queued = URGENT;

  const isSame = known && (Object.keys(page) as (keyof PageRow)[]).every((column) => page[column] === known[column]);
  return isSame ? known : page;
}
