import { join } from 'node:path';
import type { Options } from '../../options/declarations.ts';
import { type Layout, serial } from '../files/layout.ts';
import { unitKey } from '../run/units.ts';
import { listSegments } from '../warc/segments.ts';
import { type Document, sha256 } from './document.ts';
import type { Failure } from './reasons.ts';

export type ExtractionOptions = Pick<Options, 'extractors' | 'select' | 'remove' | 'minLength' | 'maskPii'>;

/** A raw segment as extracted under certain options. The later stages name their files for it after `name`. */
export interface Part {
  segment: number;
  name: string;
}

/** What the later stages need of a Document without reading it. One line of a part's facts file. */
export interface Facts
  extends Pick<Document, 'id' | 'url' | 'language' | 'content_hash' | 'opt_outs' | 'quality_flags'> {
  record: string;
  digest: string;
  characters: number;
  /** Of the Document's line. */
  bytes: number;
  rejection: Failure | null;
  needsJavaScript: boolean;
}

export function extractionOptions({ extractors, select, remove, minLength, maskPii }: Options): ExtractionOptions {
  return { extractors, select, remove, minLength, maskPii };
}

/** Oldest first. */
export function partsOf(layout: Layout, options: Options): Part[] {
  const key = unitKey(extractionOptions(options));
  return listSegments(layout).map(({ id, bytes }) => ({ segment: id, name: `${serial(id)}-${key}-${bytes}` }));
}

export function documentsPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.jsonl.gz`);
}

export function membersPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.members`);
}

/** Written after the documents, so it also says that they are there. */
export function factsPath(layout: Layout, part: string): string {
  return join(layout.extracted, `${part}.facts`);
}

/** Differs when two Documents differ in any field but `fetched_at` and `warc_record_id`. */
export function digestOf(document: Document): string {
  // content_hash stands for the text.
  const fields = { ...document, text: null, markdown: null, fetched_at: null, warc_record_id: null };
  return sha256(JSON.stringify(fields) + document.markdown).slice(0, 16);
}
