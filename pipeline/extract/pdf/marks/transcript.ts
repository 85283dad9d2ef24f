// The layout works on plain strings. So a page's marks are set aside with its text, and laid over the finished HTML.

import { isRightToLeft } from '../direction.ts';
import { type Box, inRows, type Mark, middleOf, type Sheet, type Word } from '../sheet.ts';
import { spelled } from '../spelling.ts';

export interface Transcript {
  page: number;
  /** From the top down. A space is between two words, and a line end between two stretches that stand apart. */
  text: string;
  /** In the order of their starts. */
  marks: Mark[];
  /** Each with the place in the text that it is nearest to. */
  notes: { at: number; text: string }[];
}

/** In font sizes. A wider gap may be one between columns. */
const MAX_GAP = 0.8;

/** Each word as it would stand if it were upright, on a page of its own for each angle. */
function rowsOf(words: readonly Word[]): Word[][] {
  const level = words.filter(({ angle }) => angle % 90 !== 0 || angle === 0);
  if (level.length === words.length) return inRows(words);
  const turned = (word: Word): Box => {
    const { left, top, right, bottom, angle } = word;
    if (angle === 90) return { left: -bottom, top: left, right: -top, bottom: right };
    if (angle === 180) return { left: -right, top: -bottom, right: -left, bottom: -top };
    return { left: top, top: -right, right: bottom, bottom: -left };
  };
  const others = [90, 180, 270].map((angle) =>
    words.filter((word) => word.angle === angle).map((word) => ({ ...word, ...turned(word) })),
  );
  return [level, ...others].flatMap((some) => inRows(some));
}

/** A note belongs to the line that it is beside, however far out in the margin. */
function nearest(words: readonly Word[], box: Box): Word | undefined {
  let [best, least] = [words[0], Number.POSITIVE_INFINITY];
  for (const word of words) {
    const distance =
      10 * Math.abs(middleOf(word) - middleOf(box)) + Math.max(0, word.left - box.right, box.left - word.right);
    if (distance < least) [best, least] = [word, distance];
  }
  return best;
}

/** Bold type stresses nothing where nearly all is bold, or only headings are. */
function stresses(words: readonly Word[]): boolean {
  const plain = words.filter(({ bold }) => !bold);
  if (plain.length < 0.2 * words.length) return false;
  const sizes = new Set(plain.map(({ size }) => Math.round(size)));
  return words.some(({ bold, size, marks }) => (bold || marks) && sizes.has(Math.round(size)));
}

/** Null if the page has nothing to mark. */
export function transcriptOf({ number, words, annotations = [] }: Sheet): Transcript | null {
  const comments = annotations.filter(({ kind }) => kind === 'note');
  const hasBold = stresses(words);
  if (comments.length === 0 && !hasBold && !words.some(({ marks }) => marks)) return null;

  const parts: string[] = [];
  const marks: Mark[] = [];
  const starts = new Map<Word, number>();
  let length = 0;
  for (const row of rowsOf(words)) {
    if (isRightToLeft(row)) row.reverse();
    for (let at = 0; at < row.length; at++) {
      const word = row[at];
      const next = row[at + 1];
      const text = spelled(word.text).replace(/\s/g, ' ');
      const placeOf = (offset: number): number => length + spelled(word.text.slice(0, offset)).length;
      if (comments.length > 0) starts.set(word, length);
      if (word.marks)
        for (const mark of word.marks) {
          if (hasBold || mark.tag !== 'b') marks.push({ ...mark, from: placeOf(mark.from), to: placeOf(mark.to) });
        }
      else if (word.bold && hasBold) marks.push({ from: length, to: length + text.length, tag: 'b' });
      const goesOn = next && Math.max(next.left - word.right, word.left - next.right) < MAX_GAP * word.size;
      parts.push(text, goesOn ? ' ' : '\n');
      length += text.length + 1;
    }
  }
  const notes = comments.map((note) => ({
    at: starts.get(nearest(words, note) as Word) ?? -1,
    text: note.value ?? '',
  }));
  return { page: number, text: parts.join(''), marks: marks.sort((a, b) => a.from - b.from), notes };
}
