import type { Block } from '../block.ts';
import type { PageBlocks } from '../page-blocks.ts';
import type { Element } from '../tree.ts';
import { findHeadline, headingLevel, metaContent, REGION_COUNT, regionsOf, titleShares } from './landmarks.ts';
import { groupOf, type Outline, outlineOf, runningTotals, totalIn } from './outline.ts';
import { shapeOf, type TextShape } from './text-shape.ts';
import { markupTokens, mix, type TokenLists, wordTokens } from './tokens.ts';

/**
 * How many ancestors a block's features cover. Only an ancestor that contains more blocks than the previous one counts.
 */
export const ANCESTORS = 4;
export const PAGE_COLUMNS = 68 + REGION_COUNT + 8 * ANCESTORS;
export const HINT_COLUMNS = 14;
export const CONTEXT_COLUMNS = 16 + 2 * ANCESTORS;
/**
 * A block's feature row has four parts: the features that `describe` takes from the page, the lexicon's logits (hints),
 * context features computed from those logits, and context features computed from the first forest.
 */
export const COLUMNS = PAGE_COLUMNS + HINT_COLUMNS + 2 * CONTEXT_COLUMNS;

/** The model's input for one page, both in training and in extraction. A "node" is an element of `outline`. */
export interface Description {
  count: number;
  outline: Outline;
  /** For each node, whether it contains more than half of the page's prose (see `TextShape.prose`). */
  isWide: Uint8Array;
  /** For each node, the tokens of its tag and attributes. */
  markup: TokenLists;
  /** For each block, the tokens of its first words. */
  words: TokenLists;
  /** For each block, the length of its text (see `TextShape.size`). */
  size: Float32Array;
  /** For each block, the id of its family: the index of the first block with the same path of tags and classes. */
  family: Int32Array;
  /** For each block, the last heading before it, or -1. */
  heading: Int32Array;
  /** The index of the block that is the page's main heading, or -1. */
  headline: number;
  /** For each block, the index of the first block with the same text. */
  original: Int32Array;
  /** For each node, the bits of `regionsOf` for it and its ancestors. */
  regions: Int32Array;
  /** `COLUMNS` features for each block. */
  rows: Float32Array;
}

/** For each index, the first index that has the same key. */
function firstIndexes(count: number, keyOf: (at: number) => number): Int32Array {
  const seen = new Map<number, number>();
  const places = new Int32Array(count);
  for (let at = 0; at < count; at++) {
    const key = keyOf(at);
    places[at] = seen.get(key) ?? at;
    if (places[at] === at) seen.set(key, at);
  }
  return places;
}

/** Sums `value` by group. `groups` gives each item's group id, and the result is indexed by that id. */
export function totalsBy(groups: Int32Array, value: (at: number) => number): Float32Array {
  const totals = new Float32Array(groups.length);
  for (let at = 0; at < groups.length; at++) totals[groups[at]] += value(at);
  return totals;
}

/**
 * What depends on each node's ancestors: its region bits, its depth, its nearest `article`, the first node with the
 * same path of tags and classes, and (indexed by that first node) how many nodes have the path.
 */
function inherit(elements: Element[], { parent }: Outline, { hashes, starts }: TokenLists) {
  const regions = new Int32Array(parent.length);
  const depth = new Int32Array(parent.length);
  const path = new Int32Array(parent.length);
  const article = new Int32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    const up = parent[node];
    regions[node] = regions[up] | regionsOf(elements[node]);
    depth[node] = depth[up] + 1;
    article[node] = elements[node].name === 'article' ? node : article[up];
    const firstName =
      elements[node].attributes.class && starts[node + 1] > starts[node] + 1 ? hashes[starts[node] + 1] : 0;
    path[node] = mix(mix(path[up], hashes[starts[node]]), firstName);
  }
  const firstWithPath = firstIndexes(parent.length, (node) => path[node] >> 1);
  return { regions, depth, article, firstWithPath, pathCounts: totalsBy(firstWithPath, () => 1) };
}

/** For each node, the share of the page's prose inside the lowest common ancestor of that node and `block`. */
function commonAncestorShares(outline: Outline, prose: Float64Array, block: number): Float32Array {
  const { parent, first, last } = outline;
  const shares = new Float32Array(parent.length).fill(1);
  for (let node = 1; node < parent.length; node++) {
    const holds = first[node] <= block && block <= last[node];
    shares[node] = holds ? totalIn(outline, prose, node) / (prose[prose.length - 1] + 1) : shares[parent[node]];
  }
  return shares;
}

/** For each node, the prose of the blocks directly in it, plus half the prose of the blocks one level further down. */
function densities(outline: Outline, shapes: TextShape[]): Float32Array {
  const density = new Float32Array(outline.parent.length);
  shapes.forEach(({ prose }, at) => {
    const group = groupOf(outline, at);
    density[group] += prose;
    if (group !== 0) density[outline.wider[group]] += prose / 2;
  });
  return density;
}

