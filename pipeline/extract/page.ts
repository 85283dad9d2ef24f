/// <reference lib="es2024.string" />

import { canonicalOf } from '../corpus/parsing/canonical.ts';
import type { ScriptNeed } from '../corpus/parsing/rendered.ts';
import { robotsDirectives } from '../corpus/parsing/robots-meta.ts';
import { isTidy, nfc, wellFormed } from '../corpus/parsing/text.ts';
import type { Content, StatedLanguage } from '../corpus/records/content.ts';
import { type Check, type Shortfall, scoresOf } from '../corpus/records/coverage.ts';
import { BLANK_DOCUMENT, type Document, documentId, sha256 } from '../corpus/records/document.ts';
import type { Findings, PluginCall } from '../corpus/records/documents-file.ts';
import { pageOptOuts, unionOf } from '../corpus/records/opt-outs.ts';
import { encodingOf, type RawPage } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { jsonWithoutCredentials, redactedDocument } from '../corpus/records/redact.ts';
import type { Signpost } from '../corpus/records/signpost.ts';
import { publishedUrl, withoutCredentials } from '../corpus/urls/credentials.ts';
import { linkContext } from '../corpus/urls/resolve.ts';
import type { Format } from '../formats/format.ts';
import { FORMATS } from '../formats/index.ts';
import { type Mask, type MaskOptions, maskInJson, maskOf } from '../masks/index.ts';
import { hookName } from '../plugins/record.ts';
import { inlineOptOuts } from '../web/answer/statements.ts';
import { measure, withTexts } from './measure.ts';
import { movedSignposts } from './move-signposts.ts';
import { formatOf, type ReadOptions, readContent } from './read-content.ts';
import { type Edit, type TransformOptions, transform } from './transform.ts';

export interface PageOptions extends ReadOptions, MaskOptions, TransformOptions {
  /** Our name in robots meta tags, beside `corpusmill`. */
  agent?: string;
  /** By default, the built-in ones. */
  formats?: readonly Format[];
}

export interface Extraction extends Check, Pick<Findings, 'measures' | 'carried'> {
  document: Document;
  /** Why the page must not be exported, such as `unreadable`, `soft-404` or `noindex`. */
  rejection: Failure | null;
  needsJavaScript: ScriptNeed;
  /** Set also where `rejection` gives another reason. */
  isNoindex?: boolean;
  declaredLanguage?: string | null;
  statedLanguage?: StatedLanguage;
  /** It or its address declares a language, and its text is in another. */
  misdeclaresLanguage?: boolean;
  /** The page's `og:*` tags and its description. */
  meta: Record<string, string>;
  signposts?: Signpost[];
  /** The plug-ins' formats and transforms that were given the page. */
  pluginCalls?: PluginCall[];
}

const MAX_DETAIL = 500;

function emptyDocument(page: RawPage, format: Format | null): Document {
  const url = wellFormed(page.url);
  return {
    ...BLANK_DOCUMENT,
    id: documentId(url),
    url,
    requested_url: url,
    content_type: format?.mediaTypes[0] ?? 'application/octet-stream',
    extractor: 'none',
    fetched_at: page.fetchedAt,
    warc_record_id: page.recordId,
  };
}

function canonicalUrl({ url, headers, body }: RawPage, { canonicalLinks = [], baseHref }: Content): string | null {
  if (canonicalLinks.length === 0 && !headers.link) return null;
  // Finding the encoding takes a pass over the page, and it changes no link that is all ASCII.
  const isAscii = !/[^ -~]/.test([headers.link, ...canonicalLinks].join(''));
  const encoding = isAscii ? 'utf-8' : encodingOf(body, headers['content-type']);
  const named = canonicalOf(url, headers.link, canonicalLinks, linkContext(url, baseHref, encoding));
  return named && publishedUrl(named);
}

/** An anchor may be made of a heading that holds an address. Masked, it would lead nowhere. */
function masked(signpost: Signpost, mask: Mask): Signpost {
  const anchor = decodeURIComponent(signpost.anchor ?? '');
  return mask(anchor) === anchor ? signpost : { ...signpost, anchor: null };
}

/** A selector is made of the page's own names. If a mask would hide one, all of the page is selected. */
function maskedShortfall(shortfall: Shortfall | undefined, mask: Mask): Shortfall | undefined {
  const isHidden = shortfall?.cause === 'extraction' && mask(shortfall.select) !== shortfall.select;
  return isHidden ? { ...shortfall, select: '*' } : shortfall;
}

function pluginCallOf(format: Format | null, failed: boolean): Pick<Extraction, 'pluginCalls'> {
  return format?.plugin === undefined ? {} : { pluginCalls: [{ hook: hookName('format', format), failed }] };
}

/** The empty Document of a page that could not be read, or that ran past the time or heap limit. */
export function failedExtraction(page: RawPage, failure: Failure, options: Partial<PageOptions> = {}): Extraction {
  const detected = formatOf(page, options.formats ?? FORMATS);
  const format = 'reason' in detected ? null : detected;
  const optOuts = pageOptOuts(page.headers, [], robotsDirectives([], page.headers['x-robots-tag'], options.agent));
  // An error's message may quote the page.
  const detail = wellFormed(maskOf({ maskPii: false, ...options })?.(failure.detail) ?? failure.detail);
  return {
    document: { ...emptyDocument(page, format), content_hash: sha256(''), opt_outs: optOuts },
    rejection: { ...failure, detail },
    needsJavaScript: false,
    meta: {},
    ...pluginCallOf(format, true),
  };
}

