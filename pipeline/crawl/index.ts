import { writeConfig } from '../corpus/config.ts';
import type { RunResult } from '../library/types.ts';
import type { CrawlRun } from './context.ts';
import { type Counters, emptyCounters } from './counters.ts';
import type { Cap, FetchAll } from './fetch/fetch-all.ts';
import { rememberLandings } from './frontier/landings.ts';
import type { CrawlPass } from './frontier/merge-link.ts';
import { applyConfig, queueUnblocked } from './frontier/plan.ts';
import { ingestPaths } from './ingest/index.ts';
import { adviseOn, problemsOf } from './problems.ts';
import { settleLosses } from './recrawl/mass-delete.ts';
import { queueDue } from './recrawl/schedule.ts';
import { clearWithheld, noteWithheld, type Withheld } from './recrawl/withheld.ts';
import { accessGiven } from './seeds/access.ts';
import { DEQUEUED } from './state/lifecycle.ts';
import { withState } from './state/open.ts';
import type { State } from './state/state.ts';
import { publishPageList } from './store/publish-page-list.ts';

export interface CrawlTask {
  command: 'crawl' | 'recrawl' | 'ingest';
  /** The stored paths to read from disk. */
  paths: string[];
  fetchAll: FetchAll;
}

export type CrawlResult = NonNullable<RunResult['crawl']> & Pick<RunResult, 'problems'>;

async function rememberAccess(run: CrawlRun, counters: Counters): Promise<void> {
  const used = accessGiven(run.options).filter((name) =>
    name === 'allowNet' ? counters.usedAllowNet : counters.answered > 0,
  );
  const needs = [...new Set([...run.config.needs, ...used])];
  if (needs.length > run.config.needs.length) await writeConfig(run.layout, Object.assign(run.config, { needs }));
}

/** The one transaction after which a run is over, and the next has a new number. */
function completeRun({ layout, options }: CrawlRun, state: State, pass: CrawlPass): Promise<Withheld[]> {
  return state.transaction(async (transaction) => {
    if (options.allowMassDelete) clearWithheld(layout);
    const withheld = await noteWithheld(layout, await settleLosses(transaction, pass.number, options.allowMassDelete));
    // What a cap left of tonight's due pages is due again tomorrow.
    if (pass.nightly) {
      await transaction.updatePages(
        (eb) => eb.and([eb('queued', 'is not', null), eb('status', '=', 'fetched')]),
        DEQUEUED,
      );
    }
    await transaction.setMeta('run', String(pass.number + 1));
    return withheld;
  });
}

/** Fills `raw/` from the web and from disk. The only stage that uses the network or the database. */
export function crawl(run: CrawlRun, task: CrawlTask): Promise<CrawlResult> {
  const { layout } = run;
  const work = async (state: State): Promise<CrawlResult> => {
    const nightly = task.command === 'recrawl';
    const fetched = task.command !== 'ingest';
    const pass = { number: await state.runNumber(), startedAt: run.clock.now(), nightly };
    const counters = emptyCounters();

    await applyConfig(run, state, pass);
    const absent = await ingestPaths(run, state, pass, task.paths, counters);
    let cap: Cap = null;
    if (fetched) {
      await queueUnblocked(run, state, pass);
      if (nightly) await queueDue(run, state, pass);
      cap = await task.fetchAll(run, state, pass, counters).finally(() => rememberAccess(run, counters));
    }

    await rememberLandings(run, state);
    const ending = { fetched, nightly, counters, cap, absent, withheld: [] };
    await adviseOn(run, state, ending);
    const withheld = await completeRun(run, state, pass);
    await publishPageList(layout, state, run.sites);

    const { requests, stored, unchanged, failed } = counters;
    return {
      run: pass.number,
      requests,
      stored,
      unchanged,
      failed,
      problems: await problemsOf(run, state, { ...ending, withheld }),
    };
  };
  return withState(run, work, { mayStartOver: true });
}
