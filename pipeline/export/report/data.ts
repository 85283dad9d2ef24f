import type { Shortfall } from '../../corpus/records/coverage.ts';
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
  /** `selects` is the list of `--select` that holds now. */
  partial: { hosts: PartialHost[]; selects: readonly string[] };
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

/** Pages that are flagged `partial`, and that the same thing would help. */
export interface PartialPages {
  cause: Shortfall['cause'];
  count: number;
  /** A value for `--select`, if extraction is the cause. */
  select: string | null;
  examples: Address[];
}

export interface PartialHost {
  host: string;
  count: number;
  /** All of them were ingested. */
  isLocal: boolean;
  pages: PartialPages[];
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

/** Each of a host's URLs is in one of these. A `current` one is exported, and has no trouble. */
export type Part = Trouble | 'current' | 'waiting' | 'other';

/** An HTTP status, or else a failure's detail. */
export type Cause = number | string;

/** The last run that asked a host for pages. */
export interface LastRun {
  at: string;
  /** No later run has asked any host. */
  isLatest: boolean;
  asked: number;
  served: number;
  /** How many had the trouble that is warned of, and its commonest cause. */
  count: number;
  commonest: [Cause, number] | null;
}

export interface WarningHost {
  host: string;
  count: number;
  /** The host's URLs without those that are still waiting. */
  tried: number;
  /** When the last page with this trouble was asked for. */
  at: string | null;
  lastRun: LastRun | null;
  downSince: string | null;
}

export interface Warning {
  trouble: Trouble;
  count: number;
  /** When the last of them was asked for. */
  at: string | null;
  /** How many of them are exported in their last good version. */
  exported: number;
  /** The commonest first. */
  reasons: [Reason, number][];
  hosts: WarningHost[];
  moreHosts: number;
}

/** What a page does not have is left out, to save room. Without a `reason`, it is exported. */
export interface UrlRow {
  url: string;
  reason?: Reason;
  detail?: string;
  trouble?: Trouble;
  /** The document that it is a copy of. */
  kept?: string;
  /** A bad answer that came after its last good version. */
  latest?: { reason: Reason; detail?: string; withheld: boolean };
}

/** What a host does not have is left out, to save room. So is `current`, which is what the other parts leave of `urls`. */
export interface HostRow extends Partial<Record<Exclude<Part, 'current'>, number>> {
  host: string;
  urls: number;
  /** Also those that stand in their last good version. */
  exported: number;
  /** The day on which it was last asked, and the day since which it has served nothing. */
  asked?: string;
  down?: string;
  /** Which of failed, walled and withheld it had in the corpus's latest run. */
  fresh?: Trouble[];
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
