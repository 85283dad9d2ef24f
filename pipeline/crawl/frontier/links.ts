import type { Failure } from '../../corpus/records/reasons.ts';
import { publishedUrl, secretAddress } from '../../corpus/urls/credentials.ts';
import { MAX_URL_LENGTH } from '../../corpus/urls/normalize.ts';
import { routeOf, withoutRoute } from '../../corpus/urls/routes.ts';
import { withoutSessionId } from '../../corpus/urls/same-page.ts';
import { FEED } from '../../formats/detect.ts';
import type { Restraint } from '../../web/actions.ts';
import { type ListingEntry, looksLikeListing } from '../../web/answer/listing.ts';
import type { PageLinks } from '../../web/answer/scan.ts';
import { MAX_REDIRECTS } from '../../web/status.ts';
import type { PageRow } from '../state/schema.ts';
import type { Legacy } from '../traps/index.ts';
import { TOO_LONG, urlTrap } from '../traps/urls.ts';
import type { Link } from './merge-link.ts';
import type { Scope } from './scope.ts';

/** A signature with a session token may be longer than any URL. */
const MAX_ADDRESS_LENGTH = 4 * MAX_URL_LENGTH;

/** The addresses that one page gave. */
export type Outlinks =
  | ({ type: 'page' } & PageLinks & Legacy)
  | { type: 'listing'; entries: ListingEntry[] }
  | { type: 'redirect'; target: string };

export interface LinkRules {
  scope: Scope;
  restraint: Restraint;
  sitemaps: boolean;
  isRendered(url: string): boolean;
  /** See `Link.fresh`. */
  fresh: boolean;
  /** Says that a URL already has a plain link at this depth or less, which spares looking at it again. */
  isSettled(url: string, depth: number): boolean;
}

export function seedLink(address: string, scope: Scope): Link {
  const url = publishedUrl(address);
  const host = new URL(url).hostname;
  const way = { seed: url, via: null, depth: 0, requested: null, hops: 0, streak: 0, listing: 0, lastmod: null };
  const refusal = url.length > MAX_URL_LENGTH ? TOO_LONG : null;
  return {
    url,
    address: secretAddress(address),
    host,
    host_queue: scope.hostQueueOf(host),
    ...way,
    nofollow: 0,
    pruned: scope.prunedBy(url) !== undefined,
    maxDepth: scope.maxDepthAt(url),
    refusal,
    fresh: false,
  };
}

/** Turns what a page gave into links, and counts those that leave the scope. */
export function linksFrom(page: PageRow, outlinks: Outlinks, rules: LinkRules): { links: Link[]; offsite: number } {
  const { scope, restraint, sitemaps, fresh } = rules;
  const links: Link[] = [];
  let offsite = 0;

  const add = (address: string, way: Partial<Link> & { depth: number }, anywhere = false): void => {
    const url = publishedUrl(address);
    const parsed = new URL(url);
    const host = parsed.hostname;
    if (!anywhere && !scope.admits(parsed)) {
      offsite++;
      return;
    }
    const isFeed = !way.listing && !anywhere && looksLikeListing(url);
    const found = urlTrap(url, parsed.pathname) ?? (isFeed && !sitemaps ? FEED : (way.refusal ?? null));
    const isLifted = found?.reason === 'trap' && found !== TOO_LONG && restraint.isAlwaysFollowed(url);
    const refusal = found && !isLifted ? found : restraint.refusal(address, host, way.nofollow === 1);
    links.push({
      // One character over the limit shows why, and keeps a monstrous URL out of the database.
      url: url.slice(0, MAX_URL_LENGTH + 1),
      address: address === url || address.length > MAX_ADDRESS_LENGTH ? null : address,
      host,
      host_queue: scope.hostQueueOf(host),
      seed: page.seed,
      via: page.url,
      requested: null,
      hops: 0,
      streak: 0,
      nofollow: 0,
      listing: Number(isFeed && sitemaps),
      lastmod: null,
      ...way,
      pruned: scope.prunedBy(url) !== undefined,
      maxDepth: scope.maxDepthAt(url),
      refusal,
      fresh,
    });
    const bare = refusal ? withoutSessionId(address) : address;
    if (bare !== address) add(bare, way, anywhere);
  };

  if (outlinks.type === 'page') {
    const way = { depth: page.depth + 1, streak: outlinks.streak, refusal: outlinks.trap };
    for (const link of outlinks.links) {
      const url = routeOf(link) && !rules.isRendered(link) ? withoutRoute(link) : link;
      if (!rules.isSettled(url, way.depth)) add(url, { ...way, nofollow: Number(outlinks.nofollow.has(link)) });
    }
    // A description is the content of the page that shows it, and so is as deep.
    for (const url of outlinks.descriptions) add(url, { depth: page.depth });
    // The feeds that a site announces on its first page. Those on other pages are one for each post's comments.
    for (const url of sitemaps && page.depth === 0 ? outlinks.feeds : []) add(url, { depth: 0, listing: 1 });
  } else if (outlinks.type === 'listing') {
    // A listing stands for its entries, so they are as deep as it is.
    for (const { url, lastmod, listing } of outlinks.entries) {
      add(
        url,
        { depth: page.depth, lastmod, listing: Number(listing) },
        listing && new URL(url).hostname === page.host,
      );
    }
  } else {
    const target = publishedUrl(outlinks.target);
    scope.forward(page.url, target);
    const hops = page.hops + 1;
    const refusal: Failure | null =
      hops > MAX_REDIRECTS ? { reason: 'redirect', detail: `over the limit of ${MAX_REDIRECTS} redirects` } : null;
    const way = {
      depth: page.depth,
      requested: page.requested ?? page.url,
      hops,
      streak: page.streak,
      listing: page.listing,
      refusal,
    };
    add(outlinks.target, way, page.listing === 1 || scope.isSeedOrLanding({ url: target, seed: page.seed }));
  }
  return { links, offsite };
}
