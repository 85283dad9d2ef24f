import type { PageKind } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';

/** Types that say nothing about a body. */
const VAGUE = /^$|\/(x-)?(octet-stream|download|force-download|unknown|binary)$|^\*\/\*$/;
const FEED_TYPE = /^(application|text)\/(xml|(x-)?(rss|atom|rdf)(\+xml)?|feed\+json)$/;
/** What a sitemap or JSON feed is also served as. */
const PACKED_LISTING = /\/(x-)?(gzip|gunzip|json)$/;
const FEED_ROOT = /^(?:\s|<[?!][^>]*>)*<(?:\w+:)?(?:rss|feed|urlset|sitemapindex|RDF)[\s>]/;
const HTML_START = /^(?:\s|<\?xml[^>]*>)*<(?:!doctype html|html|head|body|meta|title|script|div|h1|p|table|!--)[\s>]/i;

const KINDS = new Map<string, PageKind>([
  ['text/html', 'html'],
  ['application/xhtml+xml', 'html'],
  ['application/pdf', 'pdf'],
  ['application/x-pdf', 'pdf'],
  ['text/plain', 'text'],
  ['text/markdown', 'markdown'],
  ['text/x-markdown', 'markdown'],
]);

export const FEED: Failure = { reason: 'feed', detail: 'a feed or sitemap' };

function essence(contentType: string | undefined): string {
  return (contentType ?? '').split(/[;,]/, 1)[0].trim().toLowerCase();
}

function unsupported(type: string): Failure {
  return { reason: 'unsupported-type', detail: type || 'no Content-Type, and no known format' };
}

/** What a body is. Its first bytes overrule its Content-Type, and its name counts only to tell Markdown from text. */
export function detectFormat(url: string, contentType: string | undefined, body: Buffer): PageKind | Failure {
  const type = essence(contentType);
  const start = body.toString('latin1', 0, 1024).replace(/^\xef\xbb\xbf/, '');
  if (start.trimStart().startsWith('%PDF-')) return 'pdf';
  if (FEED_TYPE.test(type) || FEED_ROOT.test(start)) return FEED;
  const declared = KINDS.get(type);
  if (!declared && !VAGUE.test(type)) return unsupported(type);
  if ((!declared || declared === 'pdf') && HTML_START.test(start)) return 'html';
  const isText = declared === 'text' || (!declared && /\.(txt|md|markdown)$/i.test(url) && !start.includes('\0'));
  if (isText) return /\.(md|markdown)$/i.test(url) ? 'markdown' : 'text';
  return declared ?? unsupported(type);
}

/** Refuses what can be no document from its headers, or failing that from its first bytes, before it is downloaded. */
export function refuseEarly(
  url: string,
  contentType: string | undefined,
  start: Buffer | null,
  mayBeListing: boolean,
): Failure | null {
  const type = essence(contentType);
  if (FEED_TYPE.test(type)) return mayBeListing ? null : FEED;
  if (KINDS.has(type) || (mayBeListing && PACKED_LISTING.test(type))) return null;
  if (!VAGUE.test(type)) return unsupported(type);
  if (start === null) return null;
  const kind = detectFormat(url, contentType, start);
  if (typeof kind === 'string') return null;
  const isGzip = start[0] === 0x1f && start[1] === 0x8b;
  return mayBeListing && (isGzip || !start.includes(0)) ? null : kind;
}
