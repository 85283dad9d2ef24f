import { writeConfig } from '../corpus/config.ts';
import type { Run } from '../corpus/run/context.ts';
import { emptyTally, type Tally } from './counters.ts';
import type { Cap, FetchAll } from './fetch/fetch-all.ts';
import type { RunFacts } from './frontier/merge-link.ts';
import { applyConfig, queueUnblocked } from './frontier/plan.ts';
import { ingestPaths } from './ingest/index.ts';
import { adviseOn, problemsOf } from './problems.ts';
import { settleLosses } from './recrawl/mass-delete.ts';
import { queueDue } from './recrawl/schedule.ts';
import { clearHeld, type Held, noteHeld } from './recrawl/withheld.ts';
import { accessGiven } from './seeds/access.ts';
import { withState } from './state/open.ts';
import type { State } from './state/state.ts';
import { publishPages } from './store/publish-page-list.ts';

export interface CrawlTask {
  command: 'crawl' | 'recrawl' | 'ingest';
  /** The stored paths to read from disk. */
  paths: string[];
  fetchAll: FetchAll;
}

export interface CrawlResult {
  run: number;
  requests: number;
  /** Pages that were new or had new bytes, that had not, and that could not be had. */
  stored: number;
  unchanged: number;
  failed: number;
  problems: string[];
}

async function rememberAccess(run: Run, tally: Tally): Promise<void> {
  const used = accessGiven(run.options).filter((name) =>
    name === 'allowNet' ? tally.usedAllowNet : tally.answered > 0,
  );
  const needs = [...new Set([...run.config.needs, ...used])];
  if (needs.length > run.config.needs.length) await writeConfig(run.layout, Object.assign(run.config, { needs }));
}

/** The one transaction after which a run is over, and the next has a new number. */
function completeRun({ layout, options }: Run, state: State, facts: RunFacts): Promise<Held[]> {
  return state.transaction(async (transaction) => {
    if (options.allowMassDelete) clearHeld(layout);
    const held = await noteHeld(layout, await settleLosses(transaction, facts.number, options.allowMassDelete));
    // What a cap left of tonight's due pages is due again tomorrow.
    if (facts.nightly) {
      await transaction.updatePages((eb) => eb.and([eb('queued', 'is not', null), eb('status', '=', 'fetched')]), {
        queued: null,
      });
    }
    await transaction.setMeta('run', String(facts.number + 1));
    return held;
  });
}

/** Fills `raw/` from the web and from disk. The only stage that uses the network or the database. */
export function crawl(run: Run, task: CrawlTask): Promise<CrawlResult> {
  const { options, layout } = run;
  const work = async (state: State): Promise<CrawlResult> => {
    const [nightly, fetched] = [task.command === 'recrawl', task.command !== 'ingest'];
    const facts = { number: await state.runNumber(), startedAt: run.clock.now(), maxDepth: options.depth, nightly };
    const tally = emptyTally();

    await applyConfig(run, state, facts);
    const absent = await ingestPaths(run, state, facts, task.paths, tally);
    let cap: Cap = null;
    if (fetched) {
      await queueUnblocked(run, state, facts);
      if (nightly) await queueDue(run, state, facts);
      cap = await task.fetchAll(run, state, facts, tally).finally(() => rememberAccess(run, tally));
    }

    const ending = { fetched, nightly, tally, cap, absent, held: [] };
    await adviseOn(run, state, ending);
    const held = await completeRun(run, state, facts);
    await publishPages(layout, state, options.depth);

    const { requests, stored, unchanged, failed } = tally;
    return {
      run: facts.number,
      requests,
      stored,
      unchanged,
      failed,
      problems: await problemsOf(run, state, { ...ending, held }),
    };
  };
  return withState(run, work, { mayStartOver: true });
}
