import { stepKey } from '../corpus/files/cache.ts';
import type { Chunk } from '../corpus/records/chunk.ts';
import { sha256 } from '../corpus/records/document.ts';

// `search.db`. It can be made again from the rest of the corpus, and answers without it.

/** A document has far fewer chunks than this. */
const DOCUMENT_CHUNKS = 2 ** 22;

/** A chunk's key is made of its document's number and its place there. So a document's chunks lie side by side. */
export const keyOf = (document: number, place: number): number => document * DOCUMENT_CHUNKS + place;
export const documentOf = (key: number): number => Math.floor(key / DOCUMENT_CHUNKS);

export interface DocumentRow
  extends Pick<Chunk, 'document_id' | 'title' | 'language' | 'source' | 'published' | 'content_type'> {
  number: number;
  url: string;
  /** See `Followed`. */
  stamp: string;
  chunks: number;
  /** 1 if it has the flag `listing`. */
  listing: number;
}

export interface ChunkRow extends Pick<Chunk, 'id' | 'text' | 'token_count'> {
  key: number;
  /** A hash of its words, which pages that share the passage have in common. */
  passage: string;
  /** See `textHash`. */
  hash: string;
  /** What its `url` adds to the document's. */
  anchor: string;
  /** JSON. */
  headings: string;
}

/** A text's vector is kept under this. */
export const textHash = (text: string): string => sha256(text).slice(0, 24);

/** An index of another version is made anew. */
export const indexVersion = (): string => stepKey('index', stepKey('cut'));

export const SCHEMA = `
  create table settings (name text primary key, value text);
  create table documents (
    number integer primary key, document_id text unique, url text, stamp text, chunks integer, title text, language text,
    source text, published text, content_type text, listing integer
  );
  create table chunks (
    key integer primary key, passage text, hash text, token_count integer, id text, anchor text, headings text, text text
  );
  create index chunks_by_hash on chunks (hash, token_count);
  -- What a query needs to know of the whole corpus.
  create table totals (source text, language text, documents integer, chunks integer, primary key (source, language));

  -- See impacts.ts. The terms come ready, so the tokenizer only splits at spaces.
  create virtual table terms using fts5(
    words, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '.+#'"
  );
  create virtual table frequencies using fts5vocab(terms, row);
  insert into terms (terms, rank) values ('hashsize', ${2 ** 25}), ('automerge', 8);
`;

export function chunkOf(row: ChunkRow, document: DocumentRow): Chunk {
  const { document_id, title, language, url, source, published, content_type } = document;
  const { id, anchor, headings, text, token_count } = row;
  const own = { url: url + anchor, headings: JSON.parse(headings), text, token_count };
  return { id, document_id, title, language, ...own, source, published, content_type };
}
