import type { IngestCounts } from '../corpus/run/events.ts';
import type { CrawlRun } from '../crawl/context.ts';

const REPORT_EVERY_MS = 100;

/** Counts the files and rows of an ingest, and emits its `ingest` events. */
export class IngestProgress {
  readonly counts: IngestCounts = { files: 0, read: 0, rows: 0 };
  readonly #run: CrawlRun;
  #reportedAt = Number.NEGATIVE_INFINITY;

  constructor(run: CrawlRun) {
    this.#run = run;
  }

  count(name: keyof IngestCounts): void {
    this.counts[name]++;
    if (this.#run.clock.now() - this.#reportedAt >= REPORT_EVERY_MS) this.report();
  }

  report(): void {
    this.#reportedAt = this.#run.clock.now();
    this.#run.emit({ type: 'ingest', ...this.counts });
  }
}
