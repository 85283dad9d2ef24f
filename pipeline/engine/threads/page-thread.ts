import type { MessagePort } from 'node:worker_threads';
import type { Chunk } from '../../corpus/records/chunk.ts';
import type { ExtractionSettings } from '../../corpus/records/parts.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Signpost } from '../../corpus/records/signpost.ts';
import { loadTokenizer, type Tokenizer } from '../../corpus/tokens/load.ts';
import type { Chunkable, ChunkSize } from '../../export/chunks/cut.ts';
import { type Extraction, extractPage } from '../../extract/page.ts';
import { pageOptions } from '../../extract/page-options.ts';
import type { PluginFiles } from '../../plugins/load.ts';
import { convertThrough } from '../converters/link.ts';

export interface PageTask {
  page: RawPage;
  settings: ExtractionSettings;
  pluginFiles: PluginFiles;
}

/** The entry point of a thread that extracts single pages. A Buffer arrives as a plain Uint8Array. */
export default async function extractOne({
  page,
  settings,
  pluginFiles,
  port,
}: PageTask & { port: MessagePort }): Promise<Extraction> {
  const { buffer, byteOffset, byteLength } = page.body;
  const optionsAt = await pageOptions(settings, pluginFiles);
  return extractPage(
    { ...page, body: Buffer.from(buffer, byteOffset, byteLength) },
    { ...optionsAt(page.url), convert: convertThrough(port) },
  );
}

export interface CutTask {
  document: Chunkable;
  signposts: Signpost[];
  size: ChunkSize;
  tokenizer: Tokenizer;
}

export async function cutOne({ document, signposts, size, tokenizer }: CutTask): Promise<Chunk[]> {
  const { cutDocument } = await import('../../export/chunks/cut.ts');
  return cutDocument(document, signposts, size, await loadTokenizer(tokenizer));
}
