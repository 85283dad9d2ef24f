import { addTo } from '../corpus/group.ts';
import type { Signpost } from '../corpus/records/signpost.ts';

function placesOf(lines: string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [at, line] of lines.entries()) addTo(places, line, at);
  return places;
}

/** The signposts of a Markdown text after an edit. If lines came or went, only those stay whose own line is found again. */
export function movedSignposts(signposts: Signpost[], before: string, after: string): Signpost[] {
  if (signposts.length === 0 || before === after) return signposts;
  const [old, now] = [before.split('\n'), after.split('\n')];
  if (old.length === now.length) return signposts;
  const found = placesOf(now);
  const moved = new Map<number, number>();
  for (const [line, places] of placesOf(old)) {
    const own = found.get(line);
    if (own?.length === places.length) for (const [nth, at] of places.entries()) moved.set(at, own[nth]);
  }
  return signposts
    .flatMap((signpost) => (moved.has(signpost.line) ? { ...signpost, line: moved.get(signpost.line) as number } : []))
    .sort((a, b) => a.line - b.line);
}
