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

export const FIRST_FOREST_COLUMNS = PAGE_COLUMNS + HINT_COLUMNS + CONTEXT_COLUMNS;

/** Writes how likely each block's neighbours, ancestors and look-alikes are to be content. */
export function writeContext(page: Description, chances: Float32Array, column: number): void {
  const { count, outline, size, family, heading, rows } = page;
  const sizes = runningTotals(count, (at) => size[at]);
  const mass = runningTotals(count, (at) => size[at] * chances[at]);
  const allMass = mass[count] + 1;
  const familySize = totalsBy(family, (at) => size[at]);
  const familyMass = totalsBy(family, (at) => size[at] * chances[at]);
  const mean = (from: number, to: number) => {
    const start = Math.max(0, from);
    const end = Math.min(count, to);
    return (mass[end] - mass[start]) / (sizes[end] - sizes[start] + 1);
  };
  let best = 0;
  for (let block = 0; block < count; block++) best = Math.max(best, chances[block]);

  for (let block = count - 1, sectionEnd = count; block >= 0; block--) {
    const own = size[block] * chances[block];
    const kin = family[block];
    let at = block * COLUMNS + column;
    rows[at++] = chances[block];
    rows[at++] = chances[block] / best;
    rows[at++] = block > 0 ? chances[block - 1] : 0;
    rows[at++] = block < count - 1 ? chances[block + 1] : 0;
    rows[at++] = mean(block - 3, block);
    rows[at++] = mean(block + 1, block + 4);
    rows[at++] = mean(block - 12, block);
    rows[at++] = mean(block + 1, block + 13);
    rows[at++] = mass[block] / allMass;
    rows[at++] = allMass - mass[block + 1];
    rows[at++] = allMass;
    rows[at++] = familyMass[kin] / familySize[kin];
    rows[at++] = familyMass[kin] / allMass;
    rows[at++] = heading[block] < 0 ? -1 : chances[heading[block]];
    rows[at++] = mean(block + 1, sectionEnd);
    rows[at++] = mean(page.headline, block);
    let group = groupOf(outline, block);
    for (let level = 0; level < ANCESTORS; level++, group = outline.wider[group]) {
      const groupMass = totalIn(outline, mass, group);
      rows[at++] = (groupMass - own) / (totalIn(outline, sizes, group) - size[block] + 1);
      rows[at++] = groupMass / allMass;
    }
    if (block < count - 1 && heading[block + 1] === block) sectionEnd = block;
  }
}

export function writeHints(page: Description, { markup, wording, kinds }: Hints): void {
  const { count, outline, size, heading, rows, isWide } = page;
  const { parent, nodeOf } = outline;
  // One element named `sidebar` counts for more than the sum of its ancestors' names shows.
  const worst = new Float32Array(parent.length);
  const inherited = new Float32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    worst[node] = Math.min(worst[parent[node]], markup[node] - markup[parent[node]]);
    inherited[node] = isWide[node] ? markup[node] : inherited[parent[node]];
  }
  const sizes = runningTotals(count, (at) => size[at]);
  const said = runningTotals(count, (at) => size[at] * wording[at]);
  const chances = new Float32Array(count);
  for (let block = 0; block < count; block++) {
    const node = nodeOf[block];
    const group = groupOf(outline, block);
    let at = block * COLUMNS + PAGE_COLUMNS;
    rows[at++] = markup[node];
    rows[at++] = markup[node] - inherited[node];
    rows[at++] = markup[node] - markup[group];
    rows[at++] = worst[node];
    rows[at++] = wording[block];
    rows[at++] = heading[block] < 0 ? 0 : wording[heading[block]];
    rows[at++] = wording[outline.first[group]];
    rows[at++] = totalIn(outline, said, group) / totalIn(outline, sizes, group);
    for (const kind of kinds) rows[at++] = kind;
    chances[block] = sigmoid(0.8 * markup[node] + 0.6 * wording[block]);
  }
  writeContext(page, chances, PAGE_COLUMNS + HINT_COLUMNS);
}
