import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { LIMITS, Refusal } from './contract.ts';

export interface Access {
  apiKey?: string;
  authorize?(request: IncomingMessage): unknown;
}

/** Digests have one length, so a comparison of them says nothing about the key's. */
const digest = (key: string): Buffer => createHash('sha256').update(key).digest();

/** The archive scope of a caller who may come in. No principal's can be that of the key. */
export async function scopeOf(request: IncomingMessage, { apiKey, authorize }: Access): Promise<string> {
  const key = apiKey?.trim();
  if (!key && !authorize) throw new Refusal('no-key', 'The service has no key. Set CORPUSMILL_API_KEY and restart it.');
  const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (key && given && timingSafeEqual(digest(given), digest(key))) return 'service';
  const principal = await authorize?.(request);
  if (typeof principal === 'string' && principal !== '') return `principal-${principal}`;
  throw new Refusal('unauthorized', 'Give a valid key: Authorization: Bearer KEY.');
}

/** Caps the pages that are being fetched or extracted. One slow host can take only a part of the room. */
export class Fetches {
  readonly #ofHost = new Map<string, number>();
  #total = 0;

  async admit<T>(url: string, work: () => Promise<T>): Promise<T> {
    const host = new URL(url).hostname;
    if (this.#total >= LIMITS.fetches)
      throw new Refusal('busy', `Over the limit of ${LIMITS.fetches} pages at a time.`);
    if ((this.#ofHost.get(host) ?? 0) >= LIMITS.fetchesOfHost)
      throw new Refusal('busy', `Over the limit of ${LIMITS.fetchesOfHost} pages of one host at a time.`);
    this.#count(host, 1);
    try {
      return await work();
    } finally {
      this.#count(host, -1);
    }
  }

  #count(host: string, change: number): void {
    const count = (this.#ofHost.get(host) ?? 0) + change;
    this.#total += change;
    if (count > 0) this.#ofHost.set(host, count);
    else this.#ofHost.delete(host);
  }
}
