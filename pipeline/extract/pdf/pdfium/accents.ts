// TeX draws an accent apart from its letter, and PDFium may give it many words later.

import type { Cut } from '../marks/marked-words.ts';
import { centreOf, type Word } from '../sheet.ts';
import { isAccent, withAccent } from '../spelling.ts';

/** An accent stays within its line, which has no more words than this. */
const MAX_DISTANCE = 40;

/** Puts each accent that is a word by itself on the letter under it. */
export function withAccentsPlaced(words: readonly Word[], cut: Cut): Word[] {
  return words.filter((accent, at) => {
    if (accent.text.length > 1 || !isAccent(accent.text) || accent.angle !== 0) return true;
    const x = centreOf(accent);
    const isUnder = (word: Word): boolean =>
      word !== accent && word.left < x && word.right > x && Math.abs(word.bottom - accent.bottom) < 0.4 * word.size;
    const word = words.slice(Math.max(0, at - MAX_DISTANCE), at + MAX_DISTANCE).find(isUnder);
    if (!word) return true;
    const place = cut(word, x - 0.15 * accent.size);
    const letter = withAccent(word.text.charAt(place) || ' ', accent.text);
    if (letter) word.text = word.text.slice(0, place) + letter + word.text.slice(place + 1);
    return !letter;
  });
}
