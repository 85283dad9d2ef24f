import picomatch from 'picomatch';
import { routeOf, withoutRoute } from './routes.ts';

// In a URL these are ordinary characters, so only `*`, `?`, `[…]` and `{a,b}` keep a meaning.
const GLOB_OPTIONS: picomatch.PicomatchOptions = { dot: true, noextglob: true, nonegate: true, windows: false };

function decoded(text: string): string {
  try {
    return decodeURI(text);
  } catch {
    return text;
  }
}

/** What a glob is matched against: the whole URL, its path, or the last name in that. */
type Kind = 'url' | 'path' | 'name';

export function kindOf(glob: string): Kind {
  if (/^https?[:*]|^http\{/i.test(glob)) return 'url';
  return glob.includes('/') ? 'path' : 'name';
}

function subjects(kind: Kind, url: string): string[] {
  if (kind === 'url') return [url];
  const pathAndQuery = url.replace(/^file:|^[a-z][a-z0-9+.-]*:\/\/[^/]*/, '');
  const [path] = pathAndQuery.split('?', 1);
  // A slash in the query is no path separator, so `*` must be able to cross it.
  const query = pathAndQuery.slice(path.length).replaceAll('/', '%2F');
  const withQuery = (part: string): string[] => (query === '' ? [part] : [part, part + query]);
  if (kind === 'name') return withQuery(path.replace(/\/$/, '').replace(/^.*\//, '')).map((part) => part || '/');
  // picomatch lets no wildcard match `..`, with which the path of a file far from the corpus begins.
  const bare = path.replace(/^(\/|(\.\.\/)+)/, '');
  return [pathAndQuery, ...withQuery(bare), ...withQuery(`/${bare}`)];
}

/** Words that stand whole in all that a glob matches. It may miss some. */
function wordsNeededBy(glob: string): string[] {
  const plain = glob
    // What follows on a rarer sign is not looked into.
    .replace(/.?[\\"[+^$!()|].*/s, '*')
    // As in `http*://{,*.}example.com`, each choice leaves off at the end of a word.
    .replace(/(?<=[./])\{(?:[\w*-]+\.)?(?:,(?:[\w*-]+\.)?)+\}/g, '*.')
    .replace(/\{[^{}]*\}/g, '*')
    .replace(/[{}].*/s, '*');
  return plain.split(/[/.:=&]/).filter((word) => /^[\w-]+$/.test(word));
}

/** Finds the globs that match a URL. Each is filed under its rarest word, and only compiled once a URL has that word. */
export class GlobIndex {
  readonly #globs: readonly string[];
  readonly #tests: ((subject: string) => boolean)[];
  /** For each kind, the positions of the globs by their word. Those without one are under the empty word. */
  readonly #filed = new Map<Kind, Map<string, number[]>>();

  constructor(globs: readonly string[]) {
    this.#globs = globs;
    this.#tests = new Array(globs.length);
    const words = globs.map(wordsNeededBy);
    const counts = new Map<string, number>();
    for (const own of words) for (const word of own) counts.set(word, (counts.get(word) ?? 0) + 1);
    const rarer = (a: string, b: string): string =>
      (counts.get(b) as number) < (counts.get(a) ?? Number.POSITIVE_INFINITY) ? b : a;
    for (const [at, glob] of globs.entries()) {
      const [kind, word] = [kindOf(glob), words[at].reduce(rarer, '')];
      const byWord = this.#filed.get(kind) ?? new Map<string, number[]>();
      this.#filed.set(kind, byWord);
      if (!byWord.get(word)?.push(at)) byWord.set(word, [at]);
    }
  }

  /** Their positions, in order. What matches a page matches its routes, and comes after what matches only those. */
  matches(url: string): number[] {
    if (this.#filed.size === 0) return [];
    return routeOf(url) ? [...this.#matchesOf(url), ...this.#matchesOf(withoutRoute(url))] : this.#matchesOf(url);
  }

  #matchesOf(url: string): number[] {
    const found: number[] = [];
    for (const [kind, byWord] of this.#filed) {
      const texts = [...new Set(subjects(kind, url).flatMap((own) => (own.includes('%') ? [own, decoded(own)] : own)))];
      for (const word of new Set(['', ...texts.join('/').split(/[^\w-]+/)])) {
        for (const at of byWord.get(word) ?? []) {
          this.#tests[at] ??= picomatch(this.#globs[at].replace(/[()|]/g, '\\$&'), GLOB_OPTIONS);
          if (texts.some((text) => this.#tests[at](text))) found.push(at);
        }
      }
    }
    return found.sort((a, b) => a - b);
  }
}

const indexes = new WeakMap<readonly string[], GlobIndex>();

/** Gives the first of the globs that matches a URL. Percent-escapes may be written either way. */
export function globMatcher(globs: readonly string[]): (url: string) => string | undefined {
  return (url) => {
    if (!indexes.has(globs)) indexes.set(globs, new GlobIndex(globs));
    const [first] = (indexes.get(globs) as GlobIndex).matches(url);
    return first === undefined ? undefined : globs[first];
  };
}
