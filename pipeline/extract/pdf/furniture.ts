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

/** A file may start at a later page. A number that is further from its page's is one only if it is set off. */
const MAX_OFFSET = 10;

const isSetOff = (text: string, at: number, number: string): boolean =>
  /(?:^|[\t|·•–—-] ?|\b(?:page|seite|página|pagina|p\.|s\.) ?)$/i.test(text.slice(0, at)) ||
  /^ ?[\t|·•–—]/.test(text.slice(at + number.length));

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
      .filter(({ text }) => !/\p{Sc}/u.test(text))
      .map((line) => {
        // Two lines match if they are equal, or differ only in a number that rises by one with each page.
        const text = line.text.replace(/\s+/g, ' ');
        const pageRelative = [...text.matchAll(/\d+/g)]
          .slice(-4)
          .filter(
            ({ 0: n, index: at }) =>
              Number(n) - index <= MAX_OFFSET ||
              isSetOff(
                line.text.replace(/\s+/g, (gap) => gap[0]),
                at,
                n,
              ),
          )
          .map(({ 0: n, index: at }) => `${text.slice(0, at)}#${Number(n) - index}${text.slice(at + n.length)}`);
        // A running head may name each page's own topic, beside such a number.
        const folio = Number(/^\d+(?=\t)|(?<=\t)\d+$/.exec(line.table ? '' : line.text)?.[0]) - index;
        const keys = [text, ...pageRelative, ...(Number.isNaN(folio) ? [] : [`#${folio}`])].map(
          (key) => `${placeOf(line)} ${key}`,
        );
        const isNumber = PAGE_NUMBER.test(text) && !(Number(text) - index > MAX_OFFSET);
        return { line, keys, isNumber: isNumber && (line === sorted[0] || line === sorted.at(-1)) };
      });
  });
  const recurrences = countEach(candidates.flatMap(({ keys }) => keys));
  const enough = pages.length > 4 ? 3 : 2;
  const running = candidates
    .filter(({ keys, isNumber }) => isNumber || keys.some((key) => (recurrences.get(key) ?? 0) >= enough))
    .map(({ line }) => line);
  // The running head of a one-page chapter does not recur. But it is where the others are, and repeats a heading.
  const places = countEach(running.map(placeOf));
  const dropped = new Set(running);
  const lettersOf = ({ text }: Line): string => text.toLowerCase().replace(/\P{L}+/gu, '');
  const headings = pages.map((page) =>
    page.filter(({ size, heading }) => heading > 0 || size > MAX_SIZE * bodySize).map(lettersOf),
  );
  for (const { line } of candidates) {
    const near = [line.page - 2, line.page - 1].flatMap((index) => headings[index] ?? []);
    const isHeading =
      line.heading === 0 && near.some((heading) => heading.length > 3 && lettersOf(line).includes(heading));
    if (isHeading && (places.get(placeOf(line)) ?? 0) >= Math.max(3, pages.length / 3)) dropped.add(line);
  }
  return pages.map((page) => page.filter((line) => !dropped.has(line)));
}
