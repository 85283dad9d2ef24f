// Reading order, from the white space of a page. A file may draw its text in any order, so that is only a hint.

import type { Piece } from './lines.ts';
import { marginNotes } from './margin-notes.ts';
import { inRows, middleOf, overlapOf } from './sheet.ts';

/** In font sizes: the least width of a column of prose, and the least space across all columns that ends them. */
const MIN_COLUMN = 9;
const SECTION_GAP = 3;
const MAX_GUTTERS = 12;
const MAX_DEPTH = 12;
/** The share of a page's height, at its top and at its foot, in which a row by itself belongs to no column. */
const EDGE = 0.08;

const widthOf = ({ left, right }: Piece): number => right - left;
const hasLetters = ({ words }: Piece): boolean => words.some(({ text }) => /\p{L}/u.test(text));
const drawnAt = ({ words }: Piece): number => words[0]?.drawn ?? -1;
const byTop = (a: Piece, b: Piece): number => a.top - b.top;

/** Just left of the places where most pieces start or just right of where they end. */
function possibleGutters(pieces: readonly Piece[]): number[] {
  const start = pieces.reduce((least, { left }) => Math.min(least, left), Number.POSITIVE_INFINITY);
  const counts = new Map<number, number>();
  for (const piece of pieces) {
    const edge = piece.rightToLeft ? Math.ceil(piece.right) + 3 : Math.floor(piece.left) - 3;
    if (edge > start + 4 * piece.size) counts.set(edge, (counts.get(edge) ?? 0) + 1);
  }
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_GUTTERS)
    .map(([x]) => x);
}

/** Whether the file draws a piece on the left only after it has drawn two columns above it. */
function startsSection(piece: Piece, above: Piece[], x: number): boolean {
  if (piece.left >= x || piece.rightToLeft || above.some((other) => drawnAt(other) > drawnAt(piece))) return false;
  const sides = [above.filter(({ left }) => left < x), above.filter(({ left }) => left >= x)];
  return sides.every(({ length }) => length >= 2) && isDrawnInTurn(sides[0], sides[1]);
}

/** The stretches of a page, from the top down, through which a gutter runs unbroken. */
function stretchesAt(x: number, sorted: readonly Piece[]): Piece[][] {
  const crossing = sorted.filter(({ left, right }) => left < x && right > x);
  const stretches: Piece[][] = [];
  let [next, bottom] = [0, Number.NEGATIVE_INFINITY];
  for (const piece of sorted) {
    if (piece.left < x && piece.right > x) continue;
    const middle = middleOf(piece);
    const before = next;
    while (next < crossing.length && crossing[next].bottom < middle) next++;
    if (crossing[next]?.top < middle) continue;
    const gap = (piece.top - bottom) / piece.size;
    if (next > before || gap > SECTION_GAP || (gap > 0.5 && startsSection(piece, stretches[stretches.length - 1], x)))
      stretches.push([]);
    stretches[stretches.length - 1].push(piece);
    bottom = Math.max(bottom, piece.bottom);
  }
  return stretches;
}

/** How many lines of one side speak for a column. Labels, values and page numbers do not, as they belong to their rows. */
function columnLines(side: Piece[]): { prose: number; stacked: number } {
  const rows = inRows(side.filter((piece) => piece.words.length > 0 && hasLetters(piece) && !piece.words[0].monospace));
  const widths = rows.map((row) => row[row.length - 1].right - row[0].left);
  const widest = Math.max(...rows.flat().map(widthOf));
  const isLabel = (row: Piece[]): boolean => row.at(-1)?.words.at(-1)?.text.endsWith(':') === true;
  const isStacked = (row: Piece[], at: number): boolean =>
    at + 1 < rows.length && rows[at + 1][0].top - row[0].top < 2.5 * row[0].size && !isLabel(row);
  const isFull = (row: Piece[], at: number): boolean =>
    widths[at] > Math.max(0.75 * widest, MIN_COLUMN * row[0].size) && row[0].words.length > 1;
  return {
    prose: rows.filter((row, at) => isStacked(row, at) && isFull(row, at)).length,
    stacked: rows.filter(isStacked).length,
  };
}

/** Whether the file draws one side and then the other. On a full page, a header and a footer may come in between. */
function isDrawnInTurn(first: Piece[], second: Piece[]): boolean {
  const all = [...first, ...second].sort((a, b) => drawnAt(a) - drawnAt(b));
  const isFirst = new Set(first);
  const changes = all.filter((piece, at) => at > 0 && isFirst.has(piece) !== isFirst.has(all[at - 1])).length;
  return drawnAt(all[0]) >= 0 && changes <= (Math.min(first.length, second.length) >= 12 ? 5 : 1);
}

/** Whether both sides start with a title, in one size and at one height, over text in another: the boxes of a slide. */
function areTitledBoxes(sides: Piece[][]): boolean {
  const [a, b] = sides.map((side) => inRows(side.filter(hasLetters)));
  const isTitled = ([title, text]: Piece[][]): boolean =>
    text !== undefined &&
    !/\d/.test(text[0].words[0].text) &&
    Math.abs(title[0].size - text[0].size) > 0.15 * text[0].size &&
    overlapOf(title[0], text[0]) > 0;
  return (
    isTitled(a) && isTitled(b) && Math.abs(a[0][0].size - b[0][0].size) < 0.5 && Math.abs(a[0][0].top - b[0][0].top) < 2
  );
}

/** Whether one side is only more checkboxes in the rows of the other's. They must stay under their question. */
function areChoices(first: Piece[], second: Piece[]): boolean {
  const isChoice = ({ words }: Piece): boolean => /^[☐☒]/.test(words[0]?.text ?? '');
  if (!second.some(isChoice)) return false;
  const rows = inRows(second);
  return rows.every((row) => row.some(isChoice)) && first.filter(isChoice).length >= rows.length;
}

