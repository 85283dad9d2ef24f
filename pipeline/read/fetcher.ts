import { lookup } from 'node:dns';
import { setMaxListeners } from 'node:events';
import { systemClock as clock } from '../corpus/run/clock.ts';
import { MAX_URL_LENGTH } from '../corpus/urls/normalize.ts';
import { FEED } from '../formats/detect.ts';
import type { Options } from '../options/declarations.ts';
import { interpret, pageRequest } from '../web/answer/interpret.ts';
import type { Renderer } from '../web/browser/index.ts';
import { Client } from '../web/client.ts';
import type { OriginHeaders } from '../web/headers.ts';
import { HostUnavailable, Pacer } from '../web/pacer.ts';
import { DISALLOWED, RobotsCache } from '../web/robots/cache.ts';
import { MAX_REDIRECTS } from '../web/status.ts';
import { unlessAborted } from './coalescer.ts';
import type { Fetched } from './convert.ts';
import { pageError } from './page.ts';

/** Somebody is waiting for the page, so a host that asks for a longer pause is reported. */
const MAX_WAIT_MS = 30_000;
/** How long a site is refused after its robots.txt could not be read. */
const ROBOTS_RETRY_MS = 5000;

/** Fetches single pages as the crawl does: every hop passes robots.txt, the host's bucket and the guard. */
export class Fetcher {
  readonly #options: Options;
  readonly #notice: (message: string) => void;
  readonly #closed = new AbortController();
  readonly #client: Client;
  readonly #pacer: Pacer;
  readonly #robots: RobotsCache;
  #renderer: Promise<Renderer> | undefined;

  constructor(options: Options, headers: OriginHeaders, notice: (message: string) => void) {
    this.#options = options;
    this.#notice = notice;
    setMaxListeners(0, this.#closed.signal);
    this.#client = new Client(options, headers, lookup);
    this.#pacer = new Pacer(this.#client, options, { clock, hostQueueOf: (host) => host, maxWaitMs: MAX_WAIT_MS });
    this.#robots = new RobotsCache(this.#pacer, options.userAgent, clock, this.#closed.signal, ROBOTS_RETRY_MS);
  }

  async fetch(requested: string, signal: AbortSignal): Promise<Fetched> {
    for (let [url, hops] = [requested, 0]; hops <= MAX_REDIRECTS; hops++) {
      const step = await this.#step(url, signal).catch((error) => {
        if (!(error instanceof HostUnavailable)) throw error;
        const cause = error.message.replace(/ \(give .*/, '');
        throw pageError(url, { reason: 'not-reached', detail: `the host is left alone for now: ${cause}` });
      });
      if (typeof step !== 'string') return step;
      url = step;
    }
    throw pageError(requested, { reason: 'redirect', detail: `over the limit of ${MAX_REDIRECTS} redirects` });
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await (await this.#renderer)?.close();
    await this.#client.close();
  }

  /** The page at a URL, or where it redirects to. */
  async #step(url: string, signal: AbortSignal): Promise<Fetched | string> {
    if (url.length > MAX_URL_LENGTH)
      throw pageError(url, { reason: 'too-large', detail: `over the limit of ${MAX_URL_LENGTH} characters a URL` });
    // A crawl gives up on a failing host until its next run. Here every call is a new run.
    this.#pacer.pardon(url);
    const robots = await unlessAborted(this.#robots.of(new URL(url).origin), signal);
    if ('reason' in robots) throw pageError(url, robots);
    if (!robots.allows(url)) throw pageError(url, DISALLOWED);

    let response = await this.#pacer.fetch(pageRequest(url, this.#options.maxBytes, false), signal);
    if (this.#options.render.length > 0)
      response = await (await this.#openRenderer()).render(url, response, robots, signal);
    const { status, headers, body, at } = response;
    const answer = await interpret(url, response, false);
    if (answer.type === 'redirect') return answer.target;
    if (answer.type !== 'page') throw pageError(url, answer.type === 'failure' ? answer.failure : FEED, status);
    return { url, kind: answer.kind, headers, body, status, fetchedAt: new Date(at).toISOString() };
  }

  #openRenderer(): Promise<Renderer> {
    const web = { pacer: this.#pacer, robots: this.#robots, clock };
    this.#renderer ??= import('../web/browser/index.ts').then(
      ({ Renderer }) => new Renderer(this.#options, web, this.#notice),
    );
    return this.#renderer;
  }
}
