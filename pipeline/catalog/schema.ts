// The catalog's tables, in the order in which a run fills them. docs/architecture.md follows a page through them.

import type { Check } from '../corpus/records/coverage.ts';
import type { PluginCall } from '../corpus/records/documents-file.ts';
import type { Failure, Reason } from '../corpus/records/reasons.ts';

/** What is known of a stored version of a page without reading it. A visit fills these in. */
export interface VersionRow {
  /** See `versionAt`. */
  id: number;
  url: string;
  record: string;
  document_id: string;
  content_hash: string;
  /** See `digestOf`. */
  digest: string;
  /** Of the Document's line. */
  bytes: number;
  words: number;
  fetched_at: string;
  /** A row of `facets`. */
  facets: number;
  /** JSON: the `Remarks` of the filters, if they have any. */
  remarks: string | null;
  /** 1 if it has passed the filters. Only then is it signed, counted and cut. */
  passed: number;
  tokens: number | null;
  /** JSON: the id and the digest of each of its chunks. */
  chunks: string | null;
  chunk_tokens: number | null;
  /** Null unless its extraction ran past a limit. Then 1 if the next run tries again. */
  retries: number | null;
  /** Its quality measures: see `packed`. */
  measures: string | null;
  language_score: number | null;
}

/** What the filters, and the check of its extraction, have to say of a version. */
export interface Remarks extends Check {
  failure?: Failure;
  optOuts?: string[];
  needsJavaScript?: boolean;
  hasUnreadPages?: boolean;
  /** It was not extracted, being blocked or excluded. */
  skipped?: boolean;
  /** The URL that it names as canonical, or true for its own. */
  canonical?: string | true;
  misdeclaresLanguage?: boolean;
  scores?: Record<string, number>;
  /** See `carriedIn`. */
  carried?: Record<string, number>;
  pluginCalls?: PluginCall[];
  /** As in `Findings`. */
  unstripped?: string;
}

/** A page as the crawl has listed it. */
export interface Listed extends Pick<PageRow, 'url' | 'run' | 'attempted_at'> {
  /** JSON: the rest of its `PageEntry`, as far as the later stages need it. Null for a page that is no longer listed. */
  entry: string | null;
}

/** A known URL and its fate. Without a `reason`, it is exported. */
export interface PageRow {
  url: string;
  entry: string;
  run: number | null;
  attempted_at: number | null;
  /** With the URL's length and the URL, its place in `dropped.jsonl`. */
  listed: number;
  /** A hash of the URL, by which examples are drawn. */
  lot: number;
  /** A hash of all by which pages are counted. See `census`. */
  kind: number;
  /** Its current version, if it has one. */
  current: number | null;
  /** Why it is no candidate for dedup; or `over-budget`, for one that is. */
  failure: Reason | null;
  failure_detail: string | null;

  // The rest is null but for a candidate.
  /** The version that the export cites, and the one whose signature dedup compares. */
  cited: number | null;
  compared: number | null;
  /** With the URL's length and the URL, its place in dedup's order. */
  rank: number | null;
  /** The URL that it names as canonical. */
  names: string | null;
  /** JSON: its `Overlay`. */
  overlay: string | null;
  /** See sources.ts. */
  source: string | null;
  /** Under `--split`. The filter leaves it null, and dedup/splits/ fills it in, here and in the overlay. */
  split: string | null;
  /** Of its Document with the overlay, and of its chunks with their source. */
  digest: string | null;
  chunks_digest: string | null;
  /** 1 for an ingested page without opt-outs, of whose site nothing is known. */
  opt_outs_unknown: number | null;
}

/** What dedup adds to a candidate's row. */
export interface Outcome {
  copy: Reason | null;
  copy_detail: string | null;
  duplicate_of: string | null;
  similarity: number | null;
  /** The `compared` version of the kept page. */
  original: number | null;
  /** It went for outside data, or for a page with another subject; or it stays, though it reaches `--threshold`. */
  note: 'reference' | 'other-subject' | 'near-copy' | null;
}

export const NO_OUTCOME =
  '(copy, copy_detail, duplicate_of, similarity, original, note) = (null, null, null, null, null, null)';

