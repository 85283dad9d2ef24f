import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { Blocker } from '../corpus/blocklists/lookup.ts';
import { upTo } from '../corpus/recent.ts';
import type { Clock } from '../corpus/run/clock.ts';
import type { HostActivity } from '../corpus/run/events.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { Options } from '../options/declarations.ts';
import { BURST, TokenBucket } from './bucket.ts';
import type { Found } from './client/addresses.ts';
import type { Cookies } from './client/cookies.ts';
import { type Client, failedResponse, type Request, type Response } from './client/index.ts';

/** A host is given up after this many requests in a row that got no response, or that got none or a 5xx. */
const GIVE_UP = { unanswered: 15, failed: 60 };
const BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_PAUSE_MS = 86_400_000;
const IDLE_HOSTS = 20_000;

export type PacerOptions = Pick<Options, 'concurrency' | 'fast' | 'retries'>;

export interface Pacing {
  clock: Clock;
  /** Hosts of one host queue share a bucket. */
  hostQueueOf(hostname: string): string;
  /** Requests a second. */
  rateOf(hostname: string): number;
  /** A host that asks for a longer wait than this is left alone. */
  maxWaitMs: number;
  /** The jars for one chain of requests. */
  cookies(): Cookies;
  /** What it refuses is never asked for, whatever led there. */
  blocker?: Blocker;
  notice?: Notify;
  onPause?(hostQueue: string, until: number): void;
}

/** A response, and when and for how long it was asked. */
export type Attempt = Response & { at: number; durationMs: number };

/** The host is not to be asked for now. Nothing was sent, so this is no fault of the page. */
export class HostUnavailable extends Error {
  override name = 'HostUnavailable';
  /** The host's own Crawl-delay is the cause, so a run that may wait longer could go on. */
  readonly isSlow: boolean;

  constructor(message: string, isSlow = false) {
    super(message);
    this.isSlow = isSlow;
  }
}

interface Host {
  bucket: TokenBucket;
  maxRate: number;
  /** Lets one request at a time wait and go, or with `--fast` several. */
  turns: PQueue;
  inFlight: number;
  requests: number;
  unanswered: number;
  failed: number;
}

function isTransient({ status, failure }: Response): boolean {
  if (failure) return failure.reason === 'network-error' || failure.reason === 'timeout';
  return status === 408 || status === 429 || ((status ?? 0) >= 500 && status !== 501);
}

/** Many sites answer with a page where they have no robots.txt, and cutting that loses nothing. */
function isCutSiteFile({ truncate, maxBytes }: Request, { status, headers, body }: Response): boolean {
  return Boolean(truncate) && status === 200 && body.length >= maxBytes && !/html/i.test(headers['content-type'] ?? '');
}

function retryAfterMs({ status, headers }: Response, now: number): number {
  const value = status === 429 || status === 503 ? (headers['retry-after'] ?? '').trim() : '';
  // A date is read against the server's own clock, which may differ from ours.
  const wait = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - (Date.parse(headers.date) || now);
  return wait > 0 ? Math.min(wait, MAX_PAUSE_MS) : 0;
}

/** Every request passes here: it waits for its host's bucket, then for one of the slots that all hosts share. */
export class Pacer {
  /** Requests in flight on one host. */
  readonly width: number;
  readonly cookies: Pacing['cookies'];
  readonly #client: Client;
  readonly #options: PacerOptions;
  readonly #pacing: Pacing;
  readonly #slots: PQueue;
  readonly #hosts = new LRUCache<string, Host>(upTo(IDLE_HOSTS));

  constructor(client: Client, options: PacerOptions, pacing: Pacing) {
    this.#client = client;
    this.#options = options;
    this.#pacing = pacing;
    this.cookies = pacing.cookies;
    this.#slots = new PQueue({ concurrency: options.concurrency });
    this.width = options.fast ? Math.min(availableParallelism() * 3, options.concurrency) : 1;
  }

