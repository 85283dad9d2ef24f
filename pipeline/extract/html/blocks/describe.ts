import type { PageBlocks } from '../page-blocks.ts';
import type { Block } from '../segment.ts';
import type { Element } from '../tree.ts';
import { findHeadline, headingLevel, metaContent, REGION_COUNT, regionsOf, titleShares } from './landmarks.ts';
import { groupOf, type Outline, outlineOf, runningTotals, totalIn } from './outline.ts';
import { shapeOf, type TextShape } from './text-shape.ts';
import { markupTokens, mix, type TokenLists, wordTokens } from './tokens.ts';

/** How many ancestors, each wider than the last, a block's features look at. */
export const ANCESTORS = 4;
export const PAGE_COLUMNS = 68 + REGION_COUNT + 8 * ANCESTORS;
export const HINT_COLUMNS = 14;
export const CONTEXT_COLUMNS = 16 + 2 * ANCESTORS;
/** A row is the page's own features, the lexicon's hints and their context, and the first forest's context. */
export const COLUMNS = PAGE_COLUMNS + HINT_COLUMNS + 2 * CONTEXT_COLUMNS;

/** A page as numbers: all that the model sees, in training and in use. */
export interface Description {
  count: number;
  outline: Outline;
  /** For each node, whether it holds most of the page's prose. */
  isWide: Uint8Array;
  markup: TokenLists;
  words: TokenLists;
  size: Float32Array;
  /** For each block, the first that has the same path of tags and classes. */
  family: Int32Array;
  /** For each block, the last heading before it, or -1. */
  heading: Int32Array;
  headline: number;
  /** For each block, the first that has the same text. */
  original: Int32Array;
  /** For each node, the bits of `regionsOf` for it and its ancestors. */
  regions: Int32Array;
  /** `COLUMNS` features for each block. */
  rows: Float32Array;
}

/** For each key, the first place at which it occurs. */
function firstPlaces(count: number, keyOf: (at: number) => number): Int32Array {
  const seen = new Map<number, number>();
  const places = new Int32Array(count);
  for (let at = 0; at < count; at++) {
    const key = keyOf(at);
    places[at] = seen.get(key) ?? at;
    if (places[at] === at) seen.set(key, at);
  }
  return places;
}

export function totalsBy(groups: Int32Array, value: (at: number) => number): Float32Array {
  const totals = new Float32Array(groups.length);
  for (let at = 0; at < groups.length; at++) totals[groups[at]] += value(at);
  return totals;
}

/** What each node takes from its ancestors. */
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
  const twin = firstPlaces(parent.length, (node) => path[node] >> 1);
  return { regions, depth, article, twin, twins: totalsBy(twin, () => 1) };
}

/** For each node, the share of the page's prose under its lowest ancestor that also holds the block. */
function meetingShares(outline: Outline, prose: Float64Array, block: number): Float32Array {
  const { parent, first, last } = outline;
  const shares = new Float32Array(parent.length).fill(1);
  for (let node = 1; node < parent.length; node++) {
    const holds = first[node] <= block && block <= last[node];
    shares[node] = holds ? totalIn(outline, prose, node) / (prose[prose.length - 1] + 1) : shares[parent[node]];
  }
  return shares;
}

/** For each node, the prose of its own paragraphs and half that of its children's. */
function densities(outline: Outline, shapes: TextShape[]): Float32Array {
  const density = new Float32Array(outline.parent.length);
  shapes.forEach(({ prose }, at) => {
    const group = groupOf(outline, at);
    density[group] += prose;
    if (group !== 0) density[outline.wider[group]] += prose / 2;
  });
  return density;
}

