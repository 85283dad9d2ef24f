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
/** Text this much smaller is not the body's. */
const SMALL = 0.93;

/** Shares of a page's height, from its top or its foot: where only a margin can be, and where one may be. */
const MARGIN = 0.08;
const WIDE_MARGIN = 0.17;
/** In font sizes: a gap that is wider than one between paragraphs. */
const WIDE_GAP = 2.4;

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

/**
 * Whether a line is where no text of the body would be. Without a page number, that it recurs is no proof: so do a
 * warning, and the header of a table. `page` is sorted from the top down.
 */
function isInMargin(line: Line, page: readonly Line[], edges: ReadonlySet<Line>, bodySize: number): boolean {
  if (line.isStamp) return true;
  const isHead = line.y < line.pageHeight / 2;
  const depth = (isHead ? line.y : line.pageHeight - line.y) / line.pageHeight;
  if (line.table) return !isHead && depth < MARGIN;
  const inner = isHead
    ? page.find((each) => each.y > line.y && !edges.has(each))
    : page.findLast((each) => each.y < line.y && !edges.has(each));
  const gap = inner
    ? Math.abs((inner.table && !isHead ? inner.bottom : inner.y) - line.y) / line.size
    : Number.POSITIVE_INFINITY;
  const columns = (each: Line): number => each.table?.rows[0].length ?? each.text.split('\t').length;
  const headsColumns = isHead && inner && columns(line) > 1 && columns(inner) === columns(line) && gap < WIDE_GAP;
  if (headsColumns || depth > WIDE_MARGIN) return false;
  if (depth < MARGIN || line.size < SMALL * bodySize || !/[\p{L}\p{N}]/u.test(line.text)) return true;
  return gap > WIDE_GAP && !line.bold && !/\p{Ll}{2}[.!?:]$/u.test(line.text);
}

function countEach(keys: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

const placeOf = (line: Line): string => `${Math.round(line.y)} ${Math.round(line.size)}`;

/** What gaps and bars divide a line into, each with its place. The page's number, or a range from it, is left out. */
const partsOf = (line: Line): string[] =>
  line.text
    .split(/\s*[\t|]\s*/)
    .filter((part) => part !== '' && Number(/^(\d+)(?:[-–]\d+)?$/.exec(part)?.[1]) !== line.page)
    .map((part) => `${placeOf(line)} ${part}`);

/** Drops running headers, running footers and page numbers. */
export function withoutFurniture(pages: readonly Line[][], bodySize: number): Line[][] {
  const candidates = pages.flatMap((page, index) => {
    const sorted = page.filter(({ aside }) => aside !== 'sideways').sort((a, b) => a.y - b.y);
    // A blank page has its running head too. But a page's only line is no evidence for others.
    const isAlone = sorted.length === 1;
    const edges = new Set(isAlone ? sorted : [...edgeLines(sorted), ...edgeLines(sorted.toReversed())]);
    return [...edges, ...page.filter(({ isStamp }) => isStamp)]
      .filter((line) => line.size <= MAX_SIZE * bodySize && (line.table?.rows.length ?? 0) <= MAX_LINES)
      .filter(({ text }) => !/\p{Sc}/u.test(text))
      .map((line) => {
        // Two lines match if they are equal, or differ only in a number that rises by one with each page.
        const text = line.text.replace(/\s+/g, ' ');
        const isMargin = isInMargin(line, sorted, edges, bodySize);
        // In the body, a number that rises with the pages counts steps or questions.
        const isNearEdge =
          Math.min(line.y, line.pageHeight - line.y) < WIDE_MARGIN * line.pageHeight ||
          line.size < SMALL * bodySize ||
          PAGE_NUMBER.test(text);
        const tabbed = line.text.replace(/\s+/g, (gap) => gap[0]);
        const pageRelative = [...text.matchAll(/\d+/g)]
          .slice(-4)
          .filter(
            ({ 0: n, index: at }) =>
              (isMargin && Number(n) - index <= MAX_OFFSET) || (isNearEdge && isSetOff(tabbed, at, n)),
          )
          .map(({ 0: n, index: at }) => `${text.slice(0, at)}#${Number(n) - index}${text.slice(at + n.length)}`);
        // A running head may name each page's own topic, beside such a number.
        const folio = Number(/^\d+(?=\t)|(?<=\t)\d+$/.exec(line.table || !isNearEdge ? '' : line.text)?.[0]) - index;
        const keys = [...(isMargin ? [text] : []), ...pageRelative, ...(Number.isNaN(folio) ? [] : [`#${folio}`])].map(
          (key) => `${placeOf(line)} ${key}`,
        );
        const isNumber = PAGE_NUMBER.test(text) && !(Number(text) - index > MAX_OFFSET);
        return {
          line,
          keys,
          isAlone,
          isNumber: isNumber && !isAlone && (line === sorted[0] || line === sorted.at(-1)),
        };
      });
  });
  const recurrences = countEach(candidates.flatMap(({ keys, isAlone }) => (isAlone ? [] : keys)));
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
  const parts = new Set(running.flatMap(partsOf));
  for (const { line, isAlone } of candidates) {
    if (isAlone) continue;
    // A first page's footer may be put together from those of the left and the right pages.
    const own = partsOf(line);
    if (own.length > 1 && own.every((part) => parts.has(part))) dropped.add(line);
    const near = [line.page - 2, line.page - 1].flatMap((index) => headings[index] ?? []);
    const isHeading =
      line.heading === 0 && near.some((heading) => heading.length > 3 && lettersOf(line).includes(heading));
    if (isHeading && (places.get(placeOf(line)) ?? 0) >= Math.max(3, pages.length / 3)) dropped.add(line);
  }
  return pages.map((page) => page.filter((line) => !dropped.has(line)));
}
