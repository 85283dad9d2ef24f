// Where a page may have a table that no grid encloses.

import {
  type Box,
  boxAround,
  holds,
  median,
  middleOf,
  overlapOf,
  type Rule,
  type Rules,
  type Word,
  within,
} from '../sheet.ts';
import { isCaption } from './captions.ts';
import { filledSpans } from './columns.ts';
import { type Phrase, phraseLines } from './phrases.ts';
import { bandsOf, NEAR, positionsOf } from './rules.ts';

/** A phrase of more words is a line of prose, unless a rule or a number shows it to be a cell. */
export const MAX_CELL_WORDS = 6;

const isDivided = (line: Phrase[]): boolean => line.length > 1;
const isNumeric = (line: Phrase[]): boolean => line.length > 1 && line[line.length - 1].isNumber;

/** The tables that the tags name, with a rule between each two rows. */
export function taggedTables(words: readonly Word[]): { box: Box; across: Rule[] }[] {
  const tables = new Map<object, Map<object, Box>>();
  for (const word of words) {
    if (!word.row) continue;
    const rows = tables.get(word.row.table) ?? new Map<object, Box>();
    tables.set(word.row.table, rows.set(word.row, boxAround([rows.get(word.row) ?? word, word])));
  }
  return [...tables.values()].map((own) => {
    const rows = [...own.values()].sort((a, b) => a.top - b.top);
    const box = boxAround(rows);
    return { box, across: rows.map(({ top }) => ({ at: top, from: box.left, to: box.right })) };
  });
}

/** Stretches between rules of one length, as long as each is divided into columns or holds a short label. */
export function betweenRules(words: readonly Word[], rules: Rules): Box[] {
  const places: (Box & { divided: number })[] = [];
  for (const band of bandsOf(rules)) {
    const lines = phraseLines(within(band, words), []);
    if (lines.some(isCaption) && lines.length < 3) continue;
    const divided = lines.filter(isDivided).length;
    const wide = lines.filter(([{ left, right }]) => right - left > 0.7 * (band.right - band.left)).length;
    // A cell in a later column may go on for any number of lines.
    const atEdge = lines.filter(([{ left, size }]) => left < band.left + 3 * size).length;
    const isLabel = lines.length === 1 && wide === 0;
    if (!isLabel && (divided < atEdge / 3 || divided === 0 || wide > 1)) continue;
    const above = places.find(({ bottom, left }) => bottom === band.top && Math.abs(left - band.left) < 8);
    if (above) Object.assign(above, { bottom: band.bottom, divided: above.divided + divided });
    else if (divided > 0) places.push({ ...band, divided });
  }
  return places.filter(({ divided }) => divided >= 2);
}

/** The white space between two shaded listings is no table, although narrower ones with rules of their own stand in it. */
export function withoutSurroundings(places: readonly Box[], drawn: Rules): Box[] {
  const isDrawn = (y: number): boolean => drawn.across.some(({ at }) => Math.abs(at - y) <= NEAR);
  const ruled = places.filter(({ top, bottom }) => isDrawn(top) && isDrawn(bottom));
  const surrounds = (outer: Box, inner: Box): boolean =>
    holds(outer, inner) && inner.top > outer.top && inner.bottom < outer.bottom;
  return places.filter(
    (place) => isDrawn(place.top) || isDrawn(place.bottom) || !ruled.some((inner) => surrounds(place, inner)),
  );
}

/** Runs of lines that end in a number after a gap, or have three short phrases, with no prose between them. */
export function alignedLines(words: readonly Word[]): Box[] {
  const runs: Phrase[][][] = [[]];
  for (const line of phraseLines(words, [])) {
    const short = line.filter((phrase) => phrase.words.length <= MAX_CELL_WORDS);
    const run = runs[runs.length - 1];
    const last = run.at(-1);
    if (last && middleOf(line[0]) - middleOf(last[0]) > 6 * line[0].size) runs.push([]);
    if (isNumeric(line) || short.length >= 3) runs[runs.length - 1].push(line);
    else if (last && short.length < line.length && line[0].left < last[0].right) runs.push([]);
  }
  return runs.filter((run) => run.length >= 3).map((run) => boxAround(run.flat()));
}

/** A place may lack a table's outer columns: short phrases that stand beside most of its lines. */
function widened(box: Box, lines: readonly Phrase[][]): Box {
  const own = lines.filter((line) => line.some((phrase) => holds(box, phrase)));
  const isShort = (phrase?: Phrase): phrase is Phrase =>
    phrase !== undefined && phrase.words.length < MAX_CELL_WORDS - 1;
  const beside = [
    own.map((line) => line.findLast(({ right }) => right < box.left)),
    own.map((line) => line.find(({ left }) => left > box.right)),
  ].flatMap((phrases) => (phrases.filter(isShort).length > 0.7 * own.length ? phrases.filter(isShort) : []));
  return { ...boxAround([box, ...beside]), top: box.top, bottom: box.bottom };
}

