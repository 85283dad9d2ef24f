// A file checks itself: the words and numbers that it holds are compared with those that came out.

import type { HeldText, Shortfall, Tally } from '../../corpus/records/coverage.ts';

const WORD = /\p{L}+|\p{N}+/gu;
/** Less is a stray sign, such as a bullet that its font stores as a letter. */
const MIN_MISSING = 6;
/** A digit says more than a letter. */
const DIGIT_WEIGHT = 2;

const folded = (text: string): string => text.normalize('NFKD').toLowerCase();

/** Counts the words and numbers of a text into a tally. With -1 it takes them out, as what is left out on purpose. */
export function tally(text: string, into: Tally = new Map(), each: 1 | -1 = 1): Tally {
  for (const word of folded(text).match(WORD) ?? []) into.set(word, (into.get(word) ?? 0) + each);
  return into;
}

/**
 * The held words that a text lacks, each with how often. A word may have been joined to another or cut in two, so one
 * counts only if the words that the text has too many cannot supply its characters either. It uses `held` up.
 */
export function missingFrom(text: string, held: Tally): { words: Tally; weight: number } {
  tally(text, held, -1);
  const spare = new Map<string, number>();
  for (const [word, count] of held)
    if (count < 0) for (const sign of word) spare.set(sign, (spare.get(sign) ?? 0) - count);
  const words: Tally = new Map();
  let weight = 0;
  for (const [word, count] of held) {
    if (count <= 0) continue;
    let lacking = 0;
    for (const sign of word) {
      const left = (spare.get(sign) ?? 0) - count;
      spare.set(sign, Math.max(left, 0));
      lacking = Math.max(lacking, -left);
      weight += Math.max(-left, 0) * (/\p{N}/u.test(sign) ? DIGIT_WEIGHT : 1);
    }
    if (lacking > 0) words.set(word, lacking);
  }
  return { words, weight };
}

/** Whether a text has each letter and digit as often as the file. Most do, and then no word need be counted. */
function hasAllSigns(text: string, { texts, leftOut }: HeldText): boolean {
  const ascii = new Int32Array(128);
  const others = new Map<number, number>();
  const count = (signs: string, each: 1 | -1): void => {
    for (let at = 0; at < signs.length; at++) {
      const code = signs.codePointAt(at) as number;
      if (code < 128) ascii[code] += each;
      else others.set(code, (others.get(code) ?? 0) + each);
    }
  };
  for (const own of texts) count(folded(own), 1);
  for (const own of [text, leftOut.join(' ')]) count(folded(own), -1);
  const lacking = [...ascii.entries(), ...others].filter(([, times]) => times > 0);
  return !lacking.some(([code]) => String.fromCodePoint(code).match(WORD));
}

export const tallyOf = ({ texts, leftOut }: HeldText): Tally => tally(leftOut.join(' '), tally(texts.join(' ')), -1);

export function shortfallOf(text: string, held: Tally | HeldText): Shortfall | undefined {
  if ('texts' in held && hasAllSigns(text, held)) return undefined;
  const { words, weight } = missingFrom(text, 'texts' in held ? tallyOf(held) : held);
  if (weight < MIN_MISSING) return undefined;
  return { cause: 'file', words: [...words.values()].reduce((sum, count) => sum + count) };
}
