import type { Line, Outline } from './outline.ts';
import { COOKIES } from './wording/consent.ts';

const BREADCRUMB = /(?: [›»>/→] .*){2}|^(?:you are here|home [›»>/→] )/;
const SMALL_PRINT = /^(?:©|\(c\) |copyright |powered by )|all rights reserved/;
const QUOTATION_MARK = /["“”„«»「『‘]|(?:^| )'/;

/** How much a page has to offer besides what a wall would say. */
export interface Remainder {
  size: number;
  links: number;
}

/** Headings, labels and breadcrumbs count for nothing, since a wall may keep those of its page. */
export function remainderOf(lines: readonly Line[]): Remainder {
  const remainder = { size: 0, links: 0 };
  for (const { text, kind, size, links } of lines) {
    if (kind === 'label' || (size < 100 && (BREADCRUMB.test(text) || SMALL_PRINT.test(text)))) continue;
    if (kind === 'text') remainder.size += size;
    remainder.links += links.length;
  }
  return remainder;
}

/** A login form or a challenge may have a cookie banner, like any other page of its site. */
export function withoutCookieBanner(lines: readonly Line[]): Line[] {
  return lines.filter(({ text, box }) => box.region !== 'notice' && (box.isInMain || !COOKIES.test(text)));
}

/** Whether the page itself says these words to its visitor. A manual would quote them, or link to them. */
export function says(line: Line, wording: RegExp): boolean {
  if (line.isQuoted || line.size === 0) return false;
  const match = wording.exec(line.text);
  return match !== null && !QUOTATION_MARK.test(line.text.slice(0, match.index + 1));
}

/** What the page calls itself: the parts of its title, and its `<h1>`s or else its only heading. */
export function headlinesOf({ title, lines }: Outline): string[] {
  const own = lines.filter(({ box, size }) => box.region === 'own' && !box.isTuckedAway && size > 0);
  const first = own.filter(({ kind }) => kind === 'h1');
  const headings = first.length > 0 ? first : own.filter(({ kind }) => kind === 'heading');
  // Among several headings, one may be that of a box beside the content.
  const texts = headings.length === 1 ? [headings[0].text] : [];
  return [...title.split(/ [-–—|·•‹›»:/]+ |: /), ...texts].map(bare);
}

/** A title or a button's label without the punctuation around it. */
export function bare(text: string): string {
  return /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?/u.exec(text)?.[0] ?? '';
}
