import { DAY_MS } from '../../corpus/run/clock.ts';
import type { CrawlRun } from '../context.ts';
import { cappedSites } from '../fetch/budget.ts';
import type { CrawlPass } from '../frontier/merge-link.ts';
import { enqueued, isFetchable, PRIORITY } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';

/** Queues what is due tonight: listings and pages known to have changed first, then the longest unfetched. */
export async function queueDue(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  const { staleDays, retryDays, maxPages } = run.options;
  const daysAgo = (days: number): number => pass.startedAt - days * DAY_MS;
  const urgently = enqueued(pass.startedAt, PRIORITY.urgent);
  const isFree: PageFilter = (eb) => eb.and([isFetchable(eb), eb('queued', 'is', null)]);

  await state.updatePages(
    (eb) =>
      eb.and([isFree(eb), eb.or([eb('changed', '=', 1), eb.and([eb('listing', '=', 1), eb('run', 'is not', null)])])]),
    urgently,
  );
  if (run.sites.valuesOf('refresh').some((globs) => globs.length > 0)) {
    const matches = run.sites.globMatcher('refresh');
    await state.revisePages(
      (eb) => eb.and([isFree(eb), eb('status', 'in', ['fetched', 'failed'])]),
      (page) => (matches(page.url) || matches(page.requested ?? page.url) ? urgently : null),
    );
  }

  const due = state.db
    .selectFrom('pages')
    .select('url')
    .where(isFree)
    .where((eb) =>
      eb.or([
        eb.and([eb('status', '=', 'fetched'), eb('attempted_at', '<=', daysAgo(staleDays))]),
        eb.and([eb('status', '=', 'failed'), eb('attempted_at', '<=', daysAgo(retryDays))]),
      ]),
    );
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
