import { isMenuLike } from '../html/page-blocks.ts';
import type { Block } from '../html/segment.ts';
import type { Tree } from '../html/tree.ts';
import { totalsBy } from './describe.ts';
import { ASIDE_REGIONS, CAPTION, COMMENTS, metaContent } from './landmarks.ts';
import { KINDS } from './lexicon.ts';
import { type Outline, runningTotals, totalIn } from './outline.ts';
import type { Scored } from './select.ts';

export function kindOf({ hints: { kinds } }: Scored): (typeof KINDS)[number] {
  return KINDS[kinds.indexOf(Math.max(...kinds))];
}

/** A page made to be shared carries dozens of `meta` and `link` elements. */
const MAX_PLAIN_HEAD = 12;

export function isPlain(tree: Tree): boolean {
  return tree.metas.length + tree.links.length <= MAX_PLAIN_HEAD && metaContent(tree, 'og:title') === '';
}

/** A thread keeps every post, however short: whatever is marked up like the posts that the model is sure of. */
export function completeThread({ description: { family, size, count } }: Scored, kept: Uint8Array): void {
  const familyKept = totalsBy(family, (at) => kept[at] * size[at]);
  const familySize = totalsBy(family, (at) => size[at]);
  const allKept = familyKept.reduce((total, own) => total + own, 0);
  for (let at = 0; at < count; at++) {
    const own = familyKept[family[at]];
    if (own > 0.3 * allKept && own > 0.4 * familySize[family[at]]) kept[at] = 1;
  }
}

const ONE_COMMENT = /(?:^|\s)comment(?:[_-]?(?:body|content|text|item))?(?:\s|$)/i;

/** Under a short article, the model can take long comments for content. */
export function dropComments({ blocks, description: { outline, regions, size } }: Scored, kept: Uint8Array): void {
  const isInComments = (at: number) => (regions[outline.nodeOf[at]] & COMMENTS) !== 0;
  const comments = [...kept.keys()].filter((at) => kept[at] && isInComments(at));
  const before = size.subarray(0, comments[0] ?? 0).reduce((total, own, at) => total + own * kept[at], 0);
  // A manual's section on comments has the word in its id, but holds no single comments.
  const isComment = ({ owner }: Block) =>
    [owner, owner.parent].some((element) => ONE_COMMENT.test(element?.attributes.class ?? ''));
  if (before > 200 && comments.some((at) => isComment(blocks[at]))) for (const at of comments) kept[at] = 0;
}

/** What follows an article's body is mostly teasers, and captions are no part of it: both need a better chance. */
export function trimArticle(
  { description: { outline, size, count, regions }, chances }: Scored,
  kept: Uint8Array,
): void {
  const sureMass = runningTotals(count, (at) => kept[at] * size[at] * chances[at] ** 4);
  const end = outline.last[smallestWith(outline, sureMass, 0.85)];
  for (let at = 0; at < count; at++) {
    if (at > end && chances[at] < 0.8) kept[at] = 0;
    if (regions[outline.nodeOf[at]] & CAPTION && chances[at] < 0.8) kept[at] = 0;
  }
}

/** The smallest node of several blocks that holds this share of a running total. */
function smallestWith(outline: Outline, totals: Float64Array, share: number): number {
  const enough = share * totals[totals.length - 1];
  return Math.max(
    0,
    outline.first.findLastIndex(
      (first, node) => first < outline.last[node] && totalIn(outline, totals, node) >= enough,
    ),
  );
}

/** The smallest node with nearly all that is kept, and with the headline if that stands right before it. */
function bodyOf({ description: { outline, size, count, headline } }: Scored, kept: Uint8Array): number {
  const mass = runningTotals(count, (at) => kept[at] * size[at]);
  let body = smallestWith(outline, mass, 0.97);
  if (headline >= 0 && outline.first[body] - headline <= 12)
    while (outline.first[body] > headline) body = outline.parent[body];
  return body;
}

/**
 * The labelled pages are mostly made to be shared, and set teasers and offers among their paragraphs. A manual, a law
 * or a plain page does not, so there the model only finds the body, and all in it stays unless its markup objects.
 */
export function completeDocument(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, chances, hints, description } = scored;
  const { outline, size, regions, heading, headline } = description;
  const isManual = kindOf(scored) === 'documentation';
  if (!kept.includes(1) || !(isManual || isPlain(page.tree))) return;
  const body = bodyOf(scored, kept);
  const start = headline >= outline.first[body] && headline < kept.indexOf(1) ? headline : kept.indexOf(1);
  const end = kept.lastIndexOf(1);
  const missing: number[] = [];
  let missingSize = 0;
  let keptSize = 0;
  for (let at = outline.first[body]; at <= outline.last[body]; at++) {
    const node = outline.nodeOf[at];
    if (kept[at]) keptSize += size[at];
    if (kept[at] || page.furniture.has(blocks[at]) || regions[node] & ~regions[body] & ASIDE_REGIONS) continue;
    if (blocks[at].pieces[0]?.style.control) continue;
    const isInside = start <= at && at <= end;
    const objection = hints.markup[body] - hints.markup[node];
    if (objection > 3 && chances[at] < 0.1) continue;
    if (!isInside && chances[at] < (isMenuLike(blocks[at]) && !(heading[at] === at - 1 && kept[at - 1]) ? 0.1 : 0.03))
      continue;
    missing.push(at);
    if (!isMenuLike(blocks[at])) missingSize += size[at];
  }
  if (missingSize < 0.5 * keptSize + 400) for (const at of missing) kept[at] = 1;
}
