import { writeConfig } from '../corpus/config.ts';
import type { CrawlRun } from './context.ts';
import { type Counters, emptyCounters } from './counters.ts';
import { dropErrands, fetchWitnesses, readIdlePolicies } from './fetch/errands.ts';
import type { Cap, FetchAll } from './fetch/fetch-all.ts';
import { barFormerTargets, endDetours } from './frontier/detours.ts';
import { rememberLandings } from './frontier/landings.ts';
import type { CrawlPass } from './frontier/merge-link.ts';
import { applyConfig, queueUnblocked, settleFrontier } from './frontier/plan.ts';
import { queueProbes } from './health/probes.ts';
import { adviseOn, type Ending, type Ingested } from './problems.ts';
import { keepWalledPages } from './recrawl/logins.ts';
import { noticeMoves } from './recrawl/moves.ts';
import { forgetFutureTimes, queueDue } from './recrawl/schedule.ts';
import { accessGiven, adviseOnAccess } from './seeds/access.ts';
import { withState } from './state/open.ts';
import type { State } from './state/state.ts';
import { announceCuts } from './traps/cuts.ts';

export interface CrawlTask {
  command: 'crawl' | 'recrawl' | 'ingest';
  /** The stored paths to read from disk. */
  paths: string[];
  fetchAll: FetchAll;
  /** These two are of `ingest/`, which stands on the crawl's state and store. */
  followMoves(run: CrawlRun, state: State, task: CrawlTask): Promise<string[]>;
  ingestPaths(run: CrawlRun, state: State, pass: CrawlPass, paths: string[], counters: Counters): Promise<Ingested>;
}

async function rememberAccess(run: CrawlRun, counters: Counters): Promise<void> {
  const used = accessGiven(run.options).filter((name) =>
    name === 'allowNet' ? counters.usedAllowNet : counters.answered > 0,
  );
  const needs = [...new Set([...run.config.needs, ...used])];
  if (needs.length > run.config.needs.length) await writeConfig(run.layout, Object.assign(run.config, { needs }));
}

/** What follows on any round of fetching, before the gate looks at its answers. */
async function sortOutAnswers(run: CrawlRun, state: State, pass: CrawlPass): Promise<void> {
  await endDetours(run, state, pass.number);
  if (await barFormerTargets(state)) await settleFrontier(run, state, pass);
  await keepWalledPages(run, state, pass.number);
}

/** Asks for some more documents, by which the gate can tell a host's bad night from the loss of a few pages. */
export function askWitnesses(run: CrawlRun, task: CrawlTask, ending: Ending, urls: string[]): Promise<void> {
  const { pass, counters } = ending;
  return withState(run, async (state) => {
    await fetchWitnesses({ run, state, pass, counters, fetchAll: task.fetchAll }, urls);
    await sortOutAnswers(run, state, pass);
  });
}

/**
 * Fills `raw/` from the web and from disk. The only stage that uses the network or the database. The later stages see
 * nothing of it until `completeCrawl`.
 */
export function crawl(run: CrawlRun, task: CrawlTask): Promise<Ending> {
  const work = async (state: State): Promise<Ending> => {
    const nightly = task.command === 'recrawl';
    const fetched = task.command !== 'ingest';
    const pass = { number: await state.runNumber(), startedAt: run.clock.now(), nightly };
    const counters = emptyCounters();

    await dropErrands(state);
    const paths = await task.followMoves(run, state, task);
    await applyConfig(run, state, pass);
    const ingested = await task.ingestPaths(run, state, pass, paths, counters);
    let cap: Cap = null;
    if (fetched) {
      adviseOnAccess(run);
      await forgetFutureTimes(run, state, pass);
      await queueUnblocked(run, state, pass);
      if (nightly) await queueDue(run, state, pass);
      await queueProbes(state, pass);
      if (nightly) await readIdlePolicies({ run, state, pass, counters, fetchAll: task.fetchAll });
      cap = await task.fetchAll(run, state, pass, counters).finally(() => rememberAccess(run, counters));
      await sortOutAnswers(run, state, pass);
      await noticeMoves(run, state, pass.number);
      await announceCuts(run, state, pass.number);
    }

    await rememberLandings(run, state);
    const ending = { pass, fetched, counters, cap, ...ingested, paths };
    await adviseOn(run, state, ending);
    return ending;
  };
  return withState(run, work, { mayStartOver: true });
}
