// Tables that only their frame shows to be one: they have one column, columns that almost touch, or blank cells.

import { type Box, boxAround, type Rules, type Word, within } from '../sheet.ts';
import { hasCaption, isCaption } from './captions.ts';
import { type Phrase, phraseLines } from './phrases.ts';
import { MAX_CELL_WORDS } from './places.ts';
import { cellText, goesOn } from './rows.ts';
import { bandsOf, NEAR, rulesIn } from './rules.ts';
import { type Table, tableOf } from './table.ts';

/** In font sizes: wider than a space, in a line that is not justified. */
const MIN_GUTTER = 0.55;
const MIN_BOXES = 4;
const MAX_BOX_LINES = 2;

type Band = Box & { lines: Phrase[][] };

/** Bands with text that lie on one another, between rules of one length. */
function framesOf(words: readonly Word[], rules: Rules): Band[][] {
  const frames: Band[][] = [];
  for (const box of bandsOf(rules)) {
    const lines = phraseLines(within(box, words), []);
    if (lines.length === 0 || lines.some(isCaption)) continue;
    const isAbove = ({ bottom, left }: Box): boolean => bottom === box.top && Math.abs(left - box.left) < 8;
    const frame = frames.find((bands) => isAbove(bands[bands.length - 1]));
    if (frame) frame.push({ ...box, lines });
    else frames.push([{ ...box, lines }]);
  }
  return frames;
}

/** Where white space runs down through all of some words. */
function guttersOf(words: readonly Word[]): number[] {
  const gutters: number[] = [];
  let end = Number.NaN;
  for (const { left, right, size } of words.toSorted((a, b) => a.left - b.left)) {
    if (left - end > MIN_GUTTER * size) gutters.push((left + end) / 2);
    if (!(end > right)) end = right;
  }
  return gutters;
}

function tableIn(bands: Band[], words: readonly Word[], rules: Rules): Table | null {
  const box = boxAround(bands);
  const lines = bands.flatMap((band) => band.lines);
  const { across, down } = rulesIn(rules, box);
  const hasSide = (x: number): boolean =>
    down.some(({ at, from, to }) => Math.abs(at - x) <= NEAR && from <= box.top + NEAR && to >= box.bottom - NEAR);
  const isBoxed =
    bands.length >= MIN_BOXES &&
    bands.every((band) => band.lines.length <= MAX_BOX_LINES && band.lines.every(({ length }) => length === 1)) &&
    [box.left, box.right].every(hasSide);
  const long = lines.flat().filter((phrase) => phrase.words.length > MAX_CELL_WORDS).length;
  if (!isBoxed && (lines.length < 3 || long > lines.length / 2)) return null;
  const isCaptioned = !isBoxed && hasCaption(box, words);
  // A form has a ruled header, and under it labels alone.
  const isForm =
    bands.length > 1 &&
    bands[0].lines[0].length > 1 &&
    bands.slice(1).every((band) => band.lines.every(({ length }) => length === 1));
  if (!isBoxed && !isCaptioned && !isForm) return null;

  const inside = within(box, words);
  const gutters = (isBoxed ? [] : guttersOf(inside)).map((at) => ({ at, from: box.top, to: box.bottom }));
  if (gutters.length > 0) return tableOf(phraseLines(inside, gutters), box, { across, down: gutters });
  if (bands.length < 2 || lines.some(({ length }) => length > 1)) return null;
  const cells = bands.length > 2 ? bands.map((band) => band.lines.flat()) : lines;
  // Prose that is ruled line by line goes on from one to the next.
  if (isBoxed && cells.filter(([first]) => goesOn(first) && first.words.length > MAX_CELL_WORDS).length > 1)
    return null;
  return {
    ...box,
    rows: cells.map((phrases) => [cellText(phrases)]),
    merged: cells.map(() => '.'),
    borders: [],
    size: lines[0][0].size,
    words: new Set(lines.flat().flatMap((phrase) => phrase.words)),
  };
}

export function framedTables(words: readonly Word[], rules: Rules): Table[] {
  return framesOf(words, rules).flatMap((bands) => tableIn(bands, words, rules) ?? []);
}
