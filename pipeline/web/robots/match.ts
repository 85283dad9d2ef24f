import { createRequire } from 'node:module';

interface Matcher {
  isDisallowed(url: string): boolean;
}

// The package's own declarations describe an ES module, which it is not.
const robotsParser: (url: string, text: string) => Matcher = createRequire(import.meta.url)('robots-parser');

const ORIGIN = 'http://robots.invalid';
/** Steps of wildcard matching allowed for one URL: some milliseconds. */
const BUDGET = 4_000_000;
const STEPS_PER_CALL = 2_000;

/** A path pattern with `*` and a final `$`, and what it says of the URLs that it matches. */
export interface PathRule<T> {
  pattern: string;
  value: T;
}

interface Compiled<T> extends PathRule<T> {
  octets: number;
  prefix: string;
  /** The longest literal run after the prefix: a path that lacks it cannot match. */
  needle: string;
  matcher?: Matcher;
}

const escapeByte = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;

/**
 * One spelling for each octet (RFC 9309, 2.2.2): unreserved characters bare and the rest escaped, but for `/` and `?`.
 * `?` is then written `!`, since robots-parser would lose it from a URL whose query is empty.
 */
function canonical(text: string): string {
  return text.replace(/%([0-9a-fA-F]{2})|[^\w.~/-]/gu, (found, hex?: string) => {
    if (found === '?') return '!';
    if (hex === undefined) return [...Buffer.from(found)].map(escapeByte).join('');
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : found.toUpperCase();
  });
}

/** Within a query, `/` and `%2F` are the same. */
function withBareQuery(path: string): string {
  const query = path.indexOf('!');
  return query < 0 ? path : path.slice(0, query) + path.slice(query).replaceAll('%2F', '/');
}

function compile<T>({ pattern: written, value }: PathRule<T>): Compiled<T> {
  const end = written.endsWith('$') ? '$' : '';
  const body = withBareQuery((end ? written.slice(0, -1) : written).split('*').map(canonical).join('*'));
  const pieces = body.split(/\*+/);
  const needle = pieces.slice(1).reduce((longest, piece) => (piece.length > longest.length ? piece : longest), '');
  const octets = body.replace(/%../g, '%').length + end.length;
  return { pattern: pieces.join('*') + end, value, octets, prefix: pieces[0], needle };
}

/** The spellings of a URL's path and query that rules are matched against. */
export function pathsOf(url: string): string[] {
  const { href, protocol } = new URL(url);
  const path = canonical(href.slice(href.indexOf('/', protocol.length + 2)).split('#', 1)[0]);
  const bare = withBareQuery(path);
  return bare === path ? [path] : [path, bare];
}

/**
 * Finds the value of the rule that decides a path: the longest that matches (the earlier of equals) or the first.
 * Once a URL has used up its budget, a rule that might match is taken to match exactly if it `forbids`, so a
 * pathological file can cost its own site pages but never gains it a visit that it refused.
 */
export function pathMatcher<T>(
  rules: readonly PathRule<T>[],
  order: 'longest' | 'first',
  forbids: (value: T) => boolean,
): (paths: readonly string[]) => T | undefined {
  const compiled = rules.map(compile);
  if (order === 'longest') compiled.sort((a, b) => b.octets - a.octets);
  return (paths) => {
    let budget = BUDGET;
    const matches = (rule: Compiled<T>, path: string): boolean => {
      if (!path.startsWith(rule.prefix)) return false;
      if (rule.prefix === rule.pattern) return true;
      if (!path.includes(rule.needle)) return false;
      budget -= STEPS_PER_CALL + rule.pattern.length * path.length;
      if (budget < 0) return forbids(rule.value);
      rule.matcher ??= robotsParser(`${ORIGIN}/robots.txt`, `User-agent: *\nDisallow: ${rule.pattern}`);
      return rule.matcher.isDisallowed(ORIGIN + path);
    };
    for (const rule of compiled) {
      for (const path of paths) if (matches(rule, path)) return rule.value;
    }
    return undefined;
  };
}
