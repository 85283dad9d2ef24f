import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { TLSSocket } from 'node:tls';
import { addHeader, type Headers } from '../../corpus/records/headers.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Options } from '../../options/declarations.ts';
import { answerWith, type Found, findAddresses } from './addresses.ts';
import { decodeContent, tooLarge } from './content-encoding.ts';
import { type Cookies, mergeCookies } from './cookies.ts';
import { networkFailure } from './errors.ts';
import { AddressGuard, type Agents } from './guard.ts';
import { MAX_HEAD_BYTES } from './head.ts';
import type { OriginHeaders } from './headers.ts';
import { readLeniently } from './lenient.ts';
import { bypassesProxy } from './no-proxy.ts';
import { proxyRefusal, throughProxy, watchTunnel } from './proxy.ts';

const FAST_SILENCE_MS = 5000;
const SILENCE: Failure = { reason: 'timeout', detail: `nothing came for ${FAST_SILENCE_MS / 1000} s (--fast)` };
const BROKEN_OFF: Failure = {
  reason: 'network-error',
  detail: 'the connection ended before the answer did (ECONNRESET)',
};
const CLOSED_CODES = ['ECONNRESET', 'ECONNABORTED', 'EPIPE'];
const SNIFF_BYTES = 1024;
/** The body of a redirect or an error is read only to keep the connection, which is not worth more than this. */
const DISCARD_BYTES = 1 << 16;
const ACCEPT = 'text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.8,*/*;q=0.5';

export type ClientOptions = Pick<Options, 'userAgent' | 'timeout' | 'fast' | 'allowNet' | 'proxy'>;

export interface Request {
  url: string;
  method?: 'GET' | 'HEAD' | 'POST' | 'OPTIONS';
  headers?: Headers;
  body?: Buffer;
  /** The jars that give the request its cookies, and take those of the response. */
  cookies?: Cookies;
  /** Leave out the origin's `--header`s. */
  anonymous?: boolean;
  /** Open a connection for this request alone. */
  ownConnection?: boolean;
  maxBytes: number;
  /** Cut a longer body at `maxBytes`, in place of refusing it. */
  truncate?: boolean;
  /** Give the body of an error too, if it is short. */
  keepsErrorBody?: boolean;
  /** Asked with the headers of a 2xx response, and again with its first bytes, whether to stop the download. */
  refuse?(headers: Headers, start: Buffer | null): Failure | null;
}

export interface Response {
  /** Null if no response began. */
  status: number | null;
  headers: Headers;
  /** Decoded. Empty unless the status is 2xx, or the request keeps an error's. */
  body: Buffer;
  /** Why there is no whole response. An error status is not one. */
  failure: Failure | null;
  /** The server closed a kept-alive connection in place of answering, which says nothing of the page. */
  isStale?: boolean;
}

export function isSuccess(status: number | null): boolean {
  return status !== null && status >= 200 && status < 300;
}

export function failedResponse(failure: Failure): Response {
  return { status: null, headers: {}, body: Buffer.alloc(0), failure };
}

/** A range is no whole page, unless it runs from the first byte to the last. */
function unaskedRange(status: number | null, headers: Headers, request: Request): Failure | null {
  const [, last, length] = /^bytes 0-(\d+)\/(\d+)$/i.exec(headers['content-range'] ?? '') ?? [];
  if (status !== 206 || request.headers?.range || Number(last) + 1 === Number(length)) return null;
  return { reason: 'network-error', detail: 'only a part of the page came (HTTP 206), though no range was asked for' };
}

/** Why the body of a successful response is not to be downloaded, if it is not. */
function whyUnwanted(status: number | null, headers: Headers, request: Request): Failure | null {
  if (!isSuccess(status) || request.method === 'HEAD') return null;
  const isTooLarge = Number(headers['content-length']) > request.maxBytes && !request.truncate;
  return (
    unaskedRange(status, headers, request) ??
    request.refuse?.(headers, null) ??
    (isTooLarge ? tooLarge(request.maxBytes) : null)
  );
}

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

function headersOf({ rawHeaders }: IncomingMessage): Headers {
  const headers: Headers = {};
  for (let at = 0; at < rawHeaders.length; at += 2)
    addHeader(headers, rawHeaders[at].toLowerCase(), rawHeaders[at + 1]);
  return headers;
}

