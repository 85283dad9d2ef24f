import type { ColumnDataType, Kysely } from 'kysely';
import type { PageStatus } from '../../corpus/records/page-list.ts';
import type { Reason } from '../../corpus/records/reasons.ts';

/** Times are milliseconds since 1970, and flags are 0 or 1, so that every database reads them alike. */
export interface PageRow {
  url: string;
  /** The hostname, or for an ingested page the URL of the path that was ingested. */
  host: string;
  /** Pages of one lane share a token bucket. */
  lane: string;
  status: PageStatus;
  reason: Reason | null;
  detail: string | null;
  /** Why today's seeds and options shut the page out. The rest of the row stays, for the day that they no longer do. */
  barred: 'removed' | 'out-of-scope' | 'pruned' | null;
  /** Null unless the page is in the frontier. Lower goes first. */
  queued: number | null;
  /** Known to have changed, so the next recrawl takes it. */
  changed: number;

  seed: string;
  via: string | null;
  depth: number;
  /** The URL whose redirects led here, and how many they were. */
  requested: string | null;
  hops: number;
  /** How many pages in a row on the way here said nothing new. */
  streak: number;
  /** A sitemap or feed, read for its URLs. */
  listing: number;
  /** The date that a listing last gave. */
  lastmod: string | null;
  /** Where the page redirects to, and for a seed where its redirects end. */
  target: string | null;
  landed: string | null;

  /** The depth at which its links were taken, under which scope, and how many lay outside that. */
  expanded: number | null;
  scope_key: number | null;
  offsite: number;

  first_run: number | null;
  first_depth: number | null;
  run: number | null;
  attempted_at: number | null;
  checked_at: number | null;

  segment: number | null;
  record: string | null;
  body_hash: string | null;
  etag: string | null;
  last_modified: string | null;
  /** Hashes of the visible words: all of them, and without those that hold numbers or paths. */
  text_hash: number | null;
  gist: number | null;
  noindex: number;
  /** JSON: the version that the run under way replaced, in case the run turns out to be a bad night. */
  prior: string | null;

  /** JSON: the site's opt-outs for this page. */
  opt_outs: string | null;
  erased: string | null;
  /** The file that an ingested page came from, and the reading of it that last held the page. */
  source: string | null;
  reading: string | null;
}

export interface AttemptRow {
  url: string;
  at: number;
  run: number;
  method: 'GET' | 'HEAD';
  status: number | null;
  reason: Reason | null;
  detail: string | null;
  bytes: number;
  duration_ms: number;
}

/** What an origin's robots.txt and tdmrep.json last said. */
export interface OriginRow {
  origin: string;
  host: string;
  read_at: number;
  crawl_delay: number | null;
  policy_hash: string;
  tdmrep: string | null;
}

/** A Retry-After outlives the run that received it. */
export interface PauseRow {
  lane: string;
  until: number;
}

export interface SegmentRow {
  id: number;
  /** How much of the file is committed. */
  bytes: number;
  closed: number;
}

export interface FileRow {
  url: string;
  root: string;
  /** Size and modification time at the last whole reading, and that reading's name. */
  stamp: string | null;
  reading: string | null;
  /** The last walk that saw the file. */
  walk: string;
}

export interface Tables {
  meta: { name: string; value: string };
  pages: PageRow;
  attempts: AttemptRow & { number: number };
  hosts: OriginRow;
  pauses: PauseRow;
  segments: SegmentRow;
  files: FileRow;
}

const [TEXT, INTEGER, REAL] = ['text', 'integer', 'double precision'] as const;

/** Each table's first column is its key, except in `attempts`. */
export const COLUMNS: { [Name in keyof Tables]: Record<keyof Tables[Name], ColumnDataType> } = {
  meta: { name: TEXT, value: TEXT },
  // biome-ignore format: a line for each group of PageRow
  pages: {
    url: TEXT, host: TEXT, lane: TEXT, status: TEXT, reason: TEXT, detail: TEXT, barred: TEXT, queued: REAL, changed: INTEGER,
    seed: TEXT, via: TEXT, depth: INTEGER, requested: TEXT, hops: INTEGER, streak: INTEGER,
    listing: INTEGER, lastmod: TEXT, target: TEXT, landed: TEXT,
    expanded: INTEGER, scope_key: INTEGER, offsite: INTEGER,
    first_run: INTEGER, first_depth: INTEGER, run: INTEGER, attempted_at: REAL, checked_at: REAL,
    segment: INTEGER, record: TEXT, body_hash: TEXT, etag: TEXT, last_modified: TEXT,
    text_hash: INTEGER, gist: INTEGER, noindex: INTEGER, prior: TEXT,
    opt_outs: TEXT, erased: TEXT, source: TEXT, reading: TEXT,
  },
  // biome-ignore format: as above
  attempts: {
    url: TEXT, at: REAL, number: REAL, run: INTEGER, method: TEXT,
    status: INTEGER, reason: TEXT, detail: TEXT, bytes: INTEGER, duration_ms: INTEGER,
  },
  hosts: { origin: TEXT, host: TEXT, read_at: REAL, crawl_delay: REAL, policy_hash: TEXT, tdmrep: TEXT },
  pauses: { lane: TEXT, until: REAL },
  segments: { id: INTEGER, bytes: INTEGER, closed: INTEGER },
  files: { url: TEXT, root: TEXT, stamp: TEXT, reading: TEXT, walk: TEXT },
};

export async function createSchema(db: Kysely<Tables>): Promise<void> {
  for (const [name, columns] of Object.entries(COLUMNS)) {
    let table = db.schema.createTable(name).ifNotExists();
    for (const [position, [column, type]] of Object.entries(columns).entries()) {
      const isKey = position === 0 && name !== 'attempts';
      table = table.addColumn(column, type, (definition) => (isKey ? definition.primaryKey() : definition));
    }
    await table.execute();
  }
  const index = (name: string, table: keyof Tables) => db.schema.createIndex(name).ifNotExists().on(table);
  await index('frontier', 'pages').columns(['lane', 'queued', 'depth']).where('queued', 'is not', null).execute();
  await index('pages_by_host', 'pages').column('host').execute();
  await index('files_by_root', 'files').column('root').execute();
  await index('attempts_by_url', 'attempts').column('url').execute();
}
