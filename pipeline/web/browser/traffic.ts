import type { CDPSession } from 'playwright-core';
import { looksLikeOpenApi } from '../../corpus/parsing/openapi.ts';
import { FEW_CHARACTERS } from '../../corpus/parsing/rendered.ts';
import { detectWall } from '../../corpus/parsing/walls/index.ts';
import { type Headers, headerLines } from '../../corpus/records/headers.ts';
import { decodeText, encodingOf } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { normalizeUrl } from '../../corpus/urls/normalize.ts';
import { routeOf } from '../../corpus/urls/routes.ts';
import { registeredDomain } from '../../corpus/urls/suffixes.ts';
import { effectOfPost, looksLikeAction } from '../actions.ts';
import type { Cookies } from '../client/cookies.ts';
import type { Request, Response } from '../client/index.ts';
import { failureOf, locationOf } from '../status.ts';
import type { Resources, Rules } from './resources.ts';

const MAX_REQUESTS = 300;
const MOST_RELOADS = 2;
/** A request that the page has begun reaches us within this time, or never. */
const ANNOUNCED_MS = 2000;
/** Nothing else can put text into the page's own DOM. */
export const LOADED_TYPES = new Set(['Script', 'Stylesheet', 'XHR', 'Fetch', 'Preflight']);
const METHODS = new Set(['GET', 'HEAD', 'POST', 'OPTIONS']);
/** These describe one connection, or a body as it was on the wire. */
const WIRE_HEADERS = /^(host|connection|user-agent|accept-encoding|content-(length|encoding)|transfer-encoding)$/;

/** The part of the DevTools protocol's `Fetch.requestPaused` that is read here. */
export interface Paused {
  requestId: string;
  networkId?: string;
  frameId: string;
  resourceType: string;
  request: {
    url: string;
    urlFragment?: string;
    method: string;
    headers: Headers;
    postDataEntries?: { bytes?: string }[];
  };
}

export interface Loading {
  /** With its route, if it has one. */
  url: string;
  /** The page itself, which is already fetched. */
  response: Response;
  /** The robots.txt of its origin. */
  rules: Rules;
  cookies: Cookies;
  isLoggedIn: boolean;
  isAlwaysFollowed(url: string): boolean;
  waitFor: string | null;
  /** Whether a file that the page loads would become a document of its own. */
  isCrawled?(url: string): boolean;
  resources: Resources;
  maxBytes: number;
  /** In seconds. */
  timeout: number;
  signal: AbortSignal;
  notice: Notify;
}

function withoutWireHeaders(headers: Headers): [string, string][] {
  return headerLines(headers)
    .map(([name, value]): [string, string] => [name.toLowerCase(), value])
    .filter(([name]) => !WIRE_HEADERS.test(name));
}

