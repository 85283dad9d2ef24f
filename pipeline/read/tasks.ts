// What a thread does for one page. The limits on a document count from the start.

import type { Chunk } from '../corpus/records/chunk.ts';
import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Signpost } from '../corpus/records/signpost.ts';
import type { UnitContext } from '../corpus/run/units.ts';
import { loadTokenizer, type Tokenizer } from '../corpus/tokens/load.ts';
import type { Chunkable, ChunkSize } from '../export/chunks/cut.ts';
import { type Extraction, extractPage } from '../extract/page.ts';
import { pageOptions } from '../extract/page-options.ts';
import type { ExtractionSettings } from '../extract/settings.ts';

export interface PageInput {
  page: RawPage;
  settings: ExtractionSettings;
}

export async function extractOne({ page, settings }: PageInput, context: UnitContext): Promise<Extraction> {
  context.step(0);
  const optionsAt = await pageOptions(settings, context.pluginFiles);
  // A Buffer arrives as a plain Uint8Array.
  const body = Buffer.from(page.body.buffer, page.body.byteOffset, page.body.byteLength);
  return extractPage({ ...page, body }, { ...optionsAt(page.url, page.origin), convert: context.convert });
}

export interface CutInput {
  document: Chunkable;
  signposts: Signpost[];
  size: ChunkSize;
  tokenizer: Tokenizer;
}

export async function cutOne(
  { document, signposts, size, tokenizer }: CutInput,
  context: UnitContext,
): Promise<Chunk[]> {
  context.step(0);
  const { cutDocument } = await import('../export/chunks/cut.ts');
  return cutDocument(document, signposts, size, await loadTokenizer(tokenizer));
}
