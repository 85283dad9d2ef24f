// Finds a page's tables: by their grids, by the file's tags, by the rules above and below them, and by their alignment.

import { isRightToLeft } from '../direction.ts';
import { BULLET, type Piece, piecesOf } from '../lines.ts';
import { proseZones } from '../order.ts';
import {
  type Box,
  boxAround,
  holds,
  inRows,
  middleOf,
  type Rule,
  type Rules,
  type Sheet,
  type Word,
} from '../sheet.ts';
import { bordersOf, inColumns } from './columns.ts';
import { isNumber, type Phrase, phraseLines } from './phrases.ts';
import { alignedLines, betweenRules, fittedLines, MAX_CELL_WORDS, taggedTables } from './places.ts';
import { cellsOf } from './rows.ts';
import { gridsOf, positionsOf, rulesIn, wholeRules } from './rules.ts';

export interface Table extends Box {
  /** The text of each cell. One that spans several is in the first of them. */
  rows: string[][];
  /** Between the columns. */
  borders: number[];
  /** Of its type. */
  size: number;
}

const MAX_COLUMNS = 100;
const MARKER = /^\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]$|^\[\w+\]$|^[-–*o]$/i;

function tableOf(lines: Phrase[][], box: Box, rules: Rules): Table | null {
  if (lines.length < 2 || lines.some((line) => line.length > MAX_COLUMNS)) return null;
  const all = bordersOf(lines, box, rules);
  if (all.length === 0 || all.length > MAX_COLUMNS) return null;
  const cells = cellsOf(inColumns(lines, all, rules), all.length + 1, box, rules);
  const used = cells[0].flatMap((_, column) => (cells.some((row) => row[column] !== '') ? column : []));
  if (isRightToLeft(lines.flat().flatMap(({ words }) => words))) used.reverse();
  const rows = cells.map((row) => used.map((column) => row[column]));
  const full = rows.filter((row) => row.filter(Boolean).length > 1).length;
  if (full < 2 || full < rows.length / 3) return null;
  const { left, top, right, bottom } = box;
  return {
    left,
    top,
    right,
    bottom,
    rows,
    size: lines[0][0].size,
    borders: used
      .toSorted((a, b) => a - b)
      .slice(1)
      .map((column) => all[column - 1]),
  };
}

const filledShare = ({ rows }: Table): number => rows.flat().filter(Boolean).length / (rows.length * rows[0].length);

/** Whether numbers step evenly down to zero along the left edge, or up from zero along the foot. */
function hasAxis(lines: Phrase[][]): boolean {
  const isScale = (words: Word[]): boolean => {
    const values = words.flatMap(({ text }) =>
      /^[$€£]?\d[\d,]*(?:\.\d+)?%?$/.test(text) ? Number(text.replace(/[^\d.]/g, '')) : [],
    );
    const zero = values.indexOf(0);
    const step = values[zero + 1];
    return zero >= 0 && step > 0 && [2, 3, 4].every((n) => Math.abs(values[zero + n] - n * step) < step / 100);
  };
  const feet = lines
    .slice(2)
    .slice(-3)
    .map((line) => line.flatMap(({ words }) => words));
  const edge = lines.map(([first]) => first.words[0]).reverse();
  // A table's rows may count down too, but then each has its values.
  const isSparse = lines.filter(({ length }) => length < 3).length > lines.length / 2;
  return (isSparse && isScale(edge)) || feet.some(isScale);
}

/** A chart has a grid too, but its labels lie across the lines or leave most cells empty. */
function isChart(table: Table, words: readonly Word[], { across, down }: Rules): boolean {
  const isStruck = (word: Word): boolean => {
    const y = middleOf(word);
    const [x, slack] = [(word.left + word.right) / 2, word.size / 4];
    return (
      across.some(({ at, from, to }) => Math.abs(at - y) < slack && from < x && x < to) ||
      down.some(({ at, from, to }) => at > word.left + 2 * slack && at < word.right - 2 * slack && from < y && y < to)
    );
  };
  const cells = (positionsOf(across).length - 1) * (positionsOf(down).length - 1);
  const filled = table.rows.flat().filter(Boolean).length;
  return filledShare(table) < 0.3 || filled < cells / 5 || words.filter(isStruck).length > words.length / 10;
}

/** Lists, tables of contents, code and columns of prose are aligned too. */
function isText(table: Table, lines: Phrase[][], words: readonly Word[], isRuled: boolean): boolean {
  const phrases = lines.flat();
  const { rows } = table;
  const share = (test: (row: string[]) => boolean): number => rows.filter(test).length / rows.length;
  if (rows[0].length === 2 && share(([first]) => first === '' || BULLET.test(first) || MARKER.test(first)) > 0.7)
    return true;
  const hasLeaders = words.filter(({ text }) => text === '.' || text.endsWith('....')).length >= lines.length / 2;
  const isEntry = (line: Phrase[]): boolean =>
    !line.at(-2)?.isNumber && !/\d[.%]\d*$|,\d{3}|\p{Sc}/u.test(line[line.length - 1].text.slice(-8));
  if (hasLeaders && lines.filter(isEntry).length > 0.8 * lines.length) return true;
  const lettered = words.filter(({ text }) => /\p{L}/u.test(text));
  if (lettered.filter(({ monospace }) => monospace).length > 0.7 * lettered.length && !isRuled) return true;
  const long = phrases.filter((phrase) => phrase.words.length > MAX_CELL_WORDS).length / phrases.length;
  if (isRuled) return (long > 0.6 && rows.length < 3) || long > 0.85 || filledShare(table) < 0.3;
  const hasNumbers = rows[0].some((_, column) => column > 0 && share((row) => isNumber(row[column])) > 0.5);
  return rows.length < 3 || filledShare(table) < 0.55 || (!hasNumbers && (rows[0].length === 2 || long > 0.15));
}

