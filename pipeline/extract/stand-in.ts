import { BLANK_DOCUMENT, type Document, sha256 } from '../corpus/records/document.ts';
import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Extraction } from './page.ts';
import { maskPii, maskPiiInJson } from './pii.ts';

/** Lets a page's last exported Document stand in for a version that cannot be extracted now. */
export function standIn(page: RawPage, exported: Document, options: { maskPii: boolean }): Extraction {
  // The overlay is laid over it again on export.
  const document = { ...BLANK_DOCUMENT, ...exported, requested_url: exported.url, token_count: null, scores: null };
  document.warc_record_id = page.recordId;
  if (options.maskPii) {
    document.text = maskPii(document.text);
    document.markdown = maskPii(document.markdown);
    for (const field of ['title', 'author', 'description', 'license'] as const)
      document[field] &&= maskPii(document[field]);
    document.extra &&= maskPiiInJson(document.extra);
    document.content_hash = sha256(document.text);
  }
  return { document, rejection: null, needsJavaScript: false, meta: {} };
}
