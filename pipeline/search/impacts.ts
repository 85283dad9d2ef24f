import type { Chunk } from '../corpus/records/chunk.ts';
import type { Plain } from './words/plain.ts';
import { eachTerm } from './words/terms.ts';

// How much a term counts in a chunk: BM25 over two fields, the text and the headings above it.
//
// FTS5 could rank by BM25 itself, but must then look up the length of every chunk that matches. So each term's impact
// is worked out when a chunk is indexed, and rounded to one of a few levels. A chunk is a row for each level, and the
// level is part of the rowid. A query then needs nothing but the rowids of its terms.

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.6;
/** What a term in the title or a heading counts for, against one in the text. */
const HEAD_COUNT = 1.5;
/** In words. The corpus's own mean would change every chunk's rows each night. */
const USUAL_LENGTH = 160;
/** What a chunk loses if it is nothing but links, as a table of contents is. */
const LINKS_COST = 0.5;

export const LEVELS = 8;
const MOST_IMPACT = SATURATION + 1;

/** BM25's factor for a term that occurs so often, in a text of so many times the usual length. */
export function saturated(count: number, relativeLength: number, headCount = 0): number {
  const weighted = count / (1 - LENGTH_EFFECT + LENGTH_EFFECT * relativeLength) + HEAD_COUNT * headCount;
  return (weighted * MOST_IMPACT) / (weighted + SATURATION);
}

export const impactOf = (count: number, words: number, isInHead: boolean): number =>
  saturated(count, words / USUAL_LENGTH, Number(isInHead));

export const worthOf = ({ linked }: Plain): number => 1 - LINKS_COST * linked;

export const impactAt = (level: number): number => ((level + 0.5) * MOST_IMPACT) / LEVELS;

export const headOf = ({ title, headings }: Pick<Chunk, 'title' | 'headings'>): string =>
  [title ?? '', ...headings].join('\n');

/** For each level, the terms of a chunk that have it, with spaces between them. */
export function termsByLevel(chunk: Chunk, plain: Plain): string[] {
  const counts = new Map<string, number>();
  const words = eachTerm(plain.text, chunk.language, ({ term, unaccented }) => {
    counts.set(term, (counts.get(term) ?? 0) + 1);
    if (unaccented) counts.set(unaccented, (counts.get(unaccented) ?? 0) + 1);
  });
  const inHead = new Set<string>();
  eachTerm(headOf(chunk), chunk.language, ({ term, unaccented }) => inHead.add(term).add(unaccented ?? term));
  for (const term of inHead) if (!counts.has(term)) counts.set(term, 0);

  const levels = Array.from({ length: LEVELS }, (): string[] => []);
  const scale = (worthOf(plain) * LEVELS) / MOST_IMPACT;
  counts.forEach((count, term) => {
    levels[Math.floor(impactOf(count, words, inHead.has(term)) * scale)].push(term);
  });
  return levels.map((terms) => terms.join(' '));
}
