// Words into lines.

import { groupBy } from '../../corpus/group.ts';
import { hasRightToLeft, isRightToLeft, RIGHT_TO_LEFT, reordered, withBracketsTurned } from './direction.ts';
import { type Box, boxAround, inRows, middleOf, type Sheet, type Word } from './sheet.ts';
import { offTheLine, spelled, UNSPACED } from './spelling.ts';
import type { Table } from './tables/table.ts';

/** A line of text, or a whole table in the place of one. */
export interface Line extends Box {
  /** A wide gap is a tab. In monospace, it is as many spaces as would fill it. */
  text: string;
  page: number;
  pageHeight: number;
  /** The height of its middle. */
  y: number;
  size: number;
  /** The width of a character if the line starts in monospace, or else 0. */
  advance: number;
  monospace: boolean;
  rightToLeft: boolean;
  bold: boolean;
  /** The font and colour of most of its letters. */
  font: string;
  colour: number;
  /** Nearly all of its letters have them. */
  isUniform: boolean;
  /** It starts with a term in monospace, which a gutter parts from its meaning. */
  hasTerm?: boolean;
  /** It stands beside the text, and is no part of its sentences. */
  aside?: 'note' | 'sideways';
  /** It is sideways, in the left or right margin of the page. */
  isStamp?: boolean;
  /** Its heading level by the file's tags or outline, or 0. */
  heading: number;
  /** The outline shows that a heading starts with it. */
  opensHeading?: boolean;
  table?: Table;
  /** Its table reaches so far down the page that it may go on on the next. */
  endsPage?: boolean;
}

// Gaps, in multiples of the font size.
const WORD_GAP = 0.15;
/** A listing may spread its letters over a grid, which leaves gaps within its words. */
const TYPED_GAP = 0.24;
const CELL_GAP = 1.5;
const MIN_GUTTER = 0.8;

const MAX_MARKS = 8;
const MAX_FACES = 16;
const LONG_WORD = 12;

export const BULLET = /^[•‣◦▪▫●○■□►▶➢✓⁃]$/;

const changesScript = (a: Word, b: Word): boolean =>
  RIGHT_TO_LEFT.test(a.text) !== RIGHT_TO_LEFT.test(b.text) && [a, b].every(({ text }) => /\p{L}{2}/u.test(text));

/** Whether a word follows the raised mark of its note. Within a line that must be a letter, as ¹⁴C has no note. */
function opensNote(words: readonly Word[], at: number): boolean {
  const [mark, word] = [words[at - 1], words[at]];
  if (mark.size >= word.size || word.bottom - mark.bottom <= 0.2 * word.size) return false;
  return at === 1 || (/^[a-z]$/.test(mark.text) && /^\p{L}{2}/u.test(word.text));
}

/** Unicode has no raised point and few raised letters. A number that has one is written as on web pages. */
function scripted(text: string, isRaised: boolean, before: string): string {
  // So is the letter of a note, which would otherwise misspell the word that it follows.
  if (isRaised && /^[a-z](?:,[a-z\d])*,?$/.test(text) && /\p{Ll}{3}$/u.test(before.slice(-3))) return `^(${text})`;
  const signs = offTheLine(text, isRaised);
  return signs === text && /^[-−–+]?\d/.test(text) ? `${isRaised ? '^' : '_'}(${text})` : signs;
}

/** The text of words that stand side by side, given from left to right. */
export function joinWords(words: readonly Word[], advance = 0): string {
  const isMixed = hasRightToLeft(words);
  const asShown = ({ text }: Word): string => (isMixed && RIGHT_TO_LEFT.test(text) ? reordered(text, true) : text);
  let text = asShown(words[0]);
  let [base] = words;
  for (let at = 1; at < words.length; at++) {
    const before = words[at - 1];
    const word = words[at];
    const points = word.left - before.right;
    const gap = points / Math.max(word.size, before.size);
    if (advance > 0 && gap > TYPED_GAP) text += ' '.repeat(Math.min(Math.max(1, Math.round(points / advance)), 200));
    else if (advance > 0 && gap > WORD_GAP && !word.spaced) text += '';
    else if (gap > CELL_GAP) text += '\t';
    else if (gap < -0.6 && word.text.length > 1 && before.text.length > 1) text += ' ';
    else if (
      gap < 0.5 &&
      !word.spaced &&
      word.text > '\u0DFF' &&
      UNSPACED.test(word.text[0]) &&
      UNSPACED.test(before.text.slice(-1))
    )
      text += '';
    else if (gap > WORD_GAP || (isMixed ? changesScript(before, word) : word.spaced || opensNote(words, at)))
      text += ' ';
    const rise = (base.bottom - word.bottom) / base.size;
    const isScript =
      word.left - base.right < 3 * base.size &&
      gap < 0.5 &&
      word.size < 0.9 * base.size &&
      (rise > 0.2 || rise < -0.05);
    text += isScript ? scripted(word.text, rise > 0, gap > WORD_GAP ? '' : before.text) : asShown(word);
    if (!isScript) base = word;
  }
  // To Unicode's algorithm, a tab would end the line.
  if (isMixed)
    text = withBracketsTurned(
      reordered(text.replaceAll('\t', '\u2003'), isRightToLeft(words)).replaceAll('\u2003', '\t'),
    );
  // An accent may have been a word of its own.
  return words.length > 1 ? spelled(text) : text;
}

/** Words of one line, with no room for a gutter between them. */
export interface Piece extends Box {
  words: Word[];
  size: number;
  rightToLeft: boolean;
}

