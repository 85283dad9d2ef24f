// A small CSV or TSV file as one table, such as a price list.

import { CsvError, parse } from 'csv-parse/sync';
import { escapeUTF8 } from 'entities/escape';
import { normalizeText, withoutColours } from '../corpus/parsing/text.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { EXCEL_SEPARATOR, LENIENT } from './csv-header.ts';
import { hasUnclosedQuote, joinsRows } from './csv-quotes.ts';
import { unreadable } from './format.ts';

/** Past any of these, a file is taken for a data set. `meanLength` is that of the cells in a column. */
const MOST = { rows: 1000, columns: 256, meanLength: 200 };
/** The comma is last, as it is often within cells too: `1,5`. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 50;

export interface Table {
  /** The lines of its title. */
  above: string[];
  /** The first is the header. */
  rows: string[][];
}

export const DATA_SET: Failure = {
  reason: 'unreadable',
  detail: `a data set, by its size or its long cells. ingest reads its rows, with --column text=NAME if none is called "text"`,
};

const filled = (row: string[]): number => row.findLastIndex(Boolean) + 1;
const widthOf = (rows: string[][]): number => rows.reduce((most, row) => Math.max(most, filled(row)), 0);

/** Up to `to` rows that are not empty, and whether a stray quote has left them in doubt. */
function rowsOf(text: string, delimiter: string, to: number, quote = true): { rows: string[][]; isSound: boolean } {
  const rows: string[][] = [];
  let isSound = true;
  const take = (found: unknown): string[] | null => {
    const { record, raw } = found as { record: string[]; raw: string };
    if (hasUnclosedQuote(record, raw) || joinsRows(raw, { delimiter, width: rows[0]?.length ?? 0 })) isSound = false;
    const cells = record.map((cell) => cell.trim());
    if (!cells.some(Boolean)) return null;
    rows.push(cells);
    return cells;
  };
  try {
    parse(text, { ...LENIENT, delimiter, quote, to, ltrim: delimiter !== '\t', raw: true, on_record: take });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    isSound = false;
  }
  // Many tables with tabs know no quoting, so there a quote is a part of the text.
  return isSound || !quote || delimiter !== '\t' ? { rows, isSound } : rowsOf(text, delimiter, to, false);
}

/** The one that cuts the most rows, and most evenly. If none cuts half of them, the table has one column. */
function delimiterOf(text: string): string {
  const afterQuote = /^"(?:[^"\n]|""){0,200}"([\t;|,])/.exec(text)?.[1];
  if (afterQuote) return afterQuote;
  const scores = DELIMITERS.map((delimiter) => {
    const { rows } = rowsOf(text, delimiter, SAMPLE_ROWS);
    const widths = rows.map(({ length }) => length).filter((width) => width > 1);
    const alike = widths.map((width) => widths.filter((other) => other === width).length);
    return widths.length * 2 < rows.length ? 0 : widths.length + Math.max(0, ...alike);
  });
  const best = Math.max(...scores);
  return best > 0 ? DELIMITERS[scores.indexOf(best)] : '\t';
}

function hasLongCells([, ...rows]: string[][], width: number): boolean {
  return Array.from({ length: width }).some(
    (_, x) => rows.reduce((sum, row) => sum + (row[x]?.length ?? 0), 0) > MOST.meanLength * rows.length,
  );
}

export function tableIn(source: string): Table | Failure {
  const whole = normalizeText(withoutColours(source));
  const [first] = whole.split('\n', 1);
  const stated = EXCEL_SEPARATOR.exec(first)?.[1];
  const text = stated ? whole.slice(first.length + 1) : whole;
  const { rows: all, isSound } = rowsOf(text, stated ?? delimiterOf(text), MOST.rows + SAMPLE_ROWS);
  const width = widthOf(all);
  // A title has one cell, and so has the row of a table with one column.
  const start = all.findIndex((row) => filled(row) > 1 || width === 1);
  const rows = all.slice(start);
  if (all.length > MOST.rows + 1 + Math.min(start, 10) || width > MOST.columns || hasLongCells(rows, width))
    return DATA_SET;
  if (!isSound) return unreadable('a quote is not closed; write a quote within a cell as ""').failure;
  if (rows.length < 2) return unreadable('it has no rows').failure;
  return { above: all.slice(0, start).map(([cell]) => cell), rows };
}

export function tableHtml({ above, rows }: Table): string {
  const html = (text: string): string => escapeUTF8(text).replace(/\n+/g, '<br>');
  const lines = rows.map((row, y) => {
    const tag = y === 0 ? 'th' : 'td';
    const cells = row.slice(0, filled(row)).map((cell) => `<${tag}>${html(cell)}</${tag}>`);
    return `<tr>${cells.join('')}</tr>`;
  });
  return `${above.map((line) => `<p>${html(line)}</p>`).join('')}<table>${lines.join('')}</table>`;
}
