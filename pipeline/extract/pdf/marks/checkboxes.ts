// A checkbox that is drawn: a square about as tall as its label, which touches nothing and holds at most a tick.

import { type Box, centreOf, holds, middleOf, type Rule, type Rules, type Word, wordAt } from '../sheet.ts';
import { Nearby } from './nearby.ts';

export interface Square extends Box {
  /** `none` is also white. Browsers fill a box that is ticked, and round its corners. */
  fill: 'none' | 'plain' | 'rounded';
  /** Its sides are drawn one by one, as are those of the sign that ends a proof. */
  isOfRules?: boolean;
}

// In points.
const MIN_SIDE = 5;
export const MAX_SIDE = 22;
/** A page with more is a chart. */
const MAX_SQUARES = 1000;
/** More strokes than this are hatching. */
const MAX_STROKES = 4;
// In font sizes. A smaller square is a bullet.
const LEAST = 0.62;
const MOST = 2;
const MAX_LABEL_GAP = 2.5;
/** The last two are those of Wingdings. */
const TICK = /^[xX×✓-✘√\uF0FB\uF0FC]$/;

const sideOf = ({ left, right }: Box): number => right - left;

export function isSquare(box: Box, least = MIN_SIDE): boolean {
  const side = sideOf(box);
  return side >= least && side <= MAX_SIDE && Math.abs(side - box.bottom + box.top) < 0.12 * side;
}

const grown = ({ left, top, right, bottom }: Box, by: number): Box => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
});

/** Whether two squares are of one size, and in one row or column. */
const areFellows = (a: Box, b: Box): boolean =>
  Math.abs(sideOf(a) - sideOf(b)) < 1 && Math.abs(a.left - b.left) < 0.6 !== Math.abs(a.top - b.top) < 0.6;

/** How far apart two boxes are. It is negative if they overlap. */
const gapOf = (a: Box, b: Box): number =>
  Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);

/** The words with a `☐` or `☒` for each checkbox, and the rules without their sides. Form `fields` speak for themselves. */
export function withCheckboxes(
  words: Word[],
  rules: Rules,
  squares: readonly Square[],
  ticks: readonly Box[],
  fields: readonly Box[],
): { words: Word[]; rules: Rules } {
  if (squares.length === 0 || squares.length > MAX_SQUARES) return { words, rules };
  const [nearWords, nearTicks] = [new Nearby(words, middleOf), new Nearby(ticks, middleOf)];
  const [across, down] = [rules.across, rules.down].map((some) => new Nearby(some, ({ at }) => at));
  const strokesIn = (square: Box): Box[] =>
    nearTicks.between(square.top, square.bottom).filter((tick) => {
      const length = Math.max(sideOf(tick), tick.bottom - tick.top);
      return holds(square, tick) && length > 0.25 * sideOf(square);
    });
  const isIn = (outer: Box, inner: Box): boolean => sideOf(inner) < 0.85 * sideOf(outer) && holds(outer, inner);
  // A colour that is no ground for a tick is the key of a chart.
  const keys = squares.filter((each) => each.fill !== 'none' && strokesIn(each).length === 0);
  const boxes: Word[] = [];
  const used = new Set<Word | Rule>();

  for (const square of squares) {
    const { left, top, right, bottom, fill } = square;
    const around = grown(square, 1.5);
    const strokes = strokesIn(square);
    if (strokes.length > MAX_STROKES || (fill !== 'none' && strokes.length === 0)) continue;
    if (fields.some((field) => holds(field, square)) || boxes.some((box) => holds(around, box))) continue;
    if (keys.some((key) => areFellows(key, square))) continue;
    // Cells touch their neighbours, and a chart's markers lie on its lines.
    if (squares.some((other) => isIn(other, square) || (!holds(square, other) && gapOf(square, other) < 0.4))) continue;
    const level = across
      .between(top - 0.6, bottom + 0.6)
      .filter(({ from, to }) => from < right + 0.6 && to > left - 0.6);
    const upright = down
      .between(left - 0.6, right + 0.6)
      .filter(({ from, to }) => from < bottom + 0.6 && to > top - 0.6);
    if (level.some(({ from, to }) => from < around.left || to > around.right)) continue;
    if (upright.some(({ from, to }) => from < around.top || to > around.bottom)) continue;

    const line = nearWords.between(top - 1, bottom + 1).filter(({ angle }) => angle === 0);
    const inside = line.filter((word) => word.left < right - 1 && word.right > left + 1);
    if (!inside.every(({ text }) => TICK.test(text))) continue;
    const distance = (word: Word): number => Math.max(word.left - right, left - word.right);
    const [label] = line.filter((word) => !inside.includes(word)).sort((a, b) => distance(a) - distance(b));
    if (!label || sideOf(square) < LEAST * label.size || sideOf(square) > MOST * label.size) continue;
    const isNear = distance(label) < MAX_LABEL_GAP * label.size;
    const isLabelled = isNear && (label.left > left || !square.isOfRules);
    // In a grid of answers, the label is at the start of the row.
    const fellows = squares.filter((other) => areFellows(square, other));
    const beside = fellows.filter((other) => Math.abs(other.top - top) < 1);
    const isInGrid =
      (square.isOfRules ? beside : fellows).length > 0 &&
      beside.every((other) => gapOf(square, other) > sideOf(square));
    if (!isLabelled && !isInGrid) continue;

    const isTicked = strokes.length + inside.length > 0 || keys.some((key) => isIn(square, key));
    boxes.push({
      ...wordAt(isTicked ? '☒' : '☐', { ...label, left, right }, label.size),
      row: label.row,
      spaced: true,
    });
    if (isNear && centreOf(label) > right) label.spaced = true;
    for (const part of [...inside, ...level, ...upright]) used.add(part);
  }
  const isLeft = (part: Word | Rule): boolean => !used.has(part);
  return {
    words: [...words.filter(isLeft), ...boxes],
    rules: { across: rules.across.filter(isLeft), down: rules.down.filter(isLeft) },
  };
}
