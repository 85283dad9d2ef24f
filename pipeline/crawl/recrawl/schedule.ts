import { PAGE_STATUSES, type PageStatus } from '../../corpus/records/reasons.ts';
import { DAY_MS } from '../../corpus/run/clock.ts';
import type { CrawlRun } from '../context.ts';
import { cappedSites } from '../fetch/budget.ts';
import type { CrawlPass } from '../frontier/merge-link.ts';
import { enqueued, isEntryPoint, isFetchable, PRIORITY } from '../state/lifecycle.ts';
import { matchingAny, type PageFilter, type State } from '../state/state.ts';
import { isDueAsLost, isLost, isNewlyLost } from './lost.ts';

/** The clocks of a cluster's machines may differ a little, and a clock may be set back a little. */
const CLOCK_SLACK_MS = 3_600_000;

/**
 * A time in the future was written by a run whose clock was ahead, and says nothing about when that was. So such a page
 * is due, and such a pause is over.
 */
export async function forgetFutureTimes(run: CrawlRun, state: State, { startedAt }: CrawlPass): Promise<void> {
  const future = startedAt + CLOCK_SLACK_MS;
  const { db } = state;
  await db
    .deleteFrom('pauses')
    .where('until', '>', future + DAY_MS)
    .execute();
  await db.updateTable('hosts').set({ read_at: 0 }).where('read_at', '>', future).execute();
  const columns = ['attempted_at', 'checked_at', 'queued', 'lost_at'] as const;
  const isAhead = (column: (typeof columns)[number]): PageFilter => {
    // The index of `attempted_at` starts with the status.
    return (eb) => eb.and([eb(column, '>', future), eb('source', 'is', null), eb('status', 'in', PAGE_STATUSES)]);
  };
  const ahead = await state.countPages(matchingAny(columns.map(isAhead)));
  if (ahead === 0) return;
  for (const column of columns) await state.updatePages(isAhead(column), { [column]: 0 });
  const message = `${ahead} pages were last asked for at a time that lies in the future. A clock is or was wrong, so they are due now.`;
  run.emit({ type: 'notice', code: 'clock', message });
}

/** Queues what is due tonight: listings and pages known to have changed first, then the longest unfetched. */
export async function queueDue(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  const { staleDays, retryDays, maxPages } = run.options;
  const daysAgo = (days: number): number => pass.startedAt - days * DAY_MS;
  const urgently = enqueued(pass.startedAt, PRIORITY.urgent);
  const isFree: PageFilter = (eb) => eb.and([isFetchable(eb), eb('queued', 'is', null)]);

  const isListing: PageFilter = (eb) => eb('listing', '=', 1).and('run', 'is not', null);
  const isUrgent = matchingAny([(eb) => eb('changed', '=', 1), (eb) => eb('detour', '=', 1), isListing, isNewlyLost]);
  await state.updatePages((eb) => eb.and([isUrgent(eb), isFree(eb)]), urgently);
  if (run.sites.valuesOf('refresh').some((globs) => globs.length > 0)) {
    const matches = run.sites.globMatcher('refresh');
    await state.revisePages(
      (eb) => eb.and([isFree(eb), eb.or([eb('status', 'in', ['fetched', 'failed', 'gone']), isLost(eb)])]),
      (page) => (matches(page.url) || matches(page.requested ?? page.url) ? urgently : null),
    );
  }

  const askedBy = (status: PageStatus, time: number): PageFilter => {
    return (eb) => eb.and({ status, source: null }).and('attempted_at', '<=', time);
  };
  // All else is found from the entry points, so they are never given up.
  const isDeadEnd: PageFilter = (eb) => eb.and([isEntryPoint(eb), eb('target', 'is', null)]);
  const isDue = matchingAny([
    askedBy('fetched', daysAgo(staleDays)),
    askedBy('failed', daysAgo(retryDays)),
    (eb) => eb.and([isLost(eb), eb.or([isDueAsLost(pass.startedAt, retryDays)(eb), isDeadEnd(eb)])]),
    (eb) => eb.and([eb('status', '=', 'gone'), eb('reason', 'is not', null), isDeadEnd(eb)]),
  ]);
  const due = state.db.selectFrom('pages').select('url').where(isDue).where(isFree);
  // Hosts go side by side, so under a cap only the oldest may be queued at all. But the oldest might all be of one
  // site with a cap of its own, and then the others would never get a turn.
  const takesOldest = maxPages > 0 && cappedSites(run.sites).length === 0;
  const urgent = await state.countPages((eb) =>
    eb.and([eb('queued', 'is not', null), eb('priority', '=', PRIORITY.urgent), eb('listing', '=', 0)]),
  );
  const taken = takesOldest ? due.orderBy('attempted_at').limit(Math.max(0, maxPages - urgent)) : due;
  await state.db
    .updateTable('pages')
    .set((eb) => ({ queued: eb.ref('attempted_at') }))
    .where('url', 'in', taken)
    .execute();

  // Judging a page again costs no request but the one for robots.txt.
  const asked = state.db.selectFrom('pages').select('host').where('queued', 'is not', null);
  const outdated = state.db
    .selectFrom('hosts')
    .select('host')
    .where('read_at', '<=', daysAgo(Math.min(1, staleDays)));
  await state.updatePages(
    (eb) =>
      eb.and([isFree(eb), eb('reason', '=', 'robots'), eb.or([eb('host', 'in', asked), eb('host', 'in', outdated)])]),
    enqueued(pass.startedAt),
  );
}
