import { hasRightToLeft } from '../direction.ts';
import { BULLET, joinWords } from '../lines.ts';
import { type Box, boxAround, centreOf, inRows, middleOf, type Rule, type Word } from '../sheet.ts';
import { isTypedRule } from './rules.ts';

/** Words of one line that stand too close together to be in different cells. */
export class Phrase implements Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
  readonly words: Word[];
  readonly size: number;
  /** The first and the last column that it stands in. */
  first = 0;
  last = 0;
  #text: string | undefined;

  constructor(words: Word[]) {
    ({ left: this.left, top: this.top, right: this.right, bottom: this.bottom } = boxAround(words));
    this.words = words;
    this.size = words[0].size;
  }

  /** Most phrases are prose, and are ruled out by their place before anything asks for this. */
  get text(): string {
    this.#text ??= joinWords(this.words).replaceAll('\t', ' ');
    return this.#text;
  }

  get isNumber(): boolean {
    return isNumber(this.text);
  }
}

/** In font sizes: the gap that parts two cells, and the widest space of a justified line. */
const CELL_GAP = 0.9;
const MAX_SPACE = 4;

/** A number with its signs, unit or footnote mark, a range, or what tables put for none. */
const NUMBER = /^[^\p{L}\d]{0,4}\d[^\p{L}]*\p{L}{0,2}[^\p{L}\d]{0,2}$|^(?:[-–—−.†‡*#]{1,3}|n\.?\/?a\.?)$/iu;
export const isNumber = (text: string): boolean => text.length < 30 && NUMBER.test(text);

export const phraseOf = (words: Word[]): Phrase => new Phrase(words);

/** A leader, a word that ends in one, or a row of dashes. No phrase has these as they are. */
export const isFiller = (word: Word): boolean => word.text === '.' || endsInLeader(word) || isTypedRule(word);

const endsInLeader = ({ text }: Word): boolean => text.endsWith('....') || text.endsWith('……');

/** Takes out the dots that lead the eye from a label to its number. Up to three dots say that there is no number. */
function withoutLeaders(row: Word[]): Word[] {
  if (!row.some((word) => word.text === '.' || endsInLeader(word))) return row;
  const isDot = (word?: Word): boolean => word?.text === '.';
  return row.flatMap((word, at) => {
    if (
      isDot(word) &&
      [row[at - 1], row[at + 1]].some((other) => isDot(other) && Math.abs(other.left - word.left) < 1.3 * word.size)
    )
      return [];
    if (!endsInLeader(word)) return word;
    const text = word.text.replace(/(?<![.…])[.…]+$/, '');
    // A dot is about half as wide as a letter.
    const share = word.monospace
      ? text.length / word.text.length
      : (2 * text.length) / (text.length + word.text.length);
    return text === '' ? [] : { ...word, text, right: word.left + share * (word.right - word.left) };
  });
}

function isRuledOff(before: Word, word: Word, down: readonly Rule[]): boolean {
  const y = middleOf(word);
  const from = Math.max(centreOf(before), before.right - 2);
  const to = Math.min(centreOf(word), word.left + 2);
  return down.some((rule) => rule.at > from && rule.at < to && rule.from < y && rule.to > y);
}

function isApart(phrase: readonly Word[], word: Word, down: readonly Rule[]): boolean {
  const before = phrase[phrase.length - 1];
  if (down.length > 0 && isRuledOff(before, word, down)) return true;
  const gap = (word.left - before.right) / Math.max(word.size, before.size);
  // A bullet, or a currency's sign that starts its phrase, belongs to what follows.
  if (phrase.length === 1 && before.text.length === 1 && (BULLET.test(before.text) || /\p{Sc}/u.test(before.text)))
    return false;
  if (gap > CELL_GAP || before.angle !== 0) return true;
  if (word.text.length <= 2 && /^\p{Sc}$/u.test(word.text)) return gap > 0.45;
  // In a spreadsheet, a number at the right of its cell almost touches the text of the next.
  if (word.isPlaced && gap > 0.1 && phrase.length === 1 && isNumber(before.text) && !hasRightToLeft([word]))
    return true;
  return gap > 0.45 && isNumber(before.text) && isNumber(word.text);
}

/** How many words from `start` on stand at one wide distance from each other, as in a justified line. */
function evenlySpaced(groups: readonly Word[][], start: number): number {
  const gapAt = (at: number): number => groups[at + 1][0].left - groups[at][0].right;
  const isWord = (at: number): boolean => groups[at]?.length === 1 && !groups[at][0].monospace;
  if (!isWord(start) || !isWord(start + 1)) return 1;
  const [{ size }] = groups[start];
  if (gapAt(start) > MAX_SPACE * size) return 1;
  let end = start + 2;
  while (isWord(end) && Math.abs(gapAt(end - 1) - gapAt(start)) < size / 6) end++;
  const small = groups.slice(start, end).filter(([{ text }]) => /^\P{L}?\p{Ll}{2}/u.test(text)).length;
  return end - start >= 3 && small >= (end - start) / 2 ? end - start : 1;
}

/** Puts together what justification has pulled apart: such a line ends where a line of prose near it does. */
function rejoined(lines: Word[][][], down: readonly Rule[]): Word[][][] {
  return lines.map((groups, at) => {
    if (groups.length < 3) return groups;
    const joined: Word[][] = [];
    for (let start = 0, count = 1; start < groups.length; start += count) {
      count = evenlySpaced(groups, start);
      if (count === 1) {
        joined.push(groups[start]);
        continue;
      }
      const words = groups.slice(start, start + count).flat();
      const [{ left, top }, { right }] = [words[0], words[words.length - 1]];
      const isFlush = (other: Word[]): boolean =>
        other.length >= 3 && Math.abs(other[other.length - 1].right - right) < 2;
      const isJustified =
        lines.slice(Math.max(0, at - 3), at + 4).some((line) => line.some(isFlush)) &&
        !down.some((rule) => rule.at > left && rule.at < right && rule.from < top && rule.to > top);
      if (isJustified) joined.push(words);
      else joined.push(...groups.slice(start, start + count));
    }
    return joined;
  });
}

/** The lines of some words, each as its phrases. `down` are the upright rules among them. */
export function phraseLines(words: readonly Word[], down: readonly Rule[]): Phrase[][] {
  const lines = inRows(words.filter((word) => !isTypedRule(word))).map((row) => {
    const groups: Word[][] = [];
    for (const word of withoutLeaders(row)) {
      const phrase = groups.at(-1);
      if (phrase && !isApart(phrase, word, down)) phrase.push(word);
      else groups.push([word]);
    }
    return groups;
  });
  return rejoined(lines, down)
    .filter((line) => line.length > 0)
    .map((line) => line.map(phraseOf));
}
