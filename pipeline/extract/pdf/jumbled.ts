// A formula or a chart spreads its text over the page in two directions. Read line by line, it comes out in fragments.

import type { Line } from './lines.ts';
import { DOT_LEADER } from './paragraphs.ts';
import { centreOf, holds, median, overlapOf, type Word } from './sheet.ts';
import { scalesOf } from './tables/charts.ts';

/** In font sizes. Lines of text are never as close as the parts of a fraction. */
const MIN_STEP = 0.85;
/** In font sizes: how far the limits of a sum may be from it. */
const MAX_LIMIT_STEP = 2.2;
/** In characters: the longest part of a formula that is taken for a fragment. */
const MAX_FRAGMENT = 40;
/** So many lines of nothing but numbers are no accident. */
const MIN_LABELS = 4;
/** In characters: the name of a bar or a slice, which may stand between two of them. */
const MAX_NAME = 8;

const OPERATOR = /[=+<>±×÷\u2200-\u22FF]/;
/** Such as `i=1` and `x→0`. */
const LIMIT = /^\p{L} ?[=→∈] ?[-−]?[01\p{L}∞](?:\t|$)/u;
const AMOUNT = /^[-−–+]?[$€£]?\.?\d+(?:[.,]\d+)*[%kKM]?$/;

/** Whether two lines are storeys of one formula: a fraction, or a sum and its limit. */
function areStacked(above: Line, below: Line, usualSize: number): boolean {
  const size = Math.max(above.size, below.size);
  const step = below.y - above.y;
  if (step <= 0 || step > MAX_LIMIT_STEP * usualSize || overlapOf(above, below) < -size) return false;
  if (step >= MIN_STEP * size) {
    if (below.size >= 0.85 * usualSize || below.left < above.left - size) return false;
    return LIMIT.test(below.text) || (/^\p{Ll}$/u.test(below.text) && OPERATOR.test(above.text));
  }
  const [short, long] = [above.text, below.text].sort((a, b) => a.length - b.length);
  return short.length <= MAX_FRAGMENT && OPERATOR.test(long + short) && !DOT_LEADER.test(long);
}

const isLabel = ({ text }: Line): boolean =>
  /^\S{0,2}\d/.test(text) && text.split(/\s+/).every((word) => AMOUNT.test(word));

/** A list of numbers, or a table that was not known for one, keeps to its columns and reads as it should. */
function areScattered(labels: readonly Line[]): boolean {
  const isUnder = (a: Line, b: Line): boolean =>
    Math.min(Math.abs(a.left - b.left), Math.abs(a.right - b.right), Math.abs(centreOf(a) - centreOf(b))) < a.size;
  const moves = labels.filter((label, at) => at > 0 && !isUnder(label, labels[at - 1])).length;
  return labels.length >= MIN_LABELS && moves >= labels.length / 2;
}

/** Whether a page has a formula or a chart that its lines tear apart. */
export function isJumbled(page: readonly Line[], words: readonly Word[]): boolean {
  const usualSize = median(page.map(({ size }) => size));
  const runs: Line[][] = [[]];
  let turned = 0;
  let above: Line | undefined;
  for (const line of page) {
    if (line.aside === 'sideways') {
      // Only an axis turns its numbers on their side.
      if (isLabel(line) && ++turned >= MIN_LABELS) return true;
      continue;
    }
    const isText = !line.table && !line.monospace;
    if (isText && above && areStacked(above, line, usualSize)) return true;
    above = isText ? line : undefined;
    if (isText && isLabel(line)) runs[runs.length - 1].push(line);
    else if (line.text.length > MAX_NAME && runs[runs.length - 1].length > 0) runs.push([]);
  }
  if (runs.some(areScattered)) return true;
  // The numbers of a scale are in line, but each falls between labels that it has nothing to do with.
  const labels = runs.flat();
  if (labels.length < MIN_LABELS) return false;
  const isAmongLabels = (tick: Word): boolean => labels.some((label) => holds(label, tick));
  return scalesOf(words).some((scale) => isAmongLabels(scale[0]) || isAmongLabels(scale[1]));
}
