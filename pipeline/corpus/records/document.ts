import { createHash } from 'node:crypto';

/** One page of the corpus. The same fields, in this order, in every export format. */
export interface Document {
  /** The first 32 hex digits of the SHA-256 of `url`. */
  id: string;
  /** After redirects: the one to cite. */
  url: string;
  requested_url: string;
  title: string | null;
  author: string | null;
  /** YYYY-MM-DD. */
  published: string | null;
  description: string | null;
  /** ISO 639-1. */
  language: string | null;
  license: string | null;
  /** The main content as plain text. */
  text: string;
  /** The same content as Markdown. */
  markdown: string;
  word_count: number;
  content_type: string;
  extractor: string;
  /** When this content was first fetched, ISO 8601 in UTC. */
  fetched_at: string;
  /** The SHA-256 of `text`, in hex. */
  content_hash: string;
  opt_outs: string[];
  quality_flags: string[];
  warc_record_id: string;
  /** An ingested row's other columns, as a JSON object in a string. */
  extra: string | null;
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

export function documentId(url: string): string {
  return sha256(url).slice(0, 32);
}
