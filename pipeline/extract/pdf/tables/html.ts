// Writes a table as HTML, with the parts of it that follow on later pages.

import { escapeText } from 'entities/escape';
import { withJoiner } from '../hyphens.ts';
import type { Line } from '../lines.ts';
import type { Table } from './table.ts';

const startsWithDigit = (text: string): boolean => /^\W*\d/.test(text);

/** How many rows of a header a table repeats if it goes on from the page before. Null for another table. */
function repeatedRows(first: Table, last: Line, line: Line): number | null {
  const [before, table] = [last.table, line.table];
  if (
    !before ||
    !table ||
    !last.endsPage ||
    line.page !== last.page + 1 ||
    table.borders.length !== before.borders.length
  )
    return null;
  const hasValue = (cells: string[]): boolean =>
    cells.some((text) => startsWithDigit(text) && !/^(?:19|20)\d\d/.test(text));
  const repeated = table.rows.findIndex(
    (cells, at) => cells.join('\t') !== first.rows[at]?.join('\t') || (at > 0 && hasValue(cells)),
  );
  if (repeated > 0) return repeated;
  // The margins of facing pages may differ.
  const isAligned = [0, table.left - before.left].some((shift) =>
    table.borders.every((x, at) => Math.abs(x - shift - before.borders[at]) < 3 * line.size),
  );
  // A new table starts with a header of its own: words where the rows under it have numbers.
  const [head, next = []] = table.rows.map((cells) => cells.map(startsWithDigit));
  const isNew = (!head.some(Boolean) && next.some(Boolean)) || table.rows[0][0] === first.rows[0][0];
  return isAligned && (!isNew || isRestOf(before.rows[before.rows.length - 1], table.rows[0])) ? 0 : null;
}

/** Whether a page's first row is the end of the row above: it has no label, and its text goes on in mid-sentence. */
function isRestOf(above: readonly string[], row: readonly string[]): boolean {
  const isCut = (text: string, at: number): boolean =>
    above[at].split(' ').length > 3 && (/^\p{Ll}/u.test(text) || /(?:[,-]| \p{Ll}+)$/u.test(above[at]));
  return (
    row[0] === '' &&
    row.some((text, at) => text !== '' && isCut(text, at)) &&
    row.every((text, at) => text === '' || (above[at] !== '' && /\p{L}/u.test(text))) &&
    (row.filter(Boolean).length < above.filter(Boolean).length - 1 || row.every((text) => !/^\P{Ll}/u.test(text)))
  );
}

export class OpenTable {
  readonly #first: Table;
  readonly #rows: { cells: string[]; merged: string; page: number }[] = [];
  #last: Line;

  /** `line` stands for the table on its page. */
  constructor(table: Table, line: Line) {
    this.#first = table;
    this.#last = line;
    this.#add(table, 0);
  }

  /** Takes in the next line if that is more of this table. */
  takes(line: Line): boolean {
    const from = repeatedRows(this.#first, this.#last, line);
    if (from === null || !line.table) return false;
    this.#last = line;
    const [{ cells }, rest] = [this.#rows[this.#rows.length - 1], line.table.rows[from]];
    const isRest = isRestOf(cells, rest);
    for (const [at, text] of isRest ? rest.entries() : [])
      if (text !== '') cells[at] = withJoiner(cells[at], text, new Set()) + text;
    this.#add(line.table, isRest ? from + 1 : from);
    return true;
  }

  html(): string {
    const rows = this.#rows.map(({ cells, merged, page }, row) => {
      const name = row === 0 ? 'th' : 'td';
      const mark = (at: number): string => (merged[at] === '.' ? '' : ` data-merged="${escapeText(merged[at])}"`);
      const html = cells.map((text, at) => `<${name}${mark(at)}>${escapeText(text)}</${name}>`);
      return `<tr data-page="${page}">${html.join('')}</tr>`;
    });
    return `<table data-columns="${this.#first.rows[0].length}">${rows.join('')}</table>`;
  }

  #add({ rows, merged }: Table, from: number): void {
    for (let at = from; at < rows.length; at++)
      this.#rows.push({ cells: [...rows[at]], merged: merged[at], page: this.#last.page });
  }
}
