import { distance } from 'fastest-levenshtein';

/** Whether a letter is doubled says little of the name that was meant. */
const withoutDoubles = (word: string): string => word.replace(/(.)\1/g, '$1');

/** Edits count against a name. Slips are rare in the first letters, so a shared start counts for it, as does a shared word. */
function unlikeness(typed: string, name: string): number {
  const [ours, theirs] = [typed, name].map(withoutDoubles);
  let start = 0;
  while (start < 4 && start < theirs.length && ours[start] === theirs[start]) start++;
  const sharesWord = typed.length > 2 && (name.split('-').includes(typed) || typed.split('-').includes(name));
  return Math.min(distance(ours, theirs) - 0.75 * start, sharesWord ? 1 : Number.POSITIVE_INFINITY);
}

export function nearestName(wrong: string, names: readonly string[]): string {
  const typed = wrong.toLowerCase();
  return names.reduce((best, name) => (unlikeness(typed, name) < unlikeness(typed, best) ? name : best));
}

/** The sentence that offers the right name for a wrong one. It is empty if no name is near. */
export function suggestion(wrong: string, names: readonly string[], prefix = ''): string {
  const nearest = nearestName(wrong, names);
  return unlikeness(wrong.toLowerCase(), nearest) <= Math.min(2, nearest.length / 3)
    ? ` Did you mean ${prefix}${nearest}?`
    : '';
}
