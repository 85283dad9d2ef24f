// Publishing systems mark the element that holds what the author wrote. Where the model agrees that this is the body,
// the markup settles what it is unsure of: captions, short closing lines, and the lines about the post around it.

import type { Element } from '../tree.ts';
import { isAddition } from './article.ts';
import { APART, COMMENTS, headingLevel } from './landmarks.ts';
import { runningTotals, totalIn } from './outline.ts';
import type { Scored } from './select.ts';

/** The names of hAtom and microformats2, and those that themes have made of them. */
const BODY = /(?:^|\s)(?:(?:entry|post|article|blog-post|wp-block-post)[_-]{0,2}(?:content|body)|e-content)(?:\s|$)/i;
/** Of the kept text, without comments. */
const MIN_SHARE = 0.6;
/** What an editor writes. Plug-ins wrap their buttons, teasers and adverts in other elements. */
const WRITTEN = /^(p|h[2-6]|[uod]l|li|d[td]|blockquote|figure|figcaption|table|thead|tbody|tfoot|t[rdh]|caption)$/;
const LAYOUT = /caption|wp-block-(?:group|column|image|media-text)/;
/** In elements, from a block up to the body. */
const MAX_NESTING = 12;
/** A shorter block beside the body may be a date, a byline or a row of tags. */
const MIN_PROSE = 100;

const isBody = ({ attributes }: Element): boolean =>
  attributes.itemprop === 'articleBody' || (attributes.class !== undefined && BODY.test(attributes.class));

/** The innermost node that is marked as the body and has most of the kept text, or -1. */
function markedBodyOf({ page, description }: Scored, kept: Uint8Array): number {
  const { outline, regions, size, count } = description;
  // Comments may outweigh a short post. A wrapper of the post itself may be named `has-comments`.
  const comments = COMMENTS & ~regions[outline.nodeOf[kept.indexOf(1)]];
  const totals = runningTotals(count, (at) => (regions[outline.nodeOf[at]] & comments ? 0 : kept[at] * size[at]));
  return outline.index.findLastIndex(
    (index, node) => totalIn(outline, totals, node) > MIN_SHARE * totals[count] && isBody(page.tree.elements[index]),
  );
}

function isWritten(element: Element, body: Element, levels = MAX_NESTING): boolean {
  if (element === body) return true;
  const isOwn = WRITTEN.test(element.name) || LAYOUT.test(element.attributes.class ?? '');
  return isOwn && levels > 0 && element.parent !== null && isWritten(element.parent, body, levels - 1);
}

function keepWritten({ page, blocks, chances, description }: Scored, kept: Uint8Array, node: number): void {
  const { outline, regions, headline } = description;
  const body = page.tree.elements[outline.index[node]];
  for (let at = outline.first[node]; at <= outline.last[node]; at++) {
    const block = blocks[at];
    const isApart = regions[outline.nodeOf[at]] & ~regions[node] & APART || page.furniture.has(block);
    if (kept[at] || isApart || at === headline) continue;
    const isTeaser = block.linkLength > 0.8 * block.text.length && chances[at] < 0.1;
    if (block.code || (isWritten(block.owner, body) && !isTeaser && !isAddition(block))) kept[at] = 1;
  }
}

/** Drops the comments after the body, and on either side of it short lines, unless there is prose or code too. */
function dropAround({ blocks, chances, description }: Scored, kept: Uint8Array, node: number): void {
  const { outline, regions, size } = description;
  const all = [...kept.keys()].filter((at) => kept[at]);
  const before = all.filter((at) => at < outline.first[node]);
  const after = all.filter((at) => at > outline.last[node]);
  const hasContent = (side: number[]) => side.some((at) => kept[at] && (size[at] >= MIN_PROSE || blocks[at].code));
  for (const at of after) if (regions[outline.nodeOf[at]] & ~regions[node] & COMMENTS) kept[at] = 0;
  if (!hasContent(after)) for (const at of after) kept[at] = 0;
  // A subtitle stays.
  if (!hasContent(before)) for (const at of before) if (chances[at] < 0.8 && !headingLevel(blocks[at])) kept[at] = 0;
}

/** Where no body is marked, a listing or a figure belongs to the kept paragraph that it directly follows. */
function keepAttached({ page, blocks, description: { regions, outline } }: Scored, kept: Uint8Array): void {
  for (let at = 1; at < blocks.length; at++) {
    if (kept[at] || !kept[at - 1] || page.furniture.has(blocks[at]) || regions[outline.nodeOf[at]] & APART) continue;
    const { owner, code } = blocks[at];
    const flow = blocks[at - 1].owner.parent;
    const isAttached = code !== null || (owner.name === 'figcaption' && !isAddition(blocks[at]));
    if (isAttached && (owner.parent === flow || owner.parent?.parent === flow)) kept[at] = 1;
  }
}

export function completePost(scored: Scored, kept: Uint8Array): void {
  if (!kept.includes(1)) return;
  const node = markedBodyOf(scored, kept);
  if (node < 0) keepAttached(scored, kept);
  else {
    keepWritten(scored, kept, node);
    dropAround(scored, kept, node);
  }
}
