/// <reference lib="es2024.string" />

import { robotsDirectives } from '../corpus/parsing/robots-meta.ts';
import { type Document, documentId, sha256 } from '../corpus/records/document.ts';
import { pageOptOuts } from '../corpus/records/opt-outs.ts';
import { decodeText, type PageKind, type RawPage } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Content } from './content.ts';
import type { ChainOptions } from './html/chain.ts';
import { htmlContent } from './html/index.ts';
import { detectLanguage } from './language/index.ts';
import { maskPii, maskPiiInJson } from './pii.ts';
import { rowContent, textContent, withoutNuls } from './plain.ts';
import { qualityFlags } from './quality/index.ts';
import { proseOf } from './quality/prose.ts';

export interface ExtractOptions extends ChainOptions {
  maskPii: boolean;
}

export interface Extraction {
  document: Document;
  /** Why the page must not be exported: `unreadable`, `soft-404` or `noindex`. */
  rejection: Failure | null;
  needsJavaScript: boolean;
  /** The page's `og:*` tags and its description. */
  meta: Record<string, string>;
}

const CONTENT_TYPES: Record<PageKind, string> = {
  html: 'text/html',
  pdf: 'application/pdf',
  text: 'text/plain',
  markdown: 'text/markdown',
  row: 'text/plain',
};

/** Every export format needs valid UTF-8, and C libraries stop at a NUL. */
function wellFormed(text: string): string {
  return withoutNuls(text.toWellFormed());
}

async function readContent(page: RawPage, options: ExtractOptions): Promise<Content | Failure> {
  if (page.kind === 'row') return rowContent(page.body.toString());
  if (page.kind === 'pdf') return (await import('./pdf/index.ts')).pdfContent(page.body);
  const source = decodeText(page.body, page.headers['content-type']);
  if (page.kind === 'text') return textContent(source);
  if (page.kind === 'markdown') return (await import('./markdown-file.ts')).markdownContent(source);
  return htmlContent(page.body.includes(0) ? withoutNuls(source) : source, page.url, options);
}

function emptyDocument(page: RawPage): Document {
  const url = wellFormed(page.url);
  return {
    id: documentId(url),
    url,
    requested_url: url,
    title: null,
    author: null,
    published: null,
    description: null,
    language: null,
    license: null,
    text: '',
    markdown: '',
    word_count: 0,
    content_type: CONTENT_TYPES[page.kind],
    extractor: 'none',
    fetched_at: page.fetchedAt,
    content_hash: '',
    opt_outs: [],
    quality_flags: [],
    warc_record_id: page.recordId,
    extra: null,
  };
}

/** The empty Document of a page that could not be read, or that ran past the time or heap limit. */
export function failedExtraction(page: RawPage, failure: Failure): Extraction {
  const optOuts = pageOptOuts(page.headers, [], robotsDirectives([], page.headers['x-robots-tag']));
  const document = { ...emptyDocument(page), content_hash: sha256(''), opt_outs: optOuts };
  return { document, rejection: { ...failure, detail: wellFormed(failure.detail) }, needsJavaScript: false, meta: {} };
}

/** Always gives one Document, and the same one for the same page and options. */
export async function extractPage(page: RawPage, options: ExtractOptions): Promise<Extraction> {
  const content = await readContent(page, options).catch(
    (error: Error): Failure => ({ reason: 'unreadable', detail: `no extractor could read the page: ${error.message}` }),
  );
  if ('reason' in content) return failedExtraction(page, content);

  const clean = (value: string) => (options.maskPii ? maskPii(wellFormed(value)) : wellFormed(value));
  const field = (value: string | null | undefined) => (value && clean(value).replace(/\s+/g, ' ').trim()) || null;
  const { metas = [], extra = null } = content;
  const text = clean(content.text);
  const markdown = clean(content.markdown);
  const prose = proseOf(text, content.isPlain ? text : markdown);
  const language = await detectLanguage(prose, content.declaredLanguage ?? page.headers['content-language'] ?? null);
  const directives = robotsDirectives(metas, page.headers['x-robots-tag']);
  const document: Document = {
    ...emptyDocument(page),
    title: field(content.title),
    author: field(content.author),
    published: content.published ?? null,
    description: field(content.description),
    language,
    license: field(content.license),
    text,
    markdown,
    word_count: prose.wordCount,
    extractor: content.extractor,
    content_hash: sha256(text),
    opt_outs: pageOptOuts(page.headers, metas, directives),
    quality_flags: qualityFlags(prose, language),
    extra: extra && wellFormed(options.maskPii ? maskPiiInJson(extra) : extra),
  };

  const meta: Record<string, string> = {};
  for (const { name, content: value } of metas) {
    if (name === 'description' || name.startsWith('og:')) meta[wellFormed(name)] ??= clean(value);
  }
  const noindex: Failure | null = directives.has('noindex')
    ? { reason: 'noindex', detail: 'a robots meta tag or X-Robots-Tag header says noindex' }
    : null;
  return { document, rejection: content.rejection ?? noindex, needsJavaScript: content.needsJavaScript ?? false, meta };
}
