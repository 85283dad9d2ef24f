// Which of a table's lines make a row, and which phrases a cell.

import { addTo, groupBy } from '../../../corpus/group.ts';
import { withJoiner } from '../hyphens.ts';
import { type Box, centreOf, median, middleOf, type Rule, type Rules } from '../sheet.ts';
import type { Phrase } from './phrases.ts';
import { NEAR, positionsOf, reaches } from './rules.ts';

type PhraseLine = Phrase[];

/** By row and column. The marks are those of `Table.merged`. */
interface Cells {
  cells: string[][];
  marks: string[][];
}

const heightOf = (line: PhraseLine): number => middleOf(line[0]);
export const goesOn = ({ text, isNumber }: Phrase): boolean => !isNumber && /^[\p{Ll}(&]/u.test(text);
const isRecord = (line: PhraseLine): boolean => line.length > 1 && line.slice(1).some(({ isNumber }) => isNumber);

function isRuledBetween(above: Phrase, below: Phrase, across: readonly Rule[]): boolean {
  const [top, bottom] = [middleOf(above), middleOf(below)];
  return across.some(
    (rule) => rule.at > top && rule.at < bottom && reaches(rule, centreOf(below)) && reaches(rule, centreOf(above)),
  );
}

/** The rows of lines that no rule divides. */
function unruledRows(lines: PhraseLine[]): Phrase[][] {
  const steps = lines.slice(1).map((line, at) => heightOf(line) - heightOf(lines[at]));
  const usual = median(steps.filter((_, at) => isRecord(lines[at]) && isRecord(lines[at + 1])));
  const hasNumbers = lines.filter(isRecord).length > lines.length / 3;
  const rows: Phrase[][] = [];
  const startsRow = (line: PhraseLine, at: number, row: Phrase[]): boolean => {
    const [lead] = line;
    const step = steps[at - 1];
    const above = (phrase: Phrase): Phrase | undefined => row.findLast(({ first }) => first === phrase.first);
    // A cell that is centred beside one of several lines.
    if (step < 0.8 * lead.size && !line.some(above)) return false;
    if (line.some((phrase) => phrase.isNumber && above(phrase)?.isNumber)) return true;
    if (step > 1.8 * lead.size) return true;
    const label = above(lead);
    if (lead.first > 0 || !label) return lead.first === 0 && line.some(above);
    if (
      line.every((phrase) => goesOn(phrase) || !above(phrase)) &&
      (row.length === 1 || line.length === 1 || !hasNumbers)
    )
      return (
        !hasNumbers &&
        line.length > 1 &&
        steps.every((each) => each < 1.1 * step) &&
        row.length === line.length &&
        line.every(({ words }) => words.length < 4)
      );
    if (label.words[0].bold !== lead.words[0].bold || label.text.endsWith(':')) return true;
    const isTight = step < 0.9 * (usual ?? Math.max(...steps));
    const isBroken = /(?:[-,&/]|\b\p{Ll}{1,3})$/u.test(label.text) && label.words.length > 1;
    return !(isTight || (isBroken && (row.length === 1 || line.length === 1)));
  };
  for (const [at, line] of lines.entries()) {
    if (at === 0 || startsRow(line, at, rows[rows.length - 1])) rows.push([]);
    rows[rows.length - 1].push(...line);
  }
  return rows;
}

/** The lines between two rules are one row, unless a new label and new cells start together after a blank line. */
function atBlankLines(lines: PhraseLine[]): Phrase[][] {
  const rows: Phrase[][] = [];
  for (const [at, line] of lines.entries()) {
    const [lead] = line;
    const isAfterBlank = at > 0 && heightOf(line) - heightOf(lines[at - 1]) > 2 * lead.size;
    const isFresh = lead.first === 0 && line.length > 1 && !line.some(goesOn);
    if (at === 0 || (isAfterBlank && isFresh && rows[rows.length - 1].some(({ first }) => first === 0))) rows.push([]);
    rows[rows.length - 1].push(...line);
  }
  return rows;
}

/**
 * Whether the lines between two rules are several rows, each with a label and a number. In a grid that takes more, as
 * its cells may have two lines each, such as a name over a role beside one phone number over another.
 */
function holdsRecords(lines: PhraseLine[], isGrid: boolean): boolean {
  const labelled = lines.filter((line) => isRecord(line) && !goesOn(line[0]) && !line[0].text.startsWith('('));
  if (labelled.length !== 2) return labelled.length > 2;
  return lines.length <= 3 && !(isGrid && labelled.some((line) => line.filter(({ isNumber }) => isNumber).length < 2));
}

/** Stacks the lines of each column's heading. A heading over several columns gets a row above theirs. */
function headerRows(lines: PhraseLine[], across: readonly Rule[]): Phrase[][] {
  const cells: { phrases: Phrase[]; first: number; last: number; level: number; isLowest: boolean }[] = [];
  for (const [level, line] of lines.entries()) {
    for (const phrase of line) {
      const { first, last } = phrase;
      const above = cells.filter((cell) => cell.first <= last && first <= cell.last);
      const nearest = above.at(-1);
      const end = nearest?.phrases.at(-1);
      if (nearest && end && nearest.first === first && nearest.last === last && !isRuledBetween(end, phrase, across)) {
        nearest.phrases.push(phrase);
        nearest.level = level;
        continue;
      }
      for (const cell of above) cell.isLowest = false;
      cells.push({ phrases: [phrase], first, last, level, isLowest: true });
    }
  }
  const rows: Phrase[][] = lines.map(() => []);
  for (const { phrases, level, isLowest } of cells) rows[isLowest ? rows.length - 1 : level].push(...phrases);
  return rows;
}

/** A short rule under a heading shows which columns it is over. */
function widenToRules(lines: PhraseLine[], body: PhraseLine[], across: readonly Rule[], box: Box): void {
  for (const [at, line] of lines.slice(0, -1).entries()) {
    for (const phrase of line) {
      const rule = across.find(
        (each) => each.at > middleOf(phrase) && each.at < heightOf(lines[at + 1]) && reaches(each, centreOf(phrase)),
      );
      if (!rule || rule.to - rule.from > 0.95 * (box.right - box.left)) continue;
      if (line.some((other) => other !== phrase && reaches(rule, centreOf(other)))) continue;
      for (const under of body
        .flat()
        .filter((other) => other.left > rule.from - other.size && other.right < rule.to + other.size)) {
        phrase.first = Math.min(phrase.first, under.first);
        phrase.last = Math.max(phrase.last, under.first);
      }
    }
  }
}

/** In a grid, a cell goes on downwards until a rule ends it. Its text belongs to its first row, but a value stays in its own. */
function raiseTallCells(
  rows: Phrase[][],
  tops: number[],
  across: readonly Rule[],
  columns: number,
): Map<Phrase[], number[]> {
  const covered = new Map<Phrase[], number[]>();
  for (let column = 0; column < columns; column++) {
    const own = rows.map((row) => row.filter(({ first }) => first === column));
    const sample = own.flat().find(({ last }) => last === column);
    if (!sample) continue;
    const isOpen = (row: number): boolean =>
      tops[row] !== tops[row - 1] &&
      !across.some((rule) => Math.abs(rule.at - tops[row]) <= 3 && reaches(rule, centreOf(sample)));
    for (let start = 0, end = 1; start < rows.length; start = end++) {
      while (end < rows.length && isOpen(end)) end++;
      const filled = own.slice(start, end).filter((phrases) => phrases.length > 0);
      const separate = filled.filter(([phrase]) => !goesOn(phrase));
      const isValue = (phrases: Phrase[], at: number): boolean =>
        phrases.every(({ isNumber }) => isNumber) &&
        phrases.length > 0 &&
        (column === 0 ? filled.length > 1 : isRecord(rows[start + at]));
      if (separate.length > 2 || own.slice(start, end).some(isValue)) continue;
      for (let row = start + 1; row < end; row++) {
        rows[start].push(...own[row]);
        rows[row].splice(0, rows[row].length, ...rows[row].filter(({ first }) => first !== column));
        if (filled.length > 0) addTo(covered, rows[row], column);
      }
    }
  }
  return covered;
}

/** The text of a cell's lines. */
export function cellText(phrases: readonly Phrase[]): string {
  return phrases.reduce((above, { text }) => {
    // Two numbers, one above the other, must not come to look like one.
    if (/\d$/.test(above) && /^\d/.test(text)) return `${above}; ${text}`;
    return above === '' ? text : withJoiner(above, text, new Set()) + text;
  }, '');
}

/** `covered` has the columns of each row that a cell above reaches down into. */
function gridOf(rows: Phrase[][], columns: number, covered: Map<Phrase[], number[]>): Cells {
  const marks = rows.map((row) => {
    const own: string[] = Array(columns).fill('.');
    for (const { first, last } of row) own.fill('<', first + 1, last + 1);
    for (const column of covered.get(row) ?? []) own[column] = '^';
    return own;
  });
  const cells = rows.map((row) => {
    const byColumn = groupBy(row, ({ first }) => first);
    return Array.from({ length: columns }, (_, column) => cellText(byColumn.get(column) ?? []));
  });
  return { cells, marks };
}

/** Two lists side by side are one row: their items do not pair off, and the first ends with no cell beside it. */
function areLists(lines: PhraseLine[]): boolean {
  const isAlone = (line: PhraseLine): boolean => line.length === 1 && !goesOn(line[0]);
  const last = lines[lines.length - 1];
  const step = median(lines.slice(1).map((line, at) => heightOf(line) - heightOf(lines[at])));
  return (
    isAlone(last) &&
    last[0].first === 0 &&
    step < 1.25 * last[0].size &&
    lines.filter(({ length }) => length === 1).length > lines.length / 4 &&
    lines.some((line) => isAlone(line) && line[0].first > 0)
  );
}

export function cellsOf(lines: PhraseLine[], columns: number, box: Box, { across, down }: Rules): Cells {
  const isGrid = down.length > 0;
  const isWhole = ({ from, to }: Rule): boolean => from < box.left + 10 && to > box.right - 10;
  const long = across.filter(
    ({ from, to }) => isGrid || Math.min(to, box.right) - Math.max(from, box.left) > 0.6 * (box.right - box.left),
  );
  // An underline is no border of a grid.
  const borders = positionsOf(
    long.filter((rule) => !isGrid || down.some((other) => reaches(rule, other.at) && reaches(other, rule.at))),
  );
  const bands = new Map<number, PhraseLine[]>();
  for (const line of lines) {
    const byTop = groupBy(
      line,
      (phrase) => borders.findLast((at) => at < middleOf(phrase)) ?? Number.NEGATIVE_INFINITY,
    );
    for (const [top, part] of byTop) addTo(bands, top, part);
  }
  const sorted = [...bands].sort(([a], [b]) => a - b);
  // Under a single rule there may be many rows. But one that breaks off is there to divide the cells that it does reach.
  const hasTwoRows =
    isGrid &&
    sorted.length === 2 &&
    (areLists(sorted[1][1]) ||
      (!lines.some(isRecord) &&
        lines.length <= 6 &&
        !across.some((rule) => isWhole(rule) && Math.abs(rule.at - sorted[1][0]) <= NEAR)));
  const isRuledByRow =
    (sorted.length > (isGrid ? 2 : 3) || hasTwoRows) &&
    sorted.filter(([, band]) => holdsRecords(band, isGrid)).length < sorted.length / 3;

  let header: Phrase[][] = [];
  if (!isRuledByRow || !isGrid) {
    // The header ends at a rule across the whole table, or else above the first line with a label and a number.
    const record = lines.findIndex((line) => line[0].first === 0 && isRecord(line));
    const whole = across.filter(isWhole);
    const ruled = lines.findIndex(
      (line, at) =>
        at > 0 &&
        lines.slice(0, at).some(({ length }) => length > 1) &&
        whole.some((rule) => rule.at > heightOf(lines[at - 1]) && rule.at < heightOf(line)),
    );
    let count = ruled > 0 && (record < 0 || ruled <= record + 2) && ruled <= 8 ? ruled : Math.max(record, 0);
    while (count !== ruled && count > 0 && lines[count - 1].length === 1 && lines[count - 1][0].first === 0) count--;
    if (count > 8) count = 0;
    // With stripes, the first rule may come only under the first row of values.
    const values = lines[record]?.filter(({ isNumber, text }) => isNumber && !text.startsWith('(')).length;
    if (
      record > 0 &&
      record < count &&
      values > 0 &&
      !goesOn(lines[record][0]) &&
      (lines[record - 1].length >= lines[record].length ||
        (record + 1 < count && isRecord(lines[record + 1]) && lines[record + 1][0].first === 0))
    )
      count = record;
    const taken = new Set(lines.slice(0, count).flat());
    widenToRules(lines.slice(0, count), lines.slice(count, count + 10), across, box);
    header = headerRows(lines.slice(0, count), across);
    for (const entry of sorted) entry[1] = entry[1].filter((line) => !taken.has(line[0]));
  }

  const tops: number[] = [];
  const rows = sorted.flatMap(([top, band], at) => {
    if (band.length === 0) return [];
    const isHeader = isRuledByRow && isGrid && at === 0 && band.length < 5;
    const isOneRow = (isRuledByRow || (isGrid && band.length < 3)) && (isHeader || !holdsRecords(band, isGrid));
    const own = isOneRow ? atBlankLines(band) : unruledRows(band);
    tops.push(...own.map(() => top));
    return own;
  });
  const covered = isGrid && isRuledByRow ? raiseTallCells(rows, tops, across, columns) : new Map();
  return gridOf(
    [...header, ...rows].filter((row) => row.length > 0),
    columns,
    covered,
  );
}
