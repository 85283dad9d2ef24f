import { setMaxListeners } from 'node:events';
import type { LookupFunction } from 'node:net';
import type { Options } from '../options/declarations.ts';
import { type Answer, interpret, pageRequest } from './answer/interpret.ts';
import type { Renderer } from './browser/index.ts';
import { Client, type Headers } from './client.ts';
import type { OriginHeaders } from './headers.ts';
import { type Attempt, Pacer, type Pacing } from './pacer.ts';
import { type Robots, RobotsCache } from './robots/cache.ts';

/** What differs between the crawl and a reader of single pages. */
export interface WebSettings extends Pacing {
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

/** The one way to the web, for the crawl and for `read` alike. Every request is paced and passes the address guard. */
export class Web {
  readonly client: Client;
  readonly pacer: Pacer;
  readonly robots: RobotsCache;
  readonly #options: Options;
  readonly #settings: WebSettings;
  #renderer: Promise<Renderer> | undefined;

  constructor(options: Options, settings: WebSettings) {
    const { headers, lookup, clock, signal, robotsRetryMs } = settings;
    setMaxListeners(0, signal);
    this.#options = options;
    this.#settings = settings;
    this.client = new Client(options, headers, lookup);
    this.pacer = new Pacer(this.client, options, settings);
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
    const mayBeListing = expects !== 'page';
    const request = { ...pageRequest(url, maxBytes, mayBeListing), headers: conditions };
    let response = await this.pacer.fetch(request, signal, attempts);
    if (expects !== 'listing' && this.#options.render.length > 0) {
      response = await (await this.#openRenderer()).render(url, response, robots, signal);
      attempts[attempts.length - 1] = response;
    }
    return { response, answer: await interpret(url, response, mayBeListing) };
  }

  async close(): Promise<void> {
    await (await this.#renderer)?.close();
    await this.client.close();
  }

  #openRenderer(): Promise<Renderer> {
    const { clock, notice } = this.#settings;
    this.#renderer ??= import('./browser/index.ts').then(
      ({ Renderer }) => new Renderer(this.#options, { pacer: this.pacer, robots: this.robots, clock }, notice),
    );
    return this.#renderer;
  }
}
