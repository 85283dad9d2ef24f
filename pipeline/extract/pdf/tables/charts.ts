// A chart has rules and aligned numbers too. Its scale gives it away.

import { type Box, holds, middleOf, type Rules, type Word } from '../sheet.ts';
import { isNumber, type Phrase } from './phrases.ts';
import { positionsOf } from './rules.ts';
import { filledShare, isLabelled, type Table } from './table.ts';

const MIN_TICKS = 4;

const amountOf = ({ text }: Word): number =>
  /^[-−]?[$€£]?\d[\d,]*(?:\.\d+)?%?$/.test(text) ? Number(text.replace('−', '-').replace(/[^\d.-]/g, '')) : Number.NaN;

/** Runs of numbers, one above the other at even distances, that fall by even and round steps. */
export function scalesOf(words: readonly Word[]): Word[][] {
  const numbers = words.filter((word) => !Number.isNaN(amountOf(word)));
  const scales: Word[][] = [];
  for (const edge of ['right', 'left'] as const) {
    const columns: Word[][] = [];
    for (const word of numbers.sort((a, b) => a[edge] - b[edge])) {
      const column = columns.at(-1);
      if (column && word[edge] - column[column.length - 1][edge] < word.size / 4) column.push(word);
      else columns.push([word]);
    }
    for (const column of columns) {
      const values = column.sort((a, b) => a.top - b.top).map(amountOf);
      for (let start = 0, end = 2; end <= column.length; start = end - 1, end++) {
        const [step, distance] = [values[start] - values[start + 1], column[start + 1].top - column[start].top];
        const isNext = (at: number): boolean =>
          Math.abs(values[at - 1] - values[at] - step) < step / 100 &&
          Math.abs(column[at].top - column[at - 1].top - distance) < distance / 5;
        while (end < column.length && isNext(end)) end++;
        // Years and ranks fall by one too, but not to zero.
        const isRound = Math.abs(Math.round(values[start] / step) * step - values[start]) < step / 100;
        if (end - start >= MIN_TICKS && isRound && (step !== 1 || values[end - 1] <= 0))
          scales.push(column.slice(start, end));
      }
    }
  }
  return scales;
}

/** Whether a scale runs along some numbers. A table's rows may count down too, but then each has its values. */
export function isAtScale(box: Box, lines: Phrase[][], scales: readonly Word[][]): boolean {
  const ticks = new Set(scales.flat());
  const words = lines.flat().flatMap((phrase) => phrase.words);
  const others = words.filter((word) => !ticks.has(word));
  const isNumeric = words.filter(({ text }) => isNumber(text)).length >= words.length / 4;
  const hasValue = (tick: Word): boolean =>
    others.some((word) => Math.abs(middleOf(word) - middleOf(tick)) < tick.size / 4);
  return scales.some((scale) => {
    const reach = 8 * scale[0].size;
    const near = scale.filter((tick) => holds({ ...box, left: box.left - reach, right: box.right + reach }, tick));
    // The names of the bars and the legend stand just under the scale's end.
    const end = scale[scale.length - 1];
    const isFoot =
      lines.length <= 4 && Math.abs(box.top - end.bottom) < 2 * end.size && Math.abs(box.left - end.right) < reach;
    if (isFoot && lines.flat().every((phrase) => !phrase.isNumber)) return true;
    return (
      isNumeric && near.length >= 2 && near.filter(hasValue).length < 0.7 * Math.min(scale.length, near.length + 1)
    );
  });
}

/** Whether numbers step evenly up from zero along the foot. */
export function hasScaleAtFoot(lines: Phrase[][]): boolean {
  return lines
    .slice(2)
    .slice(-3)
    .some((line) => {
      const values = line.flatMap(({ words }) => words.map(amountOf)).filter((value) => !Number.isNaN(value));
      const zero = values.indexOf(0);
      const step = values[zero + 1];
      return zero >= 0 && step > 0 && [2, 3, 4].every((n) => Math.abs(values[zero + n] - n * step) < step / 100);
    });
}

/** Bars have their values scattered above them, and their names at the foot. */
export function isBars(table: Table): boolean {
  const above = table.rows.slice(0, -1).flat();
  return (
    filledShare(table) < 0.7 &&
    table.rows.slice(1, -1).filter(([label]) => label === '').length >= (table.rows.length - 2) / 3 &&
    above.every((text) => !/\p{L}/u.test(text))
  );
}

/** In a chart's grid, the labels lie across the lines or leave most cells empty. */
export function isPlot(table: Table, words: readonly Word[], { across, down }: Rules): boolean {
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
