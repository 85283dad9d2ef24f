import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import Fastify, { type FastifyError, type FastifyReply, type FastifyRequest } from 'fastify';
import { messageOf, UsageError } from '../corpus/errors.ts';
import type { Notify } from '../corpus/run/notices.ts';
import type { Hit } from '../library/types.ts';
import type { Settings } from '../options/settings.ts';
import { checkOverlap } from '../options/tokenizer.ts';
import type { ChunkOptions } from '../read/chunks.ts';
import { type Page, PageError } from '../read/page.ts';
import { Reader, webUrl } from '../read/reader.ts';
import type { SearcherOptions } from '../search/index.ts';
import { Searcher } from '../search/index.ts';
import { bindHeaders } from '../web/client/headers.ts';
import { crawlRequest, type ErrorReason, LIMITS, openApi, Refusal, statusOf } from './contract.ts';
import { limitTime, untilAborted } from './deadline.ts';
import { type Access, Fetches, scopeOf } from './gate.ts';

export interface Service extends Access {
  options: Settings;
  /** The folder that holds the scopes. */
  archive?: string;
  /** Without it, there is nothing to search. */
  search?: SearcherOptions;
  notice: Notify;
}

export interface NodeHandler {
  (request: IncomingMessage, response: ServerResponse): void;
  /** Refuses new pages, and resolves when those under way are answered. */
  close(): Promise<void>;
}

function jsonIn(body: unknown, example: string): unknown {
  try {
    return JSON.parse(String(body).trim());
  } catch {
    throw new UsageError(`The body must be JSON, such as ${example}.`);
  }
}

function parseBody(body: unknown, own: ChunkOptions): { url: string; maxAge?: number; chunking: ChunkOptions } {
  const { data, error } = crawlRequest.safeParse(jsonIn(body, '{"url": "https://example.com/"}'));
  if (error) throw new UsageError(`${error.issues[0].path.join('.') || 'The body'}: ${error.issues[0].message}.`);
  const chunkOverlap = data.chunk_overlap ?? (data.chunk ? 0 : own.chunkOverlap);
  const chunking = { chunk: data.chunk ?? own.chunk, chunkOverlap, counter: own.counter };
  checkOverlap(chunking, Boolean(data.chunk_overlap), ['chunk', 'chunk_overlap']);
  return { url: webUrl(data.url), maxAge: data.max_age ?? undefined, chunking };
}

/** The server that the handler is mounted in may have read the body already, as `express.json()` does. */
async function restoreBody(request: FastifyRequest, _reply: FastifyReply, payload: Readable): Promise<Readable> {
  if (!request.raw.readableEnded) return payload;
  const { body = '' } = request.raw as { body?: unknown };
  const bytes = Buffer.from(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  return Object.assign(Readable.from([bytes], { objectMode: false }), {
    receivedEncodedLength: Number(request.headers['content-length'] ?? bytes.length),
  });
}

const hasLeft = (request: FastifyRequest, reply: FastifyReply): boolean =>
  reply.raw.destroyed || request.raw.socket.destroyed;

function explain(error: unknown): { reason: ErrorReason; message: string } | null {
  const { statusCode, code } = (error ?? {}) as Partial<FastifyError>;
  if (error instanceof Refusal || error instanceof PageError) return { reason: error.reason, message: error.message };
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE')
    return { reason: 'too-large', message: `The request is over the limit of ${LIMITS.bodyBytes} bytes.` };
  const isCallersFault = error instanceof UsageError || (String(code).startsWith('FST_') && Number(statusCode) < 500);
  return isCallersFault ? { reason: 'bad-request', message: messageOf(error) } : null;
}

export async function openHandler(service: Service): Promise<NodeHandler> {
  const { options, archive, notice } = service;
  const reader = new Reader(options, bindHeaders(options.header, []), notice);
  const searcher = service.search && new Searcher(service.search);
  const fetches = new Fetches();
  const callers = new WeakMap<FastifyRequest, { scope: string; signal: AbortSignal }>();
  const events = new EventEmitter();
  let waiting = 0;
  let closing = false;

  const fail = (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const known = explain(error);
    if (!known && !hasLeft(request, reply)) notice('request-failed', `A request failed: ${messageOf(error)}`);
    const body = known ?? { reason: 'internal', message: 'The service failed. Its log has the cause.' };
    if (body.reason === 'unauthorized') reply.header('www-authenticate', 'Bearer');
    if (body.reason === 'busy') reply.header('retry-after', '1');
    void reply.code(statusOf(body.reason)).send({ error: body });
  };

  /** Runs before the body is read. */
  const letIn = async (request: FastifyRequest, reply: FastifyReply): Promise<void> => {
    const scope = await scopeOf(request.raw, service);
    if (closing) throw new Refusal('closing', 'The service is stopping.');
    if (waiting >= LIMITS.waiting) throw new Refusal('busy', `Over the limit of ${LIMITS.waiting} waiting requests.`);
    // The caller may have left while it was being authorized, and then no "close" is to come.
    if (hasLeft(request, reply)) throw new Refusal('bad-request', 'The caller has left.');
    waiting++;
    const signal = limitTime(request.raw, reply.raw, () => {
      if (--waiting === 0) events.emit('idle');
    });
    callers.set(request, { scope, signal });
  };

  const app = Fastify({ bodyLimit: LIMITS.bodyBytes, frameworkErrors: fail });
  // `curl -d` calls any body a form. Whatever its type, it is read as JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.setErrorHandler(fail);
  app.setNotFoundHandler(() => {
    throw new Refusal(
      'not-found',
      'The routes are POST /v1/crawl, POST /v1/search, GET /healthz and GET /openapi.json.',
    );
  });
  const description = openApi();
  app.get('/healthz', () => ({ status: 'ok' }));
  app.get('/openapi.json', () => description);
  app.post('/v1/crawl', { onRequest: letIn, preParsing: restoreBody }, (request): Promise<Page> => {
    const { url, maxAge, chunking } = parseBody(request.body, options);
    const { scope, signal } = callers.get(request) as { scope: string; signal: AbortSignal };
    const shelf = archive === undefined ? undefined : { folder: archive, scope };
    return reader.read(url, { shelf, maxAge, chunking, signal, admit: (work) => fetches.admit(url, work) });
  });
  app.post('/v1/search', { onRequest: letIn, preParsing: restoreBody }, async (request): Promise<{ hits: Hit[] }> => {
    if (!searcher || ![searcher.layout.search, searcher.layout.catalog].some(existsSync))
      throw new Refusal('no-corpus', 'The service has no corpus to search.');
    const { signal } = callers.get(request) as { signal: AbortSignal };
    const found = searcher.search(jsonIn(request.body, '{"query": "How do I open the sluice?"}'));
    // The first search builds the index, which goes on for the next caller when this one's time is up.
    return { hits: (await untilAborted(found, signal)).hits };
  });
  await app.ready();

  const close = async (): Promise<void> => {
    closing = true;
    if (waiting > 0) await once(events, 'idle');
    await Promise.all([reader.close(), searcher?.close()]);
  };
  return Object.assign((request: IncomingMessage, response: ServerResponse) => app.routing(request, response), {
    close,
  });
}