/** Always gives one Document, and the same one for the same page and options. */
export async function extractPage(page: RawPage, options: PageOptions): Promise<Extraction> {
  const format = formatOf(page, options.formats ?? FORMATS);
  if ('reason' in format) return failedExtraction(page, format, options);
  const content = await readContent(page, format, options);
  if ('reason' in content) return failedExtraction(page, content, options);
  if (!options.transforms?.length) return extractionOf(page, format, content, options);

  const unmasked = { ...options, maskPii: false, mask: [] };
  const first = await extractionOf(page, format, content, unmasked);
  let edited = content;
  const withEdit = async (edit: Edit): Promise<Extraction> => {
    const signposts = movedSignposts(content.signposts ?? [], first.document.markdown, edit.markdown);
    const exported = content.exported && (await withTexts(first.document, edit, first)).document;
    edited = { ...edited, ...edit, signposts, exported };
    return extractionOf(page, format, edited, unmasked);
  };
  const { result, calls } = await transform(first, withEdit, options);
  const pluginCalls = [...(first.pluginCalls ?? []), ...calls];
  if ('reason' in result) {
    const failed = failedExtraction(page, result, options);
    // It is cut after masking, since half of a secret would not be known for one.
    const detail = wellFormed((failed.rejection as Failure).detail.slice(0, MAX_DETAIL));
    return { ...failed, rejection: { ...result, detail }, pluginCalls };
  }
  return { ...(maskOf(options) ? await extractionOf(page, format, edited, options) : result), pluginCalls };
}

/** Masks and measures what was read. */
async function extractionOf(
  page: RawPage,
  format: Format,
  content: Content,
  options: PageOptions,
): Promise<Extraction> {
  if (content.exported)
    return (await import('./stand-in.ts')).reused(page, redactedDocument(content.exported), options);

  const mask = maskOf(options);
  const tidy = (value: string) => withoutCredentials(isTidy(value) ? value : nfc(wellFormed(value)));
  const clean = (value: string) => (mask ? mask(tidy(value)) : tidy(value));
  const field = (value: string | null | undefined) => (value && clean(value).replace(/\s+/g, ' ').trim()) || null;
  const { metas = [], provenance } = content;
  const extra = content.extra ? jsonWithoutCredentials(content.extra) : null;
  const plain = tidy(content.text);
  const forms: [string, string] = [plain, content.markdown === content.text ? plain : tidy(content.markdown)];
  const [text, markdown] = mask?.both(...forms) ?? forms;
  const declaredLanguage = content.declaredLanguage ?? page.headers['content-language'] ?? null;
  const measures = await measure({
    isPlain: content.isPlain,
    isCode: content.isCode,
    flags: content.flags,
    url: page.url,
    text,
    markdown,
    declaredLanguage,
    statedLanguage: provenance?.language,
  });
  const directives = robotsDirectives(metas, page.headers['x-robots-tag'], options.agent);
  const document: Document = {
    ...emptyDocument(page, format),
    title: field(content.title),
    author: field(content.author),
    published: content.published ?? null,
    description: field(content.description),
    license: field(content.license),
    text,
    markdown,
    language: measures.language,
    language_score: measures.language_score,
    word_count: measures.word_count,
    content_hash: measures.content_hash,
    quality_flags: measures.quality_flags,
    extractor: content.extractor ?? format.name,
    fetched_at: provenance?.fetchedAt ?? page.fetchedAt,
    opt_outs: unionOf(provenance?.optOuts ?? pageOptOuts(page.headers, metas, directives), inlineOptOuts(page)),
    extra: extra && wellFormed(mask ? maskInJson(extra, mask) : extra),
    canonical_url: canonicalUrl(page, content),
    scores: scoresOf(content.coverage),
  };

  const meta: Record<string, string> = {};
  for (const { name, content: value } of metas) {
    if (name === 'description' || name.startsWith('og:')) meta[wellFormed(name)] ??= clean(value);
  }
  const noindex: Failure | null = directives.has('noindex')
    ? { reason: 'noindex', detail: 'a robots meta tag or X-Robots-Tag header says noindex' }
    : null;
  return {
    document,
    rejection: content.rejection ?? noindex,
    needsJavaScript: content.needsJavaScript ?? false,
    coverage: content.coverage,
    shortfall: mask ? maskedShortfall(content.shortfall, mask) : content.shortfall,
    isNoindex: noindex !== null,
    declaredLanguage,
    statedLanguage: provenance?.language,
    misdeclaresLanguage: measures.misdeclaresLanguage,
    measures: measures.measures,
    meta,
    // A masked key is one line in place of many.
    signposts: movedSignposts(content.signposts ?? [], forms[1], markdown).map((own) =>
      mask ? masked(own, mask) : own,
    ),
    ...pluginCallOf(format, false),
  };
}