function bodyOf({ postDataEntries = [] }: Paused['request']): Buffer {
  return Buffer.concat(postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64')));
}

function siteOf(url: string): string {
  return registeredDomain(new URL(url).hostname);
}

/** A failure that may pass, and that would otherwise put a blank page in the place of a good one. */
function isPassing({ status, failure }: Response): boolean {
  if (failure) return ['network-error', 'timeout', 'http-error'].includes(failure.reason);
  return status === 429 || (status ?? 0) >= 500;
}

/** A challenge is there to keep crawlers out, so its script is never run. */
export function challengeIn({ body, headers }: Response): Failure | null {
  const wall = detectWall(decodeText(body, headers['content-type']));
  return wall?.kind === 'challenge' ? wall.failure : null;
}

/**
 * Answers every request of one page. It speaks the DevTools protocol, because Playwright's own routes let a redirect
 * pass unseen and add CORS headers that the server never sent.
 */
export class Traffic {
  /** The page's own response, which a reload replaces. */
  response: Response;
  /** Grows with each request that begins or ends. */
  events = 0;
  /** When the last script or style sheet came. */
  lastAssetAt = 0;
  /** Set when there is no use in going on: the page leaves for another URL, or cannot be whole. */
  ending: { location: string } | Failure | null = null;
  /** The page has loaded, so what it asks for now comes of scrolling and pressing. */
  isReading = false;
  /** Something that it asked for was refused, or failed while it was being read. */
  isPartial = false;
  /** Its own site has answered a request for data with an error. */
  lacksData = false;
  /** The OpenAPI files that it has loaded. */
  readonly descriptions = new Set<string>();
  readonly #session: CDPSession;
  readonly #mainFrame: string;
  readonly #loading: Loading;
  /** On the page's own site, and on all others together. */
  readonly #spent = { own: { requests: 0, bytes: 0 }, others: { requests: 0, bytes: 0 } };
  readonly #pending = new Set<Promise<unknown>>();
  readonly #announced = new Map<string, number>();
  #refusal: Failure | null = null;
  #isServed = false;
  #isHtml = false;
  #reloads = 0;

  constructor(session: CDPSession, mainFrame: string, loading: Loading) {
    this.#session = session;
    this.#mainFrame = mainFrame;
    this.#loading = loading;
    this.response = loading.response;
  }

  get isBusy(): boolean {
    const since = performance.now() - ANNOUNCED_MS;
    return this.#pending.size > 0 || [...this.#announced.values()].some((at) => at > since);
  }

  announce(id: string, isOpen: boolean): void {
    if (isOpen) this.#announced.set(id, performance.now());
    else this.#announced.delete(id);
  }

  /** Resolves when no request waits for us. */
  async answered(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  take(paused: Paused): Promise<unknown> {
    const { requestId, resourceType, frameId } = paused;
    // "Aborted" leaves the document as it is, where another error would show an error page.
    const abort = (): Promise<unknown> =>
      this.#session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    const isPage = resourceType === 'Document' && frameId === this.#mainFrame;
    if (!isPage && !LOADED_TYPES.has(resourceType)) return abort();
    this.events++;
    const answering = (isPage ? this.#navigate(paused.request) : this.#load(paused.request, resourceType))
      .then((response) => (response ? this.#fulfil(requestId, response) : Promise.reject()))
      .catch(abort)
      // The tab is closed.
      .catch(() => {})
      .finally(() => {
        this.events++;
        this.#pending.delete(answering);
      });
    this.#pending.add(answering);
    return answering;
  }

  /** Why a page with so few characters is blank, if a robots.txt has refused what it asked for. */
  refusalFor(characters: number): Failure | null {
    return characters < FEW_CHARACTERS ? this.#refusal : null;
  }

  /** For XHTML that is not well-formed. It holds from the next reload. */
  readAsHtml(): void {
    this.#isHtml = true;
    this.#isServed = false;
  }

  async #navigate(request: Paused['request']): Promise<Response | null> {
    if (!this.#isServed) return this.#served();
    const target = normalizeUrl(request.url);
    if (this.isReading || !target || request.method !== 'GET') return null;
    // With a `#` of its own, an address does not inherit the route of the page.
    if (target !== normalizeUrl(this.#loading.url)) {
      this.ending ??= { location: target + (routeOf(request.urlFragment ?? '') || '#') };
      return null;
    }
    if (++this.#reloads > MOST_RELOADS) return null;
    const response = await this.#fetch(request, false);
    const location = locationOf(response);
    this.ending ??= location === null ? (failureOf(response) ?? challengeIn(response)) : { location };
    if (this.ending) return null;
    this.response = response;
    return this.#served();
  }

  /** The bytes are decoded as those of any other page, and its scripts take that encoding from it. */
  #served(): Response {
    this.#isServed = true;
    // A Content-Disposition would make it a download. Our own reading of the page follows a Refresh.
    const {
      'content-disposition': _download,
      refresh: _refresh,
      'content-type': type,
      ...rest
    } = this.response.headers;
    const isXml = !this.#isHtml && /^\s*application\/xhtml\+xml/i.test(type ?? '');
    const known = `${isXml ? 'application/xhtml+xml' : 'text/html'}; charset=${encodingOf(this.response.body, type)}`;
    return { ...this.response, status: 200, headers: { ...rest, 'content-type': known } };
  }

  async #load(request: Paused['request'], type: string): Promise<Response | null> {
    const { url, method } = request;
    const { url: page, isLoggedIn, maxBytes, notice } = this.#loading;
    if (!normalizeUrl(url) || !METHODS.has(method)) return null;
    const isOwn = siteOf(url) === siteOf(page);
    const isAsset = type === 'Script' || type === 'Stylesheet';
    if (this.isReading && ((isLoggedIn && method !== 'GET') || (!isAsset && looksLikeAction(url)))) {
      this.isPartial ||= isOwn;
      return null;
    }
    if (isLoggedIn && method === 'POST' && !this.#mayPost(request)) return null;
    const spent = this.#spent[isOwn ? 'own' : 'others'];
    if (++spent.requests > MAX_REQUESTS || spent.bytes > maxBytes) {
      const limit = spent.bytes > maxBytes ? `${maxBytes} bytes (--max-bytes)` : `${MAX_REQUESTS} requests`;
      // Advertisements never stop asking. The page is whole without the rest of them.
      if (isOwn && this.isReading) this.isPartial = true;
      else if (isOwn)
        this.ending ??= { reason: 'too-large', detail: `what the page loads is over the limit of ${limit}` };
      return null;
    }

    const response = await this.#fetch(request, isAsset);
    if (isAsset) this.lastAssetAt = performance.now();
    spent.bytes += response.body.length;
    const failure = locationOf(response) === null ? failureOf(response) : null;
    if (!failure && !isAsset && method === 'GET' && looksLikeOpenApi(response.body.toString()))
      this.descriptions.add(url);
    if (failure && type !== 'Stylesheet') {
      const needed = { ...failure, detail: `the page needs ${url.split('?', 1)[0]}: ${failure.detail}` };
      this.lacksData ||= isOwn && !isAsset;
      if (failure.reason === 'robots') this.#refusal ??= needed;
      if (isOwn && isPassing(response)) this.ending ??= needed;
      else if (isOwn && response.failure && failure.reason !== 'pruned' && failure.reason !== 'blocked-domain') {
        this.isPartial ||= this.isReading;
        const message = `Pages of ${new URL(page).host} are rendered without some of their scripts or data: ${failure.detail}.`;
        notice('render-incomplete', message);
      }
    }
    return response.failure ? null : response;
  }

  /** A wiki saves the user's preferences as soon as some of its pages are opened. So a POST must say that it only reads. */
  #mayPost(request: Paused['request']): boolean {
    const { url } = request;
    const page = new URL(this.#loading.url);
    const effect = effectOfPost(url, bodyOf(request).toString());
    if (effect !== 'unknown') return effect === 'reads';
    // Only the page's own origin gets the login.
    if (new URL(url).origin !== page.origin || this.#loading.isAlwaysFollowed(url)) return true;
    this.isPartial = true;
    const message = `Pages of ${page.host} are rendered without some POST requests, which might change the site under your login. If they only read, name their addresses with --always-follow.`;
    this.#loading.notice('render-incomplete', message);
    return false;
  }

  #fetch(asked: Paused['request'], isAsset: boolean): Promise<Response> {
    const { url, method, headers } = asked;
    const { url: page, rules, cookies, resources, maxBytes, signal } = this.#loading;
    // A page must not act on another origin with the user's credentials.
    const anonymous = new URL(url).origin !== new URL(page).origin;
    const request: Request = {
      url,
      method: method as Request['method'],
      headers: Object.fromEntries(withoutWireHeaders(headers)),
      body: method === 'POST' ? bodyOf(asked) : undefined,
      anonymous,
      cookies: anonymous ? undefined : cookies,
      maxBytes,
      keepsErrorBody: true,
    };
    return resources.fetch(request, isAsset, anonymous ? null : rules, signal);
  }

  #fulfil(requestId: string, { status, headers, body }: Response): Promise<unknown> {
    const responseHeaders = withoutWireHeaders(headers).map(([name, value]) => ({ name, value }));
    return this.#session.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: status ?? 200,
      responseHeaders,
      body: body.toString('base64'),
    });
  }
}
