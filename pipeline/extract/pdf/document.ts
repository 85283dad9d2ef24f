import type { Converted } from '../../corpus/records/content.ts';
import { withoutFurniture } from './furniture.ts';
import { headingLevels } from './headings.ts';
import { htmlOf } from './html.ts';
import type { Line } from './lines.ts';
import { paragraphsOf } from './paragraphs.ts';

function commonestSize(lines: readonly Line[]): number {
  const characters = new Map<number, number>();
  const prose = lines.filter(({ table, monospace }) => !table && !monospace);
  for (const { size, text } of prose.length >= Math.min(10, lines.length / 2) ? prose : lines) {
    const rounded = Math.round(size * 2) / 2;
    characters.set(rounded, (characters.get(rounded) ?? 0) + text.length);
  }
  return [...characters].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}

/** The document that some pages make, with the largest heading of the first as its title. Null if they are empty. */
export function documentOf(pages: readonly Line[][]): Converted | null {
  const lines = pages.flat();
  if (lines.length === 0) return null;
  const bodySize = commonestSize(lines);
  const paragraphs = paragraphsOf(withoutFurniture(pages, bodySize));
  const levels = headingLevels(paragraphs, bodySize);
  const [largest] = [...levels.keys()]
    .filter(({ first }) => first.page === 1)
    .sort((a, b) => b.first.size - a.first.size);
  return { html: htmlOf(paragraphs, levels), title: largest?.text };
}
