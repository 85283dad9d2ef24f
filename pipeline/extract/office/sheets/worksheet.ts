export interface Worksheet {
  name: string;
  /** What each cell shows, by its row and its column, both counted from 0. Raised and lowered text is between marks. */
  rows: Map<number, Map<number, string>>;
  /** Its text boxes and comments. */
  notes: string[];
}

export const emptySheet = (name: string): Worksheet => ({ name, rows: new Map(), notes: [] });

export function setCell({ rows }: Worksheet, row: number, column: number, text: string): void {
  if (text.trim() !== '') rows.set(row, (rows.get(row) ?? new Map()).set(column, text));
}
