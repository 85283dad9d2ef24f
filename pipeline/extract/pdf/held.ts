// What a PDF holds, less what is left out on proof, for the check in `check/file.ts`.

import type { HeldText } from '../../corpus/records/coverage.ts';
import type { Line } from './lines.ts';
import type { Margins } from './margin-numbers.ts';
import type { Word } from './sheet.ts';

/** Adds a page's words, once its watermarks and overprints are gone. The numbers in its `margins` count lines. */
export function holdWords(held: HeldText, words: readonly Word[], margins: Margins): void {
  const isLineNumber = ({ text, right, size }: Word): boolean =>
    margins.some((margin) => Math.abs(margin - right) < 2 * size) && /^\d+$/.test(text);
  held.texts.push(words.map((word) => (margins.length > 0 && isLineNumber(word) ? '' : word.text)).join(' '));
}

/** Takes out the running heads, which are the lines that were not kept, and the header that a table repeats on its next page. */
export function releaseFurniture(held: HeldText, lines: readonly Line[], kept: readonly Line[]): void {
  const dropped = new Set(lines);
  // A line that was kept in another form still counts.
  for (const line of kept) if (!dropped.delete(line)) held.texts.push(line.text);
  for (const line of dropped) held.leftOut.push(line.text);
  let header: string[] = [];
  let page = 0;
  for (const line of kept.filter(({ table }) => table)) {
    const rows = line.text.split('\n');
    const own = line.page === page + 1 ? rows.findIndex((row, at) => row !== header[at]) : 0;
    if (own === 0) header = rows;
    else held.leftOut.push(rows.slice(0, own < 0 ? undefined : own).join(' '));
    page = line.page;
  }
}
