import { createRequire } from 'node:module';

interface Parsed {
  /** The line of the longest rule that matches, the earlier of equals, or -1. */
  getMatchingLineNumber(url: string): number;
}

// The package's own declarations describe an ES module, which it is not.
const robotsParser: (url: string, text: string) => Parsed = createRequire(import.meta.url)('robots-parser');

const ORIGIN = 'http://robots.invalid';
/** Paths and patterns are given to robots-parser as a query. As a path, `/a?x=/../b` and `/a?` would be rewritten. */
const AS_QUERY = '/?';
/** The most steps that matching one URL may take at worst: a few tenths of a second. */
const MAX_STEPS = 2 ** 27;

/** A path pattern with `*` and a final `$`, and whether it forbids the URLs that it matches. */
export interface PathRule {
  pattern: string;
  forbids: boolean;
}

/** Says whether rules forbid a URL, given as `pathsOf` spells it. Undefined if none matches. */
export type PathMatcher = (paths: readonly string[]) => boolean | undefined;

const escapeByte = (byte: number): string => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
const BARE = /[\w.~;,:@&=+!()-]/;

/** One spelling for each octet (RFC 9309, 2.2.2). `/` and `?` differ from their escapes, and keep their spelling. */
function canonical(text: string): string {
  return text.replace(/%([0-9a-fA-F]{2})|[^\w.~/?-]/gu, (found, hex?: string) => {
    const character = hex === undefined ? found : String.fromCharCode(Number.parseInt(hex, 16));
    if (BARE.test(character)) return character;
    return hex === undefined ? [...Buffer.from(found)].map(escapeByte).join('') : found.toUpperCase();
  });
}

/** Within a query, `/` and `%2F` are the same. */
function withBareQuery(path: string): string {
  const query = path.indexOf('?');
  return query < 0 ? path : path.slice(0, query) + path.slice(query).replaceAll('%2F', '/');
}

function canonicalPattern(pattern: string): string {
  const end = pattern.endsWith('$') ? '$' : '';
  return withBareQuery((end ? pattern.slice(0, -1) : pattern).split('*').map(canonical).join('*')) + end;
}

/** The spellings of a URL's path and query that rules are matched against. */
export function pathsOf(url: string): string[] {
  const { href, protocol } = new URL(url);
  const path = canonical(href.slice(href.indexOf('/', protocol.length + 2)).split('#', 1)[0]);
  const bare = withBareQuery(path);
  return bare === path ? [path] : [path, bare];
}

/** The longest matching rule decides, the earlier of equals. robots-parser finds it, and we look up what it says. */
export function longestMatch(written: readonly PathRule[]): PathMatcher {
  const rules = written
    .map(({ pattern, forbids }) => ({ pattern: canonicalPattern(pattern), forbids }))
    .sort((a, b) => b.pattern.length - a.pattern.length);
  const group = ['User-agent: *', ...rules.map(({ pattern }) => `Disallow: ${AS_QUERY}${pattern}`)];
  const parsed = robotsParser(`${ORIGIN}/robots.txt`, group.join('\n'));
  const firstRuleLine = 2;
  return (paths) => {
    const lines = paths.map((path) => parsed.getMatchingLineNumber(ORIGIN + AS_QUERY + path));
    return rules[Math.min(...lines.filter((line) => line >= firstRuleLine)) - firstRuleLine]?.forbids;
  };
}

/** The first matching rule decides. Neighbours that say the same are matched as one group. */
export function firstMatch(rules: readonly PathRule[]): PathMatcher {
  const groups: PathRule[][] = [];
  for (const rule of rules) {
    const last = groups.at(-1);
    if (last?.[0].forbids === rule.forbids) last.push(rule);
    else groups.push([rule]);
  }
  const matchers = groups.map(longestMatch);
  return (paths) => matchers.find((matches) => matches(paths) !== undefined)?.(paths);
}

/**
 * Keeps a file full of wildcards from stalling the crawl. Where its rules would take too long for a URL, only those
 * that forbid are asked. If those take too long as well, the URL is forbidden. So such a file never gains us a visit.
 */
export function withinBudget(rules: readonly PathRule[], order: typeof longestMatch): PathMatcher {
  const tiers = [rules, rules.filter(({ forbids }) => forbids)].map((some) => ({
    rules: some,
    stepsPerCharacter: some.reduce((sum, { pattern }) => sum + (pattern.includes('*') ? pattern.length : 0), 0),
    matcher: undefined as PathMatcher | undefined,
  }));
  return (paths) => {
    const tier = tiers.find(({ stepsPerCharacter }) => stepsPerCharacter * paths[0].length <= MAX_STEPS);
    if (!tier) return true;
    tier.matcher ??= order(tier.rules);
    return tier.matcher(paths);
  };
}