/** A grid may enclose the table's caption and notes, in rows of their own that no upright rule divides. */
function withoutCaptions(grid: Box & Rules, words: readonly Word[]): Box {
  const inner = grid.down.filter(({ at }) => at > grid.left + 6 && at < grid.right - 6);
  const [top, bottom] = [Math.min(...inner.map(({ from }) => from)), Math.max(...inner.map(({ to }) => to))];
  const isCaption = (box: Box): boolean => {
    const lines = phraseLines(
      words.filter((word) => holds(box, word)),
      [],
    );
    return (
      lines.some(([first]) => first.words.length > MAX_CELL_WORDS) &&
      lines.filter(({ length }) => length > 2).length === 0
    );
  };
  const { left, right } = grid;
  return {
    left,
    right,
    top: isCaption({ ...grid, bottom: top }) ? top : grid.top,
    bottom: isCaption({ ...grid, top: bottom }) ? bottom : grid.bottom,
  };
}

/** Most pages have no two lines with a wide gap, and so no table. */
const hasGaps = (pieces: readonly Piece[]): boolean => inRows(pieces).filter(({ length }) => length > 1).length >= 2;

/** `rest` is the text outside them. */
export function findTables({ words: all, rules: drawn, shading }: Sheet): { tables: Table[]; rest: Piece[] } {
  const ruled = wholeRules(drawn, all);
  const isShaded = shading.across.length > 0;
  const rules = isShaded
    ? wholeRules({ across: [...ruled.across, ...shading.across], down: [...ruled.down, ...shading.down] }, [])
    : ruled;
  const found: Table[] = [];
  let free = all;
  const accept = (table: Table): void => {
    found.push(table);
    free = free.filter((word) => !holds(table, word));
  };
  const charts: Box[] = [];
  const isTaken = (box: Box): boolean =>
    found.some((table) => holds(box, table)) || charts.some((chart) => holds(chart, box));
  for (const grid of [...gridsOf(ruled), ...(isShaded ? gridsOf(rules) : [])]) {
    if (charts.some((chart) => holds(chart, grid)) || found.some((table) => holds(table, grid))) continue;
    const box = withoutCaptions(grid, free);
    const words = free.filter((word) => holds(box, word));
    const own = rulesIn(grid, box);
    const lines = phraseLines(words, own.down);
    const table = isTaken(box) ? null : tableOf(lines, box, own);
    if (hasAxis(lines)) charts.push(box);
    else if (table && !isChart(table, words, own)) accept(table);
  }
  const tryPlace = (box: Box, lines: Phrase[][], isRuled: boolean): void => {
    if (isTaken(box) || hasAxis(lines)) return;
    const table = tableOf(lines, box, { across: rulesIn(rules, box).across, down: [] });
    if (
      table &&
      !isText(
        table,
        lines,
        free.filter((word) => holds(box, word)),
        isRuled,
      )
    )
      accept(table);
  };
  const tryNear = (place: Box, around: readonly Word[]): void => {
    for (const lines of fittedLines(place, around)) {
      const box = boxAround(lines.flat());
      const isLong = ({ from, to }: Rule): boolean => to - from > 0.8 * (box.right - box.left);
      tryPlace(box, lines, rulesIn(rules, { ...box, top: box.top - 6 }).across.some(isLong));
    }
  };
  for (const { box, across } of taggedTables(free)) {
    const table = tableOf(
      phraseLines(
        free.filter((word) => holds(box, word)),
        [],
      ),
      box,
      { across, down: [] },
    );
    if (table && !isTaken(box)) accept(table);
  }
  const pieces = piecesOf(free);
  const count = found.length;
  const zones = hasGaps(pieces)
    ? proseZones(pieces)
        .filter(hasGaps)
        .map((zone) => new Set(zone.flatMap(({ words }) => words)))
    : [];
  const freeIn = (zone: Set<Word> | undefined): readonly Word[] =>
    zone && zone.size < free.length ? free.filter((word) => zone.has(word)) : free;
  for (const box of zones.length > 0 ? betweenRules(free, rules) : []) {
    const inside = free.filter((word) => holds(box, word));
    tryNear(box, freeIn(zones.find((zone) => inside.every((word) => zone.has(word)))));
  }
  for (const zone of zones) for (const place of alignedLines(freeIn(zone))) tryNear(place, freeIn(zone));
  return { tables: found, rest: found.length > count ? piecesOf(free) : pieces };
}
