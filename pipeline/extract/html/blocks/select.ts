import { addTo } from '../../../corpus/group.ts';
import type { Block } from '../block.ts';
import { isPager, type PageBlocks } from '../page-blocks.ts';
import { gridOf } from '../table.ts';
import type { Element } from '../tree.ts';
import { dropOtherArticles, keepLead, keepLookAlikes, keepMiddle, trimArticle } from './article.ts';
import type { Description } from './describe.ts';
import { settleDoubts } from './doubts.ts';
import { headingLevel, TABLE } from './landmarks.ts';
import type { Prediction } from './model.ts';
import { completeDocument, completeThread, dropComments, dropSignatures, isPlain, pageKindOf } from './page-kinds.ts';
import { keepParts } from './parts.ts';
import { completePost } from './post.ts';
import { keepTail } from './tail.ts';

/** A page's blocks of text, with the model's prediction for each. */
export interface Scored extends Prediction {
  page: PageBlocks;
  blocks: readonly Block[];
  description: Description;
}

/** Lowers the threshold a little, because lost content is worse for a corpus than a stray line of boilerplate. */
const LENIENCE = 0.9;

/**
 * The probability threshold that maximises the expected F1. It equals half of that F1, so it is found by fixed-point
 * iteration. It is low when the model is unsure of every block, and near 0.5 when the model is confident.
 */
function thresholdOf(chances: Float32Array, size: Float32Array): number {
  let expected = 0;
  for (let at = 0; at < chances.length; at++) expected += chances[at] * size[at];
  let threshold = 0;
  for (let round = 0; round < 5; round++) {
    let hits = 0;
    let kept = 0;
    for (let at = 0; at < chances.length; at++) {
      if (chances[at] <= threshold) continue;
      hits += chances[at] * size[at];
      kept += size[at];
    }
    threshold = hits / (kept + expected + 1e-9);
  }
  return threshold;
}

/**
 * The list that a block is an item of, or the data table that it is a cell of. `tables` caches which tables have data.
 */
function listOrTableOf({ owner }: Block, tables: Map<Element, boolean>): Element | null {
  let element: Element | null = owner;
  for (let steps = 0; element && steps < 6; steps++, element = element.parent) {
    if (element.name === 'li' && steps < 2) return element.parent;
    if (element.name !== 'table') continue;
    if (!tables.has(element)) tables.set(element, gridOf(element) !== null);
    return tables.get(element) ? element : null;
  }
  return null;
}

/**
 * Gives the blocks of each list or table their size-weighted mean probability, so they are kept or dropped together.
 */
function poolListsAndTables({ blocks, description: { size }, chances }: Scored): Float32Array {
  const tables = new Map<Element, boolean>();
  const groups = new Map<Element, number[]>();
  blocks.forEach((block, at) => {
    const group = listOrTableOf(block, tables);
    if (group) addTo(groups, group, at);
  });
  const pooled = chances.slice();
  for (const members of groups.values()) {
    const contentSize = members.reduce((total, at) => total + chances[at] * size[at], 0);
    const mean = contentSize / members.reduce((total, at) => total + size[at], 0);
    for (const at of members) pooled[at] = mean;
  }
  return pooled;
}

/** Drops repeated paragraphs. Responsive pages often contain one copy for each screen width. */
function dropRepeats(scored: Scored, kept: Uint8Array): void {
  const { blocks, description } = scored;
  const { original, size, regions, outline } = description;
  const firstParents = new Map<number, Element | null>();
  // Shops and forums repeat whole lines, such as the terms of delivery under each product.
  const shortest = /article|documentation/.test(pageKindOf(scored)) ? 60 : 25;
  for (let at = 0; at < blocks.length; at++) {
    if (!kept[at] || size[at] < shortest || blocks[at].code) continue;
    if (size[at] < 60 && regions[outline.nodeOf[at]] & TABLE) continue;
    const parent = blocks[at].owner.parent;
    if (!firstParents.has(original[at])) firstParents.set(original[at], parent);
    // A repeat under the same parent element is deliberate, and stays.
    else if (firstParents.get(original[at]) !== parent) kept[at] = 0;
  }
}

/** Keeps a code block or a quotation that lies between two kept blocks with the same parent element. */
function keepCodeAndQuotes({ blocks, chances }: Scored, kept: Uint8Array): void {
  for (let previous = kept.indexOf(1), at = previous + 1; previous >= 0 && at < blocks.length; at++) {
    if (!kept[at]) continue;
    if (blocks[previous].owner.parent === blocks[at].owner.parent) {
      for (let gap = previous + 1; gap < at; gap++) {
        const { code, owner } = blocks[gap];
        const isCodeOrQuote = code !== null || owner.name === 'blockquote' || owner.parent?.name === 'blockquote';
        if (isCodeOrQuote && chances[gap] > 0.03) kept[gap] = 1;
      }
    }
    previous = at;
  }
}

/** Keeps or drops a heading along with the blocks that follow it, unless the model clearly disagrees. */
function followSections({ blocks, chances, description: { headline } }: Scored, kept: Uint8Array): void {
  for (let at = blocks.length - 1; at >= 0; at--) {
    if (at === headline || headingLevel(blocks[at]) === 0) continue;
    if (kept[at + 1] && chances[at] > 0.2) kept[at] = 1;
    // A heading that is a link is an entry of a listing, and needs no section.
    else if (!kept[at + 1] && !kept[at + 2] && !kept[at + 3] && blocks[at].linkLength === 0 && chances[at] < 0.6)
      kept[at] = 0;
  }
}

/** Themes make the site's name a heading, which can pass for the page's own. */
function isSiteName({ pieces, linkLength, text }: Block): boolean {
  return linkLength >= text.length && pieces[0]?.style.link?.attributes.rel === 'home';
}

/**
 * Turns the model's probabilities into a selection, by a threshold and then by rules for each kind of page. Returns 1
 * for each block that is main content, and 0 for the others.
 */
export function select(scored: Scored): Uint8Array {
  const { page, description, blocks } = scored;
  const isPublished = !isPlain(page.tree) && pageKindOf(scored) === 'article';
  const pooled = poolListsAndTables(scored);
  const threshold = thresholdOf(pooled, description.size) * LENIENCE;
  const kept = new Uint8Array(blocks.length).map((_, at) =>
    Number(pooled[at] > threshold && (!page.furniture.has(blocks[at]) || (pooled[at] > 0.7 && !isPager(blocks[at])))),
  );
  if (isPublished) {
    trimArticle(scored, kept);
    keepLead(scored, kept);
  }
  keepLookAlikes(scored, kept);
  if (isPublished) keepMiddle(scored, kept);
  if (isPublished) dropOtherArticles(scored, kept);
  keepCodeAndQuotes(scored, kept);
  dropRepeats(scored, kept);
  followSections(scored, kept);
  if (pageKindOf(scored) === 'forum') completeThread(scored, kept);
  else {
    dropComments(scored, kept);
    completeDocument(scored, kept);
    keepTail(scored, kept);
  }
  dropSignatures(scored, kept);
  settleDoubts(scored, kept);
  if (!/forum|product|listing/.test(pageKindOf(scored))) completePost(scored, kept);
  keepParts(scored, kept);
  // A published article's headline is its `title`, and no part of its body.
  if (description.headline >= 0 && !isPublished && !page.furniture.has(blocks[description.headline]))
    kept[description.headline] = 1;
  for (let at = 0; at < blocks.length; at++) if (kept[at] && isSiteName(blocks[at])) kept[at] = 0;
  return kept;
}
