import type { Line } from './lines.ts';

const PAGE_NUMBER = new RegExp(
  String.raw`^[-–—[( ]*(?:(?:page|seite|página|pagina|p\.) ?)?(?:\d{1,4}|x{0,3}(?:ix|iv|v?i{0,3}))` +
    String.raw`(?: ?(?:\/|of|von|de|sur|di) ?\d{1,4})?[-–—\]) ]*$`,
  'i',
);
/** A header or footer has at most this many lines, and a gap of this many font sizes between it and the body. */
const MAX_LINES = 3;
const GAP = 1.7;
/** Text this much larger than the body is a heading, however often it recurs. */
const MAX_SIZE = 1.15;

/** The lines that stand apart at one edge of a page, given its lines from that edge inwards. */
function edgeLines(lines: readonly Line[]): Line[] {
  for (let count = 1; count <= MAX_LINES && count < lines.length; count++) {
    const last = lines[count - 1];
    if (Math.abs(lines[count].y - last.y) > GAP * last.size) return lines.slice(0, count);
  }
  return [];
}

function countEach(keys: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

const placeOf = (line: Line): string => `${Math.round(line.y)} ${Math.round(line.size)}`;

/** Drops running headers, running footers and page numbers. */
export function withoutFurniture(pages: readonly Line[][], bodySize: number): Line[][] {
  const candidates = pages.flatMap((page, index) => {
    const sorted = page.toSorted((a, b) => a.y - b.y);
    const edges = new Set([...edgeLines(sorted), ...edgeLines(sorted.toReversed())]);
    return [...edges]
      .filter((line) => line.size <= MAX_SIZE * bodySize && (line.table?.rows.length ?? 0) <= MAX_LINES)
      .map((line) => {
        // Two lines match if they are equal, or differ only in a number that rises by one with each page.
        const text = line.text.replace(/\s+/g, ' ');
        const pageRelative = [...text.matchAll(/\d+/g)]
          .slice(-4)
          .map(({ 0: n, index: at }) => `${text.slice(0, at)}#${Number(n) - index}${text.slice(at + n.length)}`);
        // A running head may name each page's own topic, beside such a number.
        const folio = Number(/^\d+(?=\t)|(?<=\t)\d+$/.exec(line.table ? '' : line.text)?.[0]) - index;
        const keys = [text, ...pageRelative, ...(Number.isNaN(folio) ? [] : [`#${folio}`])].map(
          (key) => `${placeOf(line)} ${key}`,
        );
        return { line, keys, isNumber: PAGE_NUMBER.test(text) && (line === sorted[0] || line === sorted.at(-1)) };
      });
  });
  const recurrences = countEach(candidates.flatMap(({ keys }) => keys));
  const enough = pages.length > 4 ? 3 : 2;
  const running = candidates
    .filter(({ keys, isNumber }) => isNumber || keys.some((key) => (recurrences.get(key) ?? 0) >= enough))
    .map(({ line }) => line);
  // If many pages have a header or footer at one position, the other pages' lines there are dropped too. They may not
  // recur, as with the title of a one-page chapter.
  const places = countEach(running.map(placeOf));
  const dropped = new Set(running);
  for (const { line } of candidates) {
    if (!line.table && (places.get(placeOf(line)) ?? 0) >= Math.max(3, pages.length / 3)) dropped.add(line);
  }
  return pages.map((page) => page.filter((line) => !dropped.has(line)));
}