function startRequest(url: URL, options: RequestOptions): ClientRequest {
  // With ALPN, a server of HTTP/2 alone says so in the handshake.
  const all = { ...options, maxHeaderSize: 2 * MAX_HEAD_BYTES, ALPNProtocols: ['http/1.1'] };
  return readLeniently((url.protocol === 'https:' ? https : http).request(url, all));
}

/** A handshake that fails while a write waits for it is a bare EPROTO. With nothing written, the error has its own code. */
function endAfterHandshake(sent: ClientRequest, body: Buffer | undefined): void {
  if (sent.protocol !== 'https:') return void sent.end(body);
  sent.once('socket', (socket) => {
    const isShakingHands = socket instanceof TLSSocket && !sent.reusedSocket && !socket.authorized;
    if (isShakingHands) socket.once('secureConnect', () => sent.end(body));
    else sent.end(body);
  });
}

/** Sends one request, to a guarded address. It follows no redirect and tries nothing again: both must be paced. */
export class Client {
  readonly guard: AddressGuard;
  readonly #options: ClientOptions;
  readonly #originHeaders: OriginHeaders;
  readonly #lookup: LookupFunction;
  readonly #agents: { shared: Agents; own: Agents };
  readonly #noProxy = process.env.no_proxy || process.env.NO_PROXY || '';

  constructor(options: ClientOptions, originHeaders: OriginHeaders, lookup: LookupFunction) {
    this.#options = options;
    this.#originHeaders = originHeaders;
    this.#lookup = lookup;
    this.guard = new AddressGuard(options.allowNet, lookup);
    this.#agents = { shared: this.guard.agents(true), own: this.guard.agents(false) };
  }

