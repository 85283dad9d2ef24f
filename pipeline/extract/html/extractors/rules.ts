import type { Block } from '../block.ts';
import type { PageBlocks } from '../page-blocks.ts';
import { contains, type Element, isHidden } from '../tree.ts';
import type { Extractor } from './extractor.ts';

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

async function choose({ tree, blocks, furniture }: PageBlocks): Promise<Block[]> {
  const { isMenuLike } = await import('../page-blocks.ts');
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

/** The text, laid out by html-to-text with its decorations turned off. */
async function text(blocks: readonly Block[]): Promise<string> {
  const { convert } = await import('html-to-text');
  const { serialize } = await import('../serialize.ts');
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

export const rules = {
  name: 'rules',
  keeps: 'All of `main`, of the only `article` or of the page, but for menus, asides and footers',
  choose,
  text,
} satisfies Extractor;