function writeDress({ pieces, text, owner, code }: Block, rows: Float32Array, start: number): number {
  let [bold, italic, control, links, images, breaks, target] = [0, 0, 0, 0, 0, 0, 0];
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

/** `blocks` are those of the page that have text. */
export function describe({ tree, furniture }: PageBlocks, blocks: readonly Block[]): Description {
  const count = blocks.length;
  const { outline, elements } = outlineOf(tree, blocks);
  const { nodeOf, first, last, wider } = outline;
  const markup = markupTokens(elements);
  const { regions, depth, article, twin, twins } = inherit(elements, outline, markup);
  const shapes = blocks.map(shapeOf);
  const levels = blocks.map(headingLevel);
  const size = runningTotals(count, (at) => shapes[at].size);
  const linked = runningTotals(count, (at) => shapes[at].size * shapes[at].linked);
  const prose = runningTotals(count, (at) => (furniture.has(blocks[at]) ? 0 : shapes[at].prose));
  const allProse = prose[count] + 1;

  const family = firstPlaces(count, (at) => twin[nodeOf[at]]);
  const familyCount = totalsBy(family, () => 1);
  const familySize = totalsBy(family, (at) => shapes[at].size);
  const familyProse = totalsBy(family, (at) => shapes[at].prose);
  const familyLinked = totalsBy(family, (at) => shapes[at].size * shapes[at].linked);
  const familyStops = totalsBy(family, (at) => Number(shapes[at].ending === 3));
  const topFamily = familyProse.reduce((a, b) => Math.max(a, b), 1);
  const original = firstPlaces(count, (at) => shapes[at].hash);
  const copies = totalsBy(original, () => 1);
  const repeated = runningTotals(count, (at) => (copies[original[at]] > 1 ? shapes[at].size : 0));

  const shares = titleShares(tree, blocks);
  const headline = findHeadline(blocks, shares, furniture);
  const nearHeadline = meetingShares(outline, prose, headline);
  const density = densities(outline, shapes);
  const core = density.reduce((best, value, node) => (value > density[best] ? node : best), 0);
  const nearCore = meetingShares(outline, prose, (first[core] + last[core]) >> 1);
  const summary = (metaContent(tree, 'description') || metaContent(tree, 'og:description')).slice(0, 40);
  const summarized = summary.length < 30 ? -1 : blocks.findIndex(({ text }) => text.includes(summary));
  const nearSummary = meetingShares(outline, prose, summarized);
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
    const kin = family[block];
    heading[block] = lastHeading;
    let at = writeDress(blocks[block], rows, block * COLUMNS);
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

    rows[at++] = block / count;
    rows[at++] = prose[block] / allProse;
    rows[at++] = prose[count] - prose[block + 1];
    rows[at++] = depth[node] - depth[core];
    rows[at++] = headline < 0 ? -1e4 : block - headline;
    rows[at++] = headline < 0 ? -1e6 : prose[block] - prose[headline];
    rows[at++] = headline < 0 ? -1e6 : linked[block] - linked[headline];
    rows[at++] = nearHeadline[node];
    rows[at++] = block < first[core] ? block - first[core] : Math.max(0, block - last[core]);
    rows[at++] = nearCore[node];
    rows[at++] = summarized < 0 ? -1e4 : block - summarized;
    rows[at++] = nearSummary[node];
    rows[at++] = block - lastHeading;
    rows[at++] = lastHeading < 0 ? 0 : levels[lastHeading];
    rows[at++] = lastHeading < 0 ? -1 : shapes[lastHeading].linked;

    rows[at++] = familyCount[kin];
    rows[at++] = familySize[kin] / familyCount[kin];
    rows[at++] = familyProse[kin] / allProse;
    rows[at++] = familyProse[kin] / topFamily;
    rows[at++] = familyLinked[kin] / familySize[kin];
    rows[at++] = density[groupOf(outline, block)] / (density[core] + 1);

    for (let step = -1; step <= 1; step += 2) {
      const isThere = block + step >= 0 && block + step < count;
      rows[at++] = isThere ? shapes[block + step].size : 0;
      rows[at++] = isThere ? shapes[block + step].linked : 0;
      rows[at++] = isThere ? levels[block + step] : 0;
      rows[at++] = isThere ? depth[nodeOf[block + step]] - depth[node] : 0;
      rows[at++] = step * (prose[Math.max(0, Math.min(count, block + 5 * step))] - prose[step < 0 ? block : block + 1]);
    }
    for (let level = 0, group = groupOf(outline, block); level < ANCESTORS; level++, group = wider[group]) {
      const groupSize = totalIn(outline, size, group);
      rows[at++] = groupSize / (last[group] - first[group] + 1);
      rows[at++] = totalIn(outline, prose, group) / allProse;
      rows[at++] = totalIn(outline, linked, group) / groupSize;
      rows[at++] = level % 2 ? totalIn(outline, repeated, group) / groupSize : last[group] - first[group];
      rows[at++] = (block - first[group]) / (last[group] - first[group] + 1);
      rows[at++] = twins[twin[group]];
      rows[at++] = (images[elements[group].last + 1] - images[elements[group].index]) / groupSize;
      rows[at++] = (controls[elements[group].last + 1] - controls[elements[group].index]) / groupSize;
    }
    const { index } = blocks[block].holder;
    const previous = block > 0 ? blocks[block - 1].holder.index : 0;
    rows[at++] = index - previous;
    rows[at++] = images[index] - images[previous];
    rows[at++] = familyProse[kin] > 0 ? seenProse[kin] / familyProse[kin] : -1;
    rows[at++] = Number(shape.hasPrice);
    seenProse[kin] += shape.prose;
    const story = article[node];
    rows[at++] = story === 0 || headline < 0 ? 0 : first[story] <= headline && headline <= last[story] ? 1 : -1;
    rows[at++] = story === 0 ? 0 : twins[twin[story]];
    rows[at++] = headline < 0 ? -1 : totalIn(outline, prose, article[nodeOf[headline]]) / allProse;
    rows[at++] = familyCount[kin] > 1 ? familyStops[kin] / familyCount[kin] : -1;
    rows[at++] = allProse;
    rows[at++] = count;
    rows[at++] = linked[count] / size[count];
    rows[at++] = totalIn(outline, prose, core) / allProse;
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
