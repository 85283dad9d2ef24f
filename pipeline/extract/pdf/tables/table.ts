import { isRightToLeft } from '../direction.ts';
import type { Box, Rules, Word } from '../sheet.ts';
import { bordersOf, inColumns } from './columns.ts';
import type { Phrase } from './phrases.ts';
import { cellsOf } from './rows.ts';

export interface Table extends Box {
  /** The text of each cell. One that spans several is in the first of them. */
  rows: string[][];
  /** Between the columns. */
  borders: number[];
  /** Of its type. */
  size: number;
  /** Those that its cells were made of. */
  words: ReadonlySet<Word>;
}

const MAX_COLUMNS = 100;

/** The cells that some lines make, or null if too few of their rows have more than one. */
export function tableOf(lines: Phrase[][], box: Box, rules: Rules): Table | null {
  if (lines.length < 2 || lines.some((line) => line.length > MAX_COLUMNS)) return null;
  const all = bordersOf(lines, box, rules);
  if (all.length === 0 || all.length > MAX_COLUMNS) return null;
  const cells = cellsOf(inColumns(lines, all, rules), all.length + 1, box, rules);
  const used = cells[0].flatMap((_, column) => (cells.some((row) => row[column] !== '') ? column : []));
  const words = lines.flat().flatMap((phrase) => phrase.words);
  if (isRightToLeft(words)) used.reverse();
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
    words: new Set(words),
    size: lines[0][0].size,
    borders: used
      .toSorted((a, b) => a - b)
      .slice(1)
      .map((column) => all[column - 1]),
  };
}
