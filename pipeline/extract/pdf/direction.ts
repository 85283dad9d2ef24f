// Text that runs from the right. A page has only the places of its letters, from which their order must be worked out.

import { createRequire } from 'node:module';
import { centreOf, inRows, type Word } from './sheet.ts';

export const RIGHT_TO_LEFT = /[\u0590-\u065F\u066E-\u06EF\u06FA-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;

const MIRRORED: Record<string, string> = { '(': ')', ')': '(', '[': ']', ']': '[' };
/** A bracket that has its back to the word that it touches. */
const BACKWARD_BRACKET = /(?<=^|\s)[)\]](?=[\p{L}\d])|(?<=[\p{L}\p{M}\d])[([](?=$|[\s.,:،؛])/gu;

interface Bidi {
  getEmbeddingLevels(text: string, direction: 'ltr' | 'rtl'): unknown;
  getReorderedString(text: string, levels: unknown): string;
}

let bidi: Bidi | undefined;

/** From the order of reading to the order from left to right, by Unicode's algorithm. It also leads back. */
export function reordered(text: string, isRightToLeft: boolean): string {
  bidi ??= createRequire(import.meta.url)('bidi-js')() as Bidi;
  return bidi.getReorderedString(text, bidi.getEmbeddingLevels(text, isRightToLeft ? 'rtl' : 'ltr'));
}

/** Files differ in whether a bracket is stored as it looks or as it is meant. */
export const withBracketsTurned = (text: string): string =>
  text.replace(BACKWARD_BRACKET, (bracket) => MIRRORED[bracket]).replace(/(?<=[([]) | (?=[)\]])/g, '');

export const hasRightToLeft = (words: readonly Word[]): boolean => words.some(({ text }) => RIGHT_TO_LEFT.test(text));

export function isRightToLeft(words: readonly Word[]): boolean {
  if (!hasRightToLeft(words)) return false;
  let balance = 0;
  for (const { text } of words)
    balance += RIGHT_TO_LEFT.test(text) ? text.length : /[a-z]/i.test(text) ? -0.6 * text.length : 0;
  return balance > 0;
}

/** Makes words of single right-to-left letters. `spaces` are where the file draws one; some files draw none. */
export function withLettersJoined(words: readonly Word[], spaces: readonly Word[]): Word[] {
  const joined = words.filter(({ angle }) => angle !== 0);
  for (const row of inRows([...words.filter(({ angle }) => angle === 0), ...spaces])) {
    const isMark = ({ text }: Word): boolean => /^\p{M}/u.test(text);
    // A vowel sign comes after the letter that it stands on.
    const placeOf = (letter: Word): number => {
      const base =
        isMark(letter) &&
        row.find((other) => !isMark(other) && other.left <= centreOf(letter) && centreOf(letter) <= other.right);
      return base && centreOf(base) !== centreOf(letter) ? centreOf(base) - 0.01 : centreOf(letter);
    };
    const order = new Map(row.map((letter) => [letter, placeOf(letter)]));
    row.sort((a, b) => (order.get(a) as number) - (order.get(b) as number));
    // Where the spaces are drawn, a gap without one is only the side of a narrow letter.
    const gaps = row.filter((letter, at) => at > 0 && letter.left - row[at - 1].right > 0.2 * letter.size).length;
    const widest = row.filter(({ text }) => text === ' ').length > gaps ? 0.4 : 0.15;
    let word: Word | undefined;
    for (const letter of row) {
      if (!RIGHT_TO_LEFT.test(letter.text)) {
        word = undefined;
        if (letter.text !== ' ') joined.push(letter);
      } else if (word && letter.left - word.right < widest * letter.size)
        Object.assign(word, { text: letter.text + word.text, right: Math.max(word.right, letter.right) });
      else {
        word = { ...letter, spaced: false };
        joined.push(word);
      }
    }
  }
  return joined;
}
