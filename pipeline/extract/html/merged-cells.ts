// Markdown has no merged cells, so the places that one covers are empty. Signposts say which they are.

import type { Element } from './tree.ts';

/** For each place in a row, the cell that covers it. */
export type Owners = (Element | undefined)[];

/** `RowMarks.merged` of a row. A converted file writes each covered place as a cell that has its mark in `data-merged`. */
export function mergedMarks(owners: Owners, above: Owners | undefined): string | undefined {
  const marks = owners.map((owner, x) => {
    if (!owner) return '.';
    return owner === above?.[x]
      ? '^'
      : owner === owners[x - 1]
        ? '<'
        : (owner.attributes.other('data-merged')?.[0] ?? '.');
  });
  return marks.some((mark) => mark !== '.') ? marks.join('') : undefined;
}
