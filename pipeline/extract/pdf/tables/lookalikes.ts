// What looks like a table, and is none.

import { BULLET } from '../lines.ts';
import { middleOf, type Rules, type Word } from '../sheet.ts';
import { isNumber, type Phrase } from './phrases.ts';
import { MAX_CELL_WORDS } from './places.ts';
import { positionsOf } from './rules.ts';
import type { Table } from './table.ts';

const MARKER = /^\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]$|^\[\w+\]$|^[-–*o]$/i;

const filledShare = ({ rows }: Table): number => rows.flat().filter(Boolean).length / (rows.length * rows[0].length);

/** Whether numbers step evenly down to zero along the left edge, or up from zero along the foot. */
export function hasAxis(lines: Phrase[][]): boolean {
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

/** A grid in which each column has a heading and each row a label is a table, however empty it is. */
export function isLabelled({ rows }: Table): boolean {
  const [header, ...body] = rows;
  return (
    header.length > 2 &&
    header.slice(1).every(Boolean) &&
    body.length > 1 &&
    body.every(([label]) => /\p{L}/u.test(label))
  );
}

/** A chart has a grid too, but its labels lie across the lines or leave most cells empty. */
export function isChart(table: Table, words: readonly Word[], { across, down }: Rules): boolean {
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
  const isSparse = filledShare(table) < 0.3 || filled < cells / 5;
  return (isSparse && !isLabelled(table)) || words.filter(isStruck).length > words.length / 10;
}

/** Lists, tables of contents, code and columns of prose are aligned too. */
export function isText(table: Table, lines: Phrase[][], words: readonly Word[], isRuled: boolean): boolean {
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
