import { dedented, endOf } from './lines.ts';

export interface Cell {
  lines: string[];
  colspan?: number;
  rowspan?: number;
}

export interface Table {
  rows: Cell[][];
  /** How many of the rows are its header. */
  headers: number;
}

export const GRID_BORDER = /^\+[-=][-=+]*\+$/;
export const SIMPLE_BORDER = /^=+(?: +=+)+$/;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]|[\u2600-\u2b55](?<=\p{Emoji_Presentation})/gu;

/** A wide letter takes two columns, so a NUL is put after it. */
const inColumns = (line: string): string => line.replace(WIDE, '$&\0');
const cut = (lines: string[], from: number, to?: number): string[] =>
  dedented(lines.map((line) => line.slice(from, to).replaceAll('\0', '').trimEnd()));

/** The far corner of the cell whose top left corner is given. */
function cornerOf(grid: string[], top: number, left: number): [number, number] | undefined {
  for (let right = left + 1; /[-=+]/.test(grid[top][right] ?? ''); right++) {
    if (grid[top][right] !== '+') continue;
    for (let bottom = top + 1; /[|+]/.test(grid[bottom]?.[right] ?? ''); bottom++)
      if (grid[bottom][right] === '+' && /^\+[-=+]*$/.test(grid[bottom].slice(left, right))) return [bottom, right];
  }
  return undefined;
}

/** Null if its lines do not make cells that fill it. */
export function gridTable(lines: string[]): Table | null {
  const grid = lines.map(inColumns);
  const width = grid[0].length;
  if (grid.length < 3 || grid.some((line) => line.length !== width)) return null;
  const boxes: { top: number; left: number; bottom: number; right: number }[] = [];
  /** For each column, the line down to which cells cover it. */
  const covered = new Int32Array(width - 1);
  for (let top = 0; top < grid.length - 1; top++)
    for (let left = 0; left < width - 1; left++) {
      if (covered[left] > top) continue;
      const corner = cornerOf(grid, top, left);
      if (!corner) return null;
      boxes.push({ top, left, bottom: corner[0], right: corner[1] });
      covered.fill(corner[0], left, corner[1]);
    }
  const ranks = (edges: number[]): Map<number, number> =>
    new Map([...new Set(edges)].sort((a, b) => a - b).map((edge, rank) => [edge, rank]));
  const ys = ranks(boxes.flatMap(({ top, bottom }) => [top, bottom]));
  const xs = ranks(boxes.flatMap(({ left, right }) => [left, right]));
  const rows: Cell[][] = Array.from({ length: ys.size - 1 }, () => []);
  for (const { top, left, bottom, right } of boxes)
    rows[Number(ys.get(top))].push({
      lines: cut(grid.slice(top + 1, bottom), left + 1, right),
      rowspan: Number(ys.get(bottom)) - Number(ys.get(top)),
      colspan: Number(xs.get(right)) - Number(xs.get(left)),
    });
  return { rows, headers: ys.get(grid.findIndex((line, at) => at > 0 && line.startsWith('+='))) ?? 0 };
}

/** The line after a simple table: its last border is the third, or has an empty line after it. */
export function simpleTableEnd(lines: string[], start: number): number {
  const isInside = (line: string): boolean => !SIMPLE_BORDER.test(line);
  const second = endOf(lines, start + 1, isInside);
  if (second >= lines.length) return start + 1;
  const third = lines[second + 1] ? endOf(lines, second + 1, isInside) : second;
  return (third < lines.length ? third : second) + 1;
}

const startsOf = (border: string): number[] => [...border.matchAll(/[-=]+/g)].map(({ index }) => index);

/** Null if text runs over the edge of a column. */
export function simpleTable(lines: string[]): Table | null {
  const columns = startsOf(lines[0]);
  const ranks = new Map(columns.map((start, rank) => [start, rank]));
  const table: Table = { rows: [], headers: 0 };
  let open: string[] = [];
  let isSound = lines.length > 2;
  const endRow = (starts: number[]): void => {
    if (open.some(Boolean)) {
      isSound &&= starts.every((at) => ranks.has(at) && open.every((line) => !line[at - 1]?.trim()));
      const rank = (at: number): number => ranks.get(starts[at]) ?? columns.length;
      table.rows.push(starts.map((at, n) => ({ lines: cut(open, at, starts[n + 1]), colspan: rank(n + 1) - rank(n) })));
    }
    open = [];
  };
  for (const [at, line] of lines.map(inColumns).entries()) {
    // A line of dashes says which columns the cells above it span.
    if (SIMPLE_BORDER.test(line) || (/^-[- ]*$/.test(line) && line.length === lines[0].length)) {
      endRow(startsOf(line));
      if (line[0] === '=' && at < lines.length - 1) table.headers = table.rows.length;
    } else {
      if (line.slice(0, columns[1]).trim() !== '') endRow(columns);
      open.push(line);
    }
  }
  return isSound ? table : null;
}
