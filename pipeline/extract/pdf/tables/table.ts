import { isRightToLeft } from '../direction.ts';
import { type Box, boxAround, type Rules, type Word } from '../sheet.ts';
import { bordersOf, inColumns } from './columns.ts';
import type { Phrase } from './phrases.ts';
import { cellsOf } from './rows.ts';

export interface Table extends Box {
  /** The text of each cell. One that spans several is in the first of them. */
  rows: string[][];
  /** For each row, a sign for each cell: `<` or `^` if the cell to its left or above covers it, and else a dot. */
  merged: string[];
  /** Between the columns. */
  borders: number[];
  /** Of its type. */
  size: number;
  /** Those that its cells were made of. */
  words: ReadonlySet<Word>;
}

const MAX_COLUMNS = 100;

export const filledShare = ({ rows }: Table): number =>
  rows.flat().filter(Boolean).length / (rows.length * rows[0].length);

/** A grid in which each column has a heading and each row a label is a table, however empty it is. */
export function isLabelled({ rows }: Pick<Table, 'rows'>): boolean {
  const [header, ...body] = rows;
  return (
    header.length > 1 &&
    header.slice(1).every((text) => text !== '') &&
    body.length > 1 &&
    body.every(([label]) => /\p{L}/u.test(label) || (label !== '' && header.every((text) => /\p{L}/u.test(text))))
  );
}

/** Joins tables with the same columns that touch, as a header does that is drawn apart from its rows. */
export function stacked(tables: readonly Table[]): Table[] {
  const whole: Table[] = [];
  for (const table of tables.toSorted((a, b) => a.top - b.top)) {
    const at = whole.findIndex(
      ({ bottom, borders }) =>
        Math.abs(table.top - bottom) < table.size / 2 &&
        borders.length === table.borders.length &&
        borders.length > 0 &&
        borders.every((x, n) => Math.abs(x - table.borders[n]) < table.size),
    );
    const above = whole[at];
    if (!above) whole.push(table);
    else
      whole[at] = {
        ...above,
        ...boxAround([above, table]),
        rows: [...above.rows, ...table.rows],
        merged: [...above.merged, ...table.merged],
        words: new Set([...above.words, ...table.words]),
      };
  }
  return whole;
}

/** The cells that some lines make, or null if too few of their rows have more than one. */
export function tableOf(lines: Phrase[][], box: Box, rules: Rules): Table | null {
  if (lines.length < 2 || lines.some((line) => line.length > MAX_COLUMNS)) return null;
  const all = bordersOf(lines, box, rules);
  if (all.length === 0 || all.length > MAX_COLUMNS) return null;
  const { cells, marks } = cellsOf(inColumns(lines, all, rules), all.length + 1, box, rules);
  const used = cells[0].flatMap((_, column) => (cells.some((row) => row[column] !== '') ? column : []));
  const words = lines.flat().flatMap((phrase) => phrase.words);
  const isReversed = isRightToLeft(words);
  if (isReversed) used.reverse();
  const rows = cells.map((row) => used.map((column) => row[column]));
  const full = rows.filter((row) => row.filter(Boolean).length > 1).length;
  // A form's cells are still to be filled in.
  if ((full < 2 || full < rows.length / 3) && !(rules.down.length > 0 && isLabelled({ rows }))) return null;
  const merged = marks.map((row, y) =>
    used.map((x) => (cells[y][x] !== '' || (isReversed && row[x] === '<') ? '.' : row[x])).join(''),
  );
  const { left, top, right, bottom } = box;
  return {
    left,
    top,
    right,
    bottom,
    rows,
    merged,
    words: new Set(words),
    size: lines[0][0].size,
    borders: used
      .toSorted((a, b) => a - b)
      .slice(1)
      .map((column) => all[column - 1]),
  };
}
