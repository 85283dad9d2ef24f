import { boxAround, middleOf, overlapOf, type Word } from './sheet.ts';

const MIN_NUMBERS = 4;

/** Whether these numbers, one below another, count lines, and not the items of a list or the rows of a table. */
function countsLines(numbers: Word[], words: readonly Word[], isKnownMargin: boolean): boolean {
  const values = numbers.map(({ text }) => Number(text));
  const step = values[1] - values[0];
  const even = values.filter((value, at) => at > 0 && value - values[at - 1] === step).length;
  if (![1, 5, 10].includes(step) || even < 0.9 * (numbers.length - 1)) return false;
  const margin = boxAround(numbers);
  const own = new Set(numbers);
  const beside = words.filter((word) => !own.has(word) && word.bottom > margin.top && word.top < margin.bottom);
  if (beside.some((word) => overlapOf(word, margin) > 0)) return false;
  if (isKnownMargin) return true;
  // These are years, unless a whole page has them.
  if (numbers.length < MIN_NUMBERS || (values[0] > 1000 && values[0] < 2100 && numbers.length < 20)) return false;

  const isAtRight = beside.every(({ right }) => right <= margin.left);
  const lines = numbers.map((number) =>
    beside
      .filter((word) => Math.abs(middleOf(word) - middleOf(number)) < 0.6 * word.size)
      .filter((word) => isAtRight || word.left > margin.left)
      .sort((a, b) => a.left - b.left),
  );
  // Line numbers also stand beside empty lines, and beside lines that go on with a sentence.
  const isProse = (line: Word[]): boolean =>
    line.slice(1, 5).every((word, at) => word.left - line[at].right < 1.5 * word.size);
  const wordy = lines.filter((line) => line.length > 4 && isProse(line));
  const edge = Math.max(...wordy.map((line) => line[line.length - 1].right));
  const isFull = (line: Word[]): boolean => edge - line[line.length - 1].right < 0.15 * (edge - line[0].left);
  const runsOn = (line: Word[]): boolean =>
    /^\p{Ll}/u.test(line[0].text) || (isFull(line) && !/[.;:!?]$/.test(line[line.length - 1].text));
  const signs = lines.filter(({ length }) => length === 0).length + wordy.filter(runsOn).length;
  return (
    wordy.length >= Math.min(3, lines.length / 2) &&
    wordy.filter(isFull).length >= wordy.length / 3 &&
    signs >= lines.length / 4
  );
}

/** Where the pages of a file so far have had line numbers: the right edges. */
export type Margins = number[];

/** Drops the line numbers that manuscripts, bills and court papers have in their margin. It adds to `margins`. */
export function withoutMarginNumbers(words: readonly Word[], margins: Margins): readonly Word[] {
  const columns: Word[][] = [];
  for (const word of words.filter(({ text }) => /^\d{1,5}$/.test(text)).sort((a, b) => a.left - b.left)) {
    const column = columns.at(-1);
    if (column && word.left < column[0].right + word.size / 2) column.push(word);
    else columns.push([word]);
  }
  const dropped = new Set<Word>();
  for (const column of columns.filter(({ length }) => length > 1)) {
    const { right } = column.sort((a, b) => a.top - b.top)[column.length - 1];
    const isKnown = margins.some((margin) => Math.abs(margin - right) < 1);
    if (!countsLines(column, words, isKnown)) continue;
    if (!isKnown) margins.push(right);
    for (const word of column) dropped.add(word);
  }
  return dropped.size === 0 ? words : words.filter((word) => !dropped.has(word));
}
