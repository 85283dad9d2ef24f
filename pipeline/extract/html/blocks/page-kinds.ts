import type { Block } from '../block.ts';
import { isMenuLike } from '../page-blocks.ts';
import type { Element, Tree } from '../tree.ts';
import { totalsBy } from './describe.ts';
import { APART, ASIDE, COMMENTS, MAIN, metaContent } from './landmarks.ts';
import { KINDS } from './lexicon.ts';
import { runningTotals, smallestWith } from './outline.ts';
import type { Scored } from './select.ts';

export function pageKindOf({ hints: { kinds } }: Scored): (typeof KINDS)[number] {
  return KINDS[kinds.indexOf(Math.max(...kinds))];
}

/** By how much the logit of a listing exceeds that of the likeliest other kind. */
export function listingOddsOf({ hints: { kinds } }: Scored): number {
  const own = KINDS.indexOf('listing');
  return kinds[own] - Math.max(...kinds.filter((_, kind) => kind !== own));
}

/** A page built for search engines and social media has dozens of `meta` and `link` elements. */
const MAX_PLAIN_HEAD = 12;
/** `link` elements with these relations connect or style the pages of a manual, and do not count towards that limit. */
const MANUAL_LINK = /^(next|prev|up|home|contents|index|search|copyright|author|preload|(alternate )?stylesheet)$/;

/** Whether the page lacks the metadata that publishing systems add for search engines and social media. */
export function isPlain(tree: Tree): boolean {
  const links = tree.links.filter(({ attributes }) => !MANUAL_LINK.test(attributes.rel ?? ''));
  return tree.metas.length + links.length <= MAX_PLAIN_HEAD && metaContent(tree, 'og:title') === '';
}

/**
 * Keeps every post of a forum thread, however short. If one family (the blocks with the same tag and class path)
 * supplies much of the kept text, and much of that family is kept, the rest of it is kept too.
 */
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

/** Whether the class of the element, or of one of its nearest `ancestors` ancestors, matches `name`. */
function hasClass(element: Element | null, name: RegExp, ancestors: number): boolean {
  if (element === null || ancestors < 0) return false;
  return name.test(element.attributes.class ?? '') || hasClass(element.parent, name, ancestors - 1);
}

/**
 * Drops the signatures under forum posts. Documentation is exempt, because there the class marks function signatures.
 */
export function dropSignatures(scored: Scored, kept: Uint8Array): void {
  if (pageKindOf(scored) === 'documentation') return;
  scored.blocks.forEach(({ owner, code }, at) => {
    if (kept[at] && !code && hasClass(owner, SIGNATURE, 2) && hasClass(owner, POST, 5)) kept[at] = 0;
  });
}

const ONE_COMMENT = /(?:^|\s)comment(?:[_-]?(?:body|content|text|item))?(?:\s|$)/i;

/**
 * Whether a block is in one reader's comment. A manual's section about comments has the word in its id, but no element
 * with such a class.
 */
function isComment({ owner }: Block): boolean {
  return hasClass(owner, ONE_COMMENT, 1);
}

/**
 * Drops readers' comments that follow kept text. Under a short article, the model can mistake long ones for content.
 */
export function dropComments({ blocks, description: { outline, regions, size } }: Scored, kept: Uint8Array): void {
  const isInComments = (at: number) => (regions[outline.nodeOf[at]] & COMMENTS) !== 0;
  const comments = [...kept.keys()].filter((at) => kept[at] && isInComments(at));
  const before = size.subarray(0, comments[0] ?? 0).reduce((total, own, at) => total + own * kept[at], 0);
  if (before > 200 && comments.some((at) => isComment(blocks[at]))) for (const at of comments) kept[at] = 0;
}

const UNLIKELY = 0.03;

const DOUBTFUL = 0.25;
/** In blocks. A table of contents between a headline and its body does not count. */
const MAX_HEADLINE_DISTANCE = 12;

/**
 * The node that is the document's body: the smallest with nearly all of the kept text, and with most of the doubtful
 * prose if there is much of it. It is widened to the enclosing `main` and to a headline shortly before it.
 */
