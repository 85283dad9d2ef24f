import { documentId } from '../corpus/records/document.ts';
import type { Settings } from '../options/settings.ts';
import { DEFAULT_TOKENIZER } from '../options/tokenizer.ts';
import { type KeptPage, pageThreads } from './convert.ts';
import { type Page, pageError } from './page.ts';

export type ChunkOptions = Pick<Settings, 'chunk' | 'chunkOverlap' | 'counter'>;

/** The page as callers get it: with its chunks if they are asked for. */
export async function withChunks(
  { signposts, ...page }: KeptPage,
  { chunk, chunkOverlap, counter }: ChunkOptions,
  signal?: AbortSignal,
): Promise<Page> {
  if (chunk === null) return page;
  const { url, title, markdown, metadata } = page;
  const { language, published, content_type } = metadata;
  const document = { id: documentId(url), url, title, language, markdown, published, content_type };
  const task = { document, signposts, size: { chunk, chunkOverlap }, tokenizer: counter ?? DEFAULT_TOKENIZER };
  const chunks = await pageThreads().cut(task, signal);
  if ('reason' in chunks) throw pageError(url, chunks, metadata.status);
  return { ...page, chunks };
}
