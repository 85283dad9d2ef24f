import { setMaxListeners } from 'node:events';
import type { LookupFunction } from 'node:net';
import { formatsWith, refuseEarly } from '../formats/detect.ts';
import type { FormatTraits } from '../formats/format.ts';
import type { Settings } from '../options/settings.ts';
import type { Sites } from '../options/sites.ts';
import { type Answer, interpret } from './answer/interpret.ts';
import type { Renderer } from './browser/index.ts';
import { Client, type Headers, type Request } from './client.ts';
import type { OriginHeaders } from './headers.ts';
import { type Attempt, Pacer, type Pacing } from './pacer.ts';
import { type Robots, RobotsCache } from './robots/cache.ts';

/** What differs between the crawl and a reader of single pages. */
export interface WebSettings extends Omit<Pacing, 'rateOf'> {
  sites: Sites;
  headers: OriginHeaders;
  lookup: LookupFunction;
  /** Ends the requests that belong to no one page, such as those for robots.txt. */
  signal: AbortSignal;
  /** How long a site is refused after its robots.txt could not be read. */
  robotsRetryMs: number;
  notice(message: string): void;
}

export interface PageRequest {
  url: string;
  /** The origin's robots.txt, which must allow the URL. It also governs what a rendered page loads. */
  robots: Pick<Robots, 'allows'>;
  maxBytes: number;
  /** `either` is a seed, which is not known to be a page or a sitemap until it has been read. */
  expects: 'page' | 'listing' | 'either';
  /** If-None-Match and If-Modified-Since. */
  conditions?: Headers;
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
  readonly #options: Settings;
  readonly #settings: WebSettings;
  readonly #formats: FormatTraits[];
  readonly #renderedBy: (url: string) => string | undefined;
  #renderer: Promise<Renderer> | undefined;

  constructor(options: Settings, settings: WebSettings) {
    const { sites, headers, lookup, clock, signal, robotsRetryMs } = settings;
    setMaxListeners(0, signal);
    this.#options = options;
    this.#settings = settings;
    this.#formats = formatsWith(options.plugins);
    this.#renderedBy = sites.globMatcher('render');
    this.client = new Client(options, headers, lookup);
    this.pacer = new Pacer(this.client, options, { ...settings, rateOf: (hostname) => rateOn(sites, hostname) });
    this.robots = new RobotsCache(this.pacer, options.userAgent, clock, signal, robotsRetryMs);
  }

  /**
   * Asks for one URL, renders it if `--render` says so, and says what the response is. It follows no redirect.
   * `attempts` gets each try, also if a later one throws.
   */
  async fetchPage(
    { url, robots, maxBytes, expects, conditions }: PageRequest,
    signal: AbortSignal,
    attempts: Attempt[] = [],
  ): Promise<{ response: Attempt; answer: Answer }> {
    const { sites } = this.#settings;
    // A site may cover only a folder of its host. Its rate must not hurry the host's other pages.
    if (!sites.siteOf(url)) this.pacer.limitRate(url, sites.general.rate);
    const mayBeListing = expects !== 'page';
    const refuse: Request['refuse'] = (headers, start) =>
      refuseEarly(url, headers['content-type'], start, mayBeListing, this.#formats);
    let response = await this.pacer.fetch({ url, maxBytes, headers: conditions, refuse }, signal, attempts);
    if (expects !== 'listing' && this.#renderedBy(url)) {
      response = await (await this.#openRenderer()).render(url, response, robots, signal);
      attempts[attempts.length - 1] = response;
    }
    return { response, answer: await interpret(url, response, mayBeListing, this.#formats) };
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
    await this.client.close();
  }

  #openRenderer(): Promise<Renderer> {
    const { sites, clock, notice } = this.#settings;
    this.#renderer ??= import('./browser/index.ts').then(
      ({ Renderer }) =>
        new Renderer(
          this.#options,
          { pacer: this.pacer, robots: this.robots, clock, prunedBy: sites.globMatcher('prune') },
          notice,
        ),
    );
    return this.#renderer;
  }
}
