import { addTo } from '../../corpus/group.ts';
import type { Line } from './lines.ts';
import { DOT_LEADER, type Paragraph } from './paragraphs.ts';
import type { Bookmark } from './reader.ts';

/** Text this much larger than the body is a heading. */
const HEADING_SIZE = 1.15;
const MAX_LENGTH = 200;
const MAX_LINES = 3;

const sizeOf = ({ first }: Paragraph): number => Math.round(first.size);

function mayBeHeading({ text, first, isCode, lines }: Paragraph): boolean {
  if (isCode || first.table || lines > MAX_LINES || text.length > MAX_LENGTH || !/\p{L}{2}/u.test(text)) return false;
  // An entry of a table of contents is set like the heading that it leads to.
  return !DOT_LEADER.test(text) && !/\p{L}.*\t\d+$/mu.test(text);
}

const keyOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
/** An outline may leave out a heading's number, as in "Appendix A: References", or add one. */
const withoutNumber = (text: string): string =>
  text.replace(/^(?:\p{L}+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]?\s+/u, '');

/** Gives the lines that a page's bookmarks name their level. A running head may have the same words, in smaller type. */
export function markBookmarked(lines: readonly Line[], bookmarks: readonly Bookmark[]): void {
  const places = new Map<string, Line[][]>();
  for (let start = 0; start < lines.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_LINES, lines.length); end++) {
      const run = lines.slice(start, end);
      const text = run.map((line) => line.text).join(' ');
      if (text.length > MAX_LENGTH || run.some(({ table, heading }) => table || heading > 0)) break;
      for (const key of new Set([text, withoutNumber(text)].map(keyOf))) addTo(places, key, run);
    }
  }
  for (const { title, level } of bookmarks) {
    const runs = [title, withoutNumber(title)].flatMap((text) => (keyOf(text) && places.get(keyOf(text))) || []);
    const rank = (run: Line[]): number =>
      Math.min(...run.map(({ size }) => size)) + Number(run[0].bold) + run.length / 10;
    const [best] = runs.filter((run) => run.every(({ heading }) => heading === 0)).sort((a, b) => rank(b) - rank(a));
    for (const line of best ?? []) Object.assign(line, { heading: level, opensHeading: line === best[0] });
  }
}

/** A short bold line over plain text. */
function isBoldHeading({ text, first, last }: Paragraph, next: Paragraph | undefined): boolean {
  const isCaption = next?.first.table !== undefined || /^\p{L}+\.? [A-Z]?[\d.-]+[.:–—]/u.test(text);
  return (
    first.bold &&
    last.bold &&
    text.length < 100 &&
    !/[.,;:]$|\t.*\t/.test(text) &&
    next !== undefined &&
    !next.last.bold &&
    !isCaption
  );
}

/**
 * The level of each heading. The file's tags and its outline come first. Other large text gets the level that its size
 * has in those, or else that of its rank among the sizes.
 */
export function headingLevels(paragraphs: readonly Paragraph[], bodySize: number): Map<Paragraph, number> {
  const stated = paragraphs.filter(({ first, text }) => first.heading > 0 && text.length <= 2 * MAX_LENGTH);
  const levels = new Map(stated.map((paragraph) => [paragraph, paragraph.first.heading]));
  const bySize = new Map(stated.toReversed().map((paragraph) => [sizeOf(paragraph), paragraph.first.heading]));
  const guessed = paragraphs.filter((paragraph, at) => {
    const { size } = paragraph.first;
    if (levels.has(paragraph) || !mayBeHeading(paragraph)) return false;
    return (
      size >= HEADING_SIZE * bodySize ||
      (stated.length === 0 && size > 0.95 * bodySize && isBoldHeading(paragraph, paragraphs[at + 1]))
    );
  });
  const largestStated = Math.max(0, ...bySize.keys());
  let level = 0;
  for (const size of [...new Set([...bySize.keys(), ...guessed.map(sizeOf)])].sort((a, b) => b - a)) {
    level = bySize.get(size) ?? (stated.length > 0 && size > largestStated ? 1 : Math.min(level + 1, 6));
    bySize.set(size, level);
  }
  for (const paragraph of guessed) levels.set(paragraph, bySize.get(sizeOf(paragraph)) as number);
  return levels;
}
