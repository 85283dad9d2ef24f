// An errand is a short round of fetching beside the crawl's own. It goes through the frontier, so it is as polite as any
// fetching, and a cluster's workers do it too.

import { sql } from 'kysely';
import type { CrawlRun } from '../context.ts';
import type { Counters } from '../counters.ts';
import type { CrawlPass } from '../frontier/merge-link.ts';
import { isDocument } from '../health/pages.ts';
import { revisePagesAt } from '../recrawl/withhold.ts';
import { DEQUEUED, enqueued, isFetchable, PRIORITY } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';
import type { FetchAll } from './fetch-all.ts';

/** The share of `--max-time` that may go to origins on which no page is due. */
const POLICY_TIME_SHARE = 1 / 4;
/** For so long witnesses may be asked after `--max-time`. */
const WITNESS_MINUTES = 1;
const BATCH_PAGES = 1024;
/** So many pages are read before the rest of an origin is skipped. */
const SKIP_PAGES = 16;

export interface Errand {
  run: CrawlRun;
  state: State;
  pass: CrawlPass;
  counters: Counters;
  fetchAll: FetchAll;
}

const isErrand: PageFilter = (eb) => eb('queued', 'is not', null).and('priority', '<', 0);

/** Also for the errands that a killed run has left. */
export async function dropErrands(state: State): Promise<void> {
  await state.updatePages(isErrand, DEQUEUED);
  await state.showOnlyErrands(false);
}

/** Fetches the errands that are queued, and no other page. `maxTime` counts from now. */
async function runErrands({ run, state, pass, counters, fetchAll }: Errand, maxTime: number): Promise<void> {
  await state.showOnlyErrands(true);
  const options = { ...run.options, maxPages: 0, maxTime };
  await fetchAll({ ...run, options }, state, { ...pass, startedAt: run.clock.now() }, counters);
}

/** For each origin that has a document, the first of them. */
async function firstDocuments(state: State): Promise<Map<string, string>> {
  const first = new Map<string, string>();
  for (let after = ''; ; ) {
    const pages = await state.pagesAfter(after, isDocument, SKIP_PAGES);
    for (const { url } of pages) if (!first.has(new URL(url).origin)) first.set(new URL(url).origin, url);
    if (pages.length < SKIP_PAGES) return first;
    // `0` follows `/`, so this sorts after all other pages of the last one's origin.
    after = `${pages[pages.length - 1].url.split('/', 3).join('/')}0`;
  }
}

/** For each origin that has a document and nothing queued, one of its pages. */
async function idleOrigins(state: State): Promise<Map<string, string>> {
  // SQL cannot parse a URL. This groups a host's pages by scheme, and by port if they name one.
  const start = sql<string>`case when substr(url, 1, 9 + length(host)) like '%' || host || ':%'
    then substr(url, 1, 14 + length(host)) else substr(url, 1, 5) end`;
  const busy = state.db
    .selectFrom('pages')
    .select(({ fn }) => fn.min('url').as('url'))
    .where(isFetchable)
    .where('queued', 'is not', null)
    .groupBy([start, 'host']);
  const idle = await firstDocuments(state);
  for await (const { url } of busy.stream(BATCH_PAGES)) idle.delete(new URL(url).origin);
  return idle;
}

/**
 * Reads robots.txt and tdmrep.json of the origins on which no page is due, so that a new opt-out holds from tonight.
 * Under a cap, those that have waited longest go first.
 */
export async function readIdlePolicies(errand: Errand): Promise<void> {
  const { run, state } = errand;
  const { maxPages, maxTime } = run.options;
  const idle = await idleOrigins(state);
  if (idle.size === 0) return;
  const readAt = new Map<string, number>();
  for (const { origin, read_at } of await state.db.selectFrom('hosts').select(['origin', 'read_at']).execute())
    readAt.set(origin, read_at);
  const since = (origin: string): number => readAt.get(origin) ?? 0;
  const origins = [...idle.keys()].sort((a, b) => since(a) - since(b)).slice(0, maxPages || undefined);
  await state.transaction((transaction) =>
    revisePagesAt(
      transaction,
      origins.map((origin) => idle.get(origin) as string),
      (page) => ({ ...page, ...enqueued(since(new URL(page.url).origin), PRIORITY.policy) }),
    ),
  );
  await runErrands(errand, maxTime * POLICY_TIME_SHARE);

  // An origin that did not answer has had its turn too, or the dead ones would take every night's.
  const unreached = new Set<string>();
  const left = await state.db.selectFrom('pages').select(['url', 'host_queue']).where(isErrand).execute();
  for (const { url, host_queue } of left) if (!errand.counters.givenUp.has(host_queue)) unreached.add(url);
  const reached = origins.filter((origin) => !unreached.has(idle.get(origin) as string));
  for (let start = 0; start < reached.length; start += BATCH_PAGES) {
    const batch = reached.slice(start, start + BATCH_PAGES);
    await state.db.updateTable('hosts').set({ read_at: run.clock.now() }).where('origin', 'in', batch).execute();
  }
  await dropErrands(state);
}

/** Asks for these documents, also after a cap has ended the crawl. */
export async function fetchWitnesses(errand: Errand, urls: string[]): Promise<void> {
  const { run, state, pass, counters, fetchAll } = errand;
  const { maxPages, maxTime } = run.options;
  await state.transaction((transaction) =>
    revisePagesAt(transaction, urls, (page) => ({ ...page, ...enqueued(pass.startedAt, PRIORITY.witness) })),
  );
  // Under a cap, what new pages they link to is left for the next run.
  if (maxPages + maxTime > 0) await runErrands(errand, maxTime && WITNESS_MINUTES);
  else await fetchAll(run, state, pass, counters);
  await dropErrands(state);
}
