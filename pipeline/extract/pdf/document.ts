import type { Converted } from '../../corpus/records/content.ts';
import type { HeldText } from '../../corpus/records/coverage.ts';
import { bodyOf } from './body.ts';
import { withoutFurniture } from './furniture.ts';
import { headingLevels } from './headings.ts';
import { releaseFurniture } from './held.ts';
import { htmlOf } from './html.ts';
import type { Line } from './lines.ts';
import { paragraphsOf } from './paragraphs.ts';

/** The document that some pages make, with the largest heading of the first as its title. Null if they are empty. */
export function documentOf(pages: readonly Line[][], held?: HeldText): Converted | null {
  const lines = pages.flat();
  if (lines.length === 0) return null;
  const body = bodyOf(lines);
  const kept = withoutFurniture(pages, body.size);
  if (held) releaseFurniture(held, lines, kept.flat());
  const paragraphs = paragraphsOf(kept, body.size);
  const levels = headingLevels(paragraphs, body);
  const [largest] = [...levels.keys()]
    .filter(({ first }) => first.page === 1)
    .sort((a, b) => b.first.size - a.first.size);
  return { html: htmlOf(paragraphs, levels), title: largest?.text, held };
}
