import { systemClock } from '../corpus/run/clock.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { MAX_URL_LENGTH } from '../corpus/urls/normalize.ts';
import { isSamePage } from '../corpus/urls/same-page.ts';
import { FEED } from '../formats/detect.ts';
import type { Settings } from '../options/settings.ts';
import { Sites } from '../options/sites.ts';
import { Cookies } from '../web/client/cookies.ts';
import type { OriginHeaders } from '../web/client/headers.ts';
import { lookup } from '../web/client/lookup/index.ts';
import { unusedProxyNotice } from '../web/client/proxy.ts';
import { Web } from '../web/index.ts';
import { HostUnavailable } from '../web/pacer.ts';
import { DISALLOWED } from '../web/robots/cache.ts';
import { MAX_REDIRECTS } from '../web/status.ts';
import { unlessAborted } from './coalescer.ts';
import type { Fetched } from './convert.ts';
import { pageError } from './page.ts';
import { SitePolicies } from './site-policies.ts';

/** Somebody is waiting for the page, so a host that asks for a longer pause is reported. */
const MAX_WAIT_MS = 30_000;
const ROBOTS_RETRY_MS = 5000;
/** A program that uses the library has nothing to close, and cannot end while the browser is open. */
const LINGER_MS = 2000;

interface FetchedFromSite extends Fetched {
  /** What the site's files and the page's licences state for it. It may take more requests. */
  siteOptOuts(): Promise<string[]>;
}

/** A login holds for the redirects that stay on its origin. */
function withLoginOf(requested: string, target: string): string {
  const { origin, username, password } = new URL(requested);
  const isOwed = (username || password) && target.startsWith(`${origin}/`);
  return isOwed ? target.replace('//', () => `//${username}:${password}@`) : target;
}

/** Fetches single pages. Where the crawl queues a redirect's target, this follows it at once. */
export class Fetcher {
  readonly #maxBytes: number;
  readonly #closed = new AbortController();
  readonly #web: Web;
  readonly #policies: SitePolicies;

  constructor(options: Settings, headers: OriginHeaders, notice: Notify) {
    this.#maxBytes = options.maxBytes;
    this.#web = new Web(options, {
      headers,
      lookup,
      clock: systemClock,
      signal: this.#closed.signal,
      sites: new Sites(options),
      hostQueueOf: (host) => host,
      maxWaitMs: MAX_WAIT_MS,
      robotsRetryMs: ROBOTS_RETRY_MS,
      lingerMs: LINGER_MS,
      scriptSignIn: async (html) => (await import('../extract/html/script-signs.ts')).scriptSignIn(html),
      // One caller's cookies must never reach the next.
      cookies: () => new Cookies(options.login),
      notice,
    });
    const advice = unusedProxyNotice(options.proxy);
    if (advice) notice('proxy-unused', advice);
    this.#policies = new SitePolicies(this.#web, options.userAgent, this.#closed.signal);
  }

  /** `archive` is the folder that keeps the sites' last real robots.txt and tdmrep.json. */
  async fetch(requested: string, archive: string | undefined, signal: AbortSignal): Promise<FetchedFromSite> {
    const cookies = this.#web.pacer.cookies();
    let address = requested;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const step = await this.#step(address, archive, cookies, signal).catch((error) => {
        if (!(error instanceof HostUnavailable)) throw error;
        throw pageError(address, { reason: 'not-reached', detail: `the host is left alone for now: ${error.message}` });
      });
      if (typeof step !== 'string') return step;
      address = isSamePage(publishedUrl(requested), step) ? requested : withLoginOf(requested, step);
      const action = address === requested ? null : this.#web.restraint.refusal(address, new URL(address).hostname);
      if (action) throw pageError(address, action);
    }
    throw pageError(requested, { reason: 'redirect', detail: `over the limit of ${MAX_REDIRECTS} redirects` });
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.#web.close();
  }

  /** The page at a URL, or where it redirects to. */
  async #step(
    address: string,
    archive: string | undefined,
    cookies: Cookies,
    signal: AbortSignal,
  ): Promise<FetchedFromSite | string> {
    const url = publishedUrl(address);
    if (url.length > MAX_URL_LENGTH)
      throw pageError(url, { reason: 'too-large', detail: `over the limit of ${MAX_URL_LENGTH} characters a URL` });
    // A crawl gives up on a failing host until its next run. Here every call is a new run.
    this.#web.pacer.forgetFailures(url);
    const robots = await unlessAborted(this.#policies.robotsFor(url, archive), signal);
    if ('reason' in robots) throw pageError(url, robots);
    if (!robots.allows(address)) throw pageError(url, DISALLOWED);

    const request = { url, address, robots, cookies, maxBytes: this.#maxBytes, expects: 'page' } as const;
    const { response, answer } = await this.#web.fetchPage(request, signal);
    const { status, headers, body, at } = response;
    if (answer.type === 'redirect') return answer.target;
    if (answer.type !== 'page') throw pageError(url, answer.type === 'failure' ? answer.failure : FEED, status);
    const { licenses } = answer.scan.statements;
    const siteOptOuts = () => unlessAborted(this.#policies.optOutsFor(url, robots, licenses, archive), signal);
    return { url, kind: answer.kind, headers, body, status, fetchedAt: new Date(at).toISOString(), siteOptOuts };
  }
}