/** Writes the features of a block's inline markup and tag, starting at `start`. Returns the next free position. */
function writeStyleFeatures({ pieces, text, owner, code }: Block, rows: Float32Array, start: number): number {
  let bold = 0;
  let italic = 0;
  let control = 0;
  let links = 0;
  let images = 0;
  let breaks = 0;
  let target = 0;
  let link: Element | null = null;
  for (const { kind, style, text: own } of pieces) {
    if (kind === 'image') images++;
    else if (kind === 'break') breaks++;
    else {
      if (style.bold) bold += own.length;
      if (style.italic) italic += own.length;
      if (style.control) control += own.length;
      if (style.link && style.link !== link) links++;
      link = style.link ?? link;
    }
  }
  const href = link?.attributes.href;
  // Where the block's last link leads: 1 for a fragment, 2 for a relative URL, 3 for an absolute one.
  if (href !== undefined) target = href[0] === '#' ? 1 : href.startsWith('http') ? 3 : 2;
  let at = start;
  rows[at++] = bold / text.length;
  rows[at++] = italic / text.length;
  rows[at++] = control / text.length;
  rows[at++] = links;
  rows[at++] = images;
  rows[at++] = breaks;
  rows[at++] = target;
  rows[at++] = Number(code !== null);
  rows[at++] = Number(owner.name === 'p');
  rows[at++] = Number(owner.name === 'div');
  return at;
}

/**
 * Computes the first `PAGE_COLUMNS` features of each block. `blocks` are the page's blocks that have text. The trained
 * model refers to features by column number, so any change to them or to their order requires retraining.
 */
