import { isWithheld } from '../../corpus/records/page-list.ts';
import type { Reason, ReasonCounts } from '../../corpus/records/reasons.ts';
import type { HostRow, Trouble, Warning } from './data.ts';
import type { Fate } from './fates.ts';
import { isNotable } from './notable.ts';

const NAMED_HOSTS = 3;
/** A few dead links are ordinary even on a small host, unless they are most of it. */
const FEW_URLS = 5;

/** These get a warning for a single page. The others are ordinary until they take a notable share. */
const ALWAYS_TOLD: readonly Trouble[] = ['withheld', 'failed', 'walled'];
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

/** The hosts to name in a warning: first those that it hits hard, and of those the ones with most such pages. */
function hostsWith(trouble: Trouble, hosts: HostRow[]): Warning['hosts'] {
  const isHitHard = ({ count, tried }: Warning['hosts'][number]): boolean =>
    isNotable(count, tried) && (count >= FEW_URLS || count > tried / 2);
  return hosts
    .map(({ host, urls, waiting = 0, [trouble]: count = 0 }) => ({ host, count, tried: urls - waiting }))
    .filter((host) => (ALWAYS_TOLD.includes(trouble) ? host.count > 0 : isHitHard(host)))
    .sort((a, b) => Number(isHitHard(b)) - Number(isHitHard(a)) || b.count - a.count);
}

/** Counts the troubles of the whole corpus, and decides which deserve a warning. */
export class TroubleCounter {
  readonly #counts = new Map(TROUBLES.map((trouble) => [trouble, { exported: 0, reasons: {} as ReasonCounts }]));
  #tried = 0;

  add(fate: Fate): void {
    if (fate.page.status !== 'pending') this.#tried++;
    const found = troubleOf(fate);
    const counts = found && this.#counts.get(found.trouble);
    if (!counts) return;
    counts.reasons[found.reason] = (counts.reasons[found.reason] ?? 0) + 1;
    if (!fate.drop) counts.exported++;
  }

  warnings(allHosts: HostRow[]): Warning[] {
    return [...this.#counts].flatMap(([trouble, { exported, reasons: byReason }]) => {
      const reasons = (Object.entries(byReason) as Warning['reasons']).sort(([, a], [, b]) => b - a);
      const count = reasons.reduce((sum, [, part]) => sum + part, 0);
      const hosts = hostsWith(trouble, allHosts);
      if (hosts.length === 0 && !isNotable(count, this.#tried)) return [];
      const named = hosts.slice(0, NAMED_HOSTS);
      return { trouble, count, exported, reasons, hosts: named, moreHosts: hosts.length - named.length };
    });
  }
}
