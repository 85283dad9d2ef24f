// Where the model is in doubt about a block, the names of the elements around it decide.

import type { Element } from '../tree.ts';
import { DIALOG, HIDDEN } from './landmarks.ts';
import { pageKindOf } from './page-kinds.ts';
import type { Scored } from './select.ts';

/**
 * A block is dropped if an element at most `levels` above it has such a name, and its probability is below `unless`.
 */
const NO_CONTENT = [
  { name: /modal|popup|consent|cookie|gdpr/i, levels: 8, unless: 0.8 },
  { name: /related|recommend|read-?next|more-?stor/i, levels: 4, unless: 0.8 },
  { name: /footer|disclaimer|legal/i, levels: 4, unless: 0.7 },
];
const REVIEW = { name: /review/i, levels: 6, unless: 0.7 };
const RECIPE = /ingredient|instruction|preparation/i;

export function settleDoubts(scored: Scored, kept: Uint8Array): void {
  const { page, blocks, chances, description } = scored;
  const { outline, regions, isWide, headline } = description;
  const kind = pageKindOf(scored);
  if (kind === 'documentation') return;
  /** An element with most of the page's prose is a wrapper, whatever its name. */
  const isNamed = (at: number, name: RegExp, levels: number): boolean => {
    for (let node = outline.nodeOf[at], left = levels; left > 0 && node > 0 && !isWide[node]; left--) {
      const { attributes }: Element = page.tree.elements[outline.index[node]];
      if (name.test(attributes.class ?? '') || name.test(attributes.id ?? '')) return true;
      node = outline.parent[node];
    }
    return false;
  };
  const wrapper = Math.max(0, isWide.lastIndexOf(1));
  const rules = kind === 'product' ? [...NO_CONTENT, REVIEW] : NO_CONTENT;
  for (let at = 0; at < blocks.length; at++) {
    const chance = chances[at];
    if (!kept[at]) kept[at] = Number(kind === 'article' && chance > 0.03 && isNamed(at, RECIPE, 5));
    else if (at !== headline && chance < 0.8) {
      const region = regions[outline.nodeOf[at]] & ~regions[wrapper];
      const isUnseen = region & DIALOG || (region & HIDDEN && chance < 0.6);
      if (isUnseen || rules.some(({ name, levels, unless }) => chance < unless && isNamed(at, name, levels)))
        kept[at] = 0;
    }
  }
}
