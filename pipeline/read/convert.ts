import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Signpost } from '../corpus/records/signpost.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { extractionSettings } from '../extract/settings.ts';
import type { Settings } from '../options/settings.ts';
import { type Page, pageError } from './page.ts';
import { PageExtractor } from './threads.ts';

/** One set of threads for the whole process. */
let extractor: PageExtractor | undefined;

export function pageThreads(): PageExtractor {
  extractor ??= new PageExtractor();
  return extractor;
}

/** A page as it is archived, so that chunks of any size can be cut from it. */
export interface KeptPage extends Page {
  signposts: Signpost[];
}

export interface Fetched extends Pick<RawPage, 'url' | 'kind' | 'headers' | 'body'> {
  /** Both are null for a page that the caller brought. */
  status: number | null;
  fetchedAt: string | null;
}

/** What would keep a page out of a corpus (too short, `noindex`, a soft 404) does not keep it from being read. */
export async function convert(fetched: Fetched, options: Settings, signal?: AbortSignal): Promise<KeptPage> {
  const { status, fetchedAt, ...raw } = fetched;
  const url = publishedUrl(raw.url);
  const task = {
    page: { ...raw, url, recordId: '', fetchedAt: fetchedAt ?? '' },
    settings: extractionSettings(options),
    pluginFiles: options.pluginFiles,
  };
  const extraction = await pageThreads().extract(task, signal);
  if ('reason' in extraction) throw pageError(url, extraction, status);
  const { document, rejection, meta, needsJavaScript, isNoindex = false, signposts = [] } = extraction;
  // A wall stands in place of the page that was asked for. One that the caller brought is what was asked for.
  const isWalled = rejection?.reason === 'blocked-page' && status !== null;
  if (rejection && (['unreadable', 'too-large', 'timeout'].includes(rejection.reason) || isWalled))
    throw pageError(url, rejection, status);
  const { title, markdown, content_type, description, language, author, published, license } = document;
  const facts = { status, content_type, fetched_at: fetchedAt, description, language, author, published, license };
  const partial = document.quality_flags.includes('partial');
  const metadata = {
    ...meta,
    ...facts,
    needs_javascript: needsJavaScript !== false,
    opt_outs: document.opt_outs,
    noindex: isNoindex,
    unread_pages: document.quality_flags.includes('unread-pages'),
    jumbled: document.quality_flags.includes('jumbled'),
    partial,
    partial_cause: partial ? (extraction.shortfall?.cause ?? 'file') : null,
    coverage: extraction.coverage ?? null,
    suggested_select: extraction.shortfall?.cause === 'extraction' ? extraction.shortfall.select : null,
  };
  return { url, requested_url: url, title, markdown, metadata, cached: false, signposts };
}
