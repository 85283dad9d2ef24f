import type { Block } from '../block.ts';
import { HEADING } from '../tags.ts';
import type { Element, Tree } from '../tree.ts';
import { isHidden } from '../tree.ts';

/** The regions that a block can be in, each given as its tag names and ARIA roles. Each is one bit and one feature. */
const REGIONS = [
  'main',
  'article',
  'aside complementary',
  'header banner',
  'form',
  'li',
  'table',
  'figure figcaption',
  'blockquote',
  'noscript',
  'dl details',
  'dialog alertdialog',
];
const BITS = new Map(REGIONS.flatMap((names, bit) => names.split(' ').map((name) => [name, 1 << bit] as const)));
export const MAIN = 1 << REGIONS.indexOf('main');
export const ASIDE = 1 << REGIONS.indexOf('aside complementary');
export const TABLE = 1 << REGIONS.indexOf('table');
export const DIALOG = 1 << REGIONS.indexOf('dialog alertdialog');
export const HIDDEN = 1 << REGIONS.length;
export const COMMENTS = HIDDEN << 1;
export const CAPTION = HIDDEN << 2;
/** The bits of the regions that do not belong to the text around them. */
export const APART = ['aside', 'form', 'dialog'].reduce(
  (bits, name) => bits | (BITS.get(name) ?? 0),
  HIDDEN | COMMENTS,
);
export const REGION_COUNT = REGIONS.length + 3;

/** In elements. A whole article may be in an element with a class such as `has-captions`. */
const MAX_CAPTION = 20;

/** The bits of the regions that this element itself starts. */
export function regionsOf(element: Element): number {
  const { role, id, class: names } = element.attributes;
  // Sphinx writes footnotes and an abstract as asides, though they are part of the text.
  if (element.name === 'aside' && /note|topic/.test(`${role} ${names}`)) return 0;
  const isCaption = element.name === 'figcaption' || (names !== undefined && /caption|legend/.test(names));
  const isComments = element.name !== 'body' && (names?.includes('comment') || id?.includes('comment'));
  return (
    (BITS.get(element.name) ?? 0) |
    (role === undefined ? 0 : (BITS.get(role) ?? 0)) |
    (isHidden(element) || (element.attributes.other('aria-hidden') === 'true' && !element.part) ? HIDDEN : 0) |
    (isComments ? COMMENTS : 0) |
    (isCaption && element.last - element.index <= MAX_CAPTION ? CAPTION : 0)
  );
}

export function headingLevel({ owner }: Block): number {
  const heading = owner.traits & HEADING ? owner : owner.parent;
  return heading && heading.traits & HEADING ? heading.name.charCodeAt(1) - 48 : 0;
}

export function metaContent({ metas }: Tree, name: string): string {
  const meta = metas.find(
    ({ attributes }) => attributes.other('property') === name || attributes.other('name') === name,
  );
  return meta?.attributes.other('content')?.slice(0, 500).trim() ?? '';
}

/** For each block, the fraction of the page's title that its text makes up, or 0 if the title does not contain it. */
export function titleShares(tree: Tree, blocks: readonly Block[]): number[] {
  const titles = [tree.title?.slice(0, 500) ?? '', metaContent(tree, 'og:title')].map((title) => title.toLowerCase());
  const longest = Math.max(titles[0].length, titles[1].length);
  return blocks.map(({ text }) => {
    if (text.length < 4 || text.length > longest) return 0;
    const lower = text.toLowerCase();
    let share = 0;
    for (const title of titles) if (title.includes(lower)) share = Math.max(share, text.length / title.length);
    return share;
  });
}

/** The index of the block most likely to be the page's main heading, or -1. `shares` come from `titleShares`. */
export function findHeadline(blocks: readonly Block[], shares: number[], furniture: Set<Block>): number {
  let best = -1;
  let bestScore = 0.9;
  blocks.forEach((block, at) => {
    const level = headingLevel(block);
    if (level !== 1 && shares[at] === 0) return;
    const rank = level === 1 ? 1.5 : level > 0 ? 0.7 : 0;
    // A sidebar may begin with the site's name, which is also in the title.
    const { parent } = block.owner;
    const aside = parent?.name === 'aside' || parent?.parent?.name === 'aside' ? 1.5 : 0;
    const score = rank - aside + 1.5 * shares[at] - (block.linkLength > 0 ? 0.5 : 0) - (furniture.has(block) ? 1 : 0);
    if (score > bestScore) {
      best = at;
      bestScore = score;
    }
  });
  return best;
}
