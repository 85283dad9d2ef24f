import { isMenuLike, type PageBlocks } from '../page-blocks.ts';
import { type Block, contains, isHidden } from '../segment.ts';
import { serialize } from '../serialize.ts';
import type { Element } from '../tree.ts';

const ASIDE_NAME = /(?:^|\s)(?:sidebar|comments?|related|share|social|ads?|advert\w*|newsletter)(?:\s|$)/i;

function isAside(element: Element): boolean {
  const { name, attributes } = element;
  if (name === 'body' || name === 'html') return false;
  if (name === 'aside' || name === 'dialog' || name === 'button' || isHidden(element)) return true;
  if (name === 'header' && element.parent?.name === 'body') return true;
  return (
    /^(banner|complementary|dialog)$/.test(attributes.role ?? '') ||
    ASIDE_NAME.test(`${attributes.id} ${attributes.class}`)
  );
}

/** All of `main`, or of the only `article`, or else of the page, but for what its markup sets aside. */
export function chooseByRules({ tree, blocks, furniture }: PageBlocks): Block[] {
  const { elements } = tree;
  const aside = new Uint8Array(elements.length);
  for (const element of elements)
    aside[element.index] = Number((element.parent && aside[element.parent.index]) || isAside(element));
  const articles = elements.filter(({ name }) => name === 'article');
  const main = elements.find(({ name, attributes }) => name === 'main' || attributes.role === 'main');
  const region = main ?? (articles.length === 1 ? articles[0] : tree.root);
  const wanted = blocks.filter((block) => !furniture.has(block) && !aside[block.holder.index] && !isMenuLike(block));
  const inside = wanted.filter((block) => contains(region, block.holder));
  return inside.some(({ text }) => text !== '') ? inside : wanted;
}

/** The text of the `rules` link, laid out by html-to-text with its decorations turned off. */
export async function textByRules(blocks: readonly Block[]): Promise<string> {
  const { convert } = await import('html-to-text');
  const selectors = [
    { selector: 'a', format: 'inline' },
    { selector: 'img', format: 'skip' },
    { selector: 'blockquote', format: 'paragraph' },
    { selector: 'ul', options: { itemPrefix: '- ' } },
    ...['tr', 'td', 'th', 'dt', 'dd', 'caption', 'figcaption', 'summary'].map((selector) => ({
      selector,
      format: 'block',
    })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, format: 'paragraph' })),
  ];
  return convert(serialize(blocks), { wordwrap: false, selectors, limits: { maxInputLength: Infinity } }).trim();
}
