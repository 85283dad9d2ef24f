import { productToken } from '../../corpus/parsing/product-token.ts';
import { longestMatch, withinBudget } from './match.ts';
import type { Group, RobotsFile } from './parse.ts';

export function groupsNaming(file: RobotsFile, agent: string): Group[] {
  return file.groups.filter((group) => group.agents.has(agent));
}

/** Whose groups the sender of this User-Agent header obeys: its own if the file names it, or else those of `*`. */
export function agentFor(file: RobotsFile, userAgent: string): string {
  const token = productToken(userAgent);
  return token && groupsNaming(file, token).length > 0 ? token : '*';
}

/** Whether the merged rules of these groups allow a URL, given as `pathsOf` spells it. */
export function allowedBy(groups: readonly Group[]): (paths: readonly string[]) => boolean {
  const rules = groups
    .flatMap((group) => group.rules)
    .sort((a, b) => Number(b.allow) - Number(a.allow))
    // "Disallow: private" is not valid, but what its author wants is plain.
    .map(({ allow, pattern }) => ({
      pattern: allow || /^[/*]/.test(pattern) ? pattern : `/${pattern}`,
      forbids: !allow,
    }));
  const isForbidden = withinBudget(rules, longestMatch);
  return (paths) => paths[0] === '/robots.txt' || !isForbidden(paths);
}
