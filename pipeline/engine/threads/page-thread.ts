import type { ExtractionOptions } from '../../corpus/records/parts.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import { type Extraction, extractPage } from '../../extract/page.ts';

export interface PageTask {
  page: RawPage;
  options: ExtractionOptions;
}

/** The entry point of a thread that extracts single pages. A Buffer arrives as a plain Uint8Array. */
export default function extractOne({ page, options }: PageTask): Promise<Extraction> {
  const { buffer, byteOffset, byteLength } = page.body;
  return extractPage({ ...page, body: Buffer.from(buffer, byteOffset, byteLength) }, options);
}
