import {
  ANCESTORS,
  COLUMNS,
  CONTEXT_COLUMNS,
  type Description,
  HINT_COLUMNS,
  PAGE_COLUMNS,
  totalsBy,
} from './describe.ts';
import { type Hints, sigmoid } from './lexicon.ts';
import { groupOf, runningTotals, totalIn } from './outline.ts';

/** How many columns of a row the first forest reads. The context computed from its predictions comes after them. */
export const FIRST_FOREST_COLUMNS = PAGE_COLUMNS + HINT_COLUMNS + CONTEXT_COLUMNS;

/**
 * Writes each block's context features, starting at `column`: how likely its neighbours, its ancestors and its family
 * (the blocks with the same tag and class path) are to be content, according to `chances`.
 */
export function writeContext(page: Description, chances: Float32Array, column: number): void {
  const { count, outline, size, family, heading, rows } = page;
  const sizes = runningTotals(count, (at) => size[at]);
  // The expected amount of content: each block's size times its probability.
  const contentSize = runningTotals(count, (at) => size[at] * chances[at]);
  const allContent = contentSize[count] + 1;
  const familySize = totalsBy(family, (at) => size[at]);
  const familyContent = totalsBy(family, (at) => size[at] * chances[at]);
  const mean = (from: number, to: number) => {
    const start = Math.max(0, from);
    const end = Math.min(count, to);
    return (contentSize[end] - contentSize[start]) / (sizes[end] - sizes[start] + 1);
  };
  let best = 0;
  for (let block = 0; block < count; block++) best = Math.max(best, chances[block]);

  for (let block = count - 1, sectionEnd = count; block >= 0; block--) {
    const own = size[block] * chances[block];
    const familyId = family[block];
    let at = block * COLUMNS + column;
    rows[at++] = chances[block];
    rows[at++] = chances[block] / best;
    rows[at++] = block > 0 ? chances[block - 1] : 0;
    rows[at++] = block < count - 1 ? chances[block + 1] : 0;
    rows[at++] = mean(block - 3, block);
    rows[at++] = mean(block + 1, block + 4);
    rows[at++] = mean(block - 12, block);
    rows[at++] = mean(block + 1, block + 13);
    rows[at++] = contentSize[block] / allContent;
    rows[at++] = allContent - contentSize[block + 1];
    rows[at++] = allContent;
    rows[at++] = familyContent[familyId] / familySize[familyId];
    rows[at++] = familyContent[familyId] / allContent;
    rows[at++] = heading[block] < 0 ? -1 : chances[heading[block]];
    rows[at++] = mean(block + 1, sectionEnd);
    rows[at++] = mean(page.headline, block);
    let group = groupOf(outline, block);
    for (let level = 0; level < ANCESTORS; level++, group = outline.wider[group]) {
      const groupContent = totalIn(outline, contentSize, group);
      rows[at++] = (groupContent - own) / (totalIn(outline, sizes, group) - size[block] + 1);
      rows[at++] = groupContent / allContent;
    }
    if (block < count - 1 && heading[block + 1] === block) sectionEnd = block;
  }
}

/** Writes the lexicon's logits as features, followed by the context features that those logits alone give. */
export function writeHints(page: Description, { markup, wording, kinds }: Hints): void {
  const { count, outline, size, heading, rows, isWide } = page;
  const { parent, nodeOf } = outline;
  // `worstStep` is the most negative logit that any single element on a node's path adds. One element named `sidebar`
  // is strong evidence, which the sum over all ancestors would hide.
  const worstStep = new Float32Array(parent.length);
  const inherited = new Float32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    worstStep[node] = Math.min(worstStep[parent[node]], markup[node] - markup[parent[node]]);
    inherited[node] = isWide[node] ? markup[node] : inherited[parent[node]];
  }
  const sizes = runningTotals(count, (at) => size[at]);
  const wordingTotals = runningTotals(count, (at) => size[at] * wording[at]);
  const chances = new Float32Array(count);
  for (let block = 0; block < count; block++) {
    const node = nodeOf[block];
    const group = groupOf(outline, block);
    let at = block * COLUMNS + PAGE_COLUMNS;
    rows[at++] = markup[node];
    rows[at++] = markup[node] - inherited[node];
    rows[at++] = markup[node] - markup[group];
    rows[at++] = worstStep[node];
    rows[at++] = wording[block];
    rows[at++] = heading[block] < 0 ? 0 : wording[heading[block]];
    rows[at++] = wording[outline.first[group]];
    rows[at++] = totalIn(outline, wordingTotals, group) / totalIn(outline, sizes, group);
    for (const kind of kinds) rows[at++] = kind;
    chances[block] = sigmoid(0.8 * markup[node] + 0.6 * wording[block]);
  }
  writeContext(page, chances, PAGE_COLUMNS + HINT_COLUMNS);
}
