import { setMaxListeners } from 'node:events';
import type { LookupFunction } from 'node:net';
import { productToken } from '../corpus/parsing/product-token.ts';
import type { ScriptSign } from '../corpus/parsing/rendered.ts';
import type { Headers } from '../corpus/records/headers.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { loginHeader, withoutLogin } from '../corpus/urls/credentials.ts';
import { withoutRoute } from '../corpus/urls/routes.ts';
import { isSamePage } from '../corpus/urls/same-page.ts';
import { formatsWith, refuseEarly, storedKind } from '../formats/detect.ts';
import type { FormatTraits } from '../formats/format.ts';
import { renderRules } from '../options/rendering.ts';
import type { Settings } from '../options/settings.ts';
import type { Sites } from '../options/sites.ts';
import { Restraint } from './actions.ts';
import { type Answer, interpret } from './answer/interpret.ts';
import type { Renderer } from './browser/index.ts';
import type { Cookies } from './client/cookies.ts';
import type { OriginHeaders } from './client/headers.ts';
import { Client, isSuccess, type Request } from './client/index.ts';
import { type Attempt, Pacer, type Pacing } from './pacer.ts';
import { type Fetched, Rendering } from './rendering.ts';
import { DISALLOWED, type Robots, RobotsCache } from './robots/cache.ts';
import { MAX_REDIRECTS } from './status.ts';

/** What differs between the crawl and a reader of single pages. */
export interface WebSettings extends Omit<Pacing, 'rateOf'> {
  sites: Sites;
  headers: OriginHeaders;
  lookup: LookupFunction;
  /** Ends the requests that belong to no one page, such as those for robots.txt. */
  signal: AbortSignal;
  /** How long a site is refused after its robots.txt could not be read. */
  robotsRetryMs: number;
  /** How long the browser stays open with nothing to render. */
  lingerMs: number;
  /** For `--render auto`. It needs extraction's parser. */
  scriptSignIn(html: string): Promise<ScriptSign | null>;
  notice: Notify;
}

export interface PageRequest {
  url: string;
  /** What to send in its place, if the page's address has credentials. */
  address?: string | null;
  /** The origin's robots.txt, which must allow the URL. It also governs what a rendered page loads. */
  robots: Pick<Robots, 'allows'>;
  maxBytes: number;
  /** `either` is a seed, which is not known to be a page or a sitemap until it has been read. */
  expects: 'page' | 'listing' | 'either';
  /** If-None-Match and If-Modified-Since. */
  conditions?: Headers;
  /** The page has a stored version, which may be a rendered one. */
  mayLose?: boolean;
  /** Whether a URL that the page leads to would be fetched too. */
  isCrawled?(url: string): boolean;
  cookies: Cookies;
}

/** Sites on one host share its token bucket, at the slowest of their rates. */
export function rateOn(sites: Sites, hostname: string): number {
  const rates = sites.sitesOn(hostname).map(({ options }) => options.rate ?? sites.general.rate);
  return rates.length > 0 ? Math.min(...rates) : sites.general.rate;
}

/** The one way to the web, for the crawl and for `read` alike. Every request is paced and passes the address guard. */
export class Web {
  readonly client: Client;
  readonly pacer: Pacer;
  readonly robots: RobotsCache;
  readonly restraint: Restraint;
  /** Our name in robots.txt and in robots meta tags. */
  readonly agent: string;
  readonly #options: Settings;
  readonly #settings: WebSettings;
  readonly #formats: FormatTraits[];
  readonly #isRendered: (url: string) => boolean;
  readonly #rendering: Rendering;
  readonly #prunedBy: (url: string) => string | undefined;
  #renderer: Promise<Renderer> | undefined;

  constructor(options: Settings, settings: WebSettings) {
    const { sites, headers, lookup, clock, signal, robotsRetryMs, scriptSignIn, notice } = settings;
    setMaxListeners(0, signal);
    this.#options = options;
    this.#settings = settings;
    this.#formats = formatsWith(options.plugins);
    const ruleAt = renderRules(sites);
    this.#isRendered = (url) => ruleAt(url) !== null;
    this.#rendering = new Rendering({ ruleAt, scriptSignIn, notice, openRenderer: () => this.#openRenderer() });
    this.#prunedBy = sites.globMatcher('prune');
    this.restraint = new Restraint(options, headers);
    this.agent = productToken(options.userAgent);
    this.client = new Client(options, headers, lookup);
    this.pacer = new Pacer(this.client, options, { ...settings, rateOf: (hostname) => rateOn(sites, hostname) });
    this.robots = new RobotsCache(this.pacer, options.userAgent, clock, signal, robotsRetryMs);
  }

