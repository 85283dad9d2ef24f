import type { Document } from '../../corpus/records/document.ts';

export type ColumnType = 'string' | 'optional string' | 'integer' | 'strings';

/** The fixed schema. It is declared, never inferred, so a column has one type whatever a shard happens to hold. */
const TYPES: Record<keyof Document, ColumnType> = {
  id: 'string',
  url: 'string',
  requested_url: 'string',
  title: 'optional string',
  author: 'optional string',
  published: 'optional string',
  description: 'optional string',
  language: 'optional string',
  license: 'optional string',
  text: 'string',
  markdown: 'string',
  word_count: 'integer',
  content_type: 'string',
  extractor: 'string',
  fetched_at: 'string',
  content_hash: 'string',
  opt_outs: 'strings',
  quality_flags: 'strings',
  warc_record_id: 'string',
  extra: 'optional string',
};

export const COLUMNS = Object.entries(TYPES) as [keyof Document, ColumnType][];

/** Some documents of a shard, both as objects and as their JSONL lines. */
export interface Batch {
  documents: Document[];
  lines: Buffer[];
}

/** Writes one shard in one format. */
export interface FormatWriter {
  add(batch: Batch): void | Promise<void>;
  finish(): void | Promise<void>;
}

export type Sink = (bytes: Uint8Array) => void;