export function describe({ tree, furniture }: PageBlocks, blocks: readonly Block[]): Description {
  const count = blocks.length;
  const { outline, elements } = outlineOf(tree, blocks);
  const { nodeOf, first, last, wider } = outline;
  const markup = markupTokens(elements);
  const { regions, depth, article, firstWithPath, pathCounts } = inherit(elements, outline, markup);
  const shapes = blocks.map(shapeOf);
  const levels = blocks.map(headingLevel);
  const size = runningTotals(count, (at) => shapes[at].size);
  const linked = runningTotals(count, (at) => shapes[at].size * shapes[at].linked);
  const prose = runningTotals(count, (at) => (furniture.has(blocks[at]) ? 0 : shapes[at].prose));
  const allProse = prose[count] + 1;

  const family = firstIndexes(count, (at) => firstWithPath[nodeOf[at]]);
  const familyCount = totalsBy(family, () => 1);
  const familySize = totalsBy(family, (at) => shapes[at].size);
  const familyProse = totalsBy(family, (at) => shapes[at].prose);
  const familyLinked = totalsBy(family, (at) => shapes[at].size * shapes[at].linked);
  const familyStops = totalsBy(family, (at) => Number(shapes[at].ending === 3));
  const topFamily = familyProse.reduce((a, b) => Math.max(a, b), 1);
  const original = firstIndexes(count, (at) => shapes[at].hash);
  const copies = totalsBy(original, () => 1);
  const repeated = runningTotals(count, (at) => (copies[original[at]] > 1 ? shapes[at].size : 0));

  const shares = titleShares(tree, blocks);
  const headline = findHeadline(blocks, shares, furniture);
  const nearHeadline = commonAncestorShares(outline, prose, headline);
  const density = densities(outline, shapes);
  const densest = density.reduce((best, value, node) => (value > density[best] ? node : best), 0);
  const nearDensest = commonAncestorShares(outline, prose, (first[densest] + last[densest]) >> 1);
  const summary = (metaContent(tree, 'description') || metaContent(tree, 'og:description')).slice(0, 40);
  const summarized = summary.length < 30 ? -1 : blocks.findIndex(({ text }) => text.includes(summary));
  const nearSummary = commonAncestorShares(outline, prose, summarized);
  const type = metaContent(tree, 'og:type');
  const all = tree.elements;
  const images = runningTotals(all.length, (at) => Number(all[at].name === 'img'));
  const controls = runningTotals(all.length, (at) => Number(all[at].name === 'input' || all[at].name === 'button'));

  const heading = new Int32Array(count);
  const seenProse = new Float32Array(count);
  const rows = new Float32Array(count * COLUMNS);
  for (let block = 0, lastHeading = -1; block < count; block++) {
    const shape = shapes[block];
    const node = nodeOf[block];
    const familyId = family[block];
    heading[block] = lastHeading;
    // The block itself.
    let at = writeStyleFeatures(blocks[block], rows, block * COLUMNS);
    rows[at++] = shape.size;
    rows[at++] = shape.prose / allProse;
    rows[at++] = shape.linked;
    rows[at++] = shape.commas;
    rows[at++] = shape.stops;
    rows[at++] = shape.digits;
    rows[at++] = shape.capitals;
    rows[at++] = shape.spaces;
    rows[at++] = shape.ending;
    rows[at++] = levels[block];
    rows[at++] = shares[block];
    rows[at++] = copies[original[block]];
    rows[at++] = block - original[block];
    rows[at++] = Number(furniture.has(blocks[block]));
    for (let bit = 0; bit < REGION_COUNT; bit++) rows[at++] = (regions[node] >> bit) & 1;

    // Its position relative to the page, the headline, the densest node, the meta description and the last heading.
    rows[at++] = block / count;
    rows[at++] = prose[block] / allProse;
    rows[at++] = prose[count] - prose[block + 1];
    rows[at++] = depth[node] - depth[densest];
    rows[at++] = headline < 0 ? -1e4 : block - headline;
    rows[at++] = headline < 0 ? -1e6 : prose[block] - prose[headline];
    rows[at++] = headline < 0 ? -1e6 : linked[block] - linked[headline];
    rows[at++] = nearHeadline[node];
    rows[at++] = block < first[densest] ? block - first[densest] : Math.max(0, block - last[densest]);
    rows[at++] = nearDensest[node];
    rows[at++] = summarized < 0 ? -1e4 : block - summarized;
    rows[at++] = nearSummary[node];
    rows[at++] = block - lastHeading;
    rows[at++] = lastHeading < 0 ? 0 : levels[lastHeading];
    rows[at++] = lastHeading < 0 ? -1 : shapes[lastHeading].linked;

    // Its family.
    rows[at++] = familyCount[familyId];
    rows[at++] = familySize[familyId] / familyCount[familyId];
    rows[at++] = familyProse[familyId] / allProse;
    rows[at++] = familyProse[familyId] / topFamily;
    rows[at++] = familyLinked[familyId] / familySize[familyId];
    rows[at++] = density[groupOf(outline, block)] / (density[densest] + 1);

    // The blocks before and after it.
    for (let step = -1; step <= 1; step += 2) {
      const isThere = block + step >= 0 && block + step < count;
      rows[at++] = isThere ? shapes[block + step].size : 0;
      rows[at++] = isThere ? shapes[block + step].linked : 0;
      rows[at++] = isThere ? levels[block + step] : 0;
      rows[at++] = isThere ? depth[nodeOf[block + step]] - depth[node] : 0;
      rows[at++] = step * (prose[Math.max(0, Math.min(count, block + 5 * step))] - prose[step < 0 ? block : block + 1]);
    }
    // Its ancestors.
    for (let level = 0, group = groupOf(outline, block); level < ANCESTORS; level++, group = wider[group]) {
      const groupSize = totalIn(outline, size, group);
      rows[at++] = groupSize / (last[group] - first[group] + 1);
      rows[at++] = totalIn(outline, prose, group) / allProse;
      rows[at++] = totalIn(outline, linked, group) / groupSize;
      rows[at++] = level % 2 ? totalIn(outline, repeated, group) / groupSize : last[group] - first[group];
      rows[at++] = (block - first[group]) / (last[group] - first[group] + 1);
      rows[at++] = pathCounts[firstWithPath[group]];
      rows[at++] = (images[elements[group].last + 1] - images[elements[group].index]) / groupSize;
      rows[at++] = (controls[elements[group].last + 1] - controls[elements[group].index]) / groupSize;
    }
    const { index } = blocks[block].holder;
    const previous = block > 0 ? blocks[block - 1].holder.index : 0;
    rows[at++] = index - previous;
    rows[at++] = images[index] - images[previous];
    rows[at++] = familyProse[familyId] > 0 ? seenProse[familyId] / familyProse[familyId] : -1;
    rows[at++] = Number(shape.hasPrice);
    seenProse[familyId] += shape.prose;
    const ownArticle = article[node];
    rows[at++] =
      ownArticle === 0 || headline < 0 ? 0 : first[ownArticle] <= headline && headline <= last[ownArticle] ? 1 : -1;
    rows[at++] = ownArticle === 0 ? 0 : pathCounts[firstWithPath[ownArticle]];
    rows[at++] = headline < 0 ? -1 : totalIn(outline, prose, article[nodeOf[headline]]) / allProse;
    rows[at++] = familyCount[familyId] > 1 ? familyStops[familyId] / familyCount[familyId] : -1;
    // The page, the same for every block.
    rows[at++] = allProse;
    rows[at++] = count;
    rows[at++] = linked[count] / size[count];
    rows[at++] = totalIn(outline, prose, densest) / allProse;
    rows[at++] = type === 'article' ? 1 : type.includes('product') ? -1 : 0;
    if (levels[block] > 0) lastHeading = block;
  }
  const isWide = new Uint8Array(elements.length).map((_, node) => Number(totalIn(outline, prose, node) > allProse / 2));
  const sizes = new Float32Array(count).map((_, at) => shapes[at].size);
  return {
    count,
    outline,
    isWide,
    markup,
    words: wordTokens(blocks),
    size: sizes,
    family,
    heading,
    headline,
    original,
    regions,
    rows,
  };
}
