import { sql } from 'kysely';
import { type Budget, localBudget } from '../../crawl/fetch/budget.ts';
import type { State } from '../../crawl/state/state.ts';

const NAME = 'pages-left';

export function resetBudget(state: State, maxPages: number): Promise<void> {
  return state.setMeta(NAME, String(maxPages));
}

/** `--max-pages` over all workers. What a killed worker had taken stays taken, so a run may end below its cap. */
export function sharedBudget(state: State, maxPages: number): Budget {
  if (maxPages === 0) return localBudget(0);
  const add = async (change: number): Promise<boolean> => {
    const { numAffectedRows } = await sql`update meta set value = value::bigint + ${change}
      where name = ${NAME} and value::bigint + ${change} >= 0`.execute(state.db);
    return numAffectedRows === 1n;
  };
  return {
    take: () => add(-1),
    giveBack: async () => void (await add(1)),
    isSpent: async () => (await state.meta(NAME)) === '0',
  };
}
