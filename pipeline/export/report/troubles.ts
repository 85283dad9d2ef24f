import type { Fate, Group } from '../../catalog/pages.ts';
import { isWithheld } from '../../corpus/records/page-list.ts';
import type { Reason, ReasonCounts } from '../../corpus/records/reasons.ts';
import type { Trouble, Warning, WarningHost } from './data.ts';
import { isNotable } from './notable.ts';

const NAMED_HOSTS = 3;
/** A few dead links are ordinary even on a small host, unless they are most of it. */
const FEW_URLS = 5;

/** These get a warning for a single page. The others are ordinary until they take a notable share. */
export const ALWAYS_TOLD: readonly Trouble[] = ['withheld', 'failed', 'walled'];
const TROUBLES: readonly Trouble[] = [...ALWAYS_TOLD, 'gone', 'refused', 'disallowed', 'empty'];

const TROUBLE_OF_DROP: Partial<Record<Reason, Trouble>> = {
  gone: 'gone',
  'soft-404': 'gone',
  'too-large': 'refused',
  'unsupported-type': 'refused',
  'out-of-scope': 'refused',
  trap: 'refused',
  robots: 'disallowed',
  'too-short': 'empty',
  unrendered: 'empty',
  unreadable: 'empty',
};

/** What went wrong with a page, if anything did. One that failed or is withheld may be exported all the same. */
export function troubleOf({ page, drop }: Fate): { trouble: Trouble; reason: Reason } | null {
  // The user's own seeds and options shut a barred page out.
  if (page.barred) return null;
  if (page.reason && isWithheld(page)) return { trouble: 'withheld', reason: page.reason };
  if (page.reason && page.status === 'failed')
    return { trouble: page.reason === 'blocked-page' ? 'walled' : 'failed', reason: page.reason };
  const trouble = drop && TROUBLE_OF_DROP[drop.reason];
  return trouble ? { trouble, reason: drop.reason } : null;
}

/** A time of 0 is not known. */
export function isoTime(time: number): string | null {
  return time > 0 ? new Date(time).toISOString() : null;
}

function isHitHard({ count, tried }: WarningHost): boolean {
  return isNotable(count, tried) && (count >= FEW_URLS || count > tried / 2);
}

/** The hosts to name in a warning: first those that are down, then those that it hits hard, then by their counts. */
function hostsToName(trouble: Trouble, hosts: Iterable<WarningHost>): WarningHost[] {
  const rank = (host: WarningHost): number => (host.downSince ? 2 : Number(isHitHard(host)));
  return [...hosts]
    .filter((host) => ALWAYS_TOLD.includes(trouble) || isHitHard(host))
    .sort((a, b) => rank(b) - rank(a) || b.count - a.count || (a.host < b.host ? -1 : 1));
}

/** Counts the troubles of the whole corpus, and decides which deserve a warning. */
export class TroubleCounter {
  readonly #counts = new Map(TROUBLES.map((trouble) => [trouble, { at: 0, exported: 0, reasons: {} as ReasonCounts }]));
  #tried = 0;

  add(fate: Group): void {
    if (fate.page.status !== 'pending') this.#tried += fate.count;
    const found = troubleOf(fate);
    const counts = found && this.#counts.get(found.trouble);
    if (!counts) return;
    counts.reasons[found.reason] = (counts.reasons[found.reason] ?? 0) + fate.count;
    if (!fate.drop) counts.exported += fate.count;
    counts.at = Math.max(counts.at, fate.page.attempted_at ?? 0);
  }

  warnings(hostsWith: (trouble: Trouble) => Iterable<WarningHost>): Warning[] {
    return [...this.#counts].flatMap(([trouble, { at, exported, reasons: byReason }]) => {
      const reasons = (Object.entries(byReason) as Warning['reasons']).sort(([, a], [, b]) => b - a);
      const count = reasons.reduce((sum, [, part]) => sum + part, 0);
      const hosts = hostsToName(trouble, hostsWith(trouble));
      if (hosts.length === 0 && !isNotable(count, this.#tried)) return [];
      const named = hosts.slice(0, NAMED_HOSTS);
      return {
        trouble,
        count,
        at: isoTime(at),
        exported,
        reasons,
        hosts: named,
        moreHosts: hosts.length - named.length,
      };
    });
  }
}
