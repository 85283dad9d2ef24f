export const indentOf = (line: string): number => line.search(/\S|$/);

/** Without the indentation that all lines share, and without empty lines at either end. */
export function dedented(lines: string[]): string[] {
  const own = lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1);
  const least = own.reduce((most, line) => (line ? Math.min(most, indentOf(line)) : most), Number.POSITIVE_INFINITY);
  return own.map((line) => line.slice(least));
}

/** The first line from `start` on that fails the test. */
export function endOf(lines: string[], start: number, belongs: (line: string) => boolean): number {
  let end = start;
  while (end < lines.length && belongs(lines[end])) end++;
  return end;
}

export const isIndented = (line: string): boolean => line === '' || line[0] === ' ';

/** What follows a marker of this width, with the indented lines below it, and the line after those. */
export function itemAt(lines: string[], at: number, width: number): { body: string[]; end: number } {
  const end = endOf(lines, at + 1, isIndented);
  const rest = lines.slice(at + 1, end);
  const least = rest.reduce((most, line) => (line ? Math.min(most, indentOf(line)) : most), width);
  return { body: [lines[at].slice(width), ...rest.map((line) => line.slice(least))], end };
}

/** The same where the lines below need not line up with the text after the marker. */
export function hangingAt(lines: string[], at: number, width: number): { body: string[]; end: number } {
  const end = endOf(lines, at + 1, isIndented);
  const gap = lines[at + 1] === '' ? [''] : [];
  return { body: [lines[at].slice(width).trim(), ...gap, ...dedented(lines.slice(at + 1, end))], end };
}

/** Tabs stop at every eighth column. */
export function linesOf(source: string): string[] {
  return source.split('\n').map((line) => {
    const [first, ...others] = line.replace(/[\v\f]/g, ' ').split('\t');
    return others.reduce((done, part) => done + ' '.repeat(8 - (done.length % 8)) + part, first).trimEnd();
  });
}
