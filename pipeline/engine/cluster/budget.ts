import { sql } from 'kysely';
import { documentId } from '../../corpus/records/document.ts';
import { type Budget, localBudget } from '../../crawl/fetch/budget.ts';
import type { State } from '../../crawl/state/state.ts';

/** The row of `meta` that counts for the run, or for one site. A URL may be too long for a key. */
const nameOf = (siteUrl?: string): string => (siteUrl ? `pages-left ${documentId(siteUrl)}` : 'pages-left');

export function resetBudget(state: State, maxPages: number, siteUrl?: string): Promise<void> {
  return state.setMeta(nameOf(siteUrl), String(maxPages));
}

/** A cap on pages over all workers. What a killed worker had taken stays taken, so a run may end below its cap. */
export function sharedBudget(state: State, maxPages: number, siteUrl?: string): Budget {
  if (maxPages === 0) return localBudget(0);
  const name = nameOf(siteUrl);
  const add = async (change: number): Promise<boolean> => {
    const { numAffectedRows } = await sql`update meta set value = value::bigint + ${change}
      where name = ${name} and value::bigint + ${change} >= 0`.execute(state.db);
    return numAffectedRows === 1n;
  };
  return {
    take: () => add(-1),
    giveBack: async () => void (await add(1)),
    isSpent: async () => (await state.meta(name)) === '0',
  };
}
