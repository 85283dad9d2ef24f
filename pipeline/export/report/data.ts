import type { Document } from '../../corpus/records/document.ts';
import type { Manifest } from '../../corpus/records/manifest.ts';
import type { Reason } from '../../corpus/records/reasons.ts';

/** What the page is given, as JSON. It is no public format: the page that reads it is in the same file. */
export interface ReportData {
  title: string;
  generator: string;
  /** Of the command that wrote the report: what made it exit with 1, and whether the last of `changes` is its own. */
  run: { problems: string[]; moreProblems: number; changed: boolean };
  corpusFlags: CorpusFlags;
  counts: Manifest['counts'];
  warnings: Warning[];
  /** Each stored option, plug-in and site, with its value. */
  options: [string, string][];
  fetched: [first: string, last: string] | null;
  /** When a page was last asked for or read from disk, whatever came of it. */
  lastAttempt: string | null;
  /** Those of the crawl, and those of the pages that were fetched. */
  losses: { unfetched: Loss[]; unexported: Loss[] };
  hosts: { rows: HostRow[]; total: number };
  /** `total` counts all but the forgotten pages. */
  urls: { rows: UrlRow[]; total: number };
  lengths: Counts;
  languages: Counts;
  extractors: Counts;
  flags: Counts;
  optedOut: { train: number; rag: number };
  changes: ChangeCounts[];
  /** What `--strip-repeats` has taken out, or null without it. */
  repeats: { host: string; passages: string[] }[] | null;
  sample: Excerpt[];
  shortest: Excerpt[];
  pairs: Pair[];
}

export type Counts = [name: string, count: number][];

/** A URL that is too long to hold is cut, and then leads nowhere. */
export interface Address {
  text: string;
  cut: boolean;
}

export interface Loss {
  reason: Reason;
  count: number;
  examples: { url: Address; detail: string | null; kept: Address | null }[];
}

export interface CorpusFlags {
  /** Null if it is the default. */
  folder: string | null;
  /** The flags that fetching needs, each with a placeholder for its value. */
  access: string[];
  plugins: number;
  database: boolean;
}

/** The ways in which a page goes wrong without the user having asked for it. */
export type Trouble = 'withheld' | 'failed' | 'walled' | 'gone' | 'refused' | 'disallowed' | 'empty';

export interface Warning {
  trouble: Trouble;
  count: number;
  /** How many of them are exported in their last good version. */
  exported: number;
  /** The commonest first. */
  reasons: [Reason, number][];
  /** `tried` is the host's URLs without those that are still waiting. */
  hosts: { host: string; count: number; tried: number }[];
  moreHosts: number;
}

/** What a page does not have is left out, to save room. Without a `reason`, it is exported. */
export interface UrlRow {
  url: string;
  reason?: Reason;
  detail?: string;
  /** The document that it is a copy of. */
  kept?: string;
  /** A bad answer that came after its last good version. */
  latest?: { reason: Reason; detail?: string; withheld: boolean };
}

/** The troubles that a host does not have are left out, to save room. */
export interface HostRow extends Partial<Record<Trouble | 'waiting', number>> {
  host: string;
  urls: number;
  exported: number;
  /** The median time between its latest requests. */
  gapMs: number | null;
  optOuts: string[];
}

export interface ChangeCounts {
  file: string;
  upserts: number;
  deletes: number;
  /** The time of the crawl whose state it announced, if that is known. */
  asOf: string | null;
}

export interface Passage {
  url: Address;
  title: string | null;
  text: string;
  /** Whether the document goes on after `text`. */
  cut: boolean;
}

export type Excerpt = Passage & Pick<Document, 'id' | 'word_count' | 'language' | 'extractor' | 'quality_flags'>;

export interface Pair {
  similarity: number;
  /** Both start shortly before their first difference. */
  kept: Passage;
  dropped: Passage;
  startsLate: boolean;
}
