import type { Document } from '../corpus/records/document.ts';
import type { Facts } from '../corpus/records/documents-file.ts';

/** The fields by which the report and the card count a Document. The catalog keeps each combination once. */
export interface Facets extends Pick<Document, 'language' | 'license' | 'extractor' | 'quality_flags' | 'opt_outs'> {
  host: string;
  /** The power of two at or below the number of words. */
  length: number;
  masks?: Facts['masks'];
}

export function hostOf(url: string): string {
  return /^https?:\/\/([^/?]+)/.exec(url)?.[1] ?? 'local files';
}

export function facetsOf({
  url,
  language,
  license,
  extractor,
  quality_flags,
  opt_outs,
  word_count,
  masks,
}: Facts): Facets {
  const length = word_count === 0 ? 0 : 2 ** Math.floor(Math.log2(word_count));
  return { host: hostOf(url), language, license, extractor, quality_flags, opt_outs, length, masks };
}