/** How sure it is that these are two columns, the first of which is read first. 0 if they are not. */
function evidence(first: Piece[], second: Piece[]): number {
  if (first.length === 0 || second.length === 0 || areChoices(first, second)) return 0;
  const [a, b] = [first, second].map(columnLines);
  const hasTable = [first, second].some((side) => side.some(({ words }) => words.length === 0));
  const isWide = second.some((piece) => hasLetters(piece) && widthOf(piece) > 5 * piece.size);
  const isInTurn = isDrawnInTurn(first, second);
  const areColumns =
    (isInTurn && (Math.min(a.stacked, b.stacked) >= 1 || (a.prose >= 1 && isWide))) ||
    (a.prose >= 2 && (b.prose >= 1 || (isWide && a.prose >= 4))) ||
    (hasTable && a.stacked + b.stacked >= 2) ||
    (b.prose >= 4 && a.stacked >= Math.max(4, 0.6 * inRows(first).length)) ||
    areTitledBoxes([first, second]);
  return areColumns ? 1 + a.stacked + b.stacked : 0;
}

/** Cuts a page at its gutters, the surest first, into parts that have none. They are in reading order. */
function zonesOf(pieces: readonly Piece[], weigh: typeof evidence, depth = 0): Piece[][] {
  const sorted = pieces.toSorted(byTop);
  const fromTheRight = pieces.filter((piece) => piece.rightToLeft).length > pieces.length / 3;
  let best: { score: number; columns: Piece[][] } | undefined;
  for (const x of depth < MAX_DEPTH && sorted.length > 2 ? possibleGutters(sorted) : []) {
    for (const stretch of stretchesAt(x, sorted)) {
      if (stretch.length <= (best?.score ?? 2)) continue;
      const columns = [stretch.filter(({ left }) => left < x), stretch.filter(({ left }) => left >= x)];
      if (fromTheRight) columns.reverse();
      const score = weigh(columns[0], columns[1]);
      if (score > (best?.score ?? 0)) best = { score, columns };
    }
  }
  if (!best) return [sorted];
  const taken = new Set(best.columns.flat());
  const top = Math.min(...best.columns.map(([piece]) => middleOf(piece)));
  const rest = sorted.filter((piece) => !taken.has(piece));
  const parts = [rest.filter((piece) => piece.top < top), ...best.columns, rest.filter((piece) => piece.top >= top)];
  return parts.flatMap((part) => zonesOf(part, weigh, depth + 1));
}

/** The parts of a page between gutters that cannot be those of a table, as there is prose on both sides. */
export function proseZones(pieces: readonly Piece[]): Piece[][] {
  return zonesOf(pieces, (...sides) => {
    const counts = sides.map((side) => columnLines(side.filter(({ words }) => words.length >= 5)).prose);
    return Math.min(...counts) >= 2 && Math.max(...counts) >= 8 ? counts[0] + counts[1] : 0;
  });
}

/** The pieces of one line. */
export interface Row {
  pieces: Piece[];
  /** It belongs to a note in the margin. */
  isNote: boolean;
}

/** A note's rows stay together, just before the line where it starts if it is on the left, and else just after. */
function rowsOf(zone: readonly Piece[], notes: readonly Piece[][][]): Row[] {
  const taken = new Set(notes.flat(2));
  const rest = zone.filter((piece) => !taken.has(piece));
  const tables = rest.filter(({ words }) => words.length === 0).map((piece) => [piece]);
  const text = inRows(rest.filter(({ words }) => words.length > 0));
  const isOnLeft = (note: Piece): boolean => !rest.some(({ left }) => left < note.left);
  return [
    ...[...text, ...tables].map((row) => ({ top: row[0].top, rows: [row], isNote: false })),
    ...notes.map((rows) => {
      const [[first]] = rows;
      return { top: first.top + (isOnLeft(first) ? -0.7 : 0.7) * first.size, rows, isNote: true };
    }),
  ]
    .sort((a, b) => a.top - b.top)
    .flatMap(({ rows, isNote }) => rows.map((pieces) => ({ pieces, isNote })));
}

/** The first of some rows, if it is at the edge of the page and well apart from the second. */
function edgeRow([row, next]: readonly Piece[][], isAtEdge: (piece: Piece) => boolean): Piece[] {
  const isApart = next && Math.abs(row[0].top - next[0].top) > 2 * row[0].size;
  return isApart && row.every((piece) => piece.words.length > 0 && isAtEdge(piece)) ? row : [];
}

/** Upright pieces as lines, in reading order. A piece without words is a table, and is a line by itself. */
export function inReadingOrder(pieces: readonly Piece[], pageHeight: number): Row[] {
  const rows = inRows(pieces);
  const head = edgeRow(rows, ({ top }) => top < EDGE * pageHeight);
  const foot = edgeRow(rows.slice(-2).reverse(), ({ bottom }) => bottom > (1 - EDGE) * pageHeight);
  const edges = new Set([...head, ...foot]);
  const zones = zonesOf(
    pieces.filter((piece) => !edges.has(piece)),
    evidence,
  );
  // Notes that make a column of their own keep its place.
  const notes = new Set(zones.length > 1 ? marginNotes(zones.flat()).flat(2) : []);
  return [head, ...zones, foot].flatMap((zone) =>
    zone.every((piece) => notes.has(piece))
      ? inRows(zone).map((row) => ({ pieces: row, isNote: true }))
      : rowsOf(zone, marginNotes(zone)),
  );
}
