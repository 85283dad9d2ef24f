// Finds a page's tables. The surest signs come first, and each table takes its words out of the search.

import { type Piece, piecesOf } from '../lines.ts';
import { type Margins, withoutMarginNumbers } from '../margin-numbers.ts';
import { proseZones } from '../order.ts';
import { type Box, boxAround, holds, inRows, type Rule, type Rules, type Sheet, type Word, within } from '../sheet.ts';
import { hasScaleAtFoot, isAtScale, isBars, isPlot, scalesOf } from './charts.ts';
import { framedTables } from './frames.ts';
import { headedTables, mayHaveHeader } from './headed.ts';
import { isDiagram, isText, isTyped } from './lookalikes.ts';
import { isFiller, type Phrase, phraseLines } from './phrases.ts';
import {
  alignedLines,
  betweenRules,
  fittedLines,
  taggedTables,
  titleOf,
  withHeader,
  withoutCaptions,
  withoutSurroundings,
} from './places.ts';
import { gridsOf, NEAR, rulesIn, wholeRules } from './rules.ts';
import { isLabelled, stacked, type Table, tableOf } from './table.ts';

/** Most pages have no two lines with a wide gap, and so no table. */
const hasGaps = (pieces: readonly Piece[]): boolean => inRows(pieces).filter(({ length }) => length > 1).length >= 2;

class Search {
  readonly tables: Table[] = [];
  /** The words that are in no table yet. */
  free: readonly Word[];
  readonly #charts: Box[] = [];
  #scales: Word[][] | undefined;

  constructor(words: readonly Word[]) {
    this.free = words;
  }

  inGrids(rules: Rules, isShaded: boolean): void {
    for (const grid of gridsOf(rules)) {
      if ([...this.#charts, ...this.tables].some((box) => holds(box, grid))) continue;
      const inner = withoutCaptions(grid, this.free);
      // Shading may be only a part of a table with stripes: two rows are too few, and the line above is no header.
      const box = isShaded ? inner : withHeader(inner, grid, this.free);
      const words = within(box, this.free);
      const own = rulesIn(grid, box);
      const lines = phraseLines(words, own.down);
      const table = this.#isTaken(box) ? null : tableOf(lines, box, own);
      if (this.#hasAxis(box, lines) && !(table && isLabelled(table))) this.#charts.push(box);
      else if (
        table &&
        table.rows.length >= (isShaded ? 3 : 2) &&
        !isPlot(table, words, own) &&
        !isDiagram(table, this.free)
      )
        this.#accept(table);
    }
  }

  inTags(): void {
    for (const { box, across } of taggedTables(this.free)) {
      const table = tableOf(phraseLines(within(box, this.free), []), box, { across, down: [] });
      if (table && !this.#isTaken(box)) this.#accept(table);
    }
  }

  /** `zones` are the page's columns of prose. A table without rules lies in one of them. `drawn` lacks the edges of shading. */
  byAlignment(rules: Rules, drawn: Rules, zones: readonly Set<Word>[]): void {
    for (const place of withoutSurroundings(betweenRules(this.free, rules), drawn)) {
      const inside = within(place, this.free);
      this.#near(place, this.#freeIn(zones.find((zone) => inside.every((word) => zone.has(word)))), rules, drawn, true);
    }
    for (const zone of zones)
      for (const place of alignedLines(this.#freeIn(zone))) this.#near(place, this.#freeIn(zone), rules, drawn, false);
  }

  inFrames(rules: Rules): void {
    for (const table of framedTables(this.free, rules))
      if (!this.#isTaken(table) && !isBars(table)) this.#accept(table);
  }

  underHeaders(zone?: Set<Word>): void {
    for (const table of headedTables(this.#freeIn(zone))) if (!this.#isTaken(table)) this.#accept(table);
  }

  #freeIn(zone?: Set<Word>): readonly Word[] {
    return zone ? this.free.filter((word) => zone.has(word)) : this.free;
  }

  #hasAxis(box: Box, lines: Phrase[][]): boolean {
    if (lines.length === 0) return false;
    this.#scales ??= scalesOf(this.free);
    return hasScaleAtFoot(lines) || isAtScale(box, lines, this.#scales);
  }

  #near(place: Box, words: readonly Word[], rules: Rules, drawn: Rules, isBetweenRules: boolean): void {
    for (const body of fittedLines(place, words, isBetweenRules)) {
      const lines = [...titleOf(place, body, words, rules), ...body];
      const box = boxAround(lines.flat());
      if (this.#isTaken(box)) continue;
      const isLong = ({ from, to }: Rule): boolean => to - from > 0.8 * (box.right - box.left);
      const isRuledBy = (some: Rules): boolean => rulesIn(some, { ...box, top: box.top - 6 }).across.some(isLong);
      const table = tableOf(lines, box, { across: rulesIn(rules, box).across, down: [] });
      if (!table || isBars(table) || (this.#hasAxis(box, lines) && !isLabelled(table))) continue;
      const inside = within(box, this.free);
      // Listings are often shaded, so only a line makes a table of one.
      if (isTyped(inside) && !isRuledBy(drawn)) continue;
      if (!isText(table, lines, inside, isRuledBy(rules))) this.#accept(table);
    }
  }

  #isTaken(box: Box): boolean {
    return this.tables.some((table) => holds(box, table)) || this.#charts.some((chart) => holds(chart, box));
  }

  #accept(table: Table): void {
    this.tables.push(table);
    this.free = this.free.filter((word) => !table.words.has(word) && !(holds(table, word) && isFiller(word)));
  }
}

/** `rest` is the text outside them, without the numbers of its lines. */
export function findTables(
  { words, rules: drawn, shading, width, height }: Sheet,
  margins: Margins,
): { tables: Table[]; rest: Piece[] } {
  const search = new Search(words);
  const ruled = wholeRules(drawn, words);
  let rules = ruled;
  search.inGrids(rules, false);
  search.inTags();
  // The edges of a page's background belong to no table.
  const inside = (edges: Rule[], end: number): Rule[] => edges.filter(({ at }) => at > NEAR && at < end - NEAR);
  const [across, down] = [inside(shading.across, height), inside(shading.down, width)];
  if (across.length > 0) {
    rules = wholeRules({ across: [...rules.across, ...across], down: [...rules.down, ...down] }, []);
    search.inGrids(rules, true);
  }
  const unruled = withoutMarginNumbers(search.free, margins);
  search.free = unruled;
  const pieces = piecesOf(unruled);
  const isGapped = hasGaps(pieces);
  const zones = isGapped ? proseZones(pieces).filter(hasGaps) : [];
  const sets = zones.map((zone) => new Set(zone.flatMap((piece) => piece.words)));
  if (sets.length > 0) search.byAlignment(rules, ruled, sets);
  // Word shades a paragraph line by line, so shading makes no frame.
  search.inFrames(ruled);
  if (isGapped && mayHaveHeader(pieces))
    for (const zone of [undefined, ...(sets.length > 1 ? sets : [])]) search.underHeaders(zone);
  return { tables: stacked(search.tables), rest: search.free === unruled ? pieces : piecesOf(search.free) };
}
