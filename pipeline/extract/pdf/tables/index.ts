// Finds a page's tables. The surest signs come first, and each table takes its words out of the search.

import { type Piece, piecesOf } from '../lines.ts';
import { type Margins, withoutMarginNumbers } from '../margin-numbers.ts';
import { proseZones } from '../order.ts';
import { type Box, boxAround, holds, inRows, type Rule, type Rules, type Sheet, type Word, within } from '../sheet.ts';
import { hasAxis, isChart, isLabelled, isText } from './lookalikes.ts';
import { isFiller, phraseLines } from './phrases.ts';
import { alignedLines, betweenRules, fittedLines, taggedTables, withoutCaptions } from './places.ts';
import { gridsOf, rulesIn, wholeRules } from './rules.ts';
import { type Table, tableOf } from './table.ts';

/** Most pages have no two lines with a wide gap, and so no table. */
const hasGaps = (pieces: readonly Piece[]): boolean => inRows(pieces).filter(({ length }) => length > 1).length >= 2;

class Search {
  readonly tables: Table[] = [];
  /** The words that are in no table yet. */
  free: readonly Word[];
  readonly #charts: Box[] = [];

  constructor(words: readonly Word[]) {
    this.free = words;
  }

  inGrids(rules: Rules, leastRows: number): void {
    for (const grid of gridsOf(rules)) {
      if ([...this.#charts, ...this.tables].some((box) => holds(box, grid))) continue;
      const box = withoutCaptions(grid, this.free);
      const words = within(box, this.free);
      const own = rulesIn(grid, box);
      const lines = phraseLines(words, own.down);
      const table = this.#isTaken(box) ? null : tableOf(lines, box, own);
      if (hasAxis(lines) && !(table && isLabelled(table))) this.#charts.push(box);
      else if (table && table.rows.length >= leastRows && !isChart(table, words, own)) this.#accept(table);
    }
  }

  inTags(): void {
    for (const { box, across } of taggedTables(this.free)) {
      const table = tableOf(phraseLines(within(box, this.free), []), box, { across, down: [] });
      if (table && !this.#isTaken(box)) this.#accept(table);
    }
  }

  /** `zones` are the page's columns of prose. A table without rules lies in one of them. */
  byAlignment(rules: Rules, zones: readonly Set<Word>[]): void {
    const freeIn = (zone?: Set<Word>): readonly Word[] =>
      zone ? this.free.filter((word) => zone.has(word)) : this.free;
    for (const place of betweenRules(this.free, rules)) {
      const inside = within(place, this.free);
      this.#near(place, freeIn(zones.find((zone) => inside.every((word) => zone.has(word)))), rules);
    }
    for (const zone of zones) for (const place of alignedLines(freeIn(zone))) this.#near(place, freeIn(zone), rules);
  }

  #near(place: Box, words: readonly Word[], rules: Rules): void {
    for (const lines of fittedLines(place, words)) {
      const box = boxAround(lines.flat());
      if (this.#isTaken(box)) continue;
      const isLong = ({ from, to }: Rule): boolean => to - from > 0.8 * (box.right - box.left);
      const isRuled = rulesIn(rules, { ...box, top: box.top - 6 }).across.some(isLong);
      const table = tableOf(lines, box, { across: rulesIn(rules, box).across, down: [] });
      if (!table || (hasAxis(lines) && !isLabelled(table))) continue;
      if (!isText(table, lines, within(box, this.free), isRuled)) this.#accept(table);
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
  { words, rules: drawn, shading }: Sheet,
  margins: Margins,
): { tables: Table[]; rest: Piece[] } {
  const search = new Search(words);
  let rules = wholeRules(drawn, words);
  search.inGrids(rules, 2);
  search.inTags();
  if (shading.across.length > 0) {
    rules = wholeRules({ across: [...rules.across, ...shading.across], down: [...rules.down, ...shading.down] }, []);
    // Two shaded rows may be only the top of a table with stripes.
    search.inGrids(rules, 3);
  }
  const unruled = withoutMarginNumbers(search.free, margins);
  search.free = unruled;
  const pieces = piecesOf(unruled);
  const zones = hasGaps(pieces) ? proseZones(pieces).filter(hasGaps) : [];
  if (zones.length > 0)
    search.byAlignment(
      rules,
      zones.map((zone) => new Set(zone.flatMap((piece) => piece.words))),
    );
  return { tables: search.tables, rest: search.free === unruled ? pieces : piecesOf(search.free) };
}
