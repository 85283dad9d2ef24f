import { hash } from 'node:crypto';
import { type Columns, columnsOf, type FieldType, type FieldTypes, type ValuesOf } from './fields.ts';

/** A Document's fields, in the order of every export format. The type, the columns and the docs all come from this. */
export const FIELDS = {
  id: { type: 'string', holds: 'the first 32 hex digits of the SHA-256 of `url`, or a [kept id](#kept-ids)' },
  url: {
    type: 'string',
    holds:
      'the [normalised](crawling.md#urls-and-scope) URL after redirects, without [credentials](crawling.md#credentials-in-addresses): the one to cite',
  },
  requested_url: { type: 'string', holds: 'the URL that led to it' },
  title: { type: 'optional string', holds: 'see [metadata.md](metadata.md)' },
  author: { type: 'optional string', holds: 'see [metadata.md](metadata.md)' },
  published: { type: 'optional string', holds: '`YYYY-MM-DD`' },
  description: { type: 'optional string', holds: "the page's own summary" },
  language: { type: 'optional string', holds: 'ISO 639-1, or 639-3 where there is no such code' },
  license: { type: 'optional string', holds: 'what the page or row declares' },
  text: { type: 'string', holds: 'the main content as plain text' },
  markdown: { type: 'string', holds: 'the same content as Markdown' },
  word_count: { type: 'integer', holds: 'see [metadata.md](metadata.md#word-count)' },
  content_type: { type: 'string', holds: 'the first media type of its [format](crawling.md#formats)' },
  extractor: { type: 'string', holds: 'the [extractor](extraction.md) that gave the text, or else its format' },
  fetched_at: { type: 'string', holds: 'when this content was first fetched, ISO 8601 in UTC' },
  content_hash: { type: 'string', holds: 'the SHA-256 of `text`, in hex' },
  opt_outs: { type: 'strings', holds: 'see [filters.md](filters.md#ai-opt-outs)' },
  quality_flags: { type: 'strings', holds: 'see [filters.md](filters.md#quality-flags)' },
  warc_record_id: { type: 'string', holds: 'its record in the `raw/` of the corpus that first stored it' },
  extra: { type: 'optional string', holds: "an ingested row's other columns, as a JSON object" },
  canonical_url: {
    type: 'optional string',
    holds: 'the URL that the page [names as its own](filters.md#which-copy-stays)',
  },
  language_score: { type: 'optional number', holds: 'how [sure](metadata.md#language) `language` is, from 0 to 1' },
  token_count: { type: 'optional integer', holds: 'of `text`, if there is a [tokenizer](chunks.md#tokens)' },
  scores: {
    type: 'optional string',
    holds:
      'a JSON object: for HTML [`extraction.coverage`](filters.md#partial-pages), on request the [quality measures](filters.md#scores-and-thresholds), and what [filters](plugins.md#filters) measured, keyed `FILTER.NAME`',
  },
  source: {
    type: 'optional string',
    holds: 'the name of its [source](training-data.md#sources), or else its host or ingested path. `read` gives none.',
  },
  split: { type: 'optional string', holds: 'under [`--split`](training-data.md#splits), `train` or another name' },
} as const satisfies Record<string, { type: FieldType; holds: string }>;

/** One page of the corpus. docs/formats.md describes each field. */
export interface Document extends ValuesOf<typeof FIELDS> {}

/** A line of a change file. */
export type Change = ({ op: 'upsert' } & Document) | { op: 'delete'; id: string; url: string };

export const COLUMNS = columnsOf(FIELDS);

/** Those that `--fields` names, in the order of all. Naming none gives all. */
export function chosenColumns(fields: readonly string[]): Columns {
  return COLUMNS.filter(([name]) => fields.length === 0 || fields.includes(name));
}

const EMPTY: FieldTypes = {
  string: '',
  'optional string': null,
  integer: 0,
  'optional integer': null,
  'optional number': null,
  strings: [],
};

/** Spread first, it gives a Document all of its fields in their order. */
export const BLANK_DOCUMENT = Object.fromEntries(COLUMNS.map(([name, type]) => [name, EMPTY[type]])) as Readonly<
  ValuesOf<typeof FIELDS>
>;

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data);
}

export function documentId(url: string): string {
  return sha256(url).slice(0, 32);
}
