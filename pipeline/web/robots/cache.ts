import { LRUCache } from 'lru-cache';
import type { Failure } from '../../corpus/records/reasons.ts';
import { type Clock, DAY_MS } from '../../corpus/run/clock.ts';
import type { Response } from '../client.ts';
import type { Pacer } from '../pacer.ts';
import { failureOf, locationOf, MAX_REDIRECTS, redirectTarget } from '../status.ts';
import { parseRobots, type RobotsFile, rulesFor } from './index.ts';

const MAX_BYTES = 512 * 1024;
const CACHE_BYTES = 16 * 2 ** 20;
const ENTRY_BYTES = 512;

export const DISALLOWED: Failure = { reason: 'robots', detail: 'disallowed by robots.txt' };

export interface Robots {
  text: string;
  file: RobotsFile;
  allows(url: string): boolean;
  crawlDelay: number | null;
}

interface Entry {
  answer: Promise<Robots | Failure>;
  expires: number;
}

/** A small file that a site keeps at a known path, after its redirects. Too many of those count as no file. */
export async function fetchSiteFile(
  pacer: Pacer,
  url: string,
  signal: AbortSignal,
  retries?: number,
): Promise<string | Failure> {
  let response: Response;
  for (let target: string | Failure = url, hops = 0; ; hops++) {
    if (typeof target !== 'string' || hops > MAX_REDIRECTS) return '';
    response = await pacer.fetch({ url: target, maxBytes: MAX_BYTES, truncate: true }, signal, [], retries);
    const location = locationOf(response);
    if (location === null) break;
    target = redirectTarget(location, target);
  }
  const failure = failureOf(response);
  // RFC 9309: a 4xx says that there is no such file, while a server in trouble says nothing.
  if (failure) return response.failure || response.status === 429 || (response.status ?? 0) >= 500 ? failure : '';
  const text = new TextDecoder().decode(response.body);
  // Half a rule is another rule.
  return response.body.length < MAX_BYTES ? text : text.slice(0, text.lastIndexOf('\n') + 1);
}

/** Each origin's robots.txt, fetched once for all who ask, and kept for a day at most. */
export class RobotsCache {
  readonly #entries = new LRUCache<string, Entry>({ maxSize: CACHE_BYTES });
  readonly #pacer: Pacer;
  readonly #userAgent: string;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  readonly #failureTtlMs: number;

  constructor(pacer: Pacer, userAgent: string, clock: Clock, signal: AbortSignal, failureTtlMs: number) {
    this.#failureTtlMs = failureTtlMs;
    this.#pacer = pacer;
    this.#userAgent = userAgent;
    this.#clock = clock;
    this.#signal = signal;
  }

  /** A failure means that nothing may be fetched from the origin for now. */
  of(origin: string): Promise<Robots | Failure> {
    const cached = this.#entries.get(origin);
    if (cached && cached.expires > this.#clock.now()) return cached.answer;
    const entry: Entry = { answer: this.#load(origin), expires: this.#clock.now() + DAY_MS };
    this.#entries.set(origin, entry, { size: ENTRY_BYTES });
    entry.answer.then(
      (answer) => {
        const expires = 'reason' in answer ? this.#clock.now() + this.#failureTtlMs : entry.expires;
        this.#entries.set(
          origin,
          { ...entry, expires },
          { size: ENTRY_BYTES + ('text' in answer ? answer.text.length : 0) },
        );
      },
      () => this.#entries.delete(origin),
    );
    return entry.answer;
  }

  async #load(origin: string): Promise<Robots | Failure> {
    const text = await fetchSiteFile(this.#pacer, `${origin}/robots.txt`, this.#signal);
    if (typeof text !== 'string') {
      if (text.reason === 'blocked-address') return text;
      const reason = text.reason === 'timeout' || text.reason === 'network-error' ? text.reason : 'http-error';
      return { reason, detail: `robots.txt could not be read: ${text.detail}` };
    }
    const file = parseRobots(text);
    const rules = rulesFor(file, this.#userAgent);
    if (rules.crawlDelay) this.#pacer.setCrawlDelay(origin, rules.crawlDelay);
    return { text, file, allows: (url) => rules.allows(url), crawlDelay: rules.crawlDelay };
  }
}
