import { pathMatcher } from './match.ts';
import type { Group, RobotsFile } from './parse.ts';

export function groupsNaming(file: RobotsFile, agent: string): Group[] {
  return file.groups.filter((group) => group.agents.has(agent));
}

/** Whether the merged rules of these groups allow a URL, given as `pathsOf` spells it. */
export function allowedBy(groups: readonly Group[]): (paths: readonly string[]) => boolean {
  const rules = groups
    .flatMap((group) => group.rules)
    .sort((a, b) => Number(b.allow) - Number(a.allow))
    // "Disallow: private" is not valid, but what its author wants is plain.
    .map(({ allow, pattern }) => ({ pattern: allow || /^[/*]/.test(pattern) ? pattern : `/${pattern}`, value: allow }));
  const decide = pathMatcher(rules, 'longest', (allow) => !allow);
  return (paths) => paths[0] === '/robots.txt' || (decide(paths) ?? true);
}
