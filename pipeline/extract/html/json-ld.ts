import { escapeUTF8 } from 'entities/escape';
import { parseJsonLd } from '../json-ld.ts';
import type { Block } from './block.ts';
import { parseHtml } from './parse.ts';
import { segment } from './segment.ts';
import type { Tree } from './tree.ts';

/** Types whose `description` is their content. On others it only sums the page up. */
const DESCRIBED = /Product|JobPosting|Event|Recipe|Course|SoftwareApplication|VideoObject/;
/** The properties that lead to content, in reading order. Reviews and related items are not among them. */
const PARTS = [
  '@graph',
  'mainEntity',
  'acceptedAnswer',
  'suggestedAnswer',
  'recipeInstructions',
  'step',
  'itemListElement',
];
const MAX_DEPTH = 8;

function gather(value: unknown, depth: number, texts: Set<string>): void {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return;
  if (Array.isArray(value)) {
    for (const item of value) gather(item, depth + 1, texts);
    return;
  }
  const item = value as Record<string, unknown>;
  const type = JSON.stringify(item['@type']) ?? '';
  const own = [
    type.includes('Question') && item.name,
    item.articleBody ?? item.text ?? (DESCRIBED.test(type) && item.description),
    ...[item.recipeIngredient].flat(),
  ];
  for (const text of own) if (typeof text === 'string') texts.add(text);
  for (const part of PARTS) gather(item[part], depth + 1, texts);
  if (type.includes('DiscussionForumPosting') || type.includes('Comment')) gather(item.comment, depth + 1, texts);
}

/** Sites put HTML in these properties as often as plain text. */
function asHtml(text: string): string {
  if (/<\/(p|div|li|h\d|a|b|strong|span)>|<br\s*\/?>/i.test(text)) return `<div>${text}</div>`;
  return text
    .split(/\n+/)
    .map((line) => `<p>${escapeUTF8(line).replace(/&amp;(?=#?\w+;)/g, '&')}</p>`)
    .join('');
}

/** The content that a page's JSON-LD holds: an article's body, a thread's posts, a product's description. */
export function blocksInJsonLd({ jsonLd }: Tree): Block[] {
  const texts = new Set<string>();
  for (const source of jsonLd) gather(parseJsonLd(source), 0, texts);
  return segment(parseHtml([...texts].map(asHtml).join('')));
}
