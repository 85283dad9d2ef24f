import type { Notice } from './notices.ts';
import type { Problem } from './problems.ts';

export const STAGES = ['crawl', 'extract', 'filter', 'dedup', 'export'] as const;
export type Stage = (typeof STAGES)[number];

/** The most hosts that a `crawl` event lists. */
export const SHOWN_HOSTS = 8;

/** A busy host's token bucket. */
export interface HostActivity {
  host: string;
  /** Null when the host is not paced. */
  tokens: number | null;
  burst: number;
  inFlight: number;
  requests: number;
  /** Until the next request may go. */
  waitSeconds: number;
}

export interface IngestCounts {
  /** The files that were found, and those of them that were read, as they are new or have changed. */
  files: number;
  read: number;
  /** The rows of data sets and the records of archives in those that were read. */
  rows: number;
}

export type ProgressEvent =
  | { type: 'stage'; stage: Stage }
  /** Units of work, in the stages after the crawl. `index` and `push` count documents, and `embed` texts. */
  | { type: 'progress'; stage: Stage | 'index' | 'embed' | 'push'; done: number; total: number }
  /** `secondsLeft` is for the pages that are `queued` now, within the run's caps. It is null until a pace is known. */
  | {
      type: 'crawl';
      fetched: number;
      failed: number;
      queued: number;
      secondsLeft: number | null;
      hosts: HostActivity[];
    }
  | ({ type: 'ingest' } & IngestCounts)
  /** Something that the user should know. The run's result repeats it. */
  | ({ type: 'notice' } & Notice)
  /** One of the result's `problems`, at the run's end. */
  | ({ type: 'problem' } & Problem);
