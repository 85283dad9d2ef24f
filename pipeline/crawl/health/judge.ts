import { sql } from 'kysely';
import { askedIn } from '../state/lifecycle.ts';
import type { HostHealthRow } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import { isDocument, isExpected, isFailing, isHealthy, wasServed } from './pages.ts';

/** So many documents must begin to fail in one run for their host to be down, while others are yet to be asked. */
export const LEAST_FAILED = 5;

/** A host's pages, counted after a run. */
interface Tally {
  /** Of those that the run asked for. */
  served: number;
  failing: number;
  /**
   * Those that did not fail in that way when they were last asked for. A sitemap, which is asked for every night and
   * often fails by itself, counts from its second failure.
   */
  newlyFailing: number;
  /** Documents that were healthy until this run, and those of them whose answer is not merely withheld. */
  newlyFailingDocuments: number;
  newlyFailedDocuments: number;
  /** Of all its pages. */
  healthy: number;
  expected: number;
  allFailing: number;
}

/** A host that served none of the pages that a run asked for. */
export interface UnservedHost {
  host: string;
  /** How many were asked for. */
  pages: number;
  /** An earlier run has found it down. */
  wasDown: boolean;
}

/** A withheld answer, or a redirect to a wall, looked good when it came. The history must show that it was not. */
async function markRefusedAnswers(state: State, run: number): Promise<void> {
  const refused = state.db.selectFrom('pages').select('url').where('run', '=', run).where(isFailing).where(isDocument);
  await state.db
    .updateTable('attempts')
    .set(({ selectFrom }) => {
      const page = selectFrom('pages').whereRef('pages.url', '=', 'attempts.url');
      return { reason: page.select('pages.reason'), detail: page.select('pages.detail') };
    })
    .where('url', 'in', refused)
    .where((eb) => eb.and({ run, method: 'GET' }).and('reason', 'is', null))
    .execute();
}

/** Counts the hosts that served nothing in this run, and those that were failing before it. */
async function tallyHosts(state: State, run: number): Promise<{ host: string; firstFailure: number; tally: Tally }[]> {
  const failsNow: PageFilter = (eb) => eb.and([eb('run', '=', run), isFailing(eb)]);
  const failureBefore = state.db
    .selectFrom('attempts')
    .select('attempts.reason')
    .where('attempts.url', '=', sql.ref<string>('pages.url'))
    .where('attempts.run', '<', run)
    .where('attempts.method', '=', 'GET')
    .orderBy('attempts.number', 'desc')
    .limit(1);
  const wasHealthy: PageFilter = (eb) => eb.and([failsNow(eb), isDocument(eb), eb(failureBefore, 'is', null)]);
  const isNewFailure: PageFilter = (eb) => eb('listing', '=', 0).and('reason', 'is distinct from', failureBefore);
  const isRepeatedListing: PageFilter = (eb) => eb('listing', '=', 1).and(failureBefore, 'is not', null);
  const filters: Record<keyof Tally, PageFilter> = {
    served: (eb) => eb.and([eb('run', '=', run), wasServed(eb)]),
    failing: failsNow,
    newlyFailing: (eb) => eb.and([failsNow(eb), eb.or([isNewFailure(eb), isRepeatedListing(eb)])]),
    newlyFailingDocuments: wasHealthy,
    newlyFailedDocuments: (eb) => eb.and([eb('status', '=', 'failed'), wasHealthy(eb)]),
    healthy: isHealthy,
    expected: isExpected,
    allFailing: isFailing,
  };
  const names = Object.keys(filters) as (keyof Tally)[];
  const unserved = state.db
    .selectFrom('pages')
    .select('host')
    .where(askedIn(run))
    .groupBy('host')
    .having((eb) => eb(eb.fn.countAll().filterWhere(wasServed), '=', 0));
  const rows = await state.db
    .selectFrom('pages')
    .select(({ fn }) => ['host', fn.min('attempted_at').filterWhere(failsNow).as('firstFailure')])
    .select(({ fn }) => names.map((name) => fn.countAll().filterWhere(filters[name]).as(name)))
    .where('host', 'in', unserved.union(state.db.selectFrom('host_health').select('host')))
    .groupBy('host')
    .execute();
  return rows.map((row) => ({
    host: row.host,
    firstFailure: row.firstFailure ?? Number.POSITIVE_INFINITY,
    tally: Object.fromEntries(names.map((name) => [name, Number(row[name])])) as Record<keyof Tally, number>,
  }));
}

/**
 * A few failures may be the pages' own, so they make a host only `suspect`, and the next run asks for some of its
 * healthy documents. Pages that were failing already, such as dead links that are tried again, prove nothing.
 */
function conditionOf(tally: Tally, before: HostHealthRow | undefined): HostHealthRow['condition'] | null {
  if (tally.served > 0 || tally.expected === 0 || tally.allFailing === 0) return null;
  if (tally.failing === 0) return before?.condition ?? null;
  const isProven = before ? tally.newlyFailingDocuments > 0 : tally.newlyFailedDocuments >= LEAST_FAILED;
  if (isProven || tally.healthy === 0) return 'down';
  return before?.condition ?? (tally.newlyFailing > 0 ? 'suspect' : null);
}

/** What failed with its host does not wait for `--retry-days`. */
async function retryAfterOutage(state: State, { host, failing_since }: HostHealthRow): Promise<void> {
  await state.updatePages(
    (eb) =>
      eb.and([
        eb.and({ host, status: 'failed' }),
        eb.or([eb('record', 'is not', null), eb('attempted_at', '>=', failing_since)]),
      ]),
    { changed: 1 },
  );
}

/** Brings `host_health` up to date, once the gate has had its say. Gives the failing hosts that this run asked. */
export async function judgeHosts(state: State, run: number): Promise<UnservedHost[]> {
  await markRefusedAnswers(state, run);
  const known = new Map((await state.db.selectFrom('host_health').selectAll().execute()).map((row) => [row.host, row]));
  const failing: HostHealthRow[] = [];
  const unserved: UnservedHost[] = [];
  for (const { host, firstFailure, tally } of await tallyHosts(state, run)) {
    const before = known.get(host);
    const condition = conditionOf(tally, before);
    if (condition === null) {
      if (before) await retryAfterOutage(state, before);
      continue;
    }
    failing.push({ host, condition, failing_since: Math.min(firstFailure, before?.failing_since ?? firstFailure) });
    if (tally.failing > 0) unserved.push({ host, pages: tally.failing, wasDown: before?.condition === 'down' });
  }
  await state.db.deleteFrom('host_health').execute();
  await state.put('host_health', failing);
  return unserved;
}
