import type { Agent, IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import got, { type Agents, type RequestError } from 'got';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Options } from '../options/declarations.ts';
import { decodeContent, tooLarge } from './content-encoding.ts';
import { AddressGuard, BLOCKED_CODE } from './guard.ts';
import type { OriginHeaders } from './headers.ts';
import { proxyAgents, proxyRefusal, watchTunnel } from './proxy.ts';

const FAST_SILENCE_MS = 5000;
const SNIFF_BYTES = 1024;
/** The body of a redirect or an error is read only to keep the connection, which is not worth more than this. */
const DISCARD_BYTES = 1 << 16;
const ACCEPT = 'text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.8,*/*;q=0.5';

export type ClientOptions = Pick<Options, 'userAgent' | 'timeout' | 'fast' | 'allowNet' | 'proxy'>;
export type Headers = Record<string, string>;

export interface Request {
  url: string;
  method?: 'GET' | 'HEAD' | 'POST' | 'OPTIONS';
  headers?: Headers;
  body?: Buffer;
  /** Leave out the origin's `--header`s. */
  anonymous?: boolean;
  maxBytes: number;
  /** Cut a longer body at `maxBytes`, in place of refusing it. */
  truncate?: boolean;
  /** Asked with the headers of a 2xx response, and again with its first bytes, whether to stop the download. */
  refuse?(headers: Headers, start: Buffer | null): Failure | null;
}

export interface Response {
  /** Null if no response began. */
  status: number | null;
  headers: Headers;
  /** Decoded. Empty unless the status is 2xx. */
  body: Buffer;
  /** Why there is no whole response. An error status is not one. */
  failure: Failure | null;
}

export function isSuccess(status: number | null): boolean {
  return status !== null && status >= 200 && status < 300;
}

export function failedResponse(failure: Failure): Response {
  return { status: null, headers: {}, body: Buffer.alloc(0), failure };
}

function failureOf(error: Pick<RequestError, 'message'> & { code?: string }): Failure {
  if (error.code === BLOCKED_CODE) return { reason: 'blocked-address', detail: error.message };
  if (error.code === 'ETIMEDOUT') return { reason: 'timeout', detail: error.message };
  // What OpenSSL makes of an answer in plain HTTP.
  if (error.code === 'EPROTO' && /wrong version number|packet length too long/.test(error.message))
    return { reason: 'network-error', detail: 'the server does not speak HTTPS on this port; try http://' };
  const detail = error.message.includes(error.code ?? '') ? error.message : `${error.message} (${error.code})`;
  return { reason: 'network-error', detail: detail.trim() };
}

/** Sends one request, to a guarded address. It follows no redirect and tries nothing again: both must be paced. */
export class Client {
  readonly guard: AddressGuard;
  readonly #options: ClientOptions;
  readonly #originHeaders: OriginHeaders;
  readonly #agents: Promise<Agents>;

  constructor(options: ClientOptions, originHeaders: OriginHeaders, lookup: LookupFunction) {
    this.#options = options;
    this.#originHeaders = originHeaders;
    this.guard = new AddressGuard(options.allowNet, lookup);
    this.#agents = options.proxy ? proxyAgents(options.proxy) : Promise.resolve(this.guard.agents());
  }

  /** Rejects only when the signal aborts. */
  async send(request: Request, signal: AbortSignal): Promise<Response> {
    const url = new URL(request.url);
    const refusal = this.#options.proxy ? await this.guard.check(url.hostname) : null;
    if (refusal) return failedResponse(failureOf(refusal));
    const agents = await this.#agents;
    signal.throwIfAborted();
    // got leaves its listener on a signal after a whole response, which would keep every body for as long as a run.
    const own = new AbortController();
    const abort = (): void => own.abort();
    signal.addEventListener('abort', abort);
    const response = await this.#download(url, request, agents, own.signal);
    signal.removeEventListener('abort', abort);
    signal.throwIfAborted();
    if (response.failure) return response;
    // A file that may be cut short may still inflate to more than is kept of it.
    const room = request.truncate ? request.maxBytes * 64 : request.maxBytes;
    const body = await decodeContent(response.body, response.headers['content-encoding'], room);
    if ('reason' in body) return { ...response, body: Buffer.alloc(0), failure: body };
    return { ...response, body: body.subarray(0, request.maxBytes) };
  }

  async close(): Promise<void> {
    for (const agent of Object.values(await this.#agents)) (agent as Agent).destroy();
  }

  #download(url: URL, request: Request, agent: Agents, signal: AbortSignal): Promise<Response> {
    const { userAgent, timeout, fast } = this.#options;
    const stream = got.stream(url, {
      method: request.method ?? 'GET',
      headers: {
        'user-agent': userAgent,
        accept: ACCEPT,
        'accept-encoding': 'gzip, deflate, br',
        ...(!request.anonymous && this.#originHeaders.get(url.origin)),
        ...request.headers,
      },
      // A stream of any other method waits to be written to.
      body: request.body ?? (request.method === 'POST' || request.method === 'OPTIONS' ? '' : undefined),
      agent,
      signal,
      timeout: { request: timeout * 1000, socket: fast ? FAST_SILENCE_MS : undefined },
      followRedirect: false,
      throwHttpErrors: false,
      decompress: false,
      retry: { limit: 0 },
    });
    return new Promise((resolve) => {
      let status: number | null = null;
      let headers: Headers = {};
      const chunks: Buffer[] = [];
      let received = 0;
      const end = (failure: Failure | null): void => {
        const isComplete = isSuccess(status) && !failure;
        resolve({ status, headers, failure, body: isComplete ? Buffer.concat(chunks) : Buffer.alloc(0) });
      };
      const stop = (failure: Failure | null): void => {
        end(failure);
        stream.destroy();
      };
      const stopIf = (failure: Failure | null | undefined): void => {
        if (failure) stop(failure);
      };
      stream.on('request', (sent) => watchTunnel(sent, stop));
      stream.on('response', (response: IncomingMessage) => {
        status = response.statusCode ?? null;
        headers = Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
        const refusal = proxyRefusal(url, status ?? 0, headers['proxy-status']);
        if (refusal) {
          // A pause that the proxy asks for holds. Nothing else of its answer may pass for the site's.
          const isPause = (status === 429 || status === 503) && 'retry-after' in headers;
          headers = isPause ? { 'retry-after': headers['retry-after'] } : {};
          if (!isPause) status = null;
          return stop(refusal);
        }
        if (!isSuccess(status) || request.method === 'HEAD') return;
        const announced = Number(headers['content-length']) > request.maxBytes && !request.truncate;
        stopIf(request.refuse?.(headers, null) ?? (announced ? tooLarge(request.maxBytes) : null));
      });
      stream.on('data', (chunk: Buffer) => {
        const before = received;
        received += chunk.length;
        if (!isSuccess(status)) return received > DISCARD_BYTES ? stop(null) : undefined;
        chunks.push(chunk);
        if (received > request.maxBytes) return stop(request.truncate ? null : tooLarge(request.maxBytes));
        if (before < SNIFF_BYTES && received >= SNIFF_BYTES && !headers['content-encoding']) {
          stopIf(request.refuse?.(headers, Buffer.concat(chunks, SNIFF_BYTES)));
        }
      });
      stream.on('end', () => end(null));
      stream.on('error', (error: RequestError) => end(status === null || isSuccess(status) ? failureOf(error) : null));
    });
  }
}
