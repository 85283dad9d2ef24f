// What an element's class and style say about how it looks. Linked style sheets are not read, so telling names count.

import { codeAt } from '../../corpus/parsing/text.ts';
import type { Element } from './tree.ts';

/** Only a screen reader gets it. */
export const UNREAD = 1;
/** A control or a decoration within the content: an edit link, a copy button, the name of an icon's glyph. */
export const CONTROL = 2;
export const STRUCK = 4;
export const RAISED = 8;
export const LOWERED = 16;
export const OVERLINED = 32;
/** It stands apart from its neighbours, by a margin or on a line of its own. */
export const APART = 64;
/** Its children stand apart from each other. */
export const SPREAD = 128;
export const NUMERATOR = 256;
export const DENOMINATOR = 512;
/** It may hold a formula or a listing. */
export const MATH = 1024;
export const LISTING = 2048;
export const PREFORMATTED = 4096;

export const TOOLTIP = 8192;
/** It is on a line of its own. */
export const LINE = 16384;
/** It cannot be selected, like the numbers of a listing's lines. */
export const UNSELECTABLE = 32768;
/** A note that stands in the margin. */
export const SIDE_NOTE = 65536;
/** Its first child is raised and its second lowered, as in a chemical formula. */
export const STACKED = 131072;
/** It is hidden from sight on small screens only. */
const SHOWN = 262144;

const whole = (names: string): RegExp => new RegExp(`^(?:${names})$`, 'i');

/** Publishing systems make classes of an article's tags, and those say nothing about its looks. */
const SUBJECT = /^(?:tag|category|topic|no)-/;

/** Each pattern is tried on each class by itself. */
const BY_CLASS: [number, RegExp][] = [
  [UNREAD, /sr-only(?<!not-sr-only)|visually-?hidden|screen-?reader-(?:text|only)/i],
  [UNREAD, whole('(?:a-)?offscreen')],
  [SHOWN, whole('(?:sm|md|lg):not-sr-only')],
  [CONTROL, /^material-(?:icons|symbols)|editsection|editbutton|edit-?this-?page|viewcode-(?:link|back)/i],
  [CONTROL, /(?:copy|clipboard)[_-]?(?:btn|button|to-clipboard|icon)$/i],
  [CONTROL, whole('secedit|(?:mw-jump|skip|edit)-?link|srclink|code-?copy|copy-?code')],
  [TOOLTIP, /tooltip[_-]*(?:text|content|inner|popup)$|twoslash-popup/i],
  [STRUCK, whole('(?:(?:text-decoration|a-text|text|price|has|is|tw)-+)?(?:line-through|strike(?:-?through|out)?)')],
  [LINE, whole('(?:d-)?block|flex')],
  [UNSELECTABLE, whole('select-none')],
  [SIDE_NOTE, whole('sidenote|marginnote')],
  [STACKED, /chem2-su$/],
  [RAISED, whole('sup|superscript|align-super')],
  [LOWERED, whole('subscript|align-sub')],
  [OVERLINED, whole('overline|overbar')],
  [APART, whole(String.raw`(?:d-)?(?:block|flex|grid)|badge|btn|m[elrsx]-[1-9][\d.]*`)],
  [APART, /(?<!hljs|cm)[_-](?:tag|badge)$|__(?:value|attribute|constraint)$/i],
  [SPREAD, whole('(?:d-)?(?:inline-)?(?:flex|grid)')],
  [NUMERATOR, whole('num|numerator')],
  [DENOMINATOR, whole('den|denom|denominator')],
  [MATH, /katex|math/i],
  [LISTING, /code|fragment|highlight|listing|syntax|source|cm-content|view-lines|language-|hljs/i],
  [PREFORMATTED, whole('whitespace-pre')],
];

const BY_STYLE: [number, RegExp][] = [
  [STRUCK, /text-decoration[^;]{0,40}line-through/i],
  [RAISED, /vertical-align\s*:\s*super|mso-text-raise\s*:\s*[1-9]/i],
  [LOWERED, /vertical-align\s*:\s*sub|mso-text-raise\s*:\s*-/i],
  [LINE, /display\s*:\s*(?:block|flex)/i],
  [UNSELECTABLE, /user-select\s*:\s*none/i],
  [OVERLINED, /text-decoration[^;]{0,40}overline/i],
  [APART, /display\s*:\s*(?:block|flex|grid)|float\s*:\s*[lr]|margin-(?:left|right)\s*:\s*[1-9]/i],
  [SPREAD, /display\s*:\s*(?:inline-)?(?:flex|grid)/i],
  [PREFORMATTED, /white-space\s*:\s*pre\s*(?:$|[;!])/i],
  [LISTING, /monospace|courier|consolas/i],
];

const SLOTS = 1 << 16;

/**
 * The looks of a list of classes or declarations. The web repeats a few thousand of them, so each one's looks are
 * remembered. They are known by two hashes, because a slice of a page would keep the whole page in memory.
 */
function remembered(rules: [number, RegExp][], separator: string): (list: string) => number {
  // Nearly all fit no rule. Patterns for a whole name are joined apart from the others, to be tried at its start only.
  const sources = rules.map(([, { source }]) => source);
  const wholes = sources.filter((source) => source.startsWith('^(?:'));
  const anyWhole = new RegExp(`^(?:${wholes.join('|')})$`, 'i');
  const anyOther = new RegExp(sources.filter((source) => !wholes.includes(source)).join('|'), 'i');
  const looksIn = (item: string): number => {
    if (!(anyWhole.test(item) || anyOther.test(item)) || SUBJECT.test(item)) return 0;
    return rules.reduce((bits, [bit, pattern]) => (pattern.test(item) ? bits | bit : bits), 0);
  };
  const end = separator.charCodeAt(0);
  const known = new Int32Array(3 * SLOTS);
  return (list) => {
    const { length } = list;
    let looks = 0;
    for (let start = 0, at = 0, one = 1, two = 1; at <= length; at++) {
      const code = at < length ? codeAt(list, at) : end;
      if (code !== end && code >= 0x20) {
        one = Math.imul(one ^ code, 0x01000193);
        two = Math.imul(two + code, 0x5bd1e995) ^ (two >>> 15);
        continue;
      }
      const slot = 3 * (one >>> 16);
      if (known[slot] !== one || known[slot + 1] !== two) {
        known[slot] = one;
        known[slot + 1] = two;
        known[slot + 2] = looksIn(list.slice(start, at));
      }
      looks |= known[slot + 2];
      start = at + 1;
      one = two = 1;
    }
    return looks;
  };
}

const byClass = remembered(BY_CLASS, ' ');
const byStyle = remembered(BY_STYLE, ';');

/** The class attributes of the page at hand, which repeats most of them many times. */
let seen = new Map<string, number>();

export function looksOf({ attributes: { class: names, style }, cssLooks }: Element): number {
  let looks = names === undefined ? 0 : seen.get(names);
  if (looks === undefined) {
    looks = byClass(names as string);
    if (looks & SHOWN) looks &= ~UNREAD;
    seen.set(names as string, looks);
  }
  return looks | cssLooks | (style === undefined ? 0 : byStyle(style));
}

/** Lets go of the last page's source. In V8 a cleared Map would keep it until the next full collection. */
export function forgetLooks(): void {
  seen = new Map();
}
