import type { PageBlocks } from '../page-blocks.ts';
import type { Block } from '../segment.ts';
import { gridOf } from '../table.ts';
import type { Element } from '../tree.ts';
import { dropOtherArticles, keepLead, trimArticle } from './article.ts';
import type { Description } from './describe.ts';
import { headingLevel } from './landmarks.ts';
import type { Prediction } from './model.ts';
import { completeDocument, completeThread, dropComments, dropSignatures, isPlain, pageKindOf } from './page-kinds.ts';

/** A page's blocks of text, with the model's prediction for each. */
export interface Scored extends Prediction {
  page: PageBlocks;
  blocks: readonly Block[];
  description: Description;
}

/** Lost content is worse for a corpus than a stray line. */
const LENIENCE = 0.9;

/** The cut that gives the best expected F1: low on a page where nothing is sure, near a half where much is. */
function cutOf(chances: Float32Array, size: Float32Array): number {
  let expected = 0;
  for (let at = 0; at < chances.length; at++) expected += chances[at] * size[at];
  let cut = 0;
  for (let round = 0; round < 5; round++) {
    let hits = 0;
    let kept = 0;
    for (let at = 0; at < chances.length; at++) {
      if (chances[at] <= cut) continue;
      hits += chances[at] * size[at];
      kept += size[at];
    }
    cut = hits / (kept + expected + 1e-9);
  }
  return cut;
}

/** The list or table of data that a block is an item or a cell of. */
function unitOf({ owner }: Block, tables: Map<Element, boolean>): Element | null {
  let element: Element | null = owner;
  for (let steps = 0; element && steps < 6; steps++, element = element.parent) {
    if (element.name === 'li' && steps < 2) return element.parent;
    if (element.name !== 'table') continue;
    if (!tables.has(element)) tables.set(element, gridOf(element) !== null);
    return tables.get(element) ? element : null;
  }
  return null;
}

/** The parts of a list or table share one chance, so that it stays or goes whole. */
function poolUnits({ blocks, description: { size }, chances }: Scored): Float32Array {
  const tables = new Map<Element, boolean>();
  const units = new Map<Element, number[]>();
  blocks.forEach((block, at) => {
    const unit = unitOf(block, tables);
    if (unit && !units.get(unit)?.push(at)) units.set(unit, [at]);
  });
  const pooled = chances.slice();
  for (const members of units.values()) {
    const mass = members.reduce((total, at) => total + chances[at] * size[at], 0);
    const mean = mass / members.reduce((total, at) => total + size[at], 0);
    for (const at of members) pooled[at] = mean;
  }
  return pooled;
}

/** Pages that adapt to the screen often hold the same paragraph once for each width. */
function dropRepeats({ blocks, description: { original, size } }: Scored, kept: Uint8Array): void {
  const homes = new Map<number, Element | null>();
  for (let at = 0; at < blocks.length; at++) {
    if (!kept[at] || size[at] < 60 || blocks[at].code) continue;
    const home = blocks[at].owner.parent;
    if (!homes.has(original[at])) homes.set(original[at], home);
    // A text that repeats itself within one element means to.
    else if (homes.get(original[at]) !== home) kept[at] = 0;
  }
}

/** A listing or a quotation between two kept paragraphs of one element is part of what they say. */
function keepInsets({ blocks, chances }: Scored, kept: Uint8Array): void {
  for (let previous = kept.indexOf(1), at = previous + 1; previous >= 0 && at < blocks.length; at++) {
    if (!kept[at]) continue;
    if (blocks[previous].owner.parent === blocks[at].owner.parent) {
      for (let gap = previous + 1; gap < at; gap++) {
        const { code, owner } = blocks[gap];
        const isInset = code !== null || owner.name === 'blockquote' || owner.parent?.name === 'blockquote';
        if (isInset && chances[gap] > 0.03) kept[gap] = 1;
      }
    }
    previous = at;
  }
}

/** A heading goes with its section. */
function followSections({ blocks, chances, description: { headline } }: Scored, kept: Uint8Array): void {
  for (let at = blocks.length - 1; at >= 0; at--) {
    if (at === headline || headingLevel(blocks[at]) === 0) continue;
    if (kept[at + 1] && chances[at] > 0.2) kept[at] = 1;
    // A heading that is a link is an entry of a listing, and needs no section.
    else if (!kept[at + 1] && !kept[at + 2] && !kept[at + 3] && blocks[at].linkLength === 0 && chances[at] < 0.6)
      kept[at] = 0;
  }
}

/** For each block, 1 if it is main content. */
export function select(scored: Scored): Uint8Array {
  const { page, description, blocks } = scored;
  const isPublished = !isPlain(page.tree) && pageKindOf(scored) === 'article';
  const pooled = poolUnits(scored);
  const cut = cutOf(pooled, description.size) * LENIENCE;
  const kept = new Uint8Array(blocks.length).map((_, at) =>
    Number(pooled[at] > cut && (pooled[at] > 0.7 || !page.furniture.has(blocks[at]))),
  );
  if (isPublished) {
    trimArticle(scored, kept);
    keepLead(scored, kept);
    dropOtherArticles(scored, kept);
  }
  keepInsets(scored, kept);
  dropRepeats(scored, kept);
  followSections(scored, kept);
  if (pageKindOf(scored) === 'forum') completeThread(scored, kept);
  else {
    dropComments(scored, kept);
    completeDocument(scored, kept);
  }
  dropSignatures(scored, kept);
  // A published article's headline is its `title`, and no part of its body.
  if (description.headline >= 0 && !isPublished && !page.furniture.has(blocks[description.headline]))
    kept[description.headline] = 1;
  return kept;
}
