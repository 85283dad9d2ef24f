// Where a table's columns are: at its upright rules, and at the gutters that its lines have in common.

import { type Box, centreOf, middleOf, overlapOf, type Rules } from '../sheet.ts';
import { type Phrase, phraseOf } from './phrases.ts';
import { NEAR, positionsOf } from './rules.ts';

export type Span = Pick<Box, 'left' | 'right'>;

/** The stretches that phrases fill. The lines with the most phrases count first, so a heading over several joins none. */
export function filledSpans(lines: readonly Phrase[][]): Span[] {
  let spans: Span[] = [];
  const numbers = (line: Phrase[]): number => line.filter(({ isNumber }) => isNumber).length;
  for (const line of lines.toSorted((a, b) => b.length - a.length || numbers(b) - numbers(a))) {
    for (const { left, right } of line) {
      const met = spans.filter((span) => span.left < right && left < span.right);
      if (met.length === 0) spans.push({ left, right });
      else if (met.length === 1 && line.length > 1)
        Object.assign(met[0], { left: Math.min(met[0].left, left), right: Math.max(met[0].right, right) });
    }
  }
  spans = spans.sort((a, b) => a.left - b.left);

  /** How much speaks for a gutter between two spans: lines that have a phrase in each, against those that cross it. */
  const evidence = (a: Span, b: Span): number => {
    let [both, crossing, inA, inB] = [0, 0, 0, 0];
    const hasValues = new Set<Span>();
    for (const line of lines) {
      const [first, second] = [a, b].map((span) => line.find((phrase) => overlapOf(phrase, span) > 0));
      if (first && first === second) crossing += line.length > 1 ? 1 : 0;
      else if (first && second) both++;
      else if (first) inA++;
      else if (second) inB++;
      if (first !== second && line !== lines[0] && /^\W*\d/.test((first ?? second)?.text ?? ''))
        hasValues.add(first ? a : b);
    }
    // Debits and credits never share a line.
    if (both + crossing === 0 && hasValues.size === 2) return 1;
    return both > 0 ? both - crossing / 2 : Math.min(inA, inB) - 2 - crossing;
  };
  for (;;) {
    // A number at the right of its cell almost touches the heading of the next, and belongs to the one on its left.
    const distance = (gap: number): number => (gap < 2 * NEAR ? Number.MAX_VALUE : gap);
    const weak = spans
      .slice(1)
      .map((span, at) => ({ at, gap: distance(span.left - spans[at].right), isWeak: evidence(spans[at], span) <= 0 }))
      .filter(({ isWeak }) => isWeak)
      .sort((a, b) => a.gap - b.gap)[0];
    if (!weak) return spans;
    spans.splice(weak.at, 2, { left: spans[weak.at].left, right: spans[weak.at + 1].right });
  }
}

/** The middle of the white space between two columns. Headings that are wider than their values narrow it. */
function gutterBetween(a: Span, b: Span, lines: readonly Phrase[][]): number {
  let [from, to] = [a.right, b.left];
  for (const line of lines) {
    const at = line.findIndex((phrase) => overlapOf(phrase, b) > 0);
    const [before, after] = [line[at - 1], line[at]];
    if (before && overlapOf(before, a) > 0 && before.right < to && after.left > from)
      [from, to] = [Math.max(from, before.right), Math.min(to, after.left)];
  }
  return (from + to) / 2;
}

/** The borders between the columns, from left to right. */
export function bordersOf(lines: readonly Phrase[][], box: Box, { down }: Rules): number[] {
  const ruled = positionsOf(down).filter((at) => at > box.left + NEAR && at < box.right - NEAR);
  const edges = [box.left - NEAR, ...ruled, box.right + NEAR];
  return edges.slice(1).flatMap((right, at) => {
    const inside = lines
      .map((line) => line.filter((phrase) => centreOf(phrase) > edges[at] && centreOf(phrase) <= right))
      .filter((line) => line.length > 0);
    // Between two rules, a gap in justified text is no gutter.
    const divided = inside.filter((line) => line.length > 1 && line[line.length - 1].isNumber).length;
    const spans = ruled.length === 0 || divided > Math.max(1, inside.length / 2) ? filledSpans(inside) : [];
    const gutters = spans.slice(1).map((span, n) => gutterBetween(spans[n], span, inside));
    return at === 0 ? gutters : [edges[at], ...gutters];
  });
}

/** Cuts a phrase at each border that falls in a gap wider than a space. */
function cutAt(phrase: Phrase, borders: readonly number[]): Phrase[] {
  const { words } = phrase;
  const at = words.findIndex((word, n) => {
    const from = words[n - 1]?.right ?? word.left;
    const slack = word.size / 3;
    return (
      word.left - from > (word.monospace ? 0.9 : 0.45) * word.size &&
      borders.some((x) => x > from - slack && x < word.left + slack)
    );
  });
  return at < 0 ? [phrase] : [phraseOf(words.slice(0, at)), ...cutAt(phraseOf(words.slice(at)), borders)];
}

/** Gives each phrase its columns. */
export function inColumns(lines: readonly Phrase[][], borders: readonly number[], { down }: Rules): Phrase[][] {
  const columnAt = (x: number): number => borders.filter((border) => border < x).length;
  return lines.map((uncut) => {
    const line = uncut.flatMap((phrase) =>
      columnAt(phrase.left) === columnAt(phrase.right) ? phrase : cutAt(phrase, borders),
    );
    for (const [at, phrase] of line.entries()) {
      const slack = Math.min(phrase.size, (phrase.right - phrase.left) / 2.1);
      phrase.first = columnAt(phrase.left + slack);
      phrase.last = columnAt(phrase.right - slack);
      // Where a rule breaks off, the cell goes on to the next one.
      const y = middleOf(phrase);
      const isOpen = (border: number | undefined): boolean => {
        const here = border === undefined ? [] : down.filter((rule) => Math.abs(rule.at - border) <= NEAR);
        return here.some(({ from }) => from > y) && !here.some(({ from, to }) => from < y && y < to);
      };
      let [first, last] = [phrase.first, phrase.last];
      while (isOpen(borders[first - 1])) first--;
      while (isOpen(borders[last])) last++;
      const isAlone =
        (!line[at - 1] || columnAt(centreOf(line[at - 1])) < first) &&
        (!line[at + 1] || columnAt(centreOf(line[at + 1])) > last);
      if (isAlone) Object.assign(phrase, { first, last });
    }
    // Which of two phrases in one cell comes first depends on the direction of their text.
    const cells: Phrase[] = [];
    for (const phrase of line) {
      const last = cells.at(-1);
      if (last?.first !== phrase.first) cells.push(phrase);
      else
        cells[cells.length - 1] = Object.assign(phraseOf([...last.words, ...phrase.words]), {
          first: last.first,
          last: phrase.last,
        });
    }
    return cells;
  });
}
