import { checkbox, linked, struck } from '../marks.ts';

export type Place = [row: number, column: number];

export interface Worksheet {
  name: string;
  /** What each cell shows, by its row and its column, both counted from 0. Links, and raised, lowered and struck text, are between marks. */
  rows: Map<number, Map<number, string>>;
  /** The last row and column of each merged cell, by its first row and column. */
  merges: Map<number, Map<number, Place>>;
  /** Its text boxes and comments. */
  notes: string[];
  /** Some cell's text is not where the file says that it is. */
  isDamaged?: boolean;
}

export const emptySheet = (name: string): Worksheet => ({ name, rows: new Map(), merges: new Map(), notes: [] });

export function mergeCells({ merges }: Worksheet, [row, column]: Place, last: Place): void {
  merges.set(row, (merges.get(row) ?? new Map()).set(column, last));
}

export function setCell({ rows }: Worksheet, row: number, column: number, text: string): void {
  if (text.trim() !== '') rows.set(row, (rows.get(row) ?? new Map()).set(column, text));
}

/** In a string that cells share, it stands where fonts of its own set in. What comes before is in the cell's font. */
export const OWN_FONTS = '\uFDDD';

export function inCellFont(text: string, isStruck: boolean): string {
  if (!isStruck) return text.replace(OWN_FONTS, '');
  const [start, rest = ''] = text.split(OWN_FONTS);
  return struck(start) + rest;
}

/** A link on more cells than this goes to the first alone. */
const MAX_LINKED_CELLS = 1000;

export function linkCells({ rows }: Worksheet, [top, left]: Place, [bottom, right]: Place, address: string): void {
  const width = right - left + 1;
  const count = width > 0 && width * (bottom - top + 1) <= MAX_LINKED_CELLS ? width * (bottom - top + 1) : 1;
  for (let n = 0; n < count; n++) {
    const [row, column] = [rows.get(top + (n && Math.floor(n / width))), left + (n && n % width)];
    if (row?.has(column)) row.set(column, linked(row.get(column) as string, address));
  }
}

/** The address in a formula that is `HYPERLINK("address", …)`, or nothing. */
export const addressInFormula = (formula: string): string =>
  /^(?:\w+:)?=?HYPERLINK\(\s*"([^"]*)"\s*[,;)]/i.exec(formula)?.[1] ?? '';

/** A checkbox stands before the text of the cell that it lies on. */
export function addCheckbox(sheet: Worksheet, place: Place | undefined, isChecked: boolean, label: string): void {
  const box = `${checkbox(isChecked)} ${label}`.trim();
  const own = place && sheet.rows.get(place[0])?.get(place[1]);
  if (!place) sheet.notes.push(box);
  else setCell(sheet, ...place, own && /^[☒☐]/.test(own) ? `${own} ${box}` : `${box} ${own ?? ''}`.trim());
}
