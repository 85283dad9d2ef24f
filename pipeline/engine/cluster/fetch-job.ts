import { lookup } from 'node:dns';
import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Job } from 'bullmq';
import { sql } from 'kysely';
import { layoutOf } from '../../corpus/files/layout.ts';
import type { Run } from '../../corpus/run/context.ts';
import type { ProgressEvent } from '../../corpus/run/events.ts';
import { emptyTally } from '../../crawl/counters.ts';
import type { Budget } from '../../crawl/fetch/budget.ts';
import { drain, type Fetching } from '../../crawl/fetch/fetch-loop.ts';
import { longestWaitMs, openNetwork } from '../../crawl/fetch/network.ts';
import { laneNamer } from '../../crawl/frontier/scope.ts';
import type { State } from '../../crawl/state/state.ts';
import type { Options } from '../../options/declarations.ts';
import { withDefaults } from '../../options/resolve.ts';
import { BURST } from '../../web/bucket.ts';
import { sharedBudget } from './budget.ts';
import { isConnectionLoss } from './connection.ts';
import type { FetchJob, FetchReport, Origin } from './jobs.ts';
import { lockedClock } from './locked-clock.ts';
import { isRecalled } from './locks.ts';
import { fence, openPostgresState } from './state.ts';

const LOOK_EVERY_MS = 200;
const LOOK_MS_A_LANE = 0.2;
const REPORT_EVERY_MS = 1000;
/** How long the requests of a job that is ending may take, before they are left to the next job. */
const GRACE_MS = 3000;
const MOST_NOTICES = 100;

/** What a worker brings to each of its fetch jobs. */
export interface Fetcher {
  url: string;
  lockMs: number;
  /** The worker's own, which outrank the job's. */
  options: Partial<Options>;
  /** Aborted when the worker is to stop. */
  signal: AbortSignal;
}

/** Another job may have asked these hosts a moment ago, so each first gets the rest that fills its bucket. */
async function restFirst({ run, state, network }: Fetching, lanes: string[]): Promise<void> {
  const { options, clock } = run;
  if (options.fast) return;
  const rest = (lane: string, seconds: number): void =>
    network.pacer.pause(lane, clock.now() + Math.min(seconds * 1000, longestWaitMs(options)));
  for (const lane of lanes) rest(lane, BURST / options.rate);
  const slow = await state.db
    .selectFrom('hosts')
    .select(['host', 'crawl_delay'])
    .where('crawl_delay', '>', 0)
    .execute();
  const laneOf = laneNamer(options.scope);
  for (const { host, crawl_delay } of slow) rest(laneOf(host), crawl_delay as number);
}

/** Again and again, those of a job's lanes that have queued pages: other jobs hand links over by queueing them. */
async function* busyLanes({ state, budget, tally, stop }: Fetching, lanes: string[]): AsyncGenerator<string[]> {
  while (!stop.signal.aborted && !(await budget.isSpent())) {
    const { rows } = await sql<{ name: string }>`select name from unnest(${lanes}::text[]) as name
      where (select 1 from pages where lane = name and queued is not null limit 1) = 1`.execute(state.db);
    yield rows.map(({ name }) => name).filter((lane) => !tally.givenUp.has(lane));
    await setTimeout(LOOK_EVERY_MS + lanes.length * LOOK_MS_A_LANE);
  }
}

/** A budget that is spent once `ending` aborts, so that no further page is begun. */
function until(ending: AbortSignal, budget: Budget): Budget {
  return {
    ...budget,
    take: async () => !ending.aborted && budget.take(),
    isSpent: async () => ending.aborted || budget.isSpent(),
  };
}

/** Resolves when the command recalls the job or dies, or when the worker is to stop. */
async function recall(state: State, id: string, stopping: AbortSignal, over: AbortSignal): Promise<void> {
  while (!stopping.aborted && !(await isRecalled(state, id)))
    await setTimeout(LOOK_EVERY_MS, undefined, { signal: over });
}

/** Fetches the pages of a job's lanes until it is recalled. Whatever it leaves undone stays queued for another job. */
export async function runFetchJob(
  job: Job<FetchJob & Origin>,
  corpus: Pick<Run, 'config' | 'executor'>,
  fetcher: Fetcher,
): Promise<FetchReport> {
  const { id, root, facts, lanes, needsProxy } = job.data;
  const name = job.id as string;
  const options = { ...withDefaults(job.data.options), ...fetcher.options };
  if (needsProxy && options.proxy === null) throw new Error('the command has --proxy, so each worker needs one too');

  const earlier = typeof job.progress === 'object' ? (job.progress as FetchReport) : { givenUp: [], notices: [] };
  const tally = { ...emptyTally(), ...earlier, givenUp: new Map(earlier.givenUp), hosts: [] as FetchReport['hosts'] };
  const report = (): FetchReport => ({ ...tally, givenUp: [...tally.givenUp] });
  const emit = (event: ProgressEvent): void => {
    if (event.type === 'crawl') tally.hosts = event.hosts;
    if (event.type === 'notice' && tally.notices.length < MOST_NOTICES)
      tally.notices = [...tally.notices, event.message];
  };

  const [ending, stop] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stop.signal);
  const clock = lockedClock(job, fetcher.lockMs, () => stop.abort());
  const state = openPostgresState(fetcher.url, id, name);
  const reporter = setInterval(
    () => stop.signal.aborted || job.updateProgress(report()).catch(() => {}),
    REPORT_EVERY_MS,
  );
  try {
    await fence(state, [name]);
    if (await isRecalled(state, name)) return report();
    void recall(state, name, fetcher.signal, stop.signal)
      .then(() => {
        ending.abort();
        return setTimeout(GRACE_MS, undefined, { signal: stop.signal });
      })
      // Without its connection the job can commit nothing more.
      .catch(() => {})
      .then(() => stop.abort());

    const run: Run = {
      ...corpus,
      layout: layoutOf(root),
      options,
      useState: (work) => work(state),
      clock,
      lookup,
      signal: stop.signal,
      emit,
    };
    const network = await openNetwork(run, state, stop.signal);
    const budget = until(ending.signal, sharedBudget(state, options.maxPages));
    const fetching = { run, state, facts, network, budget, tally, stop };
    try {
      await restFirst(fetching, lanes);
      const owned = new Set(lanes);
      await drain(fetching, busyLanes(fetching, lanes), (lane) => owned.has(lane));
    } finally {
      tally.usedAllowNet ||= network.client.guard.usedAllowance;
      await network.close();
    }
  } catch (error) {
    if (!isConnectionLoss(error)) throw error;
  } finally {
    stop.abort();
    clock.stop();
    clearInterval(reporter);
    await state.close();
  }
  return report();
}
