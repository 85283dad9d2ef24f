import type { Catalog } from '../../catalog/catalog.ts';
import { hostOf } from '../../catalog/facets.ts';
import { type Group, latestAttempts } from '../../catalog/pages.ts';
import type { Statistics } from '../statistics.ts';
import { label, TopK } from './bounds.ts';
import type { HostRow, Trouble, WarningHost } from './data.ts';
import { LastRequests } from './last-requests.ts';
import { ALWAYS_TOLD, isoTime, troubleOf } from './troubles.ts';

const PACED_REQUESTS = 21;

interface HostCounts {
  counts: Omit<HostRow, 'host' | 'gapMs' | 'optOuts'>;
  latest: TopK<number>;
  optOuts: Set<string>;
  requests: LastRequests;
  /** When the last page with each trouble was asked for. */
  troubledAt: Partial<Record<Trouble, number>>;
  downSince: number;
}

function dayOf(time: number): string | undefined {
  return isoTime(time)?.slice(0, 10);
}

/** The median, so that neither the first burst nor the hours between two runs count. */
function medianGap(latestFirst: number[]): number | null {
  const gaps = latestFirst.slice(1).map((time, at) => latestFirst[at] - time);
  return gaps.length < 2 ? null : Math.round(gaps.sort((a, b) => a - b)[gaps.length >> 1]);
}

/** Counts the fates of each host's pages. */
export class HostCounter {
  readonly #byHost = new Map<string, HostCounts>();
  #latestRun = 0;

  add(fate: Group, catalog: Catalog): void {
    const { page, drop, count } = fate;
    const host = this.#countsOf(hostOf(page.url));
    const { counts, optOuts, requests, troubledAt } = host;
    counts.urls += count;
    if (!drop) counts.exported += count;
    const trouble = troubleOf(fate)?.trouble;
    const part = trouble ?? (drop && (drop.reason === 'not-reached' ? 'waiting' : 'other'));
    if (part) counts[part] = (counts[part] ?? 0) + count;
    if (trouble) troubledAt[trouble] = Math.max(troubledAt[trouble] ?? 0, page.attempted_at ?? 0);
    requests.add(fate, trouble);
    this.#latestRun = Math.max(this.#latestRun, requests.run);
    host.downSince = page.host_down_since ?? host.downSince;
    for (const optOut of page.opt_outs ?? []) optOuts.add(optOut);
    if (drop?.reason === 'opt-out') for (const optOut of drop.detail?.split(', ') ?? []) optOuts.add(optOut);
    const wasRequested = !page.source && page.reason !== 'robots' && page.reason !== 'blocked-address';
    if (!wasRequested || page.attempted_at === undefined) return;
    for (const time of latestAttempts(catalog, fate, PACED_REQUESTS)) host.latest.offer(time);
  }

  /** The hosts that have a trouble. */
  *having(trouble: Trouble): Generator<WarningHost> {
    for (const [host, { counts, requests, troubledAt, downSince }] of this.#byHost) {
      const { urls, waiting = 0, [trouble]: count } = counts;
      if (!count) continue;
      yield {
        host: label(host),
        count,
        tried: urls - waiting,
        at: isoTime(troubledAt[trouble] ?? 0),
        lastRun: requests.summary(trouble, this.#latestRun),
        downSince: isoTime(downSince),
      };
    }
  }

  /** Every host, those with most URLs first. The opt-outs of single exported pages are only in the statistics. */
  rows(statistics: Statistics): HostRow[] {
    for (const entry of Object.keys(statistics.host_opt_outs)) {
      const space = entry.lastIndexOf(' ');
      this.#byHost.get(entry.slice(0, space))?.optOuts.add(entry.slice(space + 1));
    }
    return Array.from(this.#byHost, ([host, { counts, latest, optOuts, requests, downSince }]) => {
      const fresh = ALWAYS_TOLD.filter((trouble) => requests.run === this.#latestRun && requests.has(trouble));
      return {
        host: label(host),
        ...counts,
        asked: dayOf(requests.at),
        down: dayOf(downSince),
        fresh: fresh.length > 0 ? fresh : undefined,
        gapMs: medianGap(latest.items),
        optOuts: [...optOuts].sort(),
      };
    }).sort((a, b) => b.urls - a.urls || (a.host < b.host ? -1 : 1));
  }

  #countsOf(host: string): HostCounts {
    let counts = this.#byHost.get(host);
    if (!counts) {
      counts = {
        counts: { urls: 0, exported: 0 },
        latest: new TopK<number>(PACED_REQUESTS, (a, b) => b - a),
        optOuts: new Set(),
        requests: new LastRequests(),
        troubledAt: {},
        downSince: 0,
      };
      this.#byHost.set(host, counts);
    }
    return counts;
  }
}
