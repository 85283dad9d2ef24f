// The ruled lines of a page, and the grids that they form.

import { type Box, boxAround, middleOf, type Rule, type Rules, type Word } from '../sheet.ts';

/** Lines this close, in points, are one: the two edges of a thick line, or the dashes of a dashed one. */
export const NEAR = 3;
/** A page with more crossings than this to try is a drawing. */
const MAX_PAIRS = 1_000_000;

function merged(rules: readonly Rule[]): Rule[] {
  const levels: Rule[][] = [];
  for (const rule of rules.toSorted((a, b) => a.at - b.at)) {
    const level = levels.at(-1);
    if (level && rule.at - level[0].at <= NEAR && rule.at - level[level.length - 1].at <= 2) level.push(rule);
    else levels.push([rule]);
  }
  const joined: Rule[] = [];
  for (const level of levels) {
    let last: Rule | undefined;
    for (const { at, from, to } of level.sort((a, b) => a.from - b.from)) {
      if (last && from <= last.to + NEAR) last.to = Math.max(last.to, to);
      else {
        last = { at, from, to };
        joined.push(last);
      }
    }
  }
  return joined.filter(({ from, to }) => to - from > 2 * NEAR);
}

export const isTypedRule = ({ text }: Word): boolean => text.length >= 8 && /^[-_=–—─]+$/.test(text);

/** Whole lines, from their pieces and from rows of typed dashes. */
export function wholeRules({ across, down }: Rules, words: readonly Word[]): Rules {
  const typed = words.filter(isTypedRule).map((word) => ({ at: middleOf(word), from: word.left, to: word.right }));
  return { across: merged([...across, ...typed]), down: merged(down) };
}

export const reaches = ({ from, to }: Rule, point: number): boolean => point >= from - NEAR && point <= to + NEAR;

export function rulesIn({ across, down }: Rules, { left, top, right, bottom }: Box): Rules {
  return {
    across: across.filter(({ at, from, to }) => at >= top - NEAR && at <= bottom + NEAR && to > left && from < right),
    down: down.filter(({ at, from, to }) => at >= left - NEAR && at <= right + NEAR && to > top && from < bottom),
  };
}

/** The distinct positions of some rules, in order. */
export function positionsOf(rules: readonly Rule[]): number[] {
  const positions: number[] = [];
  for (const at of rules.map((rule) => rule.at).sort((a, b) => a - b))
    if (positions.length === 0 || at - positions[positions.length - 1] > NEAR) positions.push(at);
  return positions;
}

/** The sets of lines that cross one another and divide their box into columns, the smallest first. */
export function gridsOf({ across, down }: Rules): (Box & Rules)[] {
  if (across.length * down.length > MAX_PAIRS) return [];
  const [freeAcross, freeDown] = [new Set(across), new Set(down)];
  const grids: (Box & Rules)[] = [];
  const crossing = (rule: Rule, free: Set<Rule>): Rule[] =>
    [...free].filter((other) => reaches(rule, other.at) && reaches(other, rule.at) && free.delete(other));
  for (const start of freeDown) {
    freeDown.delete(start);
    const grid: Rules = { across: [], down: [start] };
    for (let fresh = [start]; fresh.length > 0; ) {
      const met = fresh.flatMap((rule) => crossing(rule, freeAcross));
      fresh = met.flatMap((rule) => crossing(rule, freeDown));
      grid.across.push(...met);
      grid.down.push(...fresh);
    }
    if (grid.across.length === 0) continue;
    const box = boxAround([
      ...grid.across.map(({ at, from, to }) => ({ left: from, right: to, top: at, bottom: at })),
      ...grid.down.map(({ at, from, to }) => ({ left: at, right: at, top: from, bottom: to })),
    ]);
    if (grid.down.some(({ at }) => at > box.left + 2 * NEAR && at < box.right - 2 * NEAR))
      grids.push({ ...box, ...grid });
  }
  const areaOf = ({ left, top, right, bottom }: Box): number => (right - left) * (bottom - top);
  return grids.sort((a, b) => areaOf(a) - areaOf(b));
}

/** The boxes between neighbouring lines of the same length, as above and below a table that has no others. */
export function bandsOf({ across }: Rules): Box[] {
  const long = across.filter(({ from, to }) => to - from > 100);
  if (long.length ** 2 > MAX_PAIRS) return [];
  return long.flatMap(({ at, from, to }) => {
    // The rule of another table ends the search, but not a shorter one under a heading.
    const next = long.find((rule) => rule.at > at + NEAR && rule.from < from + 8 && rule.to > to - 8);
    return next && next.from > from - 8 && next.to < to + 8 ? { left: from, top: at, right: to, bottom: next.at } : [];
  });
}
