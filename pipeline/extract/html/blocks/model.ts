import { FIRST_FOREST_COLUMNS, writeContext, writeHints } from './context.ts';
import { COLUMNS, type Description } from './describe.ts';
import { type Forest, predict } from './forest.ts';
import { type Hints, hintsOf, type Lexicon, rowsOf, sigmoid } from './lexicon.ts';

export interface Model {
  lexicon: Lexicon;
  first: Forest;
  /** Looks again at each block, knowing what the first forest made of the others. */
  second: Forest;
}

export interface Prediction {
  hints: Hints;
  /** For each block, the chance that it is main content. */
  chances: Float32Array;
}

/** Outside these, the first forest's word is final. That spares the second most of a page's blocks. */
const CERTAIN = 0.96;
export const HOPELESS = 0.03;
/** Log-odds from which no block comes back. */
const FLOOR = -4;

export function firstChances(page: Description, forest: Forest): Float32Array {
  const chances = new Float32Array(page.count);
  for (let at = 0; at < page.count; at++) chances[at] = sigmoid(predict(forest, page.rows, at * COLUMNS, FLOOR));
  return chances;
}

export function judge(page: Description, { lexicon, first, second }: Model): Prediction {
  const hints = hintsOf(page, rowsOf(page, lexicon.vocabulary), lexicon.weights);
  writeHints(page, hints);
  const chances = firstChances(page, first);
  writeContext(page, chances, FIRST_FOREST_COLUMNS);
  for (let at = 0; at < page.count; at++) {
    if (chances[at] >= HOPELESS && chances[at] < CERTAIN)
      chances[at] = (chances[at] + sigmoid(predict(second, page.rows, at * COLUMNS, FLOOR))) / 2;
  }
  return { hints, chances };
}
