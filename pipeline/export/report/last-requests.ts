import type { Group } from '../../catalog/pages.ts';
import { label } from './bounds.ts';
import type { Cause, LastRun, Trouble } from './data.ts';

/** A detail may name its page's redirect, and so be another for each page. */
const MOST_CAUSES = 16;

/** What came of the pages that the last run to ask a host asked it for. */
export class LastRequests {
  /** A page list of format 1 or 2 does not tell its runs apart. All of them are then run 0. */
  run = -1;
  at = 0;
  served = 0;
  #asked = 0;
  #troubles: Partial<Record<Trouble, { count: number; causes: Map<Cause, number> }>> = {};

  add({ page, count }: Group, trouble: Trouble | undefined): void {
    const { run = 0, attempted_at: at, reason } = page;
    if (page.source || page.barred || at === undefined || reason === 'robots' || run < this.run) return;
    if (run > this.run) this.#begin(run);
    this.at = Math.max(this.at, at);
    this.#asked += count;
    if (reason === undefined) this.served += count;
    if (reason === undefined || trouble === undefined) return;
    this.#troubles[trouble] ??= { count: 0, causes: new Map() };
    const counts = this.#troubles[trouble];
    const cause = page.http_status ?? label(page.detail ?? reason);
    counts.count += count;
    if (counts.causes.has(cause) || counts.causes.size < MOST_CAUSES)
      counts.causes.set(cause, (counts.causes.get(cause) ?? 0) + count);
  }

  has(trouble: Trouble): boolean {
    return trouble in this.#troubles;
  }

  /** As far as it concerns one trouble. Null if the host was never asked, as local files are not. */
  summary(trouble: Trouble, latestRun: number): LastRun | null {
    if (this.run < 0) return null;
    const { count = 0, causes = [] } = this.#troubles[trouble] ?? {};
    const [commonest = null] = [...causes].sort(([, a], [, b]) => b - a);
    const at = new Date(this.at).toISOString();
    return { at, isLatest: this.run === latestRun, asked: this.#asked, served: this.served, count, commonest };
  }

  #begin(run: number): void {
    this.run = run;
    this.at = 0;
    this.served = 0;
    this.#asked = 0;
    this.#troubles = {};
  }
}
