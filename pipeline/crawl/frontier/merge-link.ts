import type { Failure } from '../../corpus/records/reasons.ts';
import { afterLink, barred, blankPage, enqueued, PRIORITY } from '../state/lifecycle.ts';
import type { PageRow, Route } from '../state/schema.ts';

/** What holds for the whole crawl stage of one run. */
export interface CrawlPass {
  /** The run's number. */
  number: number;
  startedAt: number;
  /** A recrawl fetches pages that it learns have changed. A crawl leaves them to the next recrawl. */
  nightly: boolean;
}

/** A hyperlink, a redirect, a sitemap's entry or a seed: one route to a URL. */
export interface Link extends Route, Pick<PageRow, 'url' | 'address' | 'host' | 'host_queue'> {
  nofollow: number;
  pruned: boolean;
  /** The greatest depth at which its target is fetched. */
  maxDepth: number;
  /** Why not to follow this link, though another to the same URL may be. */
  refusal: Failure | null;
  /** The link was seen in this run, not read again from `raw/`: a sign that its target exists. */
  fresh: boolean;
}

/** Of two equally short routes, the one without redirects wins, then the lesser URL: so timing decides nothing. */
function isBetterRoute(link: Link, page: PageRow): boolean {
  if (link.depth !== page.depth) return link.depth < page.depth;
  return page.requested !== null && (link.requested ?? '') < page.requested;
}

/** The newest signature lasts longest, and a link that is read again from `raw/` has an old one. A page that is served without credentials needs none. */
function isBetterAddress(link: Link, page: PageRow): boolean {
  if (link.address === null) return false;
  return page.address === null ? page.status !== 'fetched' && page.url !== page.seed : link.fresh;
}

function takeRoute(page: PageRow, link: Link, pass: CrawlPass): void {
  // What users have indexed keeps its requested_url.
  if (page.first_run === null || page.first_run === pass.number) {
    page.requested = link.requested;
    if (page.first_run !== null) page.first_depth = link.depth;
  }
  if (page.barred === 'removed' && page.links_depth !== null) page.links_stale = 1;
  Object.assign(page, { seed: link.seed, via: link.via, depth: link.depth, hops: link.hops, streak: link.streak });
}

/** Whether a link gives cause to fetch a page that was fetched in an earlier run. */
function suggestsChange(page: PageRow, link: Link): boolean {
  // A redirect to a page that used to redirect means that the site has reversed one of the two.
  if (link.fresh && (page.status === 'gone' || (link.hops > 0 && page.target !== null))) return true;
  if (page.status === 'failed' && link.address !== null && link.address !== page.address) return true;
  if (link.lastmod === null || page.status !== 'fetched') return false;
  return page.lastmod === null ? Date.parse(link.lastmod) > (page.attempted_at ?? 0) : link.lastmod !== page.lastmod;
}

/** A page as it stands after one more link to it. Gives `known` itself if the link adds nothing. */
export function mergeLink(known: PageRow | undefined, link: Link, pass: CrawlPass, isBlocked = false): PageRow {
  const isSeed = link.via === null;
  if (known && (known.status === 'forgotten' || (known.source !== null && !isSeed))) return known;
  const copy = known
    ? { ...known, source: null }
    : { ...blankPage(link.url, link.host, link.seed), found_run: pass.number };
  const page = afterLink(copy, !known, link.refusal);

  if (!known || isSeed || page.barred === 'removed' || isBetterRoute(link, page)) takeRoute(page, link, pass);
  // What it links to was shut out with it.
  if (page.barred === 'out-of-scope' && page.links_depth !== null) page.links_stale = 1;
  Object.assign(page, { host: link.host, host_queue: link.host_queue, barred: null });
  if (page.nofollow === 1 && !link.nofollow && page.priority === PRIORITY.last) page.priority = PRIORITY.normal;
  page.nofollow = Math.min(page.nofollow ?? 1, link.nofollow);
  if (page.record === null) page.listing ||= link.listing;

  const isDue = page.run !== null && page.run !== pass.number && suggestsChange(page, link);
  if (isDue && page.status === 'fetched') page.changed = 1;
  if (isSeed || isBetterAddress(link, page)) page.address = link.address;
  // A state that was restored may not know who can sign it anew.
  if (link.address !== null && page.url !== page.seed && link.via !== page.url) page.via ??= link.via;
  page.lastmod = link.lastmod ?? page.lastmod;
  const since = page.queued ?? pass.startedAt;
  if (link.pruned || isBlocked) {
    Object.assign(page, barred(link.pruned ? 'pruned' : 'blocked'));
  } else if (page.status === 'pending' && page.depth <= link.maxDepth) {
    Object.assign(page, enqueued(since, isSeed || link.hops > 0 ? PRIORITY.urgent : page.priority));
  } else if (isDue && (pass.nightly || page.status !== 'fetched')) {
    Object.assign(page, enqueued(since, PRIORITY.urgent));
  }

  const isSame = known && (Object.keys(page) as (keyof PageRow)[]).every((column) => page[column] === known[column]);
  return isSame ? known : page;
}