  /** Looks up a request's host ahead of `send`. Null if a connection to it is open. Rejects only when the signal aborts. */
  async locate(request: Request, signal: AbortSignal): Promise<Found | null> {
    const url = new URL(request.url);
    const host = hostOf(url);
    if (isIP(host)) return [{ address: host, family: isIP(host) }];
    const { timeout, fast } = this.#options;
    if (this.#proxyFor(url)) return findAddresses(this.#lookup, host, timeout, signal);
    const name = `${host}:${url.port || (url.protocol === 'https:' ? 443 : 80)}:`;
    if (Object.keys(this.#agentFor(url, request).freeSockets).some((key) => key.startsWith(name))) return null;
    return findAddresses(this.#lookup, host, fast ? Math.min(timeout, FAST_SILENCE_MS / 1000) : timeout, signal);
  }

  /** `located` is what `locate` gave, if it has been called. Rejects only when the signal aborts. */
  async send(request: Request, signal: AbortSignal, located?: Found | null): Promise<Response> {
    const url = new URL(request.url);
    const found = located === undefined ? await this.locate(request, signal) : located;
    const proxy = this.#proxyFor(url);
    // A name that only the proxy can resolve is left to the proxy.
    const refusal = proxy && Array.isArray(found) ? this.guard.check(hostOf(url), found) : null;
    if (refusal) return failedResponse(networkFailure(refusal));
    const tunnel = proxy ? await throughProxy(proxy, url) : null;
    signal.throwIfAborted();
    const route = tunnel?.route ?? { agent: this.#agentFor(url, request), ...(found && { lookup: answerWith(found) }) };
    const response = await this.#download(url, request, route, signal);
    tunnel?.close();
    signal.throwIfAborted();
    request.cookies?.keep(request.url, response.headers['set-cookie']);
    if (response.failure) return response;
    // A file that may be cut short may still inflate to more than is kept of it.
    const room = request.truncate ? request.maxBytes * 64 : request.maxBytes;
    const body = await decodeContent(response.body, response.headers['content-encoding'], room);
    if ('reason' in body) return { ...response, body: Buffer.alloc(0), failure: body };
    return { ...response, body: body.subarray(0, request.maxBytes) };
  }

  close(): void {
    for (const agents of Object.values(this.#agents)) for (const agent of Object.values(agents)) agent.destroy();
  }

  #proxyFor(url: URL): string | null {
    const { proxy } = this.#options;
    return proxy && !bypassesProxy(this.#noProxy, url) ? proxy : null;
  }

  #agentFor({ protocol }: URL, { ownConnection }: Request): http.Agent {
    return this.#agents[ownConnection ? 'own' : 'shared'][protocol === 'https:' ? 'https' : 'http'];
  }

  #headersFor(url: URL, { anonymous, headers, cookies }: Request): Headers {
    const ofOrigin = anonymous ? undefined : this.#originHeaders.get(url.origin);
    const cookie = mergeCookies(ofOrigin?.cookie, headers?.cookie, cookies?.headerFor(url.href));
    const usual = { 'user-agent': this.#options.userAgent, accept: ACCEPT, 'accept-encoding': 'gzip, deflate, br' };
    return { ...usual, ...ofOrigin, ...headers, ...(cookie && { cookie }) };
  }

  #download(url: URL, request: Request, route: RequestOptions, signal: AbortSignal): Promise<Response> {
    const { timeout, fast } = this.#options;
    let sent: ClientRequest;
    try {
      sent = startRequest(url, { method: request.method ?? 'GET', headers: this.#headersFor(url, request), ...route });
    } catch (error) {
      // A header with a character that HTTP forbids.
      return Promise.resolve(failedResponse(networkFailure(error as Error)));
    }
    return new Promise((resolve) => {
      let status: number | null = null;
      let headers: Headers = {};
      const chunks: Buffer[] = [];
      let received = 0;
      let isStale = false;
      let hasEnded = false;
      const end = (failure: Failure | null): void => {
        clearTimeout(limit);
        signal.removeEventListener('abort', abort);
        const isComplete = !failure && (isSuccess(status) || (request.keepsErrorBody && hasEnded));
        resolve({ status, headers, failure, isStale, body: isComplete ? Buffer.concat(chunks) : Buffer.alloc(0) });
      };
      const stop = (failure: Failure | null): void => {
        end(failure);
        sent.destroy();
      };
      const abort = (): void => stop(null);
      /** The status of a redirect or an error holds, whatever becomes of its body. */
      const fail = (failure: Failure): void => stop(status === null || isSuccess(status) ? failure : null);
      const limit = setTimeout(fail, timeout * 1000, {
        reason: 'timeout',
        detail: `no whole answer in ${timeout} s (--timeout)`,
      });
      const stopIf = (failure: Failure | null | undefined): void => {
        if (failure) stop(failure);
      };
      const onData = (chunk: Buffer): void => {
        const before = received;
        received += chunk.length;
        if (!isSuccess(status)) {
          chunks.push(chunk);
          if (received > DISCARD_BYTES) stop(null);
          return;
        }
        chunks.push(chunk);
        if (received > request.maxBytes) stop(request.truncate ? null : tooLarge(request.maxBytes));
        else if (before < SNIFF_BYTES && received >= SNIFF_BYTES && !headers['content-encoding'])
          stopIf(request.refuse?.(headers, Buffer.concat(chunks, SNIFF_BYTES)));
      };
      signal.addEventListener('abort', abort);
      if (fast) sent.setTimeout(FAST_SILENCE_MS, () => fail(SILENCE));
      watchTunnel(sent, stop);
      sent.on('error', (error: NodeJS.ErrnoException) => {
        isStale ||= sent.reusedSocket && status === null && CLOSED_CODES.includes(error.code ?? '');
        fail(networkFailure(error));
      });
      sent.on('response', (response) => {
        response.on('error', () => fail(BROKEN_OFF));
        status = response.statusCode ?? null;
        headers = headersOf(response);
        // Some servers announce with a 408 that they close an idle connection.
        isStale = sent.reusedSocket && status === 408 && headers.connection?.toLowerCase() === 'close';
        const refusal = proxyRefusal(url, status ?? 0, headers['proxy-status']);
        if (refusal) {
          // A pause that the proxy asks for holds. Nothing else of its answer may pass for the site's.
          const isPause = (status === 429 || status === 503) && 'retry-after' in headers;
          headers = isPause ? { 'retry-after': headers['retry-after'] } : {};
          if (!isPause) status = null;
        }
        stopIf(refusal ?? whyUnwanted(status, headers, request));
        if (sent.destroyed) return;
        response.on('data', onData).on('end', () => {
          hasEnded = true;
          end(null);
        });
      });
      endAfterHandshake(sent, request.body);
    });
  }
}