function bodyOf({ blocks, chances, description }: Scored, kept: Uint8Array): number {
  const { outline, size, count, headline, regions } = description;
  const mayBeProse = (at: number) =>
    chances[at] > DOUBTFUL && blocks[at].linkLength === 0 && !(regions[outline.nodeOf[at]] & APART);
  const keptTotals = runningTotals(count, (at) => kept[at] * size[at]);
  const possibleTotals = runningTotals(count, (at) => (kept[at] || mayBeProse(at) ? size[at] : 0));
  let body = Math.min(smallestWith(outline, keptTotals, 0.995), smallestWith(outline, possibleTotals, 0.9));
  while (regions[outline.parent[body]] & MAIN) body = outline.parent[body];
  const between = blocks.slice(headline, outline.first[body]);
  if (
    headline >= 0 &&
    between.filter((block) => block.linkLength < 0.8 * block.text.length).length <= MAX_HEADLINE_DISTANCE
  )
    while (outline.first[body] > headline) body = outline.parent[body];
  return body;
}

/**
 * Restores blocks that the model dropped from a manual or a plain page (see `isPlain`). Most training pages have
 * teasers and adverts between their paragraphs, and these pages do not. So here the model only locates the body, and a
 * block inside it is kept unless its markup or a very low probability marks it as boilerplate.
 */
export function completeDocument(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, chances, hints, description } = scored;
  const { outline, size, regions, heading, headline } = description;
  const isManual = pageKindOf(scored) === 'documentation';
  if (!kept.includes(1) || !(isManual || isPlain(page.tree))) return;
  const body = bodyOf(scored, kept);
  const hasComments = blocks.some((block, at) => regions[outline.nodeOf[at]] & COMMENTS && isComment(block));
  // A reference that is made from the comments in source code has most of its text in elements of that name.
  const isInComments = (at: number) => (regions[outline.nodeOf[at]] & COMMENTS) !== 0;
  const isFromSource =
    !hasComments && size.reduce((sum, own, at) => sum + kept[at] * (isInComments(at) ? own : -own), 0) > 0;
  const completed = kept.slice();
  const links: number[] = [];
  const proseClasses = new Set(blocks.filter((_, at) => chances[at] > 0.8).map(({ owner }) => owner.attributes.class));
  let missingSize = 0;
  let keptSize = 0;
  const start = headline >= outline.first[body] && headline < kept.indexOf(1) ? headline : kept.indexOf(1);
  const end = kept.lastIndexOf(1);
  for (let at = outline.first[body]; at <= outline.last[body]; at++) {
    const node = outline.nodeOf[at];
    if (kept[at]) keptSize += size[at];
    const isInside = start <= at && at <= end;
    // Between a manual's kept blocks, an `aside` is a note, and an element named "comments" is a section about them.
    const apart =
      isManual && isInside && !hasComments ? APART & ~(ASIDE | COMMENTS) : APART & ~(isFromSource ? COMMENTS : 0);
    if (kept[at] || page.furniture.has(blocks[at]) || regions[node] & ~regions[body] & apart) continue;
    if (blocks[at].pieces[0]?.style.control) continue;
    if (hasClass(blocks[at].owner, /footnote/, 1)) completed[at] = 1;
    if (hints.markup[body] - hints.markup[node] > 3 && chances[at] < (isInside ? UNLIKELY : 0.1)) continue;
    if (!isInside && chances[at] < UNLIKELY) continue;
    if (isMenuLike(blocks[at])) {
      if (isInside || chances[at] >= 0.1) completed[at] = 1;
      else links.push(at);
    } else {
      completed[at] = 1;
      const { class: name } = blocks[at].owner.attributes;
      const belongs = (isInside && isManual) || (chances[at] >= 0.1 && (isInside || (name && proseClasses.has(name))));
      if (!blocks[at].code && !belongs) missingSize += size[at];
    }
  }
  // After the last kept block, a block of links is navigation, unless the next block is kept or it comes directly after
  // a kept heading.
  for (const at of links)
    if (at > end && (completed[at + 1] || (heading[at] === at - 1 && completed[at - 1]))) completed[at] = 1;
  // If this would add a lot of prose, `body` is probably too large, so the selection stays as it was.
  if (missingSize < 0.5 * keptSize + 400) kept.set(completed);
}
