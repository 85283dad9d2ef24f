import { LRUCache } from 'lru-cache';
import type { Clock } from '../../corpus/run/clock.ts';
import { MAX_URL_LENGTH } from '../../corpus/urls/normalize.ts';
import type { Restraint } from '../actions.ts';
import { failedResponse, type Request, type Response } from '../client/index.ts';
import { HostUnavailable, type Pacer } from '../pacer.ts';
import { DISALLOWED, type Robots, type RobotsCache } from '../robots/cache.ts';

const CACHE_BYTES = 64 * 2 ** 20;
const CACHE_MS = 600_000;

export type Rules = Pick<Robots, 'allows'>;

/** The polite way to the web that a renderer shares with whoever fetches its pages. */
export interface WebAccess {
  pacer: Pacer;
  /** For origins other than the page's own. */
  robots: RobotsCache;
  clock: Clock;
  restraint: Restraint;
  /** The `--prune` glob that matches a URL. */
  prunedBy(url: string): string | undefined;
}

/** Fetches what a page asks for, by the rules that hold for a page: the guard, robots.txt, `--prune` and the pace. */
export class Resources {
  /** A site's pages share their scripts, and each would cost every page a turn of the host's bucket. */
  readonly #cache = new LRUCache<string, { response: Response; expires: number }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ response }, url) => response.body.length + url.length + 1024,
  });
  readonly #web: WebAccess;

  constructor(web: WebAccess) {
    this.#web = web;
  }

  /** `rules` are those of the request's origin, if the caller has them. */
  async fetch(request: Request, isAsset: boolean, rules: Rules | null, signal: AbortSignal): Promise<Response> {
    const { clock } = this.#web;
    // A server that is asked across origins may answer each of them otherwise.
    const key = `${request.anonymous} ${request.headers?.origin} ${request.url}`;
    const cached = isAsset ? this.#cache.get(key) : undefined;
    if (cached && cached.expires > clock.now()) return cached.response;
    const response = await this.#ask(request, rules, signal).catch((error) => {
      if (!(error instanceof HostUnavailable)) throw error;
      return failedResponse({ reason: 'http-error', detail: `its host is left alone: ${error.message}` });
    });
    const { 'cache-control': control = '', vary = '', 'set-cookie': _cookies, ...headers } = response.headers;
    if (isAsset && response.status === 200 && !response.failure && !/no-store|private|cookie/i.test(control + vary))
      this.#cache.set(key, { response: { ...response, headers }, expires: clock.now() + CACHE_MS });
    return response;
  }

  async #ask(request: Request, rules: Rules | null, signal: AbortSignal): Promise<Response> {
    const { url, method } = request;
    if (url.length > MAX_URL_LENGTH)
      return failedResponse({ reason: 'trap', detail: `over the limit of ${MAX_URL_LENGTH} characters a URL` });
    const glob = this.#web.prunedBy(url);
    if (glob) return failedResponse({ reason: 'pruned', detail: `matches --prune ${glob}` });
    const action = request.anonymous ? null : this.#web.restraint.refusal(url, new URL(url).hostname);
    if (action) return failedResponse(action);
    const robots = rules ?? (await this.#web.robots.of(new URL(url).origin));
    if ('reason' in robots) return failedResponse(robots);
    if (!robots.allows(url)) return failedResponse(DISALLOWED);
    return this.#web.pacer.fetch(request, signal, [], method === 'POST' ? 0 : undefined);
  }
}
