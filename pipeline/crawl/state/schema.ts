import type { ColumnDataType } from 'kysely';
import type { Bar } from '../../corpus/records/page-list.ts';
import type { PageStatus, Reason, WallKind } from '../../corpus/records/reasons.ts';

// Times are milliseconds since 1970, and flags are 0 or 1, so that every database reads them alike.

/** Where a page stands. Only the moves in lifecycle.ts change this. */
export interface Standing {
  status: PageStatus;
  reason: Reason | null;
  detail: string | null;
  /** A barred page keeps the rest of its row, for the day that the bar is lifted. */
  barred: Bar | null;
}

/** A page's place in the frontier. */
export interface Scheduling {
  /** Pages of one host queue share a token bucket. It is the hostname, or the domain under `--scope domain`. */
  host_queue: string;
  /** Since when the page has been due. Null unless it is in the frontier. */
  queued: number | null;
  /** One of `PRIORITY`. */
  priority: number;
  /** Known to have changed, so the next recrawl takes it. */
  changed: number;
}

/** The shortest known path from a seed to a page. */
export interface Route {
  seed: string;
  /** The page that links here. Null for a seed. */
  via: string | null;
  depth: number;
  /** The URL whose redirects led here, and how many they were. For a superseded row or record, the URL that it had. */
  requested: string | null;
  hops: number;
  /** How many pages in a row on the way here had no new text. */
  streak: number;
  /** Every known link to it is marked `rel="nofollow"`. Null until its links are read. */
  nofollow: number | null;
  /** The page is a sitemap or feed, read for its URLs. */
  listing: number;
  /** The date that a sitemap or feed last gave for it. */
  lastmod: string | null;
}

/** Where a page leads. */
interface Leads {
  /** Where it redirects to. */
  target: string | null;
  /** For a seed, where its redirects end. */
  landed: string | null;
  /** The page's depth when its links were queued. Null if it has no links. */
  links_depth: number | null;
  /** The seeds or the scope have changed since, so its links must be queued again. */
  links_stale: number;
  /** The `Scope.key` at that time, and how many links lay outside that scope. */
  scope_key: number | null;
  offsite: number;
}

interface History {
  /** The run that first met a link to it. Null for an ingested page, and where that is not known. */
  found_run: number | null;
  /** The run that first stored the page, and its depth then. They fix its place in dedup's order. */
  first_run: number | null;
  first_depth: number | null;
  /** The last run that asked for it. Null if none has. */
  run: number | null;
  /** The last run that left it alone as a trap or an action. */
  refused_run: number | null;
  /** While it is cut as a trap because a shape is spent: that shape. */
  shape: string | null;
  attempted_at: number | null;
  checked_at: number | null;
}

/**
 * Why a page's latest answer is in doubt.
 * - `withheld`: it was part of a bad night.
 * - `seen`: its text has collapsed, and the good one stays until a second answer says the same.
 * - `taken`: a second answer did. It still counts toward its host's decay.
 * - `gone`: it has vanished, and no new page made up for it. That counts toward its host's decay too.
 */
export type Doubt = 'withheld' | 'seen' | 'taken' | 'gone';

/** What is kept of a document's trouble, so that it is asked for again. See recrawl/lost.ts. */
interface Trouble {
  /** When an answer took the document or its text away, or would have. Null once it is back. */
  lost_at: number | null;
  /** The record of the text that was lost, against which what comes back is held. */
  lost_record: string | null;
  doubt: Doubt | null;
  /** It is an entry point that was a document, and now redirects for the time being. See frontier/detours.ts. */
  detour: number;
  /** The kind of wall that it last met. */
  wall: WallKind | null;
}

/** One stored version of a page. */
export interface Version {
  segment: number | null;
  record: string | null;
  body_hash: string | null;
  etag: string | null;
  last_modified: string | null;
  /** JSON: its headers that say what may be done with it, against which those of a 304 are compared. */
  policy_headers: string | null;
  /** JSON: opt-outs that later answers stated, though they did not replace this version. */
  later_opt_outs: string | null;
  /** The last run in which the site served it. */
  served_run: number | null;
  /** It is HTML that came without a length and without its closing tags, so it may have broken off. */
  unfinished: number | null;
  /** JSON: its own opt-outs and the licences that it links to. See stated.ts. */
  stated: string | null;
}

