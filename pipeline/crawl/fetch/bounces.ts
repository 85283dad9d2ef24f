import { LRUCache } from 'lru-cache';
import { upTo } from '../../corpus/recent.ts';
import { publishedUrl } from '../../corpus/urls/credentials.ts';
import { isSamePage } from '../../corpus/urls/same-page.ts';
import type { PageRequest, Web } from '../../web/index.ts';
import { type Attempt, HostUnavailable } from '../../web/pacer.ts';
import type { Fetched } from '../../web/rendering.ts';
import { isPermanent, MAX_REDIRECTS } from '../../web/status.ts';
import type { Scope } from '../frontier/scope.ts';
import { looksLikeLoginUrl } from '../login-urls.ts';
import type { State } from '../state/state.ts';
import { urlTrap } from '../traps/urls.ts';
import type { OriginPolicies } from './origin-policies.ts';

/** How often a page is asked again. A site may check for a cookie, then log in, then ask for consent. */
const MOST_RETURNS = 3;

interface Hop extends Fetched {
  expects: PageRequest['expects'];
  attempts: Attempt[];
}

interface Trail {
  /** The hops that were asked for, and redirected. */
  passed: Map<string, Hop>;
  /** `elsewhere` is after one more redirect at least. */
  end: 'back' | 'elsewhere' | 'at once';
}

interface Surroundings {
  web: Web;
  policies: OriginPolicies;
  scope: Scope;
  state: State;
  signal: AbortSignal;
}

/**
 * A cookie check or a login sends a visitor away and then back to the page. The crawl queues a redirect's target, and asks
 * for each URL once, so it would lose that page. Redirects that may be such a bounce are therefore followed at once.
 */
export class Bounces {
  readonly #around: Surroundings;
  /** The answers of hops that turned out to lead elsewhere. Each waits for its URL's own turn, which then costs no request. */
  readonly #ahead = new LRUCache<string, Hop>({
    maxSize: 64 * 2 ** 20,
    sizeCalculation: ({ response }) => 3 * response.body.length + 4096,
  });
  /** Recent URLs that there is no use in asking for as a hop: pages, and redirects that set no cookie. */
  readonly #known = new LRUCache<string, 'page' | 'redirect'>(upTo(10_000));
  readonly #inFlight = new Map<string, Promise<unknown>>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** As `Web.fetchPage`, and through any bounce. */
  async fetchPage(request: PageRequest, attempts: Attempt[]): Promise<Fetched> {
    const { web, signal } = this.#around;
    const { url, cookies, expects } = request;
    while (this.#inFlight.has(url)) await this.#inFlight.get(url);
    const early = this.#ahead.get(url);
    this.#ahead.delete(url);
    if (early?.expects === expects) {
      attempts.push(...early.attempts);
      return early;
    }
    this.#known.set(url, 'page');
    let trail: Trail | undefined;
    for (let returns = 0; ; returns++) {
      const sent = cookies.headerFor(url);
      const own = await web.fetchPage(request, signal, attempts);
      const { answer, response } = own;
      if (trail && (trail.end === 'back' || answer.type !== 'redirect')) this.#absorb(trail, attempts);
      if (answer.type !== 'redirect') return own;
      const mayBounce = !isPermanent(response.status) || 'set-cookie' in response.headers;
      if (mayBounce && returns < MOST_RETURNS && trail?.end !== 'elsewhere' && !isSamePage(url, answer.address)) {
        trail = await this.#follow(request, answer.target);
        const hasNewCookies = cookies.headerFor(url) !== sent;
        if (trail.end === 'back' ? hasNewCookies || returns === 0 : hasNewCookies && trail.end === 'elsewhere')
          continue;
      }
      this.#known.delete(url);
      return own;
    }
  }

  /** The hops of a bounce are no pages. Their requests count as the page's own, and come before its last. */
  #absorb({ passed }: Trail, attempts: Attempt[]): void {
    for (const [url, hop] of passed) {
      this.#ahead.delete(url);
      this.#known.delete(url);
      attempts.splice(-1, 0, ...hop.attempts);
    }
  }

  async #follow(request: PageRequest, first: string): Promise<Trail> {
    const passed = new Map<string, Hop>();
    for (let address = first; passed.size < MAX_REDIRECTS; ) {
      const url = publishedUrl(address);
      if (passed.has(url)) break;
      const hop = await this.#ask(url, address, request).catch((error) => {
        if (!(error instanceof HostUnavailable)) throw error;
        return null;
      });
      if (!hop && this.#known.get(url) === 'redirect') return { passed, end: 'elsewhere' };
      if (hop?.answer.type !== 'redirect') break;
      passed.set(url, hop);
      if (isSamePage(request.url, hop.answer.address)) return { passed, end: 'back' };
      address = hop.answer.target;
    }
    for (const [url, { response }] of passed) if (!response.headers['set-cookie']) this.#known.set(url, 'redirect');
    return { passed, end: passed.size > 0 ? 'elsewhere' : 'at once' };
  }

  /** Null unless the crawl would ask for this URL in its own turn too. */
  async #ask(url: string, address: string, from: PageRequest): Promise<Hop | null> {
    const { web, policies, scope, state, signal } = this.#around;
    const parsed = new URL(url);
    const { hostname, pathname, search } = parsed;
    if (!scope.admits(parsed) || scope.prunedBy(url) || urlTrap(url, pathname)) return null;
    // In a cluster, another host queue has its pace kept by another job. So it is asked only on a sign of a way back.
    const isNear = scope.hostQueueOf(hostname) === scope.hostQueueOf(new URL(from.url).hostname);
    if (!isNear && !looksLikeLoginUrl(url) && !search.includes(new URL(from.url).hostname)) return null;
    const row = (await state.get('pages', [url])).get(url);
    if (row && (row.barred !== null || (row.status !== 'pending' && row.target === null))) return null;
    if (web.restraint.refusal(url, hostname)) return null;
    const robots = await policies.of(url);
    if ('reason' in robots || !robots.allows(address)) return null;
    // Many pages may bounce through one address at once.
    while (this.#inFlight.has(url)) await this.#inFlight.get(url);
    if (this.#known.has(url)) return null;

    const attempts: Attempt[] = [];
    const asking = web
      .fetchPage({ ...from, url, address, robots, conditions: {} }, signal, attempts)
      .then((fetched) => {
        const hop = { ...fetched, attempts, expects: from.expects };
        this.#ahead.set(url, hop);
        if (hop.answer.type !== 'redirect') this.#known.set(url, 'page');
        return hop;
      })
      .finally(() => this.#inFlight.delete(url));
    this.#inFlight.set(url, Promise.allSettled([asking]));
    return asking;
  }
}
