import { runMigrations } from 'bullmq';
import type { Layout } from '../../corpus/files/layout.ts';
import type { Clock } from '../../corpus/run/clock.ts';
import type { ProgressEvent } from '../../corpus/run/events.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { VERSION } from '../../corpus/version.ts';
import { cappedSites } from '../../crawl/fetch/budget.ts';
import { deadlineOf } from '../../crawl/fetch/fetch-all.ts';
import { migrateState } from '../../crawl/state/migrations.ts';
import type { PluginRecord } from '../../plugins/record.ts';
import type { Engine } from '../index.ts';
import { resetBudget } from './budget.ts';
import { connectFirst, patience } from './connection.ts';
import { ClusterExecutor, type UnitQueue } from './executor.ts';
import { type FetchQueue, SharedFetching } from './fetch-all.ts';
import { claimState, homeOf } from './home.ts';
import { QUEUES } from './jobs.ts';
import { Locks } from './locks.ts';
import { moveState } from './move.ts';
import { JobQueue } from './queue.ts';
import { fenceAll, openPostgresState } from './state.ts';

export interface ClusterCommand {
  layout: Layout;
  /** The corpus's name in the database, if it has one yet. */
  id: string | undefined;
  plugins: PluginRecord[];
  /** It runs its units itself. */
  alone: boolean;
  signal: AbortSignal;
  clock: Clock;
  /** Aborted to end the command, with the cause. */
  failure: AbortController;
  emit(event: ProgressEvent): void;
}

/** Makes a command the one writer of its corpus in the database, and gives it the workers there. */
export async function joinCluster(
  url: string,
  command: ClusterCommand,
  local: Engine,
): Promise<Engine & { id: string }> {
  const { layout, signal, clock, failure } = command;
  const warn: Notify = (code, message) => command.emit({ type: 'notice', code, message });
  const closing = new AbortController();
  const patiently = patience(AbortSignal.any([signal, closing.signal]), warn);

  const client = await connectFirst(url);
  const locks = new Locks(client);
  let id: string;
  try {
    await runMigrations(client);
    id = await homeOf(client, layout, command.id);
    await locks.lockCorpus(layout, id);
  } catch (error) {
    await locks.close();
    throw error;
  }
  locks.keep(url, layout, id, patiently, (error) => failure.abort(error));

  const state = openPostgresState(url, id);
  const origin = { version: VERSION, id, root: layout.root, plugins: [] };
  let deadline = Number.POSITIVE_INFINITY;
  const submitter = { url, origin, signal, clock, deadline: () => deadline, patiently, warn };
  const fetches: FetchQueue = new JobQueue(QUEUES.fetch, submitter);
  // Fetching needs only to know a plug-in's types, and runs none of its code.
  const plugins = command.plugins.map(({ sha256 }) => sha256);
  const units: UnitQueue = new JobQueue(QUEUES.units, { ...submitter, origin: { ...origin, plugins } });
  let isOurs = false;
  let hasBudget = false;

  return {
    id,
    executor: command.alone ? local.executor : new ClusterExecutor(units, submitter, local.executor),
    useState: (work) => patiently(() => work(state)),
    async fetchAll(run, _state, pass, counters) {
      // The crawl stage starts again after a broken connection, but the run has one cap.
      if (!hasBudget) {
        await resetBudget(state, run.options.maxPages);
        for (const { site, maxPages } of cappedSites(run.sites)) await resetBudget(state, maxPages, site.url);
      }
      hasBudget = true;
      deadline = deadlineOf(run, pass);
      return new SharedFetching(run, state, pass, counters, { queue: fetches, locks, patiently }).fetchAll();
    },
    async begin() {
      await Promise.all([fetches.ready(), units.ready()]);
      await claimState(state, layout, id);
      isOurs = true;
      await Promise.all([fetches.clear(), units.clear()]);
      await fenceAll(state, id);
      await migrateState(state);
      if (await moveState(layout, state)) warn('migrated', 'The state has moved from state.db into the database.');
    },
    async close() {
      if (closing.signal.aborted) return;
      closing.abort();
      // What cannot be withdrawn now is cleared by the next command.
      if (isOurs) await Promise.allSettled([fetches.withdraw(), units.withdraw()]);
      await Promise.all([locks.close(), state.close(), fetches.close(), units.close(), local.close()]);
    },
  };
}