export interface PageRow extends Standing, Scheduling, Route, Leads, History, Trouble, Version {
  url: string;
  /** What is sent in place of `url`, if the page's address has credentials. Nothing may publish it. */
  address: string | null;
  /** The hostname, or for an ingested page the URL of the path that was ingested. */
  host: string;
  /** JSON: the `Version` that the run under way replaced. It comes back if the gate withholds the change. */
  prior: string | null;
  /** JSON: the site's opt-outs for this page. Null for an ingested page says that nothing is known of them. */
  opt_outs: string | null;
  /** The hashes of a forgotten page's text. See `hashesIn`. */
  erased: string | null;
  /** The file that an ingested page came from, and the `FileRow.reading` in which the file last had it. */
  source: string | null;
  reading: string | null;
  /** Where in that file it lies, and how it ranks against other rows and records of its URL. See ingest/rivals.ts. */
  place: string | null;
  rank: string | null;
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
  /** The last real files. Null if the origin has never given one, and empty if it says that it has none. */
  robots: string | null;
  tdmrep: string | null;
  /** JSON: the last real terms of each licence that its robots.txt names. */
  licenses: string | null;
}

/** A host that serves none of its pages. The row goes when it serves one again. */
export interface HostHealthRow {
  host: string;
  failing_since: number;
  /** A host is `suspect` while so few of its pages have failed that the fault may be theirs. */
  condition: 'suspect' | 'down';
}

/** A Retry-After outlives the run that received it. */
export interface PauseRow {
  host_queue: string;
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
  /** The file's size and modification time when it was last read to its end. */
  stamp: string | null;
  /** A random name for the ingest that did so. Null if the file is gone. */
  reading: string | null;
  /** The same kind of name, for the last ingest that saw the file. */
  walk: string;
}

/** The newest robots.txt or tdmrep.json that an ingested archive had at a URL. */
export interface SiteFileRow {
  url: string;
  captured_at: string;
  /** Empty if the site had none. Null in the row of a redirect to `target`. */
  text: string | null;
  target: string | null;
}

export interface Tables {
  meta: { name: string; value: string };
  pages: PageRow;
  attempts: AttemptRow & { number: number };
  hosts: OriginRow;
  host_health: HostHealthRow;
  pauses: PauseRow;
  segments: SegmentRow;
  files: FileRow;
  site_files: SiteFileRow;
}

/** With the table that only triggers fill. See indexes.ts. */
export interface Database extends Tables {
  unpublished: { url: string };
}

const TEXT = 'text';
const INTEGER = 'integer';
const REAL = 'double precision';

/** Each table's first column is its key, except in `attempts`. */
export const COLUMNS: { [Name in keyof Tables]: Record<keyof Tables[Name], ColumnDataType> } = {
  meta: { name: TEXT, value: TEXT },
  // biome-ignore format: a line for each group of PageRow
  pages: {
    url: TEXT, address: TEXT, host: TEXT, status: TEXT, reason: TEXT, detail: TEXT, shape: TEXT, barred: TEXT,
    host_queue: TEXT, queued: REAL, priority: INTEGER, changed: INTEGER,
    seed: TEXT, via: TEXT, depth: INTEGER, requested: TEXT, hops: INTEGER, streak: INTEGER, nofollow: INTEGER,
    listing: INTEGER, lastmod: TEXT,
    target: TEXT, landed: TEXT, links_depth: INTEGER, links_stale: INTEGER, scope_key: INTEGER, offsite: INTEGER,
    found_run: INTEGER, first_run: INTEGER, first_depth: INTEGER, run: INTEGER, refused_run: INTEGER,
    attempted_at: REAL, checked_at: REAL,
    lost_at: REAL, lost_record: TEXT, doubt: TEXT, detour: INTEGER, wall: TEXT,
    segment: INTEGER, record: TEXT, body_hash: TEXT, etag: TEXT, last_modified: TEXT,
    policy_headers: TEXT, later_opt_outs: TEXT, served_run: INTEGER, unfinished: INTEGER, stated: TEXT, prior: TEXT,
    opt_outs: TEXT, erased: TEXT, source: TEXT, reading: TEXT, place: TEXT, rank: TEXT,
  },
  // biome-ignore format: as above
  attempts: {
    url: TEXT, at: REAL, number: REAL, run: INTEGER, method: TEXT,
    status: INTEGER, reason: TEXT, detail: TEXT, bytes: INTEGER, duration_ms: INTEGER,
  },
  hosts: {
    origin: TEXT,
    host: TEXT,
    read_at: REAL,
    crawl_delay: REAL,
    policy_hash: TEXT,
    robots: TEXT,
    tdmrep: TEXT,
    licenses: TEXT,
  },
  host_health: { host: TEXT, failing_since: REAL, condition: TEXT },
  pauses: { host_queue: TEXT, until: REAL },
  segments: { id: INTEGER, bytes: INTEGER, closed: INTEGER },
  files: { url: TEXT, root: TEXT, stamp: TEXT, reading: TEXT, walk: TEXT },
  site_files: { url: TEXT, captured_at: TEXT, text: TEXT, target: TEXT },
};

/** The frontier, in the order in which each host queue is worked. */
export const FRONTIER_INDEX =
  'create index frontier on pages (host_queue, priority, queued, depth) where queued is not null';
