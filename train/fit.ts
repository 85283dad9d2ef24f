import { FIRST_FOREST_COLUMNS, writeContext, writeHints } from '../pipeline/extract/html/blocks/context.ts';
import { COLUMNS } from '../pipeline/extract/html/blocks/describe.ts';
import { hintsOf, type Rows, rowsOf } from '../pipeline/extract/html/blocks/lexicon.ts';
import { firstChances, HOPELESS, type Model } from '../pipeline/extract/html/blocks/model.ts';
import { vocabularyOf } from '../pipeline/extract/html/blocks/vocabulary.ts';
import { type ForestPlan, fitForest } from './fit-forest.ts';
import { commonTokens, fitLexicon } from './fit-lexicon.ts';
import { foldOf, type Sample } from './samples.ts';

const FIRST: ForestPlan = { trees: 80, depth: 6, rate: 0.15, columns: FIRST_FOREST_COLUMNS };
const SECOND: ForestPlan = { trees: 220, depth: 6, rate: 0.05, columns: COLUMNS };

/**
 * Calls `use` on each sample with a model fitted on the other folds. The next stage is then trained on predictions for
 * unseen sites, which is what it gets during extraction.
 */
function outOfFold<T>(
  samples: readonly Sample[],
  folds: number,
  fit: (seen: Sample[]) => T,
  use: (fitted: T, unseen: Sample) => void,
): void {
  const foldsOf = samples.map(({ site }) => foldOf(site, folds, 'stage'));
  for (let fold = 0; fold < folds; fold++) {
    const fitted = fit(samples.filter((_, at) => foldsOf[at] !== fold));
    for (const sample of samples.filter((_, at) => foldsOf[at] === fold)) use(fitted, sample);
  }
}

export function fitModel(samples: readonly Sample[]): Model {
  const vocabulary = vocabularyOf(commonTokens(samples));
  const rows = new Map(samples.map((sample) => [sample, rowsOf(sample.page, vocabulary)]));
  outOfFold(
    samples,
    5,
    (seen) => fitLexicon(seen, rows, vocabulary.tokens.length),
    (weights, sample) => writeHints(sample.page, hintsOf(sample.page, rows.get(sample) as Rows, weights)),
  );
  outOfFold(
    samples,
    3,
    (seen) => fitForest(seen, FIRST),
    (forest, { page }) => writeContext(page, firstChances(page, forest), FIRST_FOREST_COLUMNS),
  );
  return {
    lexicon: { vocabulary, weights: fitLexicon(samples, rows, vocabulary.tokens.length) },
    first: fitForest(samples, FIRST),
    second: fitForest(samples, SECOND, ({ page }, at) => page.rows[at * COLUMNS + FIRST_FOREST_COLUMNS] >= HOPELESS),
  };
}
