// What looks like a table, and is none.

import { BULLET } from '../lines.ts';
import { holds, median, middleOf, type Word } from '../sheet.ts';
import { isNumber, type Phrase, phraseLines } from './phrases.ts';
import { MAX_CELL_WORDS } from './places.ts';
import { filledShare, type Table } from './table.ts';

const MARKER = /^\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]$|^\[\w+\]$|^[-–*o]$/i;

export const isMarker = (text: string): boolean => BULLET.test(text) || MARKER.test(text);

/** Titles, perhaps numbered, whose pages never go back. A table would have a header above its numbers. */
function isContents({ rows }: Table): boolean {
  const pages = rows
    .map((row) => row[row.length - 1])
    .filter((text) => text !== '' && !/^(?:[ivx]+|page)$/i.test(text));
  return (
    rows.every(
      (row) =>
        row.slice(0, -1).filter((text) => /\p{L}{2}/u.test(text)).length <= 2 && !row.slice(1, -1).some(isNumber),
    ) &&
    rows[0].length <= 3 &&
    pages.length >= 4 &&
    pages.every((text, at) => /^\d{1,3}$/.test(text) && !(Number(text) < Number(pages[at - 1])))
  );
}

/** An equation has its number in brackets, alone at the right. */
function isFormula({ rows }: Table): boolean {
  const last = rows.map((row) => row[row.length - 1]).filter(Boolean);
  return last.every((text) => /^\(\w?[\d.]+\w?\)$/.test(text)) && rows.flat().some((text) => text.includes('='));
}

/** The answers to a question, side by side, each after its checkbox. */
const isChoices = (line: Phrase[]): boolean =>
  /^(?:[☐☒] ?[^☐☒ ][^☐☒]*){2,}$/.test(line.map(({ text }) => text).join(' '));

export function isTyped(words: readonly Word[]): boolean {
  const lettered = words.filter(({ text }) => /\p{L}/u.test(text));
  return lettered.filter(({ monospace }) => monospace).length > 0.7 * lettered.length;
}

/** Boxes and arrows cross as rules do. But the grid that they make is mostly empty, and its sides cut through phrases. */
export function isDiagram(table: Table, words: readonly Word[]): boolean {
  if (filledShare(table) > 0.5) return false;
  const beside = words.filter((word) => middleOf(word) > table.top && middleOf(word) < table.bottom);
  const isCut = (phrase: Phrase): boolean => new Set(phrase.words.map((word) => holds(table, word))).size > 1;
  return phraseLines(beside, []).flat().filter(isCut).length >= 2;
}

/** Lists, tables of contents, formulas, choices and columns of prose are aligned too. */
export function isText(table: Table, lines: Phrase[][], words: readonly Word[], isRuled: boolean): boolean {
  const phrases = lines.flat();
  const { rows } = table;
  const share = (test: (row: string[]) => boolean): number => rows.filter(test).length / rows.length;
  if (rows[0].length === 2 && share(([first]) => first === '' || isMarker(first)) > 0.7) return true;
  if (isContents(table) || isFormula(table)) return true;
  // A title in large type stands beside text, or the labels of a drawing lie between two of its lines.
  const usual = median(phrases.map(({ size }) => size));
  if (phrases.some(({ size }) => size > 2 * usual) || (rows.length < 3 && lines.length > 8)) return true;
  const hasLeaders = words.filter(({ text }) => text === '.' || text.endsWith('....')).length >= lines.length / 2;
  const isEntry = (line: Phrase[]): boolean =>
    !line.at(-2)?.isNumber && !/\d[.%]\d*$|,\d{3}|\p{Sc}/u.test(line[line.length - 1].text.slice(-8));
  if (hasLeaders && lines.filter(isEntry).length > 0.8 * lines.length) return true;
  if (!isRuled && lines.filter(isChoices).length > lines.length / 2) return true;
  const long = phrases.filter((phrase) => phrase.words.length > MAX_CELL_WORDS).length / phrases.length;
  if (isRuled) return (long > 0.6 && rows.length < 3) || long > 0.85 || filledShare(table) < 0.3;
  const hasNumbers = rows[0].some((_, column) => column > 0 && share((row) => isNumber(row[column])) > 0.5);
  return rows.length < 3 || filledShare(table) < 0.55 || (!hasNumbers && (rows[0].length === 2 || long > 0.15));
}