  /**
   * Asks for one page, and says what the response is. It follows only the redirects that stay on the page: those that set
   * a cookie, or add a credential or a tracking or session parameter. `attempts` gets each try, also if a later one throws.
   */
  async fetchPage(request: PageRequest, signal: AbortSignal, attempts: Attempt[] = []): Promise<Fetched> {
    const { url, robots, cookies } = request;
    const asked = new Set<string>();
    const asSent = (address: string): string => `${address} ${cookies.headerFor(address)}`;
    for (let address = request.address ?? url; ; ) {
      asked.add(asSent(address));
      const fetched = await this.#ask(address, request, signal, attempts);
      const { answer } = fetched;
      // A page that loads itself again at once is checking for a cookie. The second time, it is taken as it is.
      const reload = answer.type === 'page' && asked.size === 1 && answer.scan.refresh;
      const location = answer.type === 'redirect' ? answer.address : reload && reload.seconds <= 1 && reload.address;
      if (!location || !isSamePage(url, location) || asked.has(asSent(location))) return fetched;
      if (asked.size > MAX_REDIRECTS || this.#prunedBy(location)) return fetched;
      const { hostname } = new URL(url);
      if (this.restraint.refusal(location, hostname) && !this.restraint.refusal(url, hostname)) return fetched;
      if (!robots.allows(location))
        return reload ? fetched : { ...fetched, answer: { type: 'failure', failure: DISALLOWED } };
      address = location;
    }
  }

  async #ask(address: string, request: PageRequest, signal: AbortSignal, attempts: Attempt[]): Promise<Fetched> {
    const { url, robots, maxBytes, expects, conditions, cookies, isCrawled, mayLose = false } = request;
    const { sites } = this.#settings;
    // A site may cover only a folder of its host. Its rate must not hurry the host's other pages.
    if (!sites.siteOf(url)) this.pacer.limitRate(url, sites.general.rate);
    const mayBeListing = expects !== 'page';
    const refuse: Request['refuse'] = (headers, start) =>
      refuseEarly(url, headers['content-type'], start, mayBeListing, this.#formats);
    // Every address that one page is asked under has the same origin.
    const headers = { ...conditions, ...loginHeader(request.address ?? url) };
    const shown = withoutLogin(address);
    const sent = { url: withoutRoute(shown), maxBytes, headers, cookies, refuse };
    const response = await this.pacer.fetch(sent, signal, attempts);
    const reading = { mayBeListing, formats: this.#formats, agent: this.agent, isRendered: this.#isRendered };
    const read = (own: Attempt): Promise<Answer> => interpret(url, own, reading);
    const plain = { response, answer: await read(response) };
    if (expects === 'listing' || response.failure || !isSuccess(response.status)) return plain;

    const isLoggedIn = this.restraint.isLoggedIn(new URL(url).hostname) || 'authorization' in headers;
    const page = {
      url: shown,
      known: url,
      rules: robots,
      cookies,
      isLoggedIn,
      isAlwaysFollowed: this.restraint.isAlwaysFollowed,
      isCrawled,
      mayLose,
      signal,
      interpret: read,
    };
    const isHtml = storedKind(url, response.headers['content-type'], response.body, []) === 'html';
    const fetched = await this.#rendering.finish(page, plain, isHtml);
    attempts[attempts.length - 1] = fetched.response;
    return fetched;
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
    this.client.close();
  }

  #openRenderer(): Promise<Renderer> {
    const { clock, notice, lingerMs } = this.#settings;
    this.#renderer ??= import('./browser/index.ts').then(
      ({ Renderer }) =>
        new Renderer(
          { ...this.#options, lingerMs },
          { pacer: this.pacer, robots: this.robots, clock, prunedBy: this.#prunedBy, restraint: this.restraint },
          notice,
        ),
    );
    return this.#renderer;
  }
}
