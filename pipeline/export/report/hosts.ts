import { hostOf, type Statistics } from '../statistics.ts';
import { label, TopK } from './bounds.ts';
import type { HostRow } from './data.ts';
import type { Fate } from './fates.ts';
import { troubleOf } from './troubles.ts';

const PACED_REQUESTS = 21;

interface HostCounts extends Omit<HostRow, 'host' | 'gapMs' | 'optOuts'> {
  latest: TopK<number>;
  optOuts: Set<string>;
}

/** The median, so that neither the first burst nor the hours between two runs count. */
function medianGap(latestFirst: number[]): number | null {
  const gaps = latestFirst.slice(1).map((time, at) => latestFirst[at] - time);
  return gaps.length < 2 ? null : Math.round(gaps.sort((a, b) => a - b)[gaps.length >> 1]);
}

/** Counts the fates of each host's pages. */
export class HostCounter {
  readonly #byHost = new Map<string, HostCounts>();

  add(fate: Fate): void {
    const { page, drop } = fate;
    const counts = this.#countsOf(hostOf(page.url));
    counts.urls++;
    if (!drop) counts.exported++;
    const column = page.status === 'pending' ? 'waiting' : troubleOf(fate)?.trouble;
    if (column) counts[column] = (counts[column] ?? 0) + 1;
    for (const optOut of page.opt_outs ?? []) counts.optOuts.add(optOut);
    if (drop?.reason === 'opt-out') for (const optOut of drop.detail?.split(', ') ?? []) counts.optOuts.add(optOut);
    const wasRequested = !page.source && page.reason !== 'robots' && page.reason !== 'blocked-address';
    if (wasRequested && page.attempted_at !== undefined) counts.latest.offer(page.attempted_at);
  }

  /** Every host, those with most URLs first. The opt-outs of single exported pages are only in the statistics. */
  rows(statistics: Statistics): HostRow[] {
    for (const entry of Object.keys(statistics.host_opt_outs)) {
      const space = entry.lastIndexOf(' ');
      this.#byHost.get(entry.slice(0, space))?.optOuts.add(entry.slice(space + 1));
    }
    return Array.from(this.#byHost, ([host, { latest, optOuts, ...counts }]) => ({
      host: label(host),
      ...counts,
      gapMs: medianGap(latest.items),
      optOuts: [...optOuts].sort(),
    })).sort((a, b) => b.urls - a.urls || (a.host < b.host ? -1 : 1));
  }

  #countsOf(host: string): HostCounts {
    let counts = this.#byHost.get(host);
    if (!counts) {
      counts = { urls: 0, exported: 0, latest: new TopK<number>(PACED_REQUESTS, (a, b) => b - a), optOuts: new Set() };
      this.#byHost.set(host, counts);
    }
    return counts;
  }
}
