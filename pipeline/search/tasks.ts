import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { cachePath, readCached } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { memberFiles } from '../corpus/files/members.ts';
import type { Chunk } from '../corpus/records/chunk.ts';
import { sha256 } from '../corpus/records/document.ts';
import type { Facts } from '../corpus/records/documents-file.ts';
import { extractedFiles } from '../corpus/records/documents-file.ts';
import type { Part } from '../corpus/records/parts.ts';
import { lineInSegment, PartReader, segmentOf } from '../corpus/records/parts.ts';
import type { UnitContext } from '../corpus/run/units.ts';
import type { Tokenizer } from '../corpus/tokens/load.ts';
import { loadTokenizer } from '../corpus/tokens/load.ts';
import type { ChunkSize } from '../export/chunks/cut.ts';
import { termsByLevel } from './impacts.ts';
import type { ChunkRow } from './schema.ts';
import { textHash } from './schema.ts';
import { plainOf } from './words/plain.ts';

// What a thread does for the index and for `push`: it reads or cuts the chunks of some documents, and finds their terms.

/** An exported document, as the change log has it. */
export interface Wanted {
  current: number;
  digest: string | null;
  source: string;
  chunks_digest: string | null;
  /** The stamp that the output has for it. */
  held?: string;
}

export interface ChunksInput {
  parts: Part[];
  wanted: Wanted[];
  size: ChunkSize;
  tokenizer: Tokenizer;
}

export interface Followed {
  id: string;
  url: string;
  /** Differs when any of its chunks may. */
  stamp: string;
  isListing: boolean;
  chunks: Chunk[];
}

export interface Indexed extends Followed {
  /** For each chunk. */
  entries: (Pick<ChunkRow, 'passage' | 'hash'> & { levels: string[] })[];
}

export function hasChunks(layout: Layout, { chunks }: Part): boolean {
  return chunks !== null && memberFiles(cachePath(layout, 'cut', chunks), 'chunks').every(existsSync);
}

/** One part makes several tasks in a row. */
const factsOf = new LRUCache<string, Facts[]>({ max: 2, ttl: 5000, memoMethod: (path) => readCached(path) });

/** Those that the output holds as they are now are left out. */
export async function chunksOf(
  { parts, wanted, size, tokenizer }: ChunksInput,
  { layout }: UnitContext,
): Promise<Followed[]> {
  const reader = new PartReader(layout, parts);
  const partOf = new Map(parts.map((part) => [part.segment, { part, isCut: hasChunks(layout, part) }]));
  const followed: Followed[] = [];
  for (const { current, digest, source, chunks_digest, held } of wanted) {
    const { part, isCut } = partOf.get(segmentOf(current)) as { part: Part; isCut: boolean };
    const facts = factsOf.memo(extractedFiles(layout, part.documents)[0])[lineInSegment(current)];
    const { id, url, quality_flags, signposts = [] } = facts;
    const stamp = sha256(JSON.stringify([digest, source, chunks_digest ?? signposts])).slice(0, 16);
    if (stamp === held) continue;
    const cut = async (): Promise<Chunk[]> => {
      const { cutDocument } = await import('../export/chunks/cut.ts');
      const chunks = cutDocument(reader.document(current), signposts, size, await loadTokenizer(tokenizer));
      return chunks.map((chunk) => ({ ...chunk, source }));
    };
    const chunks = isCut && chunks_digest ? reader.chunks(current, source) : await cut();
    followed.push({ id, url, stamp, isListing: quality_flags.includes('listing'), chunks });
  }
  return followed;
}

export async function indexedChunksOf(input: ChunksInput, context: UnitContext): Promise<Indexed[]> {
  return (await chunksOf(input, context)).map((document) => ({
    ...document,
    entries: document.chunks.map((chunk) => {
      const plain = plainOf(chunk.text);
      const passage = sha256(plain.text.trim().replace(/\s{2,}|\n/g, ' ')).slice(0, 16);
      return { passage, hash: textHash(chunk.text), levels: termsByLevel(chunk, plain) };
    }),
  }));
}
