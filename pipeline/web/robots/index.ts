import { agentFor, allowedBy, groupsNaming } from './groups.ts';
import { pathsOf } from './match.ts';
import type { Group, RobotsFile } from './parse.ts';

export { parseRobots, type RobotsFile } from './parse.ts';

export interface RobotsRules {
  /** Takes an absolute http or https URL, and looks at its path and query alone. */
  allows(url: string): boolean;
  /** In seconds. */
  crawlDelay: number | null;
}

function slowestDelay(groups: readonly Group[], agent: string): number | null {
  const delays = groups.flatMap(({ delays }) => delays.get(agent) ?? [...delays.values()]);
  return delays.length > 0 ? delays.reduce((a, b) => Math.max(a, b)) : null;
}

/** The rules for the crawler that sends this User-Agent header. */
export function rulesFor(file: RobotsFile, userAgent: string): RobotsRules {
  const agent = agentFor(file, userAgent);
  const groups = groupsNaming(file, agent);
  const allowed = allowedBy(groups);
  const hasRules = groups.some((group) => group.rules.length > 0);
  return { allows: (url) => !hasRules || allowed(pathsOf(url)), crawlDelay: slowestDelay(groups, agent) };
}
