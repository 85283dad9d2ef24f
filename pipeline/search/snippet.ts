import type { Chunk } from '../corpus/records/chunk.ts';
import type { Query } from './query.ts';
import { bestWindow, matchesIn } from './rank.ts';
import { plainOf } from './words/plain.ts';

const CHARACTERS = { all: 240, before: 50 };
const MARK = '**';

/** One line from where a chunk matches best, with the matches marked. */
export function snippetOf(chunk: Chunk, query: Query): string {
  // The heading is shown above it.
  const body = chunk.text.replace(/^(?:#{1,6} .*\n+)+(?=.)/, '');
  const text = plainOf(body)
    .text.replace(/\s+/g, ' ')
    .replace(/\|(?: ?\|)+/g, '|')
    .trim();
  const found = matchesIn(text, chunk.language, query).matches.filter(({ place }) => !query.words[place].isStop);
  const shown = found.filter(({ place }) => query.words[place].isShown);
  const matches = shown.length > 0 ? shown : found;
  const wanted = Math.min(
    text.length - CHARACTERS.all,
    (bestWindow(matches, query).first?.start ?? 0) - CHARACTERS.before,
  );
  /** The next space, if one is near. */
  const edgeAfter = (at: number): number =>
    at + (/^\S{0,15} |^[\udc00-\udfff]/.exec(text.slice(at, at + 16))?.[0].length ?? 0);
  const from = wanted > 0 ? edgeAfter(wanted) : 0;
  const to = Math.min(text.length, edgeAfter(from + CHARACTERS.all));

  const spans: [start: number, end: number][] = [];
  for (const { start, end } of matches.filter(({ start, end }) => start >= from && end <= to)) {
    const last = spans.at(-1);
    if (last && start <= last[1] + 1) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  const marked = spans.map(
    ([start, end], at) => text.slice(spans[at - 1]?.[1] ?? from, start) + MARK + text.slice(start, end) + MARK,
  );
  return `${from > 0 ? '…' : ''}${marked.join('')}${text.slice(spans.at(-1)?.[1] ?? from, to).trimEnd()}${to < text.length ? '…' : ''}`;
}

/** The title and the headings, each once. */
export function pathOf({ title, headings }: Chunk): string {
  return [...new Set([title ?? '', ...headings])].filter(Boolean).join(' > ').replace(/\s+/g, ' ');
}
