// `--drop-lines`. Which lines go depends on the documents that pass the filters, and who keeps one on those that are
// exported. Both may change once lines are gone, so the stages run again, for the parts that differ, until nothing does.

import type { CatalogRun } from '../../catalog/catalog.ts';
import { filter } from '../../filter/index.ts';
import { visit } from '../index.ts';
import { handOnLines, learnLines } from './learn.ts';
import { ALL_DUE } from './stored.ts';

/** Should handing one line on keep displacing another's holder, the next run goes on from here. */
const MOST_ROUNDS = 12;

/** To be called after the filter, with the stages that decide the rest of each fate. */
export async function settleLines(run: CatalogRun, decide: (run: CatalogRun) => Promise<void>): Promise<void> {
  // What the gate is only trying out teaches nothing.
  if (run.options.dropLines === null || run.proposed) return decide(run);
  // The stages have had their say.
  const quiet = { ...run, emit: () => {}, enter: () => {} };
  const again = async (): Promise<void> => {
    await visit(quiet);
    await filter(quiet);
  };
  for (let round = 0; ; round++) {
    while (await learnLines(run)) await again();
    await decide(round === 0 ? run : quiet);
    if (round === MOST_ROUNDS) return void run.catalog.set(ALL_DUE, true);
    if (!(await handOnLines(run))) return;
    await again();
  }
}
