import type { Block } from './block.ts';
import type { Scored } from './blocks/select.ts';
import { segment } from './segment.ts';
import { HEADING } from './tags.ts';
import { type Element, findIn, type Tree } from './tree.ts';

/** A parsed page: the input of every extractor in the chain. */
export interface PageBlocks {
  tree: Tree;
  blocks: Block[];
  /** The blocks that the markup itself shows to be boilerplate: navigation, footers, cookie and JavaScript notices. */
  furniture: Set<Block>;
  /** What the block model made of them, once the `blocks` extractor has run. */
  scored?: Scored;
}

const FURNITURE_ROLE = /^(navigation|contentinfo|menu|menubar|search)$/;
const FURNITURE_NAME = new RegExp(
  String.raw`(?:^|\s)(?:(?:site|page|main|global|top|doc)[_-]?)?` +
    '(?:nav|navbar|navigation|navheader|navfooter|footer|breadcrumbs?|cookie[_-]?(?:banner|notice|consent|bar)|' +
    '(?!has|no|with)[a-z]+-breadcrumbs?|(?:page|site)-menu|printfooter|catlinks|siteSub|docInfo)' +
    String.raw`(?:\s|$)`,
  'i',
);
const MAX_MENU_ITEM = 80;
const MAX_NOTICE = 300;

export function isFurniture(element: Element): boolean {
  const { name, attributes, parent } = element;
  if (name === 'nav') return true;
  // The footer of a quotation names its source.
  if (name === 'footer') return parent?.name !== 'blockquote' && parent?.name !== 'figure';
  if (name === 'body' || name === 'html' || name === 'section' || element.traits & HEADING) return false;
  const { role, id, class: names } = attributes;
  if (role !== undefined && FURNITURE_ROLE.test(role)) return true;
  return (names !== undefined && FURNITURE_NAME.test(names)) || (id !== undefined && FURNITURE_NAME.test(id));
}

/** Whether an element contains the main content, as a `nav` or a footer does when its end tag is missing. */
export function holdsContent(element: Element): boolean {
  const isContent = ({ name, attributes, last, index }: Element) =>
    name === 'main' || attributes.role === 'main' || (name === 'h1' && last === index);
  return findIn(element, isContent) !== null;
}

const PAGER_LINK = /^(next|prev|previous|up)$/;
const MAX_PAGER_TEXT = 50;

/** A line such as "Next: …, Previous: …, Up: …", whose links say that they turn the page. */
export function isPager({ text, linkLength, pieces, owner }: Block): boolean {
  if (linkLength === 0 || text.length - linkLength > MAX_PAGER_TEXT || owner.traits & HEADING) return false;
  return pieces.some(
    ({ style: { link } }) => link?.attributes.rel !== undefined && PAGER_LINK.test(link.attributes.rel),
  );
}

export function pageBlocks(tree: Tree): PageBlocks {
  const { elements } = tree;
  // For each element: 1 inside boilerplate, 2 inside `noscript`, otherwise 0.
  const marked = new Uint8Array(elements.length);
  for (let at = 1; at < elements.length; at++) {
    const element = elements[at];
    if (element.name === 'noscript') marked.fill(2, at, element.last + 1);
    else if (isFurniture(element) && !holdsContent(element)) {
      marked.fill(1, at, element.last + 1);
      at = element.last;
    }
  }
  const blocks = segment(tree);
  const asksForScripts = ({ text }: Block) => text.length < MAX_NOTICE && /javascript/i.test(text);
  const furniture = blocks.filter((block) => {
    const mark = marked[block.holder.index];
    return mark === 1 || isPager(block) || (mark === 2 && asksForScripts(block));
  });
  return { tree, blocks, furniture: new Set(furniture) };
}

/** Whether a block is mostly link text, and is either short or more than one link. Headings never count. */
export function isMenuLike({ text, linkLength, pieces, owner }: Block): boolean {
  if (linkLength < 0.7 * text.length || linkLength === 0 || owner.traits & HEADING) return false;
  return text.length < MAX_MENU_ITEM || pieces[0].style.link !== pieces[pieces.length - 1].style.link;
}

/** The blocks that are neither menus nor footers. */
export function substanceOf(blocks: readonly Block[], { furniture }: PageBlocks): Block[] {
  return blocks.filter((block) => !furniture.has(block) && !isMenuLike(block));
}

/** The length that the blocks have as text, a blank line between each two. */
export function lengthOf(blocks: readonly Block[]): number {
  return Math.max(
    0,
    blocks.reduce((total, { text }) => total + (text === '' ? 0 : text.length + 2), -2),
  );
}
