import * as z from 'zod';
import type { Reason } from '../corpus/records/reasons.ts';
import { VERSION } from '../corpus/version.ts';
import { CHUNK_TOKENS } from '../options/declarations.ts';
import { searchRequest } from '../search/request.ts';

export const LIMITS = {
  bodyBytes: 16 * 1024,
  /** Requests that wait for an answer, and those among them that need a fetch of their own. */
  waiting: 512,
  fetches: 64,
  fetchesOfHost: 16,
  seconds: 120,
};

type OwnReason =
  'bad-request' | 'unauthorized' | 'not-found' | 'busy' | 'internal' | 'no-key' | 'no-corpus' | 'closing';
export type ErrorReason = Reason | OwnReason;

const ERRORS: Record<number, { description: string; reasons: ErrorReason[] }> = {
  400: { description: 'The request is wrong', reasons: ['bad-request'] },
  401: { description: 'No key, or a wrong one', reasons: ['unauthorized'] },
  403: { description: 'The page may not be fetched', reasons: ['blocked-address', 'robots', 'action'] },
  404: { description: 'There is no such route', reasons: ['not-found'] },
  413: { description: 'The request, the URL or the page is over a limit', reasons: ['too-large'] },
  415: { description: 'The body is no document', reasons: ['unsupported-type', 'unrendered', 'feed', 'unreadable'] },
  429: { description: 'Too many requests wait, or the site asks for a pause', reasons: ['busy', 'not-reached'] },
  500: { description: 'A fault of this service', reasons: ['internal'] },
  502: {
    description: 'The site failed, or showed a wall in place of the page',
    reasons: ['http-error', 'gone', 'network-error', 'redirect', 'out-of-scope', 'blocked-page'],
  },
  503: {
    description: 'No key or corpus is configured, or the service is stopping',
    reasons: ['no-key', 'no-corpus', 'closing'],
  },
  504: { description: 'The site, the rendering, the extraction or the search took too long', reasons: ['timeout'] },
};

export function statusOf(reason: ErrorReason): number {
  return Number(Object.entries(ERRORS).find(([, { reasons }]) => reasons.includes(reason))?.[0] ?? 502);
}

/** A request that the service itself turns away. */
export class Refusal extends Error {
  override name = 'Refusal';
  readonly reason: ErrorReason;

  constructor(reason: ErrorReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export const crawlRequest = z.strictObject({
  url: z.string().describe('An http or https URL'),
  max_age: z.number().min(0).nullish().describe('Seconds. An archived page that is older is fetched again'),
  chunk: z
    .number()
    .int()
    .min(CHUNK_TOKENS.least)
    .max(CHUNK_TOKENS.most)
    .nullish()
    .describe('Also give chunks of at most so many tokens'),
  chunk_overlap: z.number().int().min(0).nullish().describe('Tokens, half of chunk at most'),
});

const text = z.string().nullable();

const chunk = z.object({
  id: z.string(),
  document_id: z.string(),
  title: text,
  language: text,
  url: z.string().describe('The address to cite'),
  headings: z.array(z.string()),
  text: z.string(),
  token_count: z.number().int(),
  source: z.string(),
  published: text,
  content_type: z.string(),
});

const found = z.object({ hits: z.array(chunk.extend({ score: z.number() })).describe('The best first') });

const page = z.object({
  url: z.string().describe('After redirects'),
  requested_url: z.string(),
  title: text,
  markdown: z.string(),
  metadata: z
    .object({
      status: z.number().int(),
      content_type: z.string(),
      fetched_at: z.string(),
      description: text,
      language: text,
      author: text,
      published: text,
      license: text,
      needs_javascript: z.boolean(),
      opt_outs: z.array(z.string()).describe('The AI opt-outs of the page and of its site'),
      noindex: z.boolean().describe('Whether the page asks not to be indexed'),
      unread_pages: z.boolean().describe('Whether the text of scanned pages is missing'),
      jumbled: z.boolean().describe('Whether a formula or a chart came out in fragments'),
      partial: z.boolean().describe('Whether text that the page shows may be missing'),
      coverage: z.number().nullable().describe("The estimated share of a web page's content that was extracted"),
      partial_cause: text.describe('Why text may be missing'),
      suggested_select: text.describe('A selector that brings in what the extractor has left out'),
    })
    .catchall(z.string().describe('An og:* tag')),
  cached: z.boolean().describe('Whether it came from the archive'),
  chunks: z.array(chunk).optional().describe('If the request or the service has a chunk size'),
});

function json(description: string, type: z.ZodType): object {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(type);
  return { description, content: { 'application/json': { schema } } };
}

export function openApi(): object {
  const errors = Object.entries(ERRORS)
    .filter(([status]) => status !== '404')
    .map(([status, { description, reasons }]) => [
      status,
      json(description, z.object({ error: z.object({ reason: z.enum(reasons), message: z.string() }) })),
    ]);
  const crawl = {
    operationId: 'crawl',
    summary: 'One page as Markdown, from the archive or from the web',
    security: [{ key: [] }],
    requestBody: { required: true, ...json('The page to read', crawlRequest) },
    responses: { 200: json('The page', page), ...Object.fromEntries(errors) },
  };
  const ownErrors = errors.filter(([status]) => !['403', '415', '502'].includes(status as string));
  const search = {
    operationId: 'search',
    summary: 'The passages of the corpus that best match a query',
    security: [{ key: [] }],
    requestBody: { required: true, ...json('The query and its filters', searchRequest) },
    responses: { 200: json('The hits', found), ...Object.fromEntries(ownErrors) },
  };
  const health = {
    operationId: 'health',
    summary: 'Whether the service is up',
    responses: { 200: json('It is up', z.object({ status: z.literal('ok') })) },
  };
  return {
    openapi: '3.1.0',
    info: { title: 'corpusmill', version: VERSION },
    // Relative to this description, so that it holds wherever the handler is mounted.
    servers: [{ url: '.' }],
    paths: { '/v1/crawl': { post: crawl }, '/v1/search': { post: search }, '/healthz': { get: health } },
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  };
}
