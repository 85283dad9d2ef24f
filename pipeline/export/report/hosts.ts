import { type PageEntry, readPageList } from '../../corpus/records/page-list.ts';
import type { Run } from '../../corpus/run/context.ts';
import { hostOf, type Statistics } from '../statistics.ts';
import { label, TopK } from './bounds.ts';
import type { HostRow } from './data.ts';

const PACED_REQUESTS = 21;

interface HostCounts extends Pick<HostRow, 'urls' | 'failed' | 'disallowed'> {
  latest: TopK<number>;
  optOuts: Set<string>;
}

/** The median, so that neither the first burst nor the hours between two runs count. */
function medianGap(latestFirst: number[]): number | null {
  const gaps = latestFirst.slice(1).map((time, at) => latestFirst[at] - time);
  return gaps.length < 2 ? null : Math.round(gaps.sort((a, b) => a - b)[gaps.length >> 1]);
}

function count(counts: HostCounts, page: PageEntry): void {
  counts.urls++;
  if (page.status === 'failed') counts.failed++;
  if (page.reason === 'robots') counts.disallowed++;
  for (const optOut of page.opt_outs ?? []) counts.optOuts.add(optOut);
  const wasRequested = !page.source && page.reason !== 'robots' && page.reason !== 'blocked-address';
  if (wasRequested && page.attempted_at !== undefined) counts.latest.offer(page.attempted_at);
}

/**
 * Every host, those with most URLs first. The page list has only the opt-outs of a whole site:
 * those of single pages come from the exported documents, and in `refused` from the dropped ones.
 */
export async function hostRows(
  { layout, signal }: Run,
  statistics: Statistics,
  refused: Iterable<string>,
): Promise<HostRow[]> {
  const byHost = new Map<string, HostCounts>();
  for await (const pages of readPageList(layout)) {
    signal.throwIfAborted();
    for (const page of pages) {
      const host = hostOf(page.url);
      let counts = byHost.get(host);
      if (!counts) {
        const latest = new TopK<number>(PACED_REQUESTS, (a, b) => b - a);
        counts = { urls: 0, failed: 0, disallowed: 0, latest, optOuts: new Set() };
        byHost.set(host, counts);
      }
      count(counts, page);
    }
  }
  for (const entry of [...Object.keys(statistics.host_opt_outs), ...refused]) {
    const space = entry.lastIndexOf(' ');
    byHost.get(entry.slice(0, space))?.optOuts.add(entry.slice(space + 1));
  }
  return Array.from(byHost, ([host, { latest, optOuts, ...counts }]) => ({
    host: label(host),
    ...counts,
    exported: statistics.hosts[host] ?? 0,
    gapMs: medianGap(latest.items),
    optOuts: [...optOuts].sort(),
  })).sort((a, b) => b.urls - a.urls || (a.host < b.host ? -1 : 1));
}
