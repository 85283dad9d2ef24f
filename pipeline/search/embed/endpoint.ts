// A client for `POST /embeddings`, as OpenAI defines it and as Ollama and others answer it.

import querystring from 'node:querystring';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { codeOf } from '../../corpus/errors.ts';

/** A model on a laptop may take minutes for a batch. A person who searches waits for less. */
export const PATIENCE = { run: { seconds: 280, retries: 5 }, search: { seconds: 20, retries: 0 } };
const PAUSE_MS = { first: 500, most: 120_000 };

/** The endpoint gave no vectors. The message has neither its address nor the key. */
export class EndpointError extends Error {
  readonly status?: number;
  /** The same request may well succeed after this long. Null if it will not. */
  readonly pauseMs: number | null;

  constructor(message: string, pauseMs: number | null = null, status?: number) {
    super(message);
    this.pauseMs = pauseMs;
    this.status = status;
  }
}

const answer = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1) })),
});
/** OpenAI's errors are objects, and some of Ollama's are strings. */
const complaint = z.object({ error: z.string().or(z.object({ message: z.string(), code: z.unknown().optional() })) });

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A base address ends in `/v1` as a rule. People also give the host alone, or the whole route. */
function routesOf(base: URL): URL[] {
  const path = base.pathname.replace(/(?:\/embeddings)?\/*$/, '');
  const paths = base.pathname === '/' ? ['/v1', ''] : [path];
  return paths.map((own) => new URL(`${base.origin}${own}/embeddings${base.search}`));
}

function pauseAskedBy(headers: Headers): number {
  const after = headers.get('retry-after') ?? '';
  return (
    Number(headers.get('retry-after-ms')) || Number(after) * 1000 || Math.max(0, Date.parse(after) - Date.now()) || 0
  );
}

export class Endpoint {
  readonly #routes: URL[];
  readonly #model: string;
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' };
  readonly #secrets: string[];
  readonly #signal: AbortSignal;
  #route = 0;

  constructor(address: string, model: string, signal: AbortSignal) {
    const base = new URL(address);
    const key = process.env.CORPUSMILL_EMBED_KEY?.trim() ?? '';
    const [user, password] = [base.username, base.password].map((part) => querystring.unescape(part));
    const login = user ? Buffer.from(`${user}:${password}`).toString('base64') : '';
    if (key || login) this.#headers.authorization = key ? `Bearer ${key}` : `Basic ${login}`;
    this.#secrets = [key, login, password, ...base.searchParams.values(), base.host].filter((own) => own.length > 3);
    this.#routes = routesOf(base);
    this.#model = model;
    this.#signal = signal;
  }

  /** A vector for each text, in their order. */
  async embed(texts: string[], { seconds, retries }: typeof PATIENCE.run): Promise<Float32Array[]> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.#request(texts, seconds);
      } catch (error) {
        if (!(error instanceof EndpointError) || error.pauseMs === null || error.pauseMs > PAUSE_MS.most) throw error;
        // A rate limit passes by itself, while a server that is not there seldom comes back within seconds.
        if (tries >= (error.status === 429 ? 2 * retries : error.status ? retries : Math.min(retries, 2))) throw error;
        const backoff = Math.min(PAUSE_MS.first * 2 ** tries * (1 - Math.random() / 4), PAUSE_MS.most / 4);
        await setTimeout(error.pauseMs || backoff, undefined, { signal: this.#signal });
      }
    }
  }

  async #request(input: string[], seconds: number): Promise<Float32Array[]> {
    const route = this.#route;
    const { response, body } = await this.#post(this.#routes[route], input, seconds);
    const { ok, status, headers } = response;
    const said = complaint.safeParse(jsonIn(body)).data?.error;
    if (status === 404 && route + 1 < this.#routes.length) {
      this.#route = route + 1;
      // The first answer says more if the route is there and the model is not.
      const other = await this.#request(input, seconds).catch((error) =>
        error.status === 404 ? null : Promise.reject(error),
      );
      if (other) return other;
      this.#route = route;
    }
    if (!ok) {
      const { message = '', code = null } = typeof said === 'string' ? { message: said } : (said ?? {});
      // OpenAI also answers 429 when the credit is spent, which no pause mends.
      const mayPass = [408, 409, 429].includes(status)
        ? code !== 'insufficient_quota'
        : status >= 500 && status !== 501;
      // A refused key is often quoted in part.
      const detail = status === 401 ? 'check CORPUSMILL_EMBED_KEY' : this.#redacted(message);
      throw new EndpointError(
        `it answered ${status}${detail && ` (${detail})`}`,
        mayPass ? pauseAskedBy(headers) : null,
        status,
      );
    }
    const rows = answer.safeParse(jsonIn(body)).data?.data ?? [];
    const byIndex = new Map(rows.map(({ index, embedding }, at) => [index ?? at, Float32Array.from(embedding)]));
    const vectors = input.flatMap((_, at) => byIndex.get(at) ?? []);
    const isSound = (vector: Float32Array): boolean =>
      vector.length === vectors[0].length && vector.every(Number.isFinite);
    if (rows.length === input.length && vectors.length === input.length && vectors.every(isSound)) return vectors;
    throw new EndpointError("its answer is not one vector for each text, in OpenAI's form");
  }

  async #post(url: URL, input: string[], seconds: number): Promise<{ response: Response; body: string }> {
    const timeout = AbortSignal.timeout(seconds * 1000);
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: this.#headers,
        body: JSON.stringify({ model: this.#model, input, encoding_format: 'float' }),
        // The texts go only where the user has said.
        redirect: 'manual',
        signal: AbortSignal.any([this.#signal, timeout]),
      });
      return { response, body: await response.text() };
    } catch (error) {
      this.#signal.throwIfAborted();
      if (timeout.aborted) throw new EndpointError(`it gave no answer in ${seconds} s`);
      throw new EndpointError(`it cannot be reached (${codeOf(error) ?? 'the request failed'})`, 0);
    }
  }

  #redacted(message: string): string {
    return this.#secrets
      .reduce((text, secret) => text.replaceAll(secret, '…'), message)
      .replace(/\s+/g, ' ')
      .slice(0, 300);
  }
}
