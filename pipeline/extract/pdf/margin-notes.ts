// Notes and headings that stand in the margin of a column of prose.

import type { Piece } from './lines.ts';
import { boxAround, inRows, median } from './sheet.ts';

/** In font sizes: the least width of a line of prose. */
const MIN_PROSE = 15;
const MIN_LINES = 3;

const hasWord = ({ words }: Piece): boolean => words.some(({ text }) => /\p{L}{3}/u.test(text));

/** Rows that follow each other closely. */
function blocksOf(pieces: readonly Piece[]): Piece[][][] {
  const blocks: Piece[][][] = [];
  let top = Number.NEGATIVE_INFINITY;
  for (const row of inRows(pieces)) {
    if (row[0].top - top > 1.6 * row[0].size) blocks.push([]);
    blocks[blocks.length - 1].push(row);
    top = row[0].top;
  }
  return blocks;
}

/**
 * The notes among the pieces of one column, each as its rows. A note is narrow, and has prose beside it. It is in another
 * size, or off the lines of the prose, or wraps. So a label, a speaker's name or a price stays on its line.
 */
export function marginNotes(pieces: readonly Piece[]): Piece[][][] {
  const prose = pieces.filter(
    ({ words, left, right, size }) => words.length > 0 && !words[0].monospace && right - left > MIN_PROSE * size,
  );
  if (prose.length < MIN_LINES) return [];
  const size = median(prose.map((piece) => piece.size));
  const body = prose.filter((piece) => Math.abs(piece.size - size) < 0.05 * size);
  const { left, right } = boxAround(prose.filter((piece) => piece.size > 0.95 * size));
  const text = pieces.filter(({ words }) => words.length > 0 && !words[0].monospace);
  const sides = [text.filter((piece) => piece.right < left), text.filter((piece) => piece.left > right)];
  return sides.flatMap(blocksOf).filter((rows) => {
    const own = rows.flat();
    const box = boxAround(own);
    const beside = body.filter(({ top, bottom }) => top < own[0].bottom && bottom > box.top - size / 2);
    if (beside.length === 0 || box.right - box.left > 0.6 * (right - left) || !own.some(hasWord)) return false;
    const isOtherSize = own.every(
      (piece) => piece.size < 0.92 * size || (piece.size > 1.08 * size && piece.right < left),
    );
    const isOffLine = !beside.some(({ bottom }) => Math.abs(bottom - own[0].bottom) < 0.25 * size);
    const wraps =
      /^\p{Lu}/u.test(own[0].words[0].text) &&
      rows.slice(1, 3).some(([{ words }]) => /^\p{Ll}{2}/u.test(words[0].text));
    return isOtherSize || isOffLine || wraps;
  });
}
