import { rmSync } from 'node:fs';
import type { Problem } from '../corpus/run/problems.ts';
import type { CrawlRun } from './context.ts';
import { rememberLandings } from './frontier/landings.ts';
import { type Ending, problemsOf } from './problems.ts';
import { type Finding, recordLosses } from './recrawl/lost.ts';
import { revisePagesAt, type Withholding, withhold } from './recrawl/withhold.ts';
import { abandoned, DEQUEUED, wasReplaced } from './state/lifecycle.ts';
import type { State } from './state/state.ts';
import { publishPageList } from './store/publish-page-list.ts';

/** What the gate made of a run's changes. */
export interface Verdict {
  withheld: Map<string, Withholding>;
  /** Pages behind a wall, whose last good versions `--allow-mass-delete` lets go. */
  abandoned: string[];
  findings: Map<string, Finding>;
  problems: string[];
}

/** The options that decide what comes of a request. */
export type FetchSettings = Pick<CrawlRun['options'], 'maxBytes' | 'userAgent'> & { render: string | undefined };

async function fetchSettings({ options }: CrawlRun, state: State): Promise<FetchSettings> {
  return { maxBytes: options.maxBytes, userAgent: options.userAgent, render: await state.meta('render') };
}

/** Those of the last run that completed, and those of this one. */
export async function fetchSettingsSince(run: CrawlRun, state: State): Promise<[FetchSettings, FetchSettings]> {
  const now = await fetchSettings(run, state);
  return [JSON.parse((await state.meta('fetch settings')) ?? 'null') ?? now, now];
}

/** After this, the gate puts no change of an answer down to the user's options. */
export function forgetFetchSettings(state: State): Promise<void> {
  return state.setMeta('fetch settings', 'null');
}

export function isUnaltered(verdict: Verdict): boolean {
  return verdict.withheld.size + verdict.abandoned.length === 0;
}

/** The one transaction after which a run is over, and the next has a new number. */
async function settle(run: CrawlRun, state: State, ending: Ending, verdict: Verdict | null): Promise<Problem[]> {
  const { number, nightly } = ending.pass;
  if (verdict) {
    await withhold(state, number, verdict.withheld);
    await revisePagesAt(state, verdict.abandoned, abandoned);
  }
  await recordLosses(run, state, ending.pass, verdict?.findings ?? new Map());
  const problems = await problemsOf(run, state, ending, verdict);
  await state.updatePages(wasReplaced, { prior: null });
  // What a cap left of tonight's due pages is due again tomorrow.
  if (nightly) await state.updatePages((eb) => eb('queued', 'is not', null).and('status', '=', 'fetched'), DEQUEUED);
  await state.setMeta('fetch settings', JSON.stringify(await fetchSettings(run, state)));
  await state.setMeta('run', String(number + 1));
  return problems;
}

/** Makes a run's changes final, but for those that the gate withheld, and publishes the page list. Gives the problems. */
export function completeCrawl(run: CrawlRun, ending: Ending, verdict: Verdict | null): Promise<Problem[]> {
  const { layout } = run;
  return run.useState(async (state) => {
    const problems = await state.transaction((transaction) => settle(run, transaction, ending, verdict));
    rmSync(layout.proposedPages, { force: true });
    await rememberLandings(run, state);
    await publishPageList(layout, state, run.sites);
    return problems;
  });
}
