import { jsonLine } from '../files/lines.ts';
import { sha256 } from './document.ts';
import { columnsOf, type FieldType, type ValuesOf } from './fields.ts';

/** A Chunk's fields, in the order of every export format. */
export const CHUNK_FIELDS = {
  id: { type: 'string', holds: "32 hex digits, from the document's id, `text`, and its number among equal texts" },
  document_id: { type: 'string', holds: "the document's `id`" },
  title: { type: 'optional string', holds: "the document's" },
  language: { type: 'optional string', holds: "the document's" },
  url: { type: 'string', holds: 'the address to [cite](chunks.md#citations), with `#anchor` or `#page=N` if any' },
  headings: { type: 'strings', holds: 'the headings above it as plain text, outermost first' },
  text: { type: 'string', holds: 'Markdown that stands alone' },
  token_count: { type: 'integer', holds: 'of `text`' },
  source: {
    type: 'string',
    holds: "the name of the document's [source](retrieval.md#sources), or else its host or the ingested path",
  },
  published: { type: 'optional string', holds: "the document's" },
  content_type: { type: 'string', holds: "the document's" },
} as const satisfies Record<string, { type: FieldType; holds: string }>;

/** A passage of a Document, of a size to embed. docs/formats.md describes each field. */
export interface Chunk extends ValuesOf<typeof CHUNK_FIELDS> {}

export const CHUNK_COLUMNS = columnsOf(CHUNK_FIELDS);

/** A delete has the `url` of the document, without an anchor. */
export type ChunkChange = ({ op: 'upsert' } & Chunk) | ({ op: 'delete' } & Pick<Chunk, 'id' | 'document_id' | 'url'>);

/** @internal A chunk's JSON without its `source`, which is laid over it on export. */
export const storedChunk = (chunk: Chunk): Buffer => Buffer.from(jsonLine({ ...chunk, source: null }));

/** @internal Of a `storedChunk`. The change log adds the source. */
export const chunkDigest = (stored: Buffer): string => sha256(stored).slice(0, 14);

/** The second half is the same for all chunks of a document. */
export function chunkId(documentId: string, firstHalf: string): string {
  return firstHalf + documentId.slice(0, 16);
}
