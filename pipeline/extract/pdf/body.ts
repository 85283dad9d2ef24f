import type { Line } from './lines.ts';

/** How most of a document's text is set. */
export type Body = Pick<Line, 'size' | 'font' | 'colour' | 'bold'>;

/** Notes and tables may outweigh the text. So a larger size is the body's if it has this share of the prose, and this many characters. */
const MIN_SHARE = 0.25;
const MIN_CHARACTERS = 300;

/** How many characters have each value, the commonest first. */
function tally<T>(lines: readonly Line[], valueIn: (line: Line) => T): [value: T, characters: number][] {
  const characters = new Map<T, number>();
  for (const line of lines) {
    const value = valueIn(line);
    characters.set(value, (characters.get(value) ?? 0) + line.text.length);
  }
  return [...characters].sort((a, b) => b[1] - a[1]);
}

const sizeOf = ({ size }: Line): number => Math.round(size * 2) / 2;

/** `lines` must not be empty. */
export function bodyOf(lines: readonly Line[]): Body {
  const prose = lines.filter(({ table, monospace, aside }) => !table && !monospace && !aside);
  const least = Math.max(MIN_CHARACTERS, MIN_SHARE * prose.reduce((sum, { text }) => sum + text.length, 0));
  const sizes = tally(prose, sizeOf).flatMap(([size, characters]) => (characters >= least ? size : []));
  const size = Math.max(tally(lines, sizeOf)[0][0], ...sizes);
  const sized = prose.filter((line) => sizeOf(line) === size);
  // That size may be a table's, which has no font.
  const own = sized.length > 0 ? sized : prose;
  const commonest = <T>(valueIn: (line: Line) => T): T | undefined => tally(own, valueIn)[0]?.[0];
  return {
    size,
    font: commonest(({ font }) => font) ?? '',
    colour: commonest(({ colour }) => colour) ?? 0,
    // Where all else is a table, the little prose may be its heading.
    bold: sizes.includes(size) && commonest(({ bold }) => bold) === true,
  };
}
