// The characters of a word, as a reader of the page would type them.

import { withSymbols } from '../symbols.ts';

/** Scripts that put no spaces between words. */
export const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\uFF00-\uFFEF]/u;

const ON_THE_LINE = '0123456789+-−–()';
const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾';
const LOWERED = '₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎';

/** On the line, a raised number would run into the one before it: 10² is not 102. */
export function offTheLine(text: string, isRaised: boolean): string {
  if (!/^[-−–+(]*\d[-−–+(),\d ]*$/.test(text)) return text;
  return text.replace(/[^, ]/g, (sign) => (isRaised ? RAISED : LOWERED)[ON_THE_LINE.indexOf(sign)]);
}

const ACCENTS = new Map(
  [
    ...'´\u0301`\u0300¨\u0308ˆ\u0302˜\u0303ˇ\u030C˘\u0306˚\u030A˝\u030B¯\u0304˙\u0307¸\u0327˛\u0328'.matchAll(/../g),
  ].map(([pair]) => [pair[0], pair[1]]),
);
export const isAccent = (character: string): boolean => ACCENTS.has(character);
/** A grave accent is also a quotation mark and a sign in code, so it counts only inside a word. */
const ACCENT_BEFORE = /([´¨ˆ˜ˇ˘˚˝¯˙¸˛]|(?<=\p{L})`)(\p{L})/gu;
/** Ligatures, and the joined shapes of Arabic letters. */
const PRESENTATION_FORM = /[\uFB00-\uFDFF\uFE70-\uFEFC]/g;

/** Null if Unicode has no such letter. */
export function withAccent(letter: string, accent: string): string | null {
  const composed = ((letter === 'ı' ? 'i' : letter) + ACCENTS.get(accent)).normalize('NFC');
  return composed.length === 1 ? composed : null;
}

/** TeX draws an accent as a character of its own, and then the letter under it. */
function accented(both: string, accent: string, letter: string, at: number, word: string): string {
  // People type this accent for an apostrophe, as in "it´s".
  if (accent === '´' && /^(?:s|ll|re)(?!\p{L})/u.test(word.slice(at + 1, at + 4))) return both;
  return withAccent(letter, accent) ?? both;
}

/** Private-use characters mean nothing outside their font, but for the signs of symbol fonts and Apple's ligatures. */
export function spelled(text: string): string {
  if (!/[^\t -_a-~‘’“”–—]/.test(text)) return text;
  return withSymbols(text)
    .replace(/[\uF001\uF002]/g, (ligature) => (ligature === '\uF001' ? 'fi' : 'fl'))
    .replace(/(?!\t)[\p{Co}\p{Cc}\u200B\uFEFF]/gu, '')
    .replace(PRESENTATION_FORM, (form) => form.normalize('NFKC'))
    .replace(/ (?=\p{Mn})/gu, '')
    .replace(ACCENT_BEFORE, accented);
}
