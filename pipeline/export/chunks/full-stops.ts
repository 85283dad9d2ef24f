// A full stop ends a sentence or an abbreviation. No list has the abbreviations of every language and trade, so they are
// known by their shape. In doubt a stop is passed over: a missed end costs little, since there is another soon after.

import { createRequire } from 'node:module';
import { CUTS } from './pieces.ts';

/** No abbreviation is longer, and no more of the next word is needed. */
const LOOK = 12;
const LAST_WORD = /[\p{L}\p{M}\p{N}.'’_]*$/u;
const NEXT_WORD = /^[\p{Pi}\p{Ps}"'*_¿¡]*([\p{L}\p{M}]*)(.?)/u;
/** These scripts write a whole word in a character or two. */
const SYLLABLES = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
/** "e.g.", "d.h.", "т.е.": something always follows. */
const CONNECTIVE = /^(?:\p{Ll}{1,2}\.)+\p{Ll}$/u;
const ABBREVIATION = new RegExp(
  `^(?:${[
    /(?:\p{L}\p{M}*){1,2}/u, // "J.", "vs.", "डॉ."
    /\p{Lu}\p{Ll}{2,3}/u, // "Fig.", "Prof."
    /(?:\p{L}{1,3}\.)+\p{L}{1,2}/u, // "U.S.", "Ph.D."
    /[B-DF-HJ-NP-TV-XZ]?[b-df-hj-np-tv-xz]{3,4}/u, // no vowel: "bzw.", "Mssrs."
    /\d{1,2}|[IVX]{3,4}/u, // an ordinal: "am 3. Mai"
  ]
    .map(({ source }) => source)
    .join('|')})$`,
  'u',
);
/** As short as some abbreviations and as many words: "Assoc.", "проф.", "FIG." */
const SHORT = /^(?:\p{Lu}\p{Ll}{4,5}|\p{L}{3,4})$/u;
/** Before a number, longer words are abbreviations too: "approx. 5". */
const SHORT_BEFORE_NUMBER = /^\p{L}{1,7}$/u;

let functionWords: Set<string> | undefined;

/** "The", "Dans" or "Это" has its capital because it starts a sentence. A name has one anywhere. */
function isFunctionWord(word: string): boolean {
  if (!functionWords) {
    const lists: Record<string, unknown> = createRequire(import.meta.url)('stopword');
    functionWords = new Set(Object.values(lists).flatMap((list) => (Array.isArray(list) ? list : [])));
  }
  return word !== word.toLowerCase() && functionWords.has(word.toLowerCase());
}

/** How good a place for a cut the white space from `start` to `end` is, after a full stop. Undefined if it is none. */
export function cutAfterStop(text: string, start: number, end: number): number | undefined {
  const word = LAST_WORD.exec(text.slice(Math.max(0, start - 1 - LOOK), start - 1))?.[0] ?? '';
  const after = text.slice(end, end + LOOK);
  if (/^\p{Ll}/u.test(after) || CONNECTIVE.test(word)) return undefined;
  if (SYLLABLES.test(word)) return CUTS.sentence;
  if (/^[([§$€£]? ?\p{N}/u.test(after) && SHORT_BEFORE_NUMBER.test(word)) return undefined;
  const isAbbreviation = ABBREVIATION.test(word);
  if (!isAbbreviation && !SHORT.test(word)) return CUTS.sentence;
  const [, next, mark] = NEXT_WORD.exec(after) as RegExpExecArray;
  if (mark !== '.' && isFunctionWord(next)) return isAbbreviation ? CUTS.label : CUTS.sentence;
  return isAbbreviation ? undefined : CUTS.doubt;
}
