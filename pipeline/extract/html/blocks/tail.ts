// The model doubts short lines at the end of a page, where others have their footers. A manual's last entry ends so too.

import { DIALOG, HIDDEN } from './landmarks.ts';
import { isPlain, pageKindOf } from './page-kinds.ts';
import type { Scored } from './select.ts';

/** The index of the last block of the outermost `section` that begins with kept text and holds the block `end`. */
function endOfSection({ page, description: { outline, headline } }: Scored, kept: Uint8Array, end: number) {
  let last = end;
  for (let node = outline.nodeOf[end]; node > 0 && outline.first[node] > headline; node = outline.parent[node]) {
    const first = outline.first[node];
    const { name } = page.tree.elements[outline.index[node]];
    if (/^(section|details)$/.test(name) && kept[first]) last = outline.last[node];
  }
  return last;
}

/** In a manual or a plain page, keeps the rest of the last section, and what goes on in the markup of earlier text. */
export function keepTail(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, description } = scored;
  const { outline, regions, family, count } = description;
  const end = kept.lastIndexOf(1);
  if (end < 0 || !(pageKindOf(scored) === 'documentation' || isPlain(page.tree))) return;
  const last = endOfSection(scored, kept, end);
  const families = new Set(family.filter((_, at) => kept[at]));
  const isClassed = (at: number) => blocks[at].owner.parent?.attributes.class !== undefined;
  for (let at = end + 1; at < count && (at <= last || (families.has(family[at]) && isClassed(at))); at++) {
    const isUnseen = regions[outline.nodeOf[at]] & (HIDDEN | DIALOG);
    if (!isUnseen && !page.furniture.has(blocks[at]) && !blocks[at].pieces[0]?.style.control) kept[at] = 1;
  }
}
