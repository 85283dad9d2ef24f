import { escapeText } from 'entities/escape';
import type { Converted } from '../../../corpus/records/content.ts';
import { tally } from '../../check/file.ts';
import { commentsHtml, unmarked, withoutAddresses } from '../marks.ts';
import type { Place, Worksheet } from './worksheet.ts';

type Row = Map<number, string>;

const isValue = (text: string): boolean => /^\W*\d/.test(text);
const isYear = (text: string): boolean => /^(?:19|20)\d\d$/.test(text);

/** Whether a row after an empty one starts something new. In doubt it does not, so that values keep their columns. */
function startsAnew(row: Row, next: Row | undefined, table: Row[]): boolean {
  const recent = [...table.slice(0, 5), ...table.slice(Math.max(5, table.length - 20))];
  const columns = new Set(recent.flatMap((each) => [...each.keys()]));
  if (recent.every(({ size }) => size === 1) || [...row.keys()].some((column) => !columns.has(column))) return true;
  if (row.size === 1) return row.has(Math.min(...columns)) && (!next || startsAnew(next, undefined, table));
  const texts = [...row.values()];
  const body = recent.filter(({ size }) => size > 1).slice(1);
  const wordsOverValues =
    !texts.some(isValue) && body.some((each) => [...row.keys()].some((column) => isValue(each.get(column) ?? '')));
  return (
    wordsOverValues ||
    (texts.length > 2 && texts.slice(1).every(isYear) && !body.some((each) => [...each.values()].some(isYear)))
  );
}

/** A sheet may hold several tables, with empty rows between them. */
function stretchesOf({ rows }: Worksheet): Row[][] {
  const numbers = [...rows.keys()].sort((a, b) => a - b);
  const stretches: Row[][] = [];
  for (const [at, number] of numbers.entries()) {
    const row = rows.get(number) as Row;
    if (
      at === 0 ||
      (number > numbers[at - 1] + 1 && startsAnew(row, rows.get(numbers[at + 1]), stretches[stretches.length - 1]))
    )
      stretches.push([]);
    stretches[stretches.length - 1].push(row);
  }
  return stretches;
}

/** Gives each cell's `data-merged` attribute, if a merged cell covers it. It must be asked row by row, from the left. */
function mergeMarker({ merges }: Worksheet): (row: number, column: number) => string {
  /** The end of the merged cell that was last seen in each column, and of the one to the left. */
  const above = new Map<number, Place>();
  let left: { row: number; end: Place } | undefined;
  return (row, column) => {
    const own = merges.get(row)?.get(column);
    if (own) left = { row, end: own };
    else if ((above.get(column)?.[0] ?? -1) >= row) return ' data-merged="^"';
    if (left?.row !== row || left.end[1] < column) return '';
    above.set(column, left.end);
    return own ? '' : ' data-merged="&lt;"';
  };
}

/** Rows of one cell above a table are its title. Columns that are empty all through are left out. */
function stretchHtml(rows: Row[], sheet: Worksheet, numbers: Map<Row, number>): string {
  const markOf = mergeMarker(sheet);
  const start = rows.length === 1 ? -1 : rows.findIndex(({ size }) => size > 1);
  const [titles, body] =
    start < 0 && rows[0].size === 1 ? [rows, []] : [rows.slice(0, Math.max(start, 0)), rows.slice(Math.max(start, 0))];
  const columns = [...new Set(body.flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
  const rowHtml = (row: Row, at: number): string => {
    const name = at === 0 ? 'th' : 'td';
    return `<tr>${columns.map((column) => `<${name}${markOf(numbers.get(row) as number, column)}>${unmarked(row.get(column) ?? '', [])}`).join('')}`;
  };
  const open = body.length > 0 ? '<p data-caption>' : '<p>';
  const paragraphs = titles.map((row) => `${open}${unmarked([...row.values()][0], []).replaceAll('\n', '<br>')}</p>`);
  return `${paragraphs.join('')}<table>${body.map(rowHtml).join('')}</table>`;
}

function workbookHtml(sheets: readonly Worksheet[]): string {
  return sheets
    .filter(({ rows, notes }) => rows.size + notes.length > 0)
    .map((sheet) => {
      const numbers = new Map(Array.from(sheet.rows, ([number, row]) => [row, number]));
      const stretches = stretchesOf(sheet).map((rows) => stretchHtml(rows, sheet, numbers));
      return `<h2>${escapeText(sheet.name)}</h2>${stretches.join('')}${commentsHtml(sheet.notes)}`;
    })
    .join('');
}

export function workbookContent(sheets: readonly Worksheet[]): Converted {
  const held = new Map<string, number>();
  for (const { rows, notes } of sheets)
    for (const texts of [notes, ...rows.values()]) tally(withoutAddresses([...texts.values()].join(' ')), held);
  const shortfall = sheets.some(({ isDamaged }) => isDamaged) ? ({ cause: 'file' } as const) : undefined;
  return { html: workbookHtml(sheets), held, shortfall };
}