export const SCHEMA = `
  -- Cursors and other single values, as JSON. A long one is compressed.
  create table settings (name text primary key, value text);

  create table parts (segment integer primary key, name text, documents text, signed text, chunks text, tokens text);
  -- The values by which the report and the card count a Document, as JSON. Many versions share them.
  create table facets (id integer primary key, value text unique);
  create table versions (
    id integer primary key, url text, record text, document_id text, content_hash text, digest text, bytes integer,
    words integer, fetched_at text, facets integer, remarks text, passed integer, tokens integer, chunks text,
    chunk_tokens integer, retries integer, measures text, language_score real
  );
  create index versions_by_url on versions (url);
  create index versions_overrun on versions (retries) where retries is not null;

  create table pages (
    url text unique, entry text, run integer, attempted_at real, listed integer, lot integer, kind integer,
    current integer, failure text, failure_detail text, cited integer, compared integer, rank integer, names text,
    overlay text, source text, split text, digest text, chunks_digest text, opt_outs_unknown integer,
    copy text, copy_detail text, duplicate_of text, similarity numeric, original integer, note text,
    reason text as (coalesce(failure, copy)) stored
  );
  create index pages_by_kind on pages (kind, run, reason, note, attempted_at);
  create index pages_by_reason on pages (reason, listed, length(url), url);
  create index pages_by_lot on pages (reason, lot) where reason is not null;
  create index pages_by_name on pages (names) where names is not null;
  -- While the gate tries out a night, what the page list says of the pages that the night would change.
  create table proposed (url text primary key, entry text, run integer, attempted_at real) without rowid;

  -- For each part, the key of every version in each LSH band, and the versions that outside data rules out.
  create table indexed (segment integer primary key, key text);
  create table bands (band text, segment integer, keys blob, primary key (band, segment));
  create table exclusions (version integer primary key, reason text, detail text, duplicate_of text, similarity numeric);

  -- For --drop-lines: the keys of each version's lines, the same by key, and a copy of raw/lines.jsonl.gz. See visit/lines/.
  create table line_parts (segment integer primary key, key text, cuts text);
  create table line_versions (version integer primary key, sketch text, keys blob);
  create table line_index (slice integer, segment integer, pairs blob, primary key (slice, segment));
  create table learnt_lines (key integer primary key, holder text, tries integer);

  -- A copy of raw/splits.jsonl.gz.
  create table splits (url text primary key, split text, text text, bridges integer) without rowid;

  -- What the filter, dedup and the log have yet to look at.
  create table undecided (url text primary key) without rowid;
  create table unwalked (version integer primary key);
  create table unlogged (url text primary key) without rowid;
  create trigger page_added after insert on pages when new.compared is not null begin
    insert into unwalked values (new.compared) on conflict do nothing;
    insert into unlogged values (new.url) on conflict do nothing;
  end;
  create trigger page_removed after delete on pages when old.compared is not null begin
    insert into unwalked values (old.compared) on conflict do nothing;
    insert into unlogged values (old.url) on conflict do nothing;
  end;
  create trigger page_moved after update of compared, rank on pages
  when (old.compared, old.rank) is not (new.compared, new.rank) begin
    insert into unwalked select old.compared where old.compared is not null on conflict do nothing;
    insert into unwalked select new.compared where new.compared is not null on conflict do nothing;
    update pages set ${NO_OUTCOME} where rowid = new.rowid;
  end;
  create trigger page_changed after update of entry, copy, failure on pages
  when coalesce(old.compared, new.compared) is not null begin
    insert into unlogged values (new.url) on conflict do nothing;
  end;

  -- The change log: the last thing that was announced of each document and of each chunk. A null digest is a delete.
  -- Unlike all above, it cannot be made again from raw/.
  create table commits (number integer primary key, token text, documents integer, chunks integer);
  create table documents_log (
    position integer primary key autoincrement, url text unique, id text, digest text, record text, revision integer,
    cited integer, current integer, own_digest text, rank integer, overlay text, chunks_digest text, bytes integer,
    facets integer, site_opt_outs text, opt_outs_unknown integer, fetched_at text, words integer, tokens integer,
    chunks integer, chunk_tokens integer, source text, split text
  );
  create index exported_in_order on documents_log (cited, revision, split) where cited is not null;
  create index exported_figures on documents_log 
    (facets, site_opt_outs, source, fetched_at, opt_outs_unknown, words, tokens, chunks, chunk_tokens, id) where facets is not null;
  create table chunks_log (position integer primary key autoincrement, url text, id text, digest text, unique (url, id));
  -- The last position that each change file holds.
  create table change_files (log text, number integer, position integer, primary key (log, number));
  -- The documents in export/markdown/, by the names that their files would share. See export/markdown/names.ts.
  create table markdown_files (url text primary key, id text, key text) without rowid;
  create index markdown_files_by_key on markdown_files (key, id);
`;
