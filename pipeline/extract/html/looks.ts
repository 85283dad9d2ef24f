// What an element's class and style say about how it looks. Style sheets are not read, so only telling names count.

import type { Element } from './tree.ts';

/** Only a screen reader gets it. */
export const UNREAD = 1;
/** A control or a decoration within the content: an edit link, a copy button, a tooltip, the name of an icon's glyph. */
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

const whole = (names: string): RegExp => new RegExp(String.raw`(?:^|\s)(?:${names})(?:\s|$)`, 'i');

const BY_CLASS: [number, RegExp][] = [
  [UNREAD, /(?<!not-)sr-only|visually-?hidden|screen-?reader-(?:text|only)/i],
  [
    CONTROL,
    /material-(?:icons|symbols)|editsection|editbutton|edit-?this-?page|twoslash-popup|viewcode-(?:link|back)/i,
  ],
  [
    CONTROL,
    /(?:^|[\s_-])(?:(?:copy|clipboard)[_-]?(?:btn|button|to-clipboard|icon)|tooltip[_-]*(?:text|content|inner|popup))(?:\s|$)/i,
  ],
  [CONTROL, whole('ttc|secedit|edit-?link|srclink|code-?copy|copy-?code')],
  [STRUCK, whole(String.raw`(?:[\w-]+-)?(?:line-through|strike(?:-?through)?)|strikeout`)],
  [RAISED, whole('sup|superscript|align-super')],
  [LOWERED, whole('subscript|align-sub')],
  [OVERLINED, whole('overline|overbar')],
  [APART, whole(String.raw`(?:d-)?(?:block|flex|grid)|badge|btn|m[elrsx]-[1-9][\d.]*`)],
  [SPREAD, whole('(?:d-)?(?:inline-)?(?:flex|grid)')],
  [NUMERATOR, whole('num|numerator')],
  [DENOMINATOR, whole('den|denom|denominator')],
  [MATH, /katex|math/i],
  [LISTING, /code|fragment|highlight|listing|syntax|source|cm-content|view-lines|language-|hljs/i],
  [PREFORMATTED, whole('whitespace-pre')],
];

const BY_STYLE: [number, RegExp][] = [
  [STRUCK, /text-decoration[^;]{0,40}line-through/i],
  [RAISED, /vertical-align\s*:\s*super/i],
  [LOWERED, /vertical-align\s*:\s*sub/i],
  [OVERLINED, /text-decoration[^;]{0,40}overline/i],
  [APART, /display\s*:\s*(?:block|flex|grid)|float\s*:\s*[lr]|margin-(?:left|right)\s*:\s*[1-9]/i],
  [SPREAD, /display\s*:\s*(?:inline-)?(?:flex|grid)/i],
  [PREFORMATTED, /white-space\s*:\s*pre\s*(?:$|[;!])/i],
  [LISTING, /monospace|courier|consolas/i],
];

/** Pages repeat a few hundred classes, and many patterns are tried on each. */
function cached(rules: [number, RegExp][]) {
  const any = new RegExp(rules.map(([, { source }]) => source).join('|'), 'i');
  const known = new Map<string, number>();
  const looksOf = (text: string | undefined): number => {
    if (text === undefined) return 0;
    let looks = known.get(text);
    if (looks === undefined) {
      looks = any.test(text) ? rules.reduce((bits, [bit, pattern]) => (pattern.test(text) ? bits | bit : bits), 0) : 0;
      known.set(text, looks);
    }
    return looks;
  };
  return { looksOf, known };
}

const byClass = cached(BY_CLASS);
const byStyle = cached(BY_STYLE);

export function looksOf({ attributes }: Element): number {
  return byClass.looksOf(attributes.class) | byStyle.looksOf(attributes.style);
}

/** A class is a slice of its page's source, and keeps all of that in memory. */
export function forgetLooks(): void {
  byClass.known.clear();
  byStyle.known.clear();
}
