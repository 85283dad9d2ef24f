// A seed's redirect widens the scope. If the seed was a page, and says that its redirect is only for the time being,
// that is a detour: the seed is asked for every night, and what the detour let in leaves when it ends.

import type { Response } from '../../web/client/index.ts';
import { isPermanent } from '../../web/status.ts';
import type { CrawlRun } from '../context.ts';
import { barred, isFetchable, wasReplaced } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { Scope } from './scope.ts';

/** Whether an answer that redirects is a detour. */
export function isDetour(page: PageRow, { status }: Response, scope: Scope): boolean {
  const isEntryPoint = scope.isSeedOrLanding(page) || page.detour === 1;
  return isEntryPoint && page.first_run !== null && !isPermanent(status);
}

/** Shuts out the pages that were in the scope only by a detour which has ended in this run. */
export async function endDetours(run: CrawlRun, state: State, number: number): Promise<void> {
  const isBack: PageFilter = (eb) => eb.and({ detour: 1, run: number, status: 'fetched', reason: null });
  if ((await state.countPages(isBack)) === 0) return;
  const scope = await Scope.load(state, run.sites);
  const seeds = state.db.selectFrom('pages').select('seed').where(isBack);
  await state.revisePages(
    (eb) => eb.and([isFetchable(eb), eb('seed', 'in', seeds), eb('listing', '=', 0), eb('url', '!=', eb.ref('seed'))]),
    (page) => (page.detour === 1 || scope.admits(new URL(page.url)) ? null : barred('out-of-scope')),
  );
  await state.updatePages(isBack, { detour: 0 });
}

/**
 * Shuts out the pages that were found through the redirect of a former document which is a page again. Says whether
 * there were any. Their hosts' links are then to be taken again, which lets in those that are also linked to.
 */
export async function barFormerTargets(state: State): Promise<boolean> {
  const hasReturned: PageFilter = (eb) =>
    eb.and([wasReplaced(eb), eb('record', 'is not', null), eb('prior', 'like', '%"record":null%')]);
  if (!(await state.hasPage(hasReturned))) return false;
  const returned = state.db.selectFrom('pages').select('url').where(hasReturned);
  const isFormerTarget: PageFilter = (eb) =>
    eb.and([
      isFetchable(eb),
      eb('via', 'in', returned),
      eb('hops', '>', 0),
      eb('url', 'not in', returned),
      eb('record', 'is not', null),
    ]);
  if ((await state.countPages(isFormerTarget)) === 0) return false;
  const hosts = state.db.selectFrom('pages').select('host').where(isFormerTarget);
  await state.transaction(async (transaction) => {
    await transaction.updatePages(
      (eb) => eb('host', 'in', hosts).and('links_depth', 'is not', null).and('listing', '=', 0),
      { links_stale: 1 },
    );
    await transaction.updatePages(isFormerTarget, barred('out-of-scope'));
  });
  return true;
}