  /** Sends a request, and again after a passing failure. `attempts` gets each try, also if a later one throws. */
  async fetch(
    request: Request,
    signal: AbortSignal,
    attempts: Attempt[] = [],
    retries = this.#options.retries,
  ): Promise<Attempt> {
    const blocked = this.#pacing.blocker?.(request.url);
    if (blocked) {
      const refused = { ...failedResponse(blocked), at: this.#pacing.clock.now(), durationMs: 0 };
      attempts.push(refused);
      return refused;
    }
    const hostQueue = this.#hostQueueOf(request.url);
    let [sent, allowed] = [request, retries];
    for (let tries = 0; ; tries++) {
      const attempt = await this.#send(hostQueue, sent, signal);
      attempts.push(attempt);
      if (isCutSiteFile(request, attempt))
        this.#pacing.notice?.('too-large', `Only the first ${request.maxBytes / 1024} KiB of ${request.url} are read.`);
      // A stale connection costs no try. But the server may have seen the request, so a POST is not repeated.
      if (attempt.isStale && request.method !== 'POST') {
        sent = { ...request, ownConnection: true };
        allowed++;
      }
      if (!isTransient(attempt) || tries >= allowed || this.unavailable(hostQueue)) return attempt;
      await this.#pacing.clock.sleep(Math.min(BACKOFF_MS * 2 ** tries, MAX_BACKOFF_MS), signal);
    }
  }

  isBlocked(url: string): boolean {
    return this.#pacing.blocker?.(url) !== undefined;
  }

  setCrawlDelay(url: string, seconds: number): void {
    const { bucket } = this.#host(this.#hostQueueOf(url));
    if (!this.#options.fast) bucket.gapMs = Math.max(bucket.gapMs, seconds * 1000);
  }

  /** From now on a host is asked no faster than this. */
  limitRate(url: string, rate: number): void {
    const host = this.#host(this.#hostQueueOf(url));
    host.maxRate = Math.min(host.maxRate, rate);
  }

  pause(hostQueue: string, until: number): void {
    const { bucket } = this.#host(hostQueue);
    bucket.pausedUntil = Math.max(bucket.pausedUntil, until);
  }

  /** Forgets that a host kept failing. */
  forgetFailures(url: string): void {
    Object.assign(this.#host(this.#hostQueueOf(url)), { unanswered: 0, failed: 0 });
  }

  /** Why a host queue is not to be asked, if it is not. */
  unavailable(hostQueue: string): HostUnavailable | null {
    const { bucket, unanswered, failed } = this.#host(hostQueue);
    const { clock, maxWaitMs } = this.#pacing;
    if (unanswered >= GIVE_UP.unanswered || failed >= GIVE_UP.failed)
      return new HostUnavailable(`${failed} requests in a row failed`);
    if (bucket.pausedUntil - clock.now() > maxWaitMs) {
      return new HostUnavailable(
        `its Retry-After asks for a pause until ${new Date(bucket.pausedUntil).toISOString()}`,
      );
    }
    if (bucket.gapMs <= maxWaitMs) return null;
    return new HostUnavailable(`its robots.txt has a Crawl-delay of ${bucket.gapMs / 1000} s`, true);
  }

  activity(hostQueue: string): HostActivity {
    const { bucket, inFlight, requests } = this.#host(hostQueue);
    const now = this.#pacing.clock.now();
    // A request in flight has its token in hand, though it pays when it ends.
    const tokens = this.#options.fast ? null : Math.max(0, bucket.tokens(now) - inFlight);
    return { host: hostQueue, tokens, burst: BURST, inFlight, requests, waitSeconds: bucket.waitMs(now) / 1000 };
  }

  #hostQueueOf(url: string): string {
    return this.#pacing.hostQueueOf(new URL(url).hostname);
  }

  #host(hostQueue: string): Host {
    let host = this.#hosts.get(hostQueue);
    if (!host) {
      host = {
        bucket: new TokenBucket(),
        maxRate: Number.POSITIVE_INFINITY,
        turns: new PQueue({ concurrency: this.width }),
        inFlight: 0,
        requests: 0,
        unanswered: 0,
        failed: 0,
      };
      this.#hosts.set(hostQueue, host);
    }
    return host;
  }

  #send(hostQueue: string, request: Request, signal: AbortSignal): Promise<Attempt> {
    const host = this.#host(hostQueue);
    const { clock, rateOf } = this.#pacing;
    return host.turns.add(async () => {
      if (!this.#options.fast)
        host.bucket.intervalMs = 1000 / Math.min(host.maxRate, rateOf(new URL(request.url).hostname));
      for (;;) {
        signal.throwIfAborted();
        const cause = this.unavailable(hostQueue);
        if (cause) throw cause;
        const wait = host.bucket.waitMs(clock.now());
        if (wait > 0) await clock.sleep(wait, signal);
        // Before the slot is taken, or dead name servers would hold them all.
        const located = await this.#client.locate(request, signal);
        // The host may have asked for a pause while this request waited for its slot.
        const attempt = await this.#slots.add(async () =>
          host.bucket.waitMs(clock.now()) > 0 ? null : this.#ask(hostQueue, host, request, located, signal),
        );
        if (attempt) return attempt;
      }
    });
  }

  async #ask(
    hostQueue: string,
    host: Host,
    request: Request,
    located: Found | null,
    signal: AbortSignal,
  ): Promise<Attempt> {
    const { clock, onPause } = this.#pacing;
    signal.throwIfAborted();
    const at = clock.now();
    host.inFlight++;
    const response = await this.#client.send(request, signal, located).finally(() => {
      host.inFlight--;
      host.bucket.spend(clock.now());
    });
    const now = clock.now();
    host.requests++;
    if (!response.isStale) {
      host.failed = isTransient(response) ? host.failed + 1 : 0;
      host.unanswered = isTransient(response) && response.status === null ? host.unanswered + 1 : 0;
    }
    const pause = retryAfterMs(response, now);
    if (pause > 0) {
      this.pause(hostQueue, now + pause);
      onPause?.(hostQueue, now + pause);
    }
    // The clock may just have shown that this worker was frozen. Then a timeout is no fault of the page.
    signal.throwIfAborted();
    return { ...response, at, durationMs: Math.round(now - at) };
  }
}
