// Reads a table of Markdown for what heads its rows, so that each part of it can say so again.

import type { RowMarks } from '../../corpus/records/signpost.ts';

export interface Row {
  text: string;
  /** Counted from the table's first line. */
  line: number;
  /** It has one short cell across the table, which names the rows below it. */
  isGroup: boolean;
}

export interface Table {
  /** The header, the rule under it, and any further rows that head the columns. */
  head: string[];
  rows: Row[];
}

/** A longer text is no label, and is not repeated. */
export const MAX_LABEL = 200;
/** A row gains no more characters than these, or a few spans could multiply a document's size. */
const MAX_FILLED = 1000;
const MAX_HEADER_ROWS = 4;
/** "Table 3.", "Tabelle 2.1:", "表 4：" */
const NUMBERED = /^[*_]*\p{L}+\.?\s?(?:[A-Z][.-]?)?\d[\d.-]*(?:[.:：]|\s[–—-])/u;

export function cellsOf(row: string): string[] {
  const cells = row.trim().replace(/^\||(?<!\\)\|$/g, '');
  return cells.split(/(?<!\\)\|/).map((cell) => cell.trim());
}

export const rowOf = (cells: string[]): string => `| ${cells.join(' | ')} |`;

/** Whether a paragraph directly above a table reads as its title: it is short, and is numbered or no sentence. */
export function isCaption(text: string): boolean {
  return text.length <= MAX_LABEL && (NUMBERED.test(text) || !/\p{Sentence_Terminal}["'”’」)*_]{0,4}$/u.test(text));
}

const isAcross = (marks?: RowMarks): boolean => /^\.<+$/.test(marks?.merged ?? '');
const hasDigits = (row: string): boolean => /\p{N}/u.test(row);
const isBlank = (row: string): boolean => !/[^\s|]/.test(row);

/** The marks of each line. Under an empty header, the first row's come with the table's first line. */
function marksByLine(lines: string[], marksAt: (line: number) => RowMarks | undefined): (RowMarks | undefined)[] {
  const first = isBlank(lines[0]) ? 2 : 0;
  return lines.map((_, line) => (line < first ? undefined : marksAt(line === first ? 0 : line)));
}

/** The table's lines, with a merged cell's text in each row and column that it covers. */
export function withMergedCells(lines: string[], marksAt: (line: number) => RowMarks | undefined): string[] {
  const marks = marksByLine(lines, marksAt);
  const filled = [...lines];
  for (const [line, own] of marks.entries()) {
    if (!own?.merged || isAcross(own)) continue;
    const above = line > 0 ? cellsOf(filled[line === 2 ? 0 : line - 1]) : [];
    const cells = cellsOf(lines[line]);
    let room = MAX_FILLED;
    for (const [column, cell] of cells.entries()) {
      const mark = own.merged[column];
      const text = (mark === '^' ? above[column] : mark === '<' ? cells[column - 1] : '') ?? '';
      if (cell !== '' || text.length > Math.min(room, MAX_LABEL)) continue;
      cells[column] = text;
      room -= text.length;
    }
    filled[line] = rowOf(cells);
  }
  return filled;
}

/** Divides the lines of a table into what heads its columns, and its rows. */
export function tableOf(lines: string[], marksAt: (line: number) => RowMarks | undefined): Table {
  const marks = marksByLine(lines, marksAt);
  const isGroup = (line: number): boolean => {
    const isBold = /^\s*\|\s*\*\*[^|*]+\*\*\s*\|\s*\|[\s|]*$/.test(lines[line].slice(0, 4 * MAX_LABEL));
    if (!isBold && !isAcross(marks[line]) && !marks[line]?.isHeader) return false;
    const [first, ...others] = cellsOf(lines[line]);
    return first.length <= MAX_LABEL && others.every((cell) => cell === '');
  };
  const areWordsOverNumbers = (line: number): boolean =>
    !hasDigits(lines[line]) && lines.slice(line + 1, line + 4).some(hasDigits);
  const isHeader = (line: number): boolean => {
    const { merged = '', isHeader: isMarked } = marks[line] ?? {};
    // A table that declares no header may have one all the same, perhaps under a title across it.
    if (line === 2 && isBlank(lines[0]))
      return isAcross(marks[line])
        ? areWordsOverNumbers(line + 1)
        : areWordsOverNumbers(line) || (/\^/.test(marks[3]?.merged ?? '') && merged.includes('<'));
    if (isGroup(line)) return false;
    if (isMarked) return true;
    // A heading over several columns has theirs under it.
    const isUnderSpan = marks[line === 2 ? 0 : line - 1]?.merged?.includes('<') ?? false;
    return isUnderSpan && (merged.includes('^') || cellsOf(lines[line])[0] === '' || areWordsOverNumbers(line));
  };
  let end = 2;
  while (end <= MAX_HEADER_ROWS && end < lines.length - 1 && isHeader(end)) end++;
  const rows = lines.slice(end).map((text, at) => ({ text, line: end + at, isGroup: isGroup(end + at) }));
  return { head: lines.slice(0, end), rows };
}
