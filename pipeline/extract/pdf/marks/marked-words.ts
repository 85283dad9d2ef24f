// Notes on words, or on parts of them, that they are struck out or a link.

import { RIGHT_TO_LEFT } from '../direction.ts';
import { type Annotation, type Box, holds, type Mark, middleOf, overlapOf, type Word } from '../sheet.ts';
import { Nearby } from './nearby.ts';

/** How many characters of an upright word are to the left of a place. */
export type Cut = (word: Word, x: number) => number;

/** For words whose characters' places are not known. They are taken whole. */
export const cutEvenly: Cut = ({ left, right, text }, x) => (x < (left + right) / 2 ? 0 : text.length);

/** Marks the part of a word that lies between the sides of a box, and says whether there is one. */
export function markWord(
  word: Word,
  box: Pick<Box, 'left' | 'right'>,
  how: Omit<Mark, 'from' | 'to'>,
  cut: Cut,
): boolean {
  const { length } = word.text;
  const before = (x: number): number => {
    const at = (RIGHT_TO_LEFT.test(word.text) ? cutEvenly : cut)(word, x);
    // The box of a link is often placed by eye.
    const isInWord = how.tag === 'a' && at > 0 && /^[\p{Lu}\p{Ll}]{2}/u.test(word.text.slice(at - 1));
    return isInWord ? cutEvenly(word, x) : at;
  };
  const from = word.angle !== 0 || box.left <= word.left + 0.5 ? 0 : before(box.left);
  const to = word.angle !== 0 || box.right >= word.right - 0.5 ? length : before(box.right);
  if (from >= to) return false;
  word.marks ??= word.bold ? [{ from: 0, to: length, tag: 'b' }] : [];
  // The first link counts, however many lie over one another.
  const isMarked = word.marks.some((mark) => mark.tag === how.tag && mark.from <= from && mark.to >= to);
  if (!isMarked) word.marks.push({ from, to, ...how });
  return true;
}

export function markAnnotated(words: readonly Word[], annotations: readonly Annotation[], cut = cutEvenly): void {
  if (annotations.length === 0) return;
  const nearby = new Nearby(words, middleOf);
  for (const annotation of annotations) {
    if (annotation.kind === 'note') continue;
    const how = annotation.kind === 'link' ? ({ tag: 'a', href: annotation.value } as const) : ({ tag: 's' } as const);
    for (const word of nearby.between(annotation.top, annotation.bottom))
      if (word.angle === 0 ? overlapOf(word, annotation) > 0 : holds(annotation, word))
        markWord(word, annotation, how, cut);
  }
}
