// Tables of words alone, without rules. A header gives the columns, and cells that start side by side give the rows.

import type { Piece } from '../lines.ts';
import { type Box, boxAround, inRows, median, middleOf, type Rules, type Word } from '../sheet.ts';
import { isCaption } from './captions.ts';
import { isMarker } from './lookalikes.ts';
import { type Phrase, phraseLines } from './phrases.ts';
import { MAX_CELL_WORDS } from './places.ts';
import { goesOn } from './rows.ts';
import { filledShare, type Table, tableOf } from './table.ts';

const MIN_ROWS = 3;
/** In font sizes: more white space than this ends a table. */
const MAX_GAP = 3.5;

const isBold = ({ words }: Phrase | Piece): boolean => words.every(({ bold }) => bold);
const isHeading = ({ words, text }: Phrase): boolean => words.length <= MAX_CELL_WORDS && /\p{L}/u.test(text);

/** The lines from `start` on in which each phrase keeps under one heading. It gives the phrases their columns. */
function bodyUnder(header: Phrase[], lines: Phrase[][], start: number): Phrase[][] {
  let end = start;
  for (; end < lines.length; end++) {
    const [line, above] = [lines[end], lines[end - 1]];
    for (const phrase of line) phrase.first = header.findLastIndex(({ left, size }) => left < phrase.left + size);
    const fits = line.every(({ first, right }) => first >= 0 && !(right > header[first + 1]?.left));
    if (!fits || line[0].top - above[0].bottom > MAX_GAP * header[0].size) break;
  }
  // What follows in the first column alone is the text after the table, unless it ends a label.
  const isAfter = ([lead, second]: Phrase[]): boolean => !second && lead.first === 0 && !goesOn(lead);
  const last = lines.slice(start, end).findLastIndex((line) => line.some(({ first }) => first > 0));
  const after = lines.slice(start, end).findIndex((line, at) => at > last && isAfter(line));
  return lines.slice(start, after < 0 ? end : start + after);
}

/** The heights at which rows start. A row's label starts anew, with other cells beside it. */
function rowTops(header: Phrase[], body: Phrase[][]): number[] {
  const lastIn = new Map<number, Phrase>();
  const steps = body.map((line) =>
    line.map((phrase) => {
      const step = phrase.top - (lastIn.get(phrase.first)?.top ?? Number.NEGATIVE_INFINITY);
      lastIn.set(phrase.first, phrase);
      return step / phrase.size;
    }),
  );
  // Where rows are set apart, lines as close as those of a wrapped sentence are one cell.
  const wrapped = median(body.flatMap((line, at) => steps[at].filter((_, n) => goesOn(line[n])))) ?? 0;
  const starts = (isFresh: (lead: Phrase, step: number) => boolean): number[] =>
    body.flatMap(([lead, ...others], at) => {
      const isLabel = others.length > 0 && lead.first < header.length / 2;
      return at === 0 || (isLabel && isFresh(lead, steps[at][0])) ? at : [];
    });
  const apart = starts((_, step) => step > 1.2 * wrapped);
  const firsts = apart.length >= MIN_ROWS ? apart : starts((lead) => !goesOn(lead));
  return firsts.map((first) => {
    // A taller cell beside the label may start a little above it.
    const at = first > 0 && body[first][0].top - body[first - 1][0].top < body[first][0].size ? first - 1 : first;
    return (middleOf((body[at - 1] ?? header)[0]) + middleOf(body[at][0])) / 2;
  });
}

function tableUnder(header: Phrase[], body: Phrase[][]): Table | null {
  const labels = body.flatMap(([lead]) => (lead.first === 0 ? lead : []));
  // Columns of prose, and lists side by side, have headings too.
  if (labels.length < MIN_ROWS || median(labels.map(({ words }) => words.length)) > MAX_CELL_WORDS - 2) return null;
  if (labels.filter(({ words }) => isMarker(words[0].text) && !/\d/.test(words[0].text)).length > 1) return null;
  if (body.flat().every(isBold)) return null;
  const tops = rowTops(header, body);
  if (tops.length < MIN_ROWS) return null;
  const box: Box = boxAround([...header, ...body.flat()]);
  const rules: Rules = {
    across: [box.top, ...tops].map((at) => ({ at, from: box.left, to: box.right })),
    down: header.slice(1).map(({ left }) => ({ at: left - 1, from: box.top, to: box.bottom })),
  };
  const table = tableOf([header, ...body], box, rules);
  return table && filledShare(table) > 0.75 ? table : null;
}

/** A quick look, which spares most pages the search. */
export const mayHaveHeader = (pieces: readonly Piece[]): boolean =>
  pieces.some((piece) => isCaption([piece])) || inRows(pieces.filter(isBold)).some(({ length }) => length > 1);

/** A header is a line of short phrases that is bold, or follows a caption. */
export function headedTables(words: readonly Word[]): Table[] {
  const lines = phraseLines(words, []);
  const tables: Table[] = [];
  for (let at = 0; at < lines.length; at++) {
    const header = lines[at];
    if (header.length < 2 || !header.every(isHeading) || isCaption(header)) continue;
    if (!header.every(isBold) && !lines.slice(Math.max(0, at - 2), at).some(isCaption)) continue;
    const body = bodyUnder(header, lines, at + 1);
    const table = tableUnder(header, body);
    if (table) tables.push(table);
    at += body.length;
  }
  return tables;
}