/** The longest word in the size that most letters have. An address or a name from code is often long, and in another. */
function typicalOf(words: readonly Word[]): Word {
  const longest = (some: readonly Word[]): Word => some.reduce((a, b) => (b.text.length > a.text.length ? b : a));
  if (words.every(({ size }) => size === words[0].size)) return longest(words);
  const letters = (some: readonly Word[]): number => some.reduce((sum, { text }) => sum + text.length, 0);
  // One long address may have more letters than the rest of its line.
  const weight = (some: readonly Word[]): number => letters(some) - Math.max(0, longest(some).text.length - LONG_WORD);
  const sizes = [...groupBy(words, ({ size }) => Math.round(size * 4)).values()];
  return longest(sizes.reduce((a, b) => (weight(b) > weight(a) ? b : a)));
}

export function pieceOf(words: Word[]): Piece {
  const { top, bottom, size } = typicalOf(words);
  const { left, right } = boxAround(words);
  return { left, top, right, bottom, size, words, rightToLeft: isRightToLeft(words) };
}

/** A mark that is raised far makes a row of its own, and goes back into the one that it reaches into. */
function withRaisedMarks(rows: Word[][]): Word[][] {
  return rows.filter((row, at) => {
    const below = rows[at + 1];
    const isMark = (mark: Word): boolean =>
      mark.text.length <= 4 &&
      below.some(
        ({ size, top, right }) =>
          mark.size < 0.85 * size && mark.bottom > top && Math.abs(mark.left - right) < 0.3 * size,
      );
    if (!below || row.length > MAX_MARKS || !row.every(isMark)) return true;
    below.push(...row);
    below.sort((a, b) => a.left - b.left);
    return false;
  });
}

function follows(word: Word, before: Word): boolean {
  const gutter = before.text.length === 1 && BULLET.test(before.text) ? 3 : MIN_GUTTER;
  return word.left - before.right < gutter * Math.min(word.size, before.size) && word.left > before.left - word.size;
}

export function piecesOf(words: readonly Word[]): Piece[] {
  const groups = words.filter(({ angle }) => angle !== 0).map((word) => [word]);
  for (const row of withRaisedMarks(inRows(words.filter(({ angle }) => angle === 0)))) {
    // Texts that lie over one another are kept apart by the order in which they are drawn.
    const isOver = (word: Word, at: number): boolean =>
      at > 0 && row[at - 1].right - word.left > word.size && word.drawn >= 0 && !RIGHT_TO_LEFT.test(word.text);
    if (row.some(isOver)) row.sort((a, b) => a.drawn - b.drawn);
    let before: Word | undefined;
    for (const word of row) {
      if (before && follows(word, before)) groups[groups.length - 1].push(word);
      else groups.push([word]);
      before = word;
    }
  }
  return groups.map(pieceOf);
}

/** A file may embed a font in several parts, each with a prefix of its own. */
const withoutSubset = (font: string): string => font.replace(/^[A-Z]{6}\+/, '');

/** Numbers and bullets are often in another font than their line, and do not count. */
function faceOf(words: readonly Word[]): Pick<Line, 'font' | 'colour' | 'isUniform'> {
  const { font: first = '', colour: own = 0 } = words[0];
  if (words.every((word) => word.font === first && word.colour === own))
    return { font: withoutSubset(first), colour: own, isUniform: true };
  const faces: { font: string; colour: number; letters: number }[] = [];
  let total = 0;
  for (const { font = '', colour = 0, text } of words) {
    const letters = /\p{L}/u.test(text) ? text.length : 0;
    const face = faces.findLast((each) => each.font === font && each.colour === colour);
    if (face) face.letters += letters;
    else if (faces.length < MAX_FACES) faces.push({ font, colour, letters });
    total += letters;
  }
  const { font, colour, letters } = faces.reduce((a, b) => (b.letters > a.letters ? b : a));
  return { font: withoutSubset(font), colour, isUniform: letters >= 0.9 * total };
}

const isTermOf = (term: Piece, meaning: Piece): boolean =>
  meaning.left - term.right >= MIN_GUTTER * term.size &&
  term.words.every(({ monospace, text }) => monospace || text.length < 3);

/** `pieces` stand side by side, from left to right. */
export function lineOf(pieces: readonly Piece[], { number: page, height: pageHeight }: Sheet): Line {
  const all = pieces.length === 1 ? pieces[0].words : pieces.flatMap((piece) => piece.words);
  const [number, code] = all;
  const isNumbered =
    code?.monospace && !number.monospace && number.size < 0.85 * code.size && /^\d+$/.test(number.text);
  // A listing's line numbers are no part of it.
  const words = isNumbered && code.left - number.right > 0.3 * code.size ? all.slice(1) : all;
  const main = pieces.reduce((a, b) => (b.right - b.left > a.right - a.left ? b : a));
  const monospace = words.every((word) => word.monospace);
  const sample = words[0].monospace && words.reduce((a, b) => (b.monospace && b.text.length > a.text.length ? b : a));
  const advance = sample ? (sample.right - sample.left) / sample.text.length : 0;
  const { left, right } = boxAround(words);
  const { top, bottom, size } = main;
  const text = joinWords(words, monospace ? advance : 0);
  const { rightToLeft } = main;
  const bold = words.every((word) => word.bold);
  const { font, colour, isUniform } = faceOf(words);
  const { heading } = main.words[main.words.length - 1];
  return {
    text,
    page,
    pageHeight,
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
    font,
    colour,
    isUniform,
    hasTerm: pieces.length === 2 && advance > 0 && !monospace && isTermOf(pieces[0], pieces[1]),
    heading,
  };
}
