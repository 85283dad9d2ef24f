import { escapeText } from 'entities/escape';
import { commentsHtml, unmarked } from '../marks.ts';
import type { Worksheet } from './worksheet.ts';

type Row = Map<number, string>;

const hasNumber = (row: Row): boolean => [...row.values()].some((text) => /^\W*\d[^\p{L}]*$/u.test(text));

/** A sheet may hold several tables. After an empty row, a title or a header starts a new one, and values go on. */
function stretchesOf({ rows }: Worksheet): Row[][] {
  const numbers = [...rows.keys()].sort((a, b) => a - b);
  const stretches: Row[][] = [];
  for (const [at, number] of numbers.entries()) {
    const [row, next] = [rows.get(number) as Row, rows.get(numbers[at + 1])];
    const isHeader = (each?: Row): boolean => each !== undefined && each.size > 1 && !hasNumber(each);
    const isNew =
      number > numbers[at - 1] + 1 &&
      (isHeader(row) || (row.size === 1 && (!next || next.size === 1 || isHeader(next))));
    if (at === 0 || isNew) stretches.push([]);
    stretches[stretches.length - 1].push(row);
  }
  return stretches;
}

/** Rows of one cell above a table are its title. Columns that are empty all through are left out. */
function stretchHtml(rows: Row[]): string {
  const start = rows.length === 1 ? -1 : rows.findIndex(({ size }) => size > 1);
  const [titles, body] =
    start < 0 && rows[0].size === 1 ? [rows, []] : [rows.slice(0, Math.max(start, 0)), rows.slice(Math.max(start, 0))];
  const columns = [...new Set(body.flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
  const rowHtml = (row: Row, at: number): string => {
    const name = at === 0 ? 'th' : 'td';
    return `<tr>${columns.map((column) => `<${name}>${unmarked(row.get(column) ?? '', [])}`).join('')}`;
  };
  const paragraphs = titles.map((row) => `<p>${unmarked([...row.values()][0], []).replaceAll('\n', '<br>')}</p>`);
  return `${paragraphs.join('')}<table>${body.map(rowHtml).join('')}</table>`;
}

export function workbookHtml(sheets: readonly Worksheet[]): string {
  return sheets
    .filter(({ rows, notes }) => rows.size + notes.length > 0)
    .map(
      (sheet) =>
        `<h2>${escapeText(sheet.name)}</h2>${stretchesOf(sheet).map(stretchHtml).join('')}${commentsHtml(sheet.notes)}`,
    )
    .join('');
}