/** The lines of each table at a place. Prose ends one, and lines around it that keep to its columns belong to it. */
export function fittedLines(place: Box, words: readonly Word[], isRuled: boolean): Phrase[][][] {
  const near = phraseLines(
    words.filter(({ top }) => top > place.top - 150 && top < place.bottom + 400),
    [],
  );
  const box = widened(place, near);
  const lines = near
    .map((line) => line.filter((phrase) => overlapOf(phrase, box) > 0))
    .filter((line) => line.length > 0);
  const inside = lines.flatMap((line, at) =>
    isDivided(line) && middleOf(line[0]) > box.top && middleOf(line[0]) < box.bottom ? at : [],
  );
  if (inside.length < 2) return [];
  const spans = filledSpans(inside.map((at) => lines[at]));
  if (spans.length < 2) return [];
  const spansOf = (phrase: Phrase): number => spans.filter((span) => overlapOf(phrase, span) > 0).length;
  const isInside = ({ left, right, size }: Phrase): boolean =>
    left > box.left - 3 * size && right < box.right + 3 * size;
  const inStub = (phrase: Phrase): boolean => overlapOf(phrase, spans[0]) > 0 || phrase.right < spans[0].left;
  const fits = (line: Phrase[], isAbove: boolean): boolean =>
    !isCaption(line) &&
    line.every(
      (phrase) =>
        isInside(phrase) && (spansOf(phrase) <= 1 || (isAbove && !inStub(phrase) && phrase.words.length <= 10)),
    );

  const usualStep = median(inside.slice(1).map((at, n) => middleOf(lines[at][0]) - middleOf(lines[inside[n]][0])));
  // Otherwise the place may be only the header of its table.
  const hasValues = inside.slice(1).some((at) => isNumeric(lines[at]));
  const grown = (from: number, step: number): number => {
    let end = from;
    for (let at = from + step; lines[at] && Math.abs(at - end) <= 3; at += step) {
      const [line, last] = [lines[at], lines[at - step]];
      if (
        Math.abs(middleOf(line[0]) - middleOf(last[0])) > Math.max(2.6 * line[0].size, 1.1 * usualStep) ||
        !fits(line, step < 0)
      )
        break;
      // A table ends at a heading, and at a blank line under its last rule.
      const isClosed = isRuled && middleOf(last[0]) < place.bottom && middleOf(line[0]) > place.bottom;
      const isApart = middleOf(line[0]) - middleOf(last[0]) > Math.max(1.7 * usualStep, 2 * last[0].size);
      if (step > 0 && isApart && hasValues && (isClosed || line[0].size > 1.15 * lines[from][0].size)) break;
      const isNext = at === end + step && Math.abs(middleOf(line[0]) - middleOf(last[0])) < 1.5 * usualStep;
      const isWrapped = step > 0 && at === end + 1 && /^\p{Ll}/u.test(line[0].text);
      const isRow = isDivided(line) && (step < 0 || isNumeric(line) || line.length >= spans.length);
      if (isRow || isWrapped || (isNext && !inStub(line[0]) && line[0].words.length <= MAX_CELL_WORDS)) end = at;
    }
    return end;
  };
  const isProse = (line: Phrase[]): boolean =>
    line.some((phrase) => inStub(phrase) && spansOf(phrase) > 1 && phrase.words.length > MAX_CELL_WORDS + 2);
  const runs: number[][] = [];
  for (const at of inside.filter((each) => fits(lines[each], true))) {
    const run = runs.at(-1);
    if (run && !lines.slice(run[run.length - 1], at).some(isProse)) run.push(at);
    else runs.push([at]);
  }
  return runs
    .filter(({ length }) => length > 1)
    .map((run) => lines.slice(grown(run[0], -1), grown(run[run.length - 1], 1) + 1));
}

/** A header may stand on a grid, outside its rules: short phrases, each over a column of its own. */
export function withHeader(box: Box, { down }: Rules, words: readonly Word[]): Box {
  const line = phraseLines(within({ ...box, top: box.top - 30, bottom: box.top }, words), []).at(-1);
  if (!line || isCaption(line) || box.top - line[0].bottom > line[0].size) return box;
  const borders = positionsOf(down).filter((at) => at > box.left + 6 && at < box.right - 6);
  const columnAt = (x: number): number => borders.filter((at) => at < x).length;
  const isHeader =
    line.length >= Math.max(2, borders.length) &&
    line.every(
      ({ left, right, words: own }, at) =>
        own.length <= MAX_CELL_WORDS &&
        [left + NEAR, right - NEAR].every((x) => columnAt(x) === at + borders.length + 1 - line.length),
    );
  return isHeader ? { ...box, top: boxAround(line).top } : box;
}

/** The short title that a table has inside its frame, above its first row. */
export function titleOf(place: Box, lines: Phrase[][], words: readonly Word[], { across }: Rules): Phrase[][] {
  const bottom = boxAround(lines[0]).top;
  const top = across.findLast(
    ({ at, from, to }) =>
      at < bottom - lines[0][0].size && Math.abs(from - place.left) < 8 && Math.abs(to - place.right) < 8,
  )?.at;
  if (top === undefined || bottom - top > 3 * lines[0][0].size) return [];
  const title = phraseLines(within({ ...place, top, bottom }, words), []);
  const isTitle =
    title.length === 1 && !isCaption(title[0]) && title[0].length === 1 && title[0][0].words.every(({ bold }) => bold);
  return isTitle && title[0][0].words.length <= MAX_CELL_WORDS ? title : [];
}

/** A grid may enclose the table's caption and notes, in rows of their own that no upright rule divides. */
export function withoutCaptions(grid: Box & Rules, words: readonly Word[]): Box {
  const inner = grid.down.filter(({ at }) => at > grid.left + 6 && at < grid.right - 6);
  const [top, bottom] = [Math.min(...inner.map(({ from }) => from)), Math.max(...inner.map(({ to }) => to))];
  const isNote = (box: Box): boolean => {
    const lines = phraseLines(within(box, words), []);
    return (
      lines.some(([first]) => first.words.length > MAX_CELL_WORDS) &&
      lines.filter(({ length }) => length > 2).length === 0
    );
  };
  const { left, right } = grid;
  return {
    left,
    right,
    top: isNote({ ...grid, bottom: top }) ? top : grid.top,
    bottom: isNote({ ...grid, top: bottom }) ? bottom : grid.bottom,
  };
}
