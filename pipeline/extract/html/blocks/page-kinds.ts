import { isMenuLike } from '../page-blocks.ts';
import type { Block } from '../segment.ts';
import type { Element, Tree } from '../tree.ts';
import { totalsBy } from './describe.ts';
import { APART, ASIDE, COMMENTS, MAIN, metaContent } from './landmarks.ts';
import { KINDS } from './lexicon.ts';
import { runningTotals, smallestWith } from './outline.ts';
import type { Scored } from './select.ts';

export function pageKindOf({ hints: { kinds } }: Scored): (typeof KINDS)[number] {
  return KINDS[kinds.indexOf(Math.max(...kinds))];
}

/** A page made to be shared carries dozens of `meta` and `link` elements. */
const MAX_PLAIN_HEAD = 12;
/** These tie the pages of a manual together, and do not count. */
const BOOK_LINK = /^(next|prev|up|home|contents|index|search|copyright|author)$/;

export function isPlain(tree: Tree): boolean {
  const links = tree.links.filter(({ attributes }) => !BOOK_LINK.test(attributes.rel ?? ''));
  return tree.metas.length + links.length <= MAX_PLAIN_HEAD && metaContent(tree, 'og:title') === '';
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

const SIGNATURE = /(?<!(?:has|with|no)[_-]?)signature(?:\s|$)/i;
const POST = /post|message|msg/i;

function isNamed(element: Element | null, name: RegExp, ancestors: number): boolean {
  if (element === null || ancestors < 0) return false;
  return name.test(element.attributes.class ?? '') || isNamed(element.parent, name, ancestors - 1);
}

/** What a member puts under every post is no part of the thread. In a manual, a signature is a function's. */
export function dropSignatures(scored: Scored, kept: Uint8Array): void {
  if (pageKindOf(scored) === 'documentation') return;
  scored.blocks.forEach(({ owner, code }, at) => {
    if (kept[at] && !code && isNamed(owner, SIGNATURE, 2) && isNamed(owner, POST, 5)) kept[at] = 0;
  });
}

const ONE_COMMENT = /(?:^|\s)comment(?:[_-]?(?:body|content|text|item))?(?:\s|$)/i;

/** A manual's section on comments has the word in its id, but holds no single comments. */
function isComment({ owner }: Block): boolean {
  return isNamed(owner, ONE_COMMENT, 1);
}

/** Under a short article, the model can take long comments for content. */
export function dropComments({ blocks, description: { outline, regions, size } }: Scored, kept: Uint8Array): void {
  const isInComments = (at: number) => (regions[outline.nodeOf[at]] & COMMENTS) !== 0;
  const comments = [...kept.keys()].filter((at) => kept[at] && isInComments(at));
  const before = size.subarray(0, comments[0] ?? 0).reduce((total, own, at) => total + own * kept[at], 0);
  if (before > 200 && comments.some((at) => isComment(blocks[at]))) for (const at of comments) kept[at] = 0;
}

const UNLIKELY = 0.03;

/** The smallest node with nearly all that is kept, the `main` that it is in, and a headline right before it. */
function bodyOf({ description: { outline, size, count, headline, regions } }: Scored, kept: Uint8Array): number {
  const mass = runningTotals(count, (at) => kept[at] * size[at]);
  let body = smallestWith(outline, mass, 0.995);
  while (regions[outline.parent[body]] & MAIN) body = outline.parent[body];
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
  const isManual = pageKindOf(scored) === 'documentation';
  if (!kept.includes(1) || !(isManual || isPlain(page.tree))) return;
  const body = bodyOf(scored, kept);
  const hasComments = blocks.some((block, at) => regions[outline.nodeOf[at]] & COMMENTS && isComment(block));
  const completed = kept.slice();
  const links: number[] = [];
  let missingSize = 0;
  let keptSize = 0;
  const start = headline >= outline.first[body] && headline < kept.indexOf(1) ? headline : kept.indexOf(1);
  const end = kept.lastIndexOf(1);
  for (let at = outline.first[body]; at <= outline.last[body]; at++) {
    const node = outline.nodeOf[at];
    if (kept[at]) keptSize += size[at];
    const isInside = start <= at && at <= end;
    // Among a manual's paragraphs, an aside is a note, and "comments" are its subject.
    const apart = isManual && isInside && !hasComments ? APART & ~(ASIDE | COMMENTS) : APART;
    if (kept[at] || page.furniture.has(blocks[at]) || regions[node] & ~regions[body] & apart) continue;
    if (blocks[at].pieces[0]?.style.control) continue;
    if (isNamed(blocks[at].owner, /footnote/, 1)) completed[at] = 1;
    if (hints.markup[body] - hints.markup[node] > 3 && chances[at] < (isManual && isInside ? UNLIKELY : 0.1)) continue;
    if (!isInside && chances[at] < UNLIKELY) continue;
    if (isMenuLike(blocks[at])) {
      if (isInside || chances[at] >= 0.1) completed[at] = 1;
      else links.push(at);
    } else {
      completed[at] = 1;
      if (!blocks[at].code) missingSize += size[at];
    }
  }
  // Past the last sure block, a bare link is navigation, unless text follows it or it is all that a heading has.
  for (const at of links)
    if (at > end && (completed[at + 1] || (heading[at] === at - 1 && completed[at - 1]))) completed[at] = 1;
  // If that adds much prose, the body was drawn too wide.
  if (missingSize < 0.5 * keptSize + 400) kept.set(completed);
}
