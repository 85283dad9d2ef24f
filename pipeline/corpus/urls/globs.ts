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

/** The parts of a URL that a glob may be matched against. */
function subjects(glob: string, url: string): string[] {
  if (/^https?[:*]|^http\{/i.test(glob)) return [url];
  const pathAndQuery = url.replace(/^file:|^[a-z][a-z0-9+.-]*:\/\/[^/]*/, '');
  const [path] = pathAndQuery.split('?', 1);
  // A slash in the query is no path separator, so `*` must be able to cross it.
  const query = pathAndQuery.slice(path.length).replaceAll('/', '%2F');
  const withQuery = (part: string): string[] => (query === '' ? [part] : [part, part + query]);
  if (!glob.includes('/')) return withQuery(path.replace(/\/$/, '').replace(/^.*\//, '')).map((part) => part || '/');
  // picomatch lets no wildcard match `..`, with which the path of a file far from the corpus begins.
  const bare = path.replace(/^(\/|(\.\.\/)+)/, '');
  return [pathAndQuery, ...withQuery(bare), ...withQuery(`/${bare}`)];
}

/** Gives the first of the globs that matches a URL. Percent-escapes may be written either way. */
export function globMatcher(globs: readonly string[]): (url: string) => string | undefined {
  const matchers = globs.map((glob) => ({ glob, test: picomatch(glob.replace(/[()|]/g, '\\$&'), GLOB_OPTIONS) }));
  const match = (url: string): string | undefined =>
    matchers.find(({ glob, test }) =>
      subjects(glob, url).some((subject) => test(subject) || (subject.includes('%') && test(decoded(subject)))),
    )?.glob;
  // What matches a page matches its routes.
  return (url) => match(url) ?? (routeOf(url) ? match(withoutRoute(url)) : undefined);
}
