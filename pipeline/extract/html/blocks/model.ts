import { FIRST_FOREST_COLUMNS, writeContext, writeHints } from './context.ts';
import { COLUMNS, type Description } from './describe.ts';
import { type Forest, predict } from './forest.ts';
import { type Hints, hintsOf, type Lexicon, rowsOf, sigmoid } from './lexicon.ts';

/** The block classifier: a linear model over tokens, followed by two stages of gradient-boosted trees. */
export interface Model {
  lexicon: Lexicon;
  first: Forest;
  /** Scores a block again, with the first forest's predictions for the surrounding blocks as extra features. */
  second: Forest;
}

export interface Prediction {
  hints: Hints;
  /** For each block, the probability that it is main content. */
  chances: Float32Array;
}

/** The second forest only scores blocks whose first probability is between these two, which skips most blocks. */
const CERTAIN = 0.96;
export const HOPELESS = 0.03;
/** A forest stops at this logit, because its remaining trees are unlikely to turn the block into content. */
const FLOOR = -4;

export function firstChances(page: Description, forest: Forest): Float32Array {
  const chances = new Float32Array(page.count);
  for (let at = 0; at < page.count; at++) chances[at] = sigmoid(predict(forest, page.rows, at * COLUMNS, FLOOR));
  return chances;
}

/** Runs the three stages in order. It fills in the remaining columns of `page.rows` as it goes. */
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
