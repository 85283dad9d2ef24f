// Words into lines.

import { type Box, boxAround, inRows, middleOf, type Word } from './sheet.ts';
import { offTheLine, RIGHT_TO_LEFT, spelled, UNSPACED } from './spelling.ts';
import type { Table } from './tables/index.ts';

/** A line of text, or a whole table in the place of one. */
export interface Line extends Box {
  /** A wide gap is a tab. In monospace, it is as many spaces as would fill it. */
  text: string;
  page: number;
  /** The height of its middle. */
  y: number;
  size: number;
  /** The width of a character if the line starts in monospace, or else 0. */
  advance: number;
  monospace: boolean;
  rightToLeft: boolean;
  bold: boolean;
  /** Its heading level by the file's tags or outline, or 0. */
  heading: number;
  /** The outline shows that a heading starts with it. */
  opensHeading?: boolean;
  table?: Table;
}

// Gaps, in multiples of the font size.
const WORD_GAP = 0.15;
const CELL_GAP = 1.5;
const MIN_GUTTER = 0.8;

export const BULLET = /^[•‣◦▪▫●○■□►▶➢✓⁃]$/;

/** From the right, but numbers and Latin words among them keep their own order. */
function fromTheRight(words: readonly Word[]): Word[] {
  const groups: Word[][] = [];
  let isInLatin = false;
  for (const word of words) {
    const isLatin = !RIGHT_TO_LEFT.test(word.text) && /[\p{L}\p{N}]/u.test(word.text);
    const last = groups.at(-1);
    // The point in 3.5 is between two digits.
    const bridged =
      last?.length === 1 && /^[.,:/-]$/.test(last[0].text) && /\d$/.test(groups.at(-2)?.at(-1)?.text ?? '');
    if (isLatin && bridged && /^\d/.test(word.text)) groups[groups.length - 2].push(...(groups.pop() as Word[]), word);
    else if (isLatin && isInLatin) last?.push(word);
    else groups.push([word]);
    isInLatin = isLatin;
  }
  return groups.reverse().flat();
}

export function isRightToLeft(words: readonly Word[]): boolean {
  let balance = 0;
  for (const { text } of words)
    balance += RIGHT_TO_LEFT.test(text) ? text.length : /[a-z]/i.test(text) ? -text.length / 2 : 0;
  return balance > 0;
}

/** The text of words that stand side by side, given from left to right. */
export function joinWords(visual: readonly Word[], advance = 0): string {
  const isReversed = visual.some(({ text }) => RIGHT_TO_LEFT.test(text)) && isRightToLeft(visual);
  const words = isReversed ? fromTheRight(visual) : visual;
  let text = words[0].text;
  for (let at = 1; at < words.length; at++) {
    const before = words[at - 1];
    const word = words[at];
    const points = Math.max(word.left - before.right, before.left - word.right);
    const gap = points / Math.max(word.size, before.size);
    const isLeap =
      isReversed &&
      words.some(
        (other) => other.left >= Math.min(word.right, before.right) && other.right <= Math.max(word.left, before.left),
      );
    if (advance > 0 && gap > WORD_GAP) text += ' '.repeat(Math.min(Math.max(1, Math.round(points / advance)), 200));
    else if (gap > CELL_GAP && !isLeap) text += '\t';
    else if (gap < 0.5 && UNSPACED.test(word.text[0]) && UNSPACED.test(before.text.slice(-1))) text += '';
    else if (gap > WORD_GAP || (word.spaced && !isReversed)) text += ' ';
    const rise = (before.bottom - word.bottom) / before.size;
    const isScript = gap <= WORD_GAP && word.size < 0.9 * before.size && (rise > 0.2 || rise < -0.05);
    text += isScript ? offTheLine(word.text, rise > 0) : word.text;
  }
  // An accent may have been a word of its own.
  return spelled(text.replaceAll('\t', '\u2003')).replaceAll('\u2003', '\t');
}

/** Words of one line, with no room for a gutter between them. */
export interface Piece extends Box {
  words: Word[];
  size: number;
}

function pieceOf(words: Word[]): Piece {
  const { top, bottom, size } = words.reduce((a, b) => (b.text.length > a.text.length ? b : a));
  const { left, right } = boxAround(words);
  return { left, top, right, bottom, size, words };
}

export function piecesOf(words: readonly Word[]): Piece[] {
  const groups = words.filter(({ angle }) => angle !== 0).map((word) => [word]);
  for (const row of inRows(words.filter(({ angle }) => angle === 0))) {
    for (const [at, word] of row.entries()) {
      const before = row[at - 1];
      const most = before && (BULLET.test(before.text) ? 3 : MIN_GUTTER) * Math.min(word.size, before.size);
      if (before && word.left - before.right < most) groups[groups.length - 1].push(word);
      else groups.push([word]);
    }
  }
  return groups.map(pieceOf);
}

/** `pieces` stand side by side, from left to right. */
export function lineOf(pieces: readonly Piece[], page: number): Line {
  const all = pieces.flatMap((piece) => piece.words);
  const [number, code] = all;
  const isNumbered =
    code?.monospace && !number.monospace && number.size < 0.85 * code.size && /^\d+$/.test(number.text);
  // A listing's line numbers are no part of it.
  const words = isNumbered && code.left - number.right > 0.3 * code.size ? all.slice(1) : all;
  const main = pieces.reduce((a, b) => (b.right - b.left > a.right - a.left ? b : a));
  const monospace = words.every((word) => word.monospace);
  const sample = words.reduce((a, b) => (b.monospace && b.text.length > a.text.length ? b : a));
  const advance = words[0].monospace ? (sample.right - sample.left) / sample.text.length : 0;
  const { left, right } = boxAround(words);
  const { top, bottom, size } = main;
  const text = joinWords(words, monospace ? advance : 0);
  const rightToLeft = RIGHT_TO_LEFT.test(text) && isRightToLeft(words);
  const bold = words.every((word) => word.bold);
  const { heading } = main.words[main.words.length - 1];
  return {
    text,
    page,
    left,
    top,
    right,
    bottom,
    y: middleOf(main),
    size,
    advance,
    monospace,
    rightToLeft,
    bold,
    heading,
  };
}
