import { withoutAddresses } from '../corpus/parsing/markdown-links.ts';
import { wellFormed } from '../corpus/parsing/text.ts';
import { carriedIn, coverageIn, scoresOf } from '../corpus/records/coverage.ts';
import { BLANK_DOCUMENT, type Document, documentId, sha256 } from '../corpus/records/document.ts';
import { packed } from '../corpus/records/measures.ts';
import type { RawPage } from '../corpus/records/raw-page.ts';
import { redactedDocument } from '../corpus/records/redact.ts';
import { maskInJson, maskOf } from '../masks/index.ts';
import type { Extraction, PageOptions } from './page.ts';
import { qualityMeasures } from './quality/measures.ts';
import { proseOf } from './quality/prose.ts';

type Options = Pick<PageOptions, 'maskPii' | 'mask' | 'links'>;

/** A Document that was exported once, and of which nothing else is left. Only masks and `--links` can still change it. */
export function reused(page: RawPage, exported: Document, options: Options): Extraction {
  const mask = maskOf(options);
  const clean = (text: string): string => wellFormed(mask ? mask(text) : text);
  const document = { ...exported, id: documentId(page.url), url: page.url, source: null, split: null };
  const markdown = options.links === 'text' ? withoutAddresses(exported.markdown) : exported.markdown;
  const forms: [string, string] = [wellFormed(exported.text), wellFormed(markdown)];
  [document.text, document.markdown] = mask?.both(...forms) ?? forms;
  for (const field of ['title', 'author', 'description', 'license'] as const)
    document[field] &&= clean(document[field]);
  if (mask) document.extra &&= maskInJson(document.extra, mask);
  if (document.text !== exported.text)
    Object.assign(document, { content_hash: sha256(document.text), token_count: null });
  const statedLanguage = document.language ? { code: document.language, score: document.language_score } : undefined;
  const prose = proseOf(document.text, document.content_type === 'text/plain' ? document.text : document.markdown);
  const measures = packed(qualityMeasures(prose, document.language, document.text));
  const carried = carriedIn(document.scores);
  return { document, rejection: null, needsJavaScript: false, meta: {}, statedLanguage, measures, carried };
}

/** Lets a page's last exported Document stand in for a version that cannot be extracted now. */
export function standIn(page: RawPage, exported: Document, options: Options): Extraction {
  const coverage = coverageIn(exported.scores);
  // The overlay is laid over it again on export.
  const own = {
    requested_url: exported.url,
    token_count: null,
    scores: scoresOf(coverage),
    warc_record_id: page.recordId,
  };
  return {
    ...reused(page, redactedDocument({ ...BLANK_DOCUMENT, ...exported, ...own }), options),
    coverage,
    carried: undefined,
  };
}
