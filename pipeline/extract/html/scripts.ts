// Raised and lowered text, and fractions, written on the line so that no number changes.

import { DENOMINATOR, LOWERED, looksOf, NUMERATOR, RAISED, UNREAD } from './looks.ts';
import { type Element, type Node, textOf } from './tree.ts';

export type ScriptSign = '^' | '_';

/** Endings of ordinal numbers and of abbreviations, as in 1st, XIXe, Mme and no. */
const ORDINAL = /^(?:st|nd|rd|th|e|ers?|[eè]?res?|[eè]mes?|[aoºª]s?)$/i;
const ABBREVIATED = /(?:^|\P{L})(?:M|Mg|D|S|[Nn]\.?|[IVX]+)$/u;
const ABBREVIATION = /^(?:e|er|mes?|lles?|r|re|te?|os?)$/;
const PRICE = /[$€£]\s?(?!10$)[\d,.]+$/;
const SIMPLE = /^(?:[-−+]?(?:\d+(?:\.\d+)?|\p{L}+)|\d*[-−+])$/u;
/** What is longer is small print. */
const MAX_SCRIPT = 30;

export function scriptSignOf({ name }: Element, looks: number): ScriptSign | null {
  if (name === 'sup' || looks & RAISED) return '^';
  return name === 'sub' || looks & LOWERED ? '_' : null;
}

/** What to write before and after raised or lowered text, given the text around it. */
export function scriptMarks(sign: ScriptSign, text: string, before: string, after: string): [string, string] {
  // Signs such as ® and † join nothing, nor does a mark in brackets.
  if (!/[\p{L}\p{N}]|^[-−+]$/u.test(text) || /^\[.*\]$/.test(text)) return ['', ''];
  if (text.length > MAX_SCRIPT) return [/\S$/.test(before) ? ' ' : '', ''];
  if (sign === '^') {
    if (/\d\.?$/.test(before) ? ORDINAL.test(text) : ABBREVIATION.test(text) && ABBREVIATED.test(before))
      return ['', ''];
    if (/^\d\d$/.test(text) && PRICE.test(before)) return [/\d$/.test(before) ? '.' : '', ''];
    if (/^[.,]\d\d$/.test(text)) return ['', ''];
  }
  const runsOn = /\d$/.test(text) ? /^\d/.test(after) : /\p{L}$/u.test(text) && /^[\p{L}\d]/u.test(after);
  return (SIMPLE.test(text) && !runsOn) || /^\([^()]*\)$/.test(text) ? [sign, ''] : [`${sign}(`, ')'];
}

/** The start of the text that follows a node among its siblings. */
export function textAfter(siblings: readonly Node[], at: number): string {
  const next = siblings[at + 1];
  if (typeof next !== 'object') return next ?? '';
  return scriptSignOf(next, 0) || typeof next.children[0] !== 'string' ? '' : next.children[0];
}

const isSmall = ({ index, last }: Element): boolean => last - index <= 6;
const grouped = (text: string): string => (/^[\p{L}\d.,]+$/u.test(text) ? text : `(${text})`);

/** The fraction whose numerator is the node at `at`, and how many more nodes it takes up. */
export function fractionAt(
  siblings: readonly Node[],
  at: number,
  looks: number,
): { text: string; more: number } | null {
  const top = siblings[at] as Element;
  const isNamed = (looks & NUMERATOR) !== 0;
  if (!(isNamed || top.name === 'sup') || !isSmall(top)) return null;
  let between = '';
  for (let more = 1; more <= 3 && at + more < siblings.length; more++) {
    const node = siblings[at + more];
    if (typeof node !== 'string' && !isSmall(node)) return null;
    if (typeof node !== 'string' && (isNamed ? looksOf(node) & DENOMINATOR : node.name === 'sub')) {
      const isFraction = /^\s*[/⁄∕]\s*$/.test(between) || (isNamed && between.trim() === '');
      return isFraction ? { text: `${grouped(textOf(top))}/${grouped(textOf(node))}`, more } : null;
    }
    between += typeof node === 'string' ? node : looksOf(node) & UNREAD ? '' : textOf(node);
  }
  return null;
}
