import { isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import { escapeHighBytes } from '../../corpus/records/headers.ts';
import { decodeText, encodingOf } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { type Clock, DAY_MS } from '../../corpus/run/clock.ts';
import type { Response } from '../client/index.ts';
import type { Pacer } from '../pacer.ts';
import { failureOf, locationOf, MAX_REDIRECTS, redirectTo } from '../status.ts';
import { parseRobots, type RobotsFile, rulesFor } from './index.ts';

const MAX_BYTES = 512 * 1024;
const CACHE_BYTES = 16 * 2 ** 20;
const ENTRY_BYTES = 512;

export const DISALLOWED: Failure = { reason: 'robots', detail: 'disallowed by robots.txt' };

export interface Robots {
  /** Null if the origin has never given a real answer. Then, as RFC 9309 has it, all is allowed. */
  text: string | null;
  file: RobotsFile;
  allows(url: string): boolean;
  crawlDelay: number | null;
}

interface Entry {
  answer: Promise<Robots | Failure>;
  /** The last real file, which outlasts the entry's expiry. */
  text: string | null;
  expires: number;
}

/** An answer that is neither the file nor word that there is none: a 403, say, or a challenge page. */
export interface Evasion {
  evasion: string;
}

const isNoPage = (text: string): boolean => !text.trimStart().startsWith('<');

/** Servers wrap a robots.txt in HTML, and call their error pages plain text. So only its lines tell. */
export function isRobotsFile(text: string): boolean {
  const { groups, global, sitemaps } = parseRobots(text);
  const addresses = global.licenses.filter((value) => /^(?:https?:|\/)\S+$/i.test(value));
  const hasLines = [groups, sitemaps, global.signals, global.usages, addresses].some(({ length }) => length > 0);
  return hasLines || text.split(/[\r\n]+/).every((line) => /^\s*(#|$)/.test(line));
}

/**
 * The file should be UTF-8. Notepad writes UTF-16, and old sites write paths in their own encoding. Such bytes stay
 * bytes, as escapes, which is how they appear in a URL.
 */
function decodeSiteFile(body: Buffer): string {
  const hasNulsAt = (start: number): boolean => body[start] === 0 && body[start + 2] === 0;
  const type = `text/plain; charset=${hasNulsAt(0) ? 'utf-16be' : hasNulsAt(1) ? 'utf-16le' : 'utf-8'}`;
  if (isUtf8(body) || encodingOf(body, type) !== 'UTF-8') return decodeText(body, type);
  return body
    .toString('latin1')
    .replace(/^\xef\xbb?\xbf?/, '')
    .replace(/[^\r\n]+/g, (line) => {
      const bytes = Buffer.from(line, 'latin1');
      if (isUtf8(bytes)) return bytes.toString();
      // The site's links may spell the path either way.
      return /^\s*d/i.test(line) ? `${escapeHighBytes(line)}\n${line}` : escapeHighBytes(line);
    });
}

/** As much of a site's file as is read. Half a rule is another rule, so a long one ends with a whole line. */
export function siteFileText(body: Buffer): string {
  const text = decodeSiteFile(body.subarray(0, MAX_BYTES));
  return body.length < MAX_BYTES ? text : text.slice(0, text.lastIndexOf('\n') + 1);
}

/** A server in trouble says nothing of whether it has a file. */
export const isInTrouble = (status: number | null): boolean => status === 408 || status === 429 || (status ?? 0) >= 500;

/** A small file that a site keeps at a known path, after its redirects. It is empty if the site says that it has none. */
export async function fetchSiteFile(
  pacer: Pacer,
  url: string,
  signal: AbortSignal,
  retries?: number,
  isReal: (text: string) => boolean = isNoPage,
): Promise<string | Failure | Evasion> {
  let response: Response;
  const request = { maxBytes: MAX_BYTES, truncate: true, cookies: pacer.cookies() };
  for (let address = url, hops = 0; ; hops++) {
    response = await pacer.fetch({ ...request, url: address }, signal, [], retries);
    const location = locationOf(response);
    if (location === null) break;
    const redirect = redirectTo(location, address);
    if ('reason' in redirect || hops === MAX_REDIRECTS) return { evasion: 'redirects that lead to no file' };
    address = redirect.address;
  }
  const failure = failureOf(response);
  if (failure?.reason === 'gone') return '';
  if (failure && (response.failure || isInTrouble(response.status))) return failure;
  if (failure) return { evasion: failure.detail };
  const text = siteFileText(response.body);
  return isReal(text) ? text : { evasion: 'a page in place of the file' };
}

/** Each origin's robots.txt, fetched once for all who ask, and kept for a day at most. */
export class RobotsCache {
  /** Gives an origin's last real robots.txt from beyond this cache's memory. It is asked when the origin evades. */
  recall?: (origin: string, evasion: string) => Promise<string | null | Failure>;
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
    const entry: Entry = {
      answer: this.#load(origin, cached?.text ?? null),
      text: cached?.text ?? null,
      expires: this.#clock.now() + DAY_MS,
    };
    this.#entries.set(origin, entry, { size: ENTRY_BYTES });
    entry.answer.then(
      (answer) => {
        const expires = 'reason' in answer ? this.#clock.now() + this.#failureTtlMs : entry.expires;
        const text = 'reason' in answer ? entry.text : answer.text;
        this.#entries.set(origin, { ...entry, text, expires }, { size: ENTRY_BYTES + (text?.length ?? 0) });
      },
      () => this.#entries.set(origin, { ...entry, expires: 0 }, { size: ENTRY_BYTES + (entry.text?.length ?? 0) }),
    );
    return entry.answer;
  }

  async #load(origin: string, before: string | null): Promise<Robots | Failure> {
    const answer = await fetchSiteFile(this.#pacer, `${origin}/robots.txt`, this.#signal, undefined, isRobotsFile);
    const isEvasion = typeof answer !== 'string' && 'evasion' in answer;
    const text = isEvasion ? (before ?? (await this.recall?.(origin, answer.evasion)) ?? null) : answer;
    if (text !== null && typeof text !== 'string') {
      if (text.reason === 'blocked-address' || (text.reason === 'blocked-domain' && this.#pacer.isBlocked(origin)))
        return text;
      const reason = text.reason === 'timeout' || text.reason === 'network-error' ? text.reason : 'http-error';
      return { reason, detail: `robots.txt could not be read: ${text.detail}` };
    }
    const file = parseRobots(text ?? '');
    const rules = rulesFor(file, this.#userAgent);
    if (rules.crawlDelay) this.#pacer.setCrawlDelay(origin, rules.crawlDelay);
    return { text, file, allows: (url) => rules.allows(url), crawlDelay: rules.crawlDelay };
  }
}
