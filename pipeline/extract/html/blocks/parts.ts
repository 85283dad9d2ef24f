// What belongs together is kept together: the tabs of a set, a label and its content, a mark and its footnote.

import { notesOf } from '../block.ts';
import type { Element } from '../tree.ts';
import { runningTotals, totalIn } from './outline.ts';
import { pageKindOf } from './page-kinds.ts';
import type { Scored } from './select.ts';

export function keepParts(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, description } = scored;
  const { outline, size, count } = description;
  const parts = new Map<Element, number>();
  outline.index.forEach((index, node) => {
    const element = page.tree.elements[index];
    if (element.part || element.name === 'details') parts.set(element, node);
  });
  if (parts.size === 0) return;
  const keep = (node: number) => kept.fill(1, outline.first[node], outline.last[node] + 1);
  const sizes = runningTotals(count, (at) => size[at]);
  let keptSizes = runningTotals(count, (at) => kept[at] * size[at]);
  const shareOf = (node: number | undefined) =>
    node === undefined ? 0 : totalIn(outline, keptSizes, node) / totalIn(outline, sizes, node);

  // A shop's tabs hold different things, such as its description and its reviews. Others hold variants of one thing.
  const hasVariants = pageKindOf(scored) !== 'product' && pageKindOf(scored) !== 'listing';
  const shown = new Set<Element>();
  for (const [{ part }, node] of parts) {
    if (part?.is === 'panel' && hasVariants && shareOf(node) > 0.5) shown.add(part.set);
  }
  for (const [{ part }, node] of parts) if (part?.is === 'panel' && shown.has(part.set)) keep(node);

  keptSizes = runningTotals(count, (at) => kept[at] * size[at]);
  for (const [{ part }, node] of parts) if (part?.is === 'label' && shareOf(parts.get(part.of)) > 0) keep(node);
  for (const note of new Set(blocks.filter((_, at) => kept[at]).flatMap(notesOf))) {
    const node = parts.get(note);
    if (node !== undefined) keep(node);
  }
}
