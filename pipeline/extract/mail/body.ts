// A message may have its body twice, as HTML and as plain text.

import { decodeHTML, escapeUTF8 } from 'entities';
import type { Message } from './message.ts';

const MARKUP = /<(style|script|title)\b.*?(?:<\/\1>|$)|<!--.*?(?:-->|$)|<[^<>]*>/gis;
/** Plain text spells out the addresses of links and pictures. */
const ADDRESS = /\b(?:https?|mailto|cid):\S+/gi;
/** In letters. "This message needs a program that shows HTML" has fewer. */
const MIN_SURPLUS = 100;

const wordsIn = (text: string): string[] => text.replace(ADDRESS, '').match(/[\p{L}\p{N}]+/gu) ?? [];

/** The HTML, unless it lacks most of the plain text, as one does that is a picture. If each has words of its own, both. */
export function bodyOf(html = '', plain = ''): Pick<Message, 'body' | 'isHtml'> {
  if (html.trim() === '') return { body: plain, isHtml: false };
  if (plain.trim() === '') return { body: html, isHtml: true };
  const [shown, typed] = [decodeHTML(html.replace(MARKUP, ' ')), plain].map(wordsIn);
  const [few, many] = [shown, typed].map((words) => words.join('').length);
  if (few > 0 && many < 2 * few + MIN_SURPLUS) return { body: html, isHtml: true };
  const known = new Set(typed);
  if (shown.every((word) => known.has(word))) return { body: plain, isHtml: false };
  const paragraphs = plain.split(/\n\s*\n/).map((text) => `<p>${escapeUTF8(text.trim()).replaceAll('\n', '<br>')}</p>`);
  return { body: html + paragraphs.join(''), isHtml: true };
}
