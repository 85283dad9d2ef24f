import { escapeUTF8 } from 'entities/escape';
import { type Block, plainText } from './block.ts';
import { BLOCK } from './tags.ts';
import type { Element } from './tree.ts';
import { contains } from './tree.ts';

/** Nesting is capped because Readability's running time grows faster than the depth, and html-to-text recurses. */
const MAX_DEPTH = 40;
const KEPT_ATTRIBUTES = ['class', 'id', 'role', 'hidden', 'aria-hidden', 'aria-modal', 'itemprop', 'rel'];

function tagOf({ name, traits }: Element): string {
  return traits & BLOCK && !/^(xmp|plaintext|form)$/.test(name) ? name : 'div';
}

/** Readability reads a style only to see whether it hides, and its DOM knows only the plainest way to say that. */
function hides(style = ''): boolean {
  const declared = style.toLowerCase().matchAll(/(?:^|;)\s*(display|visibility)\s*:\s*([\w-]+)/g);
  const last = Object.fromEntries(Array.from(declared, ([, property, value]) => [property, value]));
  return last.display === 'none' || last.visibility === 'hidden';
}

function startTag(element: Element): string {
  const names = KEPT_ATTRIBUTES.filter((name) => element.attributes.get(name) !== undefined);
  const attributes = names.map((name) => ` ${name}="${escapeUTF8(element.attributes.get(name) ?? '')}"`);
  if (hides(element.attributes.style)) attributes.push(' style="display:none"');
  return `<${tagOf(element)}${attributes.join('')}>`;
}

function contentOf({ code, pieces }: Block): string {
  if (code) return escapeUTF8(code.source);
  const parts = pieces.map((piece) => {
    const { kind, style } = piece;
    if (kind === 'break' || kind === 'image') return kind === 'break' ? '<br/>' : '<img/>';
    const escaped = escapeUTF8(plainText(piece));
    return style.link ? `<a href="/">${escaped}</a>` : escaped;
  });
  return parts.join('');
}

/**
 * Builds the well-formed HTML that Readability and html-to-text are given: the blocks inside their ancestors, with no scripts or
 * resources. Each block is a `span` whose `data-block` is its index in `blocks`.
 */
export function serialize(blocks: readonly Block[]): string {
  const open: Element[] = [];
  let html = '';
  blocks.forEach((block, at) => {
    const owner = block.code ? (block.owner.parent as Element) : block.owner;
    while (open.length > 0 && !contains(open[open.length - 1], owner)) html += `</${tagOf(open.pop() as Element)}>`;
    const missing: Element[] = [];
    for (let element = owner; element.parent && element !== open.at(-1); element = element.parent)
      missing.push(element);
    for (const element of missing.reverse()) {
      if (open.length >= MAX_DEPTH || element.name === 'html' || element.name === 'body') continue;
      html += startTag(element);
      open.push(element);
    }
    const span = `<span data-block="${at}">${contentOf(block)}</span>`;
    if (block.code) html += `<pre>${span}</pre>`;
    else html += blocks[at - 1]?.owner === owner || open.at(-1) !== owner ? `<br/><br/>${span}` : span;
  });
  return open.reduceRight((closed, element) => `${closed}</${tagOf(element)}>`, html);
}
