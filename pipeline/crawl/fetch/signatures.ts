import { LRUCache } from 'lru-cache';
import type { Clock } from '../../corpus/run/clock.ts';
import { publishedUrl } from '../../corpus/urls/credentials.ts';
import type { Answer } from '../../web/answer/interpret.ts';
import { MAX_LISTING_BYTES } from '../../web/answer/listing.ts';
import type { Web } from '../../web/index.ts';
import { HostUnavailable } from '../../web/pacer.ts';
import type { Fetched } from '../../web/rendering.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';
import type { OriginPolicies } from './origin-policies.ts';

/** How servers turn down a signature that has expired. */
const REFUSALS = new Set<number | null>([400, 401, 403, 404, 410]);
/** An index of a thousand signed files is asked for once, and not once for each. */
const FRESH_MS = 60_000;
/** A signed page may be linked from another, and that be the target of a redirect. */
const MOST_REFERRERS = 3;

interface Surroundings {
  web: Web;
  policies: OriginPolicies;
  state: State;
  clock: Clock;
  maxBytes: number;
  signal: AbortSignal;
}

/** For the URL of each page that an answer leads to, its address. */
type Addresses = Map<string, string>;

function addressesIn(answer: Answer): Addresses {
  const given =
    answer.type === 'redirect'
      ? [answer.target]
      : answer.type === 'listing'
        ? answer.entries.map(({ url }) => url)
        : answer.type === 'page'
          ? [...answer.scan.feeds, ...answer.scan.links]
          : [];
  // Where a page is linked both with and without a signature, the longer address has it.
  return new Map(given.toSorted((a, b) => a.length - b.length).map((address) => [publishedUrl(address), address]));
}

/** A signature expires before its page is due again. The page, sitemap or redirect that gave it has a new one. */
export class Signatures {
  readonly #around: Surroundings;
  readonly #recent = new LRUCache<string, { at: number; addresses: Promise<Addresses> }>({ max: 64 });

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** Another address to try, if this answer may say that the page's own has expired. */
  async renewed(page: PageRow, { response }: Fetched, passed: string[] = []): Promise<string | null> {
    const { url, address } = page;
    const via = page.via ?? page.requested;
    if (address === null || via === null || !REFUSALS.has(response.status)) return null;
    if (passed.length >= MOST_REFERRERS || passed.includes(via)) return null;
    const now = this.#around.clock.now();
    // Only the nearest referrer is shared: two that lead to each other would wait for each other.
    let recent = passed.length === 0 ? this.#recent.get(via) : undefined;
    if (!recent || now - recent.at > FRESH_MS) {
      recent = { at: now, addresses: this.#ask(via, [...passed, url]) };
      if (passed.length === 0) this.#recent.set(via, recent);
    }
    const found = (await recent.addresses).get(url);
    return found === undefined || found === address ? null : found;
  }

  async #ask(url: string, passed: string[]): Promise<Addresses> {
    const { web, policies, state, signal, maxBytes } = this.#around;
    const page = (await state.get('pages', [url])).get(url);
    if (!page || page.barred !== null || page.status === 'forgotten') return new Map();
    if (url !== page.seed && web.restraint.refusal(url, page.host, page.nofollow === 1)) return new Map();
    try {
      const robots = await policies.of(url);
      if ('reason' in robots || !robots.allows(page.address ?? url)) return new Map();
      const request = {
        url,
        robots,
        expects: page.listing ? 'listing' : 'page',
        maxBytes: page.listing ? MAX_LISTING_BYTES : maxBytes,
        cookies: web.pacer.cookies(),
      } as const;
      const fetched = await web.fetchPage({ ...request, address: page.address }, signal);
      const address = await this.renewed(page, fetched, passed);
      return addressesIn((address ? await web.fetchPage({ ...request, address }, signal) : fetched).answer);
    } catch (error) {
      if (error instanceof HostUnavailable) return new Map();
      throw error;
    }
  }
}
