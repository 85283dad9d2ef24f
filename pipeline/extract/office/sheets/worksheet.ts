export type Place = [row: number, column: number];

export interface Worksheet {
  name: string;
  /** What each cell shows, by its row and its column, both counted from 0. Raised and lowered text is between marks. */
  rows: Map<number, Map<number, string>>;
  /** The last row and column of each merged cell, by its first row and column. */
  merges: Map<number, Map<number, Place>>;
  /** Its text boxes and comments. */
  notes: string[];
}

export const emptySheet = (name: string): Worksheet => ({ name, rows: new Map(), merges: new Map(), notes: [] });

export function mergeCells({ merges }: Worksheet, [row, column]: Place, last: Place): void {
  merges.set(row, (merges.get(row) ?? new Map()).set(column, last));
}

export function setCell({ rows }: Worksheet, row: number, column: number, text: string): void {
  if (text.trim() !== '') rows.set(row, (rows.get(row) ?? new Map()).set(column, text));
}
