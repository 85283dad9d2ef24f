// What a PDF holds, less what is left out on proof, for the check in `check/file.ts`.

import type { Tally } from '../../corpus/records/coverage.ts';
import { tally } from '../check/file.ts';
import type { Line } from './lines.ts';
import type { Margins } from './margin-numbers.ts';
import type { Word } from './sheet.ts';

/** Counts a page's words, once its watermarks and overprints are gone. The numbers in its `margins` count lines. */
export function holdWords(held: Tally, words: readonly Word[], margins: Margins): void {
  const isLineNumber = ({ text, right, size }: Word): boolean =>
    margins.some((margin) => Math.abs(margin - right) < 2 * size) && /^\d+$/.test(text);
  tally(words.map((word) => (isLineNumber(word) ? '' : word.text)).join(' '), held);
}

/** Takes out the running heads, which are the lines that were not kept, and the header that a table repeats on its next page. */
export function releaseFurniture(held: Tally, lines: readonly Line[], kept: readonly Line[]): void {
  const dropped = new Set(lines);
  // A line that was kept in another form still counts.
  for (const line of kept) if (!dropped.delete(line)) tally(line.text, held);
  for (const line of dropped) tally(line.text, held, -1);
  let header: string[] = [];
  let page = 0;
  for (const line of kept.filter(({ table }) => table)) {
    const rows = line.text.split('\n');
    const own = line.page === page + 1 ? rows.findIndex((row, at) => row !== header[at]) : 0;
    if (own === 0) header = rows;
    else tally(rows.slice(0, own < 0 ? undefined : own).join(' '), held, -1);
    page = line.page;
  }
}
