import type { Document } from '../../corpus/records/document.ts';
import type { Manifest } from '../../corpus/records/manifest.ts';
import type { Reason } from '../../corpus/records/reasons.ts';

/** What the page is given, as JSON. It is no public format: the page that reads it is in the same file. */
export interface ReportData {
  title: string;
  generator: string;
  counts: Manifest['counts'];
  /** Each stored option, plug-in and site, with its value. */
  options: [string, string][];
  fetched: [first: string, last: string] | null;
  /** Those of the crawl, and those of the pages that were fetched. */
  losses: { unfetched: Loss[]; unexported: Loss[] };
  hosts: { rows: HostRow[]; total: number };
  lengths: Counts;
  languages: Counts;
  extractors: Counts;
  flags: Counts;
  optedOut: { train: number; rag: number };
  changes: ChangeCounts[];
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

export interface HostRow {
  host: string;
  urls: number;
  exported: number;
  failed: number;
  disallowed: number;
  /** The median time between its latest requests. */
  gapMs: number | null;
  optOuts: string[];
}

export interface ChangeCounts {
  file: string;
  upserts: number;
  deletes: number;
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
