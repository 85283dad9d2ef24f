import type { RowMarks } from '../../corpus/records/signpost.ts';
import { type Block, prefixed } from './block.ts';
import { codeSpan, inlineMarkdown, type Targets } from './inline.ts';
import { mergedMarks, type Owners } from './merged-cells.ts';
import { HEADING } from './tags.ts';
import { childElements, type Element, findIn } from './tree.ts';

const MAX_COLUMNS = 256;
/** In a table without header cells, a cell with more elements than this shows that the table is for page layout. */
const MAX_PLAIN_CELL = 24;

/** Cells by row and column. A position that another cell's `rowspan` or `colspan` covers is undefined. */
export type Grid = (Element | undefined)[][];

/** For the rows of a grid that a span reaches into or runs along, the cell that covers each position. */
const OWNERS = new WeakMap<Grid[number], Owners>();

function rowsOf(table: Element): Element[][] {
  return childElements(table)
    .flatMap((child) => (child.name === 'tr' ? [child] : childElements(child).filter(({ name }) => name === 'tr')))
    .map((row) => childElements(row).filter(({ name }) => name === 'td' || name === 'th'));
}

function spanOf(value: string | undefined, most: number): number {
  return Math.min(Math.max(Number.parseInt(value ?? '', 10) || 1, 1), most);
}

function isLayout(table: Element, rows: Element[][]): boolean {
  const { role } = table.attributes;
  // A converter says so where it has found a table of one column.
  const isSingle = rows.every((row) => row.length < 2) && table.attributes.other('data-columns') !== '1';
  if (role === 'presentation' || role === 'none' || isSingle) return true;
  if (findIn(table, ({ name }) => name === 'table')) return true;
  const cells = rows.flat();
  if (cells.some(({ name }) => name === 'th')) return false;
  if (rows.length < 2 || cells.some((cell) => cell.last - cell.index > MAX_PLAIN_CELL)) return true;
  return (
    findIn(table, ({ name, traits }) => (traits & HEADING) !== 0 || name === 'pre' || name === 'blockquote') !== null
  );
}

/** The cells of a table of data, or null if the table only lays the page out. */
export function gridOf(table: Element): Grid | null {
  const rows = rowsOf(table);
  if (isLayout(table, rows)) return null;
  const coveredUntil: number[] = [];
  const coveredBy: Element[] = [];
  const owners: Owners[] = [];
  const starts = new Set<number>();
  const grid: Grid = [];
  for (const [y, row] of rows.entries()) {
    const cells: Grid[number] = [];
    let x = 0;
    for (const cell of row) {
      while (coveredUntil[x] > y) x++;
      if (x >= MAX_COLUMNS) return null;
      cells[x] = cell;
      starts.add(x);
      const rowspan = cell.attributes.other('rowspan');
      const colspan = cell.attributes.other('colspan');
      const height = rowspan === '0' ? rows.length : spanOf(rowspan, rows.length);
      for (let left = spanOf(colspan, MAX_COLUMNS / 8); left > 0; left--) {
        coveredBy[x] = cell;
        coveredUntil[x++] = y + height;
      }
    }
    if (coveredUntil.some((end, at) => end > y && !cells[at]))
      owners[y] = coveredBy.map((cell, at) => (coveredUntil[at] > y ? cell : undefined));
    grid.push(cells);
  }
  // A column in which no cell starts exists only because a span is too wide.
  const columns = [...starts].sort((a, b) => a - b);
  return grid.map((cells, y) => {
    const row = columns.map((x) => cells[x]);
    if (owners[y])
      OWNERS.set(
        row,
        columns.map((x) => owners[y][x]),
      );
    return row;
  });
}

function cellMarkdown(blocks: Block[], targets: Targets): string {
  return blocks
    .flatMap((block) =>
      block.code ? codeSpan(block.text.replace(/\s+/g, ' ')) : inlineMarkdown(block.pieces, targets),
    )
    .join(' ')
    .replace(/^\\([#>+=|:-])/, '$1')
    .replaceAll('|', '\\|');
}

/** A picture that is all there is in its cell, such as a tick, says what its `alt` says. */
function cellText(blocks: Block[]): string {
  const texts = blocks.some(({ text }) => text !== '') ? blocks : blocks.flatMap(({ pieces }) => pieces);
  return texts
    .map(({ text }) => text)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
}

function isHeader(row: Grid[number], content: Map<Element, Block[]>): boolean {
  const isBold = (block: Block) => block.pieces.every(({ style, text }) => style.bold || text.trim() === '');
  return row.every(
    (cell) => cell?.name !== 'td' || cell.parent?.parent?.name === 'thead' || (content.get(cell) ?? []).every(isBold),
  );
}

/** A longer heading is not repeated for each row. */
const MAX_LABEL = 100;

/**
 * A table's blocks row by row, each cell after the heading of its column. It is for tables with listings, whose lines
 * no cell of a Markdown table can hold.
 */
export function unrolled(grid: Grid, content: Map<Element, Block[]>): Block[] {
  const blocksOf = (cell: Element | undefined) => (cell && content.get(cell)) ?? [];
  const rows = grid.filter((row) => row.some((cell) => cell && content.has(cell)));
  const labels = rows[0].map((cell) => cellText(blocksOf(cell)));
  const isLabelled =
    isHeader(rows[0], content) &&
    rows[0].flatMap(blocksOf).every(({ code }) => !code) &&
    labels.every(({ length }) => length <= MAX_LABEL);
  if (!isLabelled) return rows.flat().flatMap(blocksOf);
  return rows.slice(1).flatMap((row) =>
    row.flatMap((cell, x) => {
      const blocks = blocksOf(cell);
      if (blocks.length === 0 || labels[x] === '') return blocks;
      const label = `${labels[x].replace(/:$/, '')}: `;
      if (!blocks[0].code) return blocks.with(0, prefixed(blocks[0], label));
      return [prefixed({ ...blocks[0], code: null, text: '' }, label), ...blocks];
    }),
  );
}

function marksOf(rows: Grid, content: Map<Element, Block[]>): (RowMarks | undefined)[] {
  const owners = rows.map((row) => OWNERS.get(row) ?? row);
  return rows.map((row, y) => {
    const merged = mergedMarks(owners[y], owners[y - 1]);
    // The Markdown shows whether the first row is a header.
    if (y > 0 && isHeader(row, content)) return { merged, isHeader: true };
    return merged ? { merged } : undefined;
  });
}

/** Renders a table as GitHub Flavored Markdown (GFM) and as tab-separated text. `content` has each cell's blocks. */
export function renderTable(grid: Grid, content: Map<Element, Block[]>, targets: Targets) {
  const rows = grid.filter((row) => row.some((cell) => cell && content.has(cell)));
  const blocks = rows.map((row) => row.map((cell) => (cell && content.get(cell)) ?? []));
  const lines = blocks.map((row) => row.map((cell) => cellMarkdown(cell, targets)));
  // GFM has no table without a header row.
  if (!isHeader(rows[0], content)) lines.unshift(rows[0].map(() => ''));
  lines.splice(
    1,
    0,
    rows[0].map(() => '---'),
  );
  return {
    rows: rows.map((row) => row.find(Boolean)?.parent as Element),
    marks: marksOf(rows, content),
    markdown: lines.map((cells) => `| ${cells.join(' | ')} |`),
    text: blocks
      .map((row) => row.map(cellText).join('\t').trimEnd())
      .filter(Boolean)
      .join('\n'),
  };
}
