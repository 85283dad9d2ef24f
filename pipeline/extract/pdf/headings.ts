import { addTo, groupBy } from '../../corpus/group.ts';
import type { Body } from './body.ts';
import { headingCandidates, MAX_LENGTH, MAX_LINES, SECTION_NUMBER } from './heading-model/features.ts';
import { headingsAmong, type Weights } from './heading-model/index.ts';
import type { Line } from './lines.ts';
import type { Paragraph } from './paragraphs.ts';
import type { Bookmark } from './reader.ts';

/** In a file that states its headings, only text this much larger than the body can be another. */
const UNSTATED_SIZE = 1.15;

const sizeOf = ({ first }: Paragraph): number => Math.round(first.size);
/** 0 for "2.", and 2 for "2.4.1". */
const depthOf = ({ text }: Paragraph): number => SECTION_NUMBER.exec(text)?.[0].match(/\.\d/g)?.length ?? 0;

export const keyOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
/** An outline may leave out a heading's number, as in "Appendix A: References", or add one. */
const withoutNumber = (text: string): string =>
  text.replace(/^(?:\p{L}+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]?\s+/u, '');

/** Gives the lines that a page's bookmarks name their level. A running head may have the same words, in smaller type. */
export function markBookmarked(lines: readonly Line[], bookmarks: readonly Bookmark[]): void {
  const places = new Map<string, Line[][]>();
  const keys = lines.map(({ text }) => keyOf(text));
  for (let start = 0; start < lines.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_LINES, lines.length); end++) {
      const run = lines.slice(start, end);
      const text = run.map((line) => line.text).join(' ');
      if (text.length > MAX_LENGTH || run.some(({ table, heading }) => table || heading > 0)) break;
      const key = keys.slice(start, end).join('');
      addTo(places, key, run);
      const rest = withoutNumber(text);
      if (rest !== text) addTo(places, keyOf(rest), run);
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

/**
 * The level of each heading. The file's tags and its outline come first. One that the model finds gets the level
 * that its size has in those, or else that of its rank among the sizes. Within a size, "2.1" is under "2".
 */
export function headingLevels(paragraphs: readonly Paragraph[], body: Body, weights?: Weights): Map<Paragraph, number> {
  const stated = paragraphs.filter(({ first, text }) => first.heading > 0 && text.length <= 2 * MAX_LENGTH);
  const levels = new Map(stated.map((paragraph) => [paragraph, paragraph.first.heading]));
  const bySize = new Map(stated.toReversed().map((paragraph) => [sizeOf(paragraph), paragraph.first.heading]));
  const found = new Set(headingsAmong(headingCandidates(paragraphs, body), weights));
  const least = stated.length > 0 ? UNSTATED_SIZE * body.size : 0;
  const guessed = paragraphs.filter((each) => found.has(each) && !levels.has(each) && each.first.size >= least);
  const largestStated = Math.max(0, ...bySize.keys());
  let level = 0;
  for (const size of [...new Set([...bySize.keys(), ...guessed.map(sizeOf)])].sort((a, b) => b - a)) {
    level = bySize.get(size) ?? (stated.length > 0 && size > largestStated ? 1 : Math.min(level + 1, 6));
    bySize.set(size, level);
  }
  for (const [size, own] of groupBy(guessed, sizeOf)) {
    const top = own.reduce(
      (least, each) => (SECTION_NUMBER.test(each.text) ? Math.min(least, depthOf(each)) : least),
      6,
    );
    for (const paragraph of own)
      levels.set(paragraph, Math.min((bySize.get(size) as number) + Math.max(0, depthOf(paragraph) - top), 6));
  }
  return levels;
}
