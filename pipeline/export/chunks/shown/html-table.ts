import type { RowMarks } from '../../../corpus/records/signpost.ts';
import { rowOf } from '../tables.ts';

/** No cell spans more columns, and none beyond them spans rows. */
const MAX_SPAN = 32;

/** Collects the cells of an HTML table as the lines of a Markdown table. */
export class HtmlTable {
  readonly #rows: { cells: string[]; merged: string; isHeader: boolean }[] = [];
  /** For each column, the first row that no cell above it covers. */
  readonly #free: number[] = [];

  startRow(): void {
    this.#rows.push({ cells: [], merged: '', isHeader: true });
  }

  addCell(text: string, name: string, { rowspan, colspan }: Record<string, string>): void {
    if (this.#rows.length === 0) this.startRow();
    const y = this.#rows.length - 1;
    const row = this.#rows[y];
    const add = (cell: string, mark: string): void => {
      row.cells.push(cell);
      row.merged += mark;
    };
    while (this.#free[row.cells.length] > y) add('', '^');
    for (let x = 0; x < Math.min(Math.max(Number(colspan) || 1, 1), MAX_SPAN); x++) {
      if (row.cells.length < MAX_SPAN) this.#free[row.cells.length] = y + (Number(rowspan) || 1);
      add(x === 0 ? text.replace(/(?<!\\)\|/g, '\\|') : '', x === 0 ? '.' : '<');
    }
    row.isHeader &&= name === 'th';
    // The cells at the end of the row that a cell above covers.
    while (this.#free[row.cells.length] > y) add('', '^');
  }

  /** The first row is the header, since Markdown has no table without one. */
  finish(): { text: string; row?: RowMarks }[] {
    const rows = this.#rows.filter(({ cells }) => cells.some(Boolean));
    if (rows.length === 0) return [];
    const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
    while (rows[0].cells.length < width) rows[0].cells.push('');
    const lines = rows.map(({ cells, merged, isHeader }) => ({ text: rowOf(cells), row: { merged, isHeader } }));
    return [lines[0], { text: rowOf(Array(width).fill('---')) }, ...lines.slice(1)];
  }
}
