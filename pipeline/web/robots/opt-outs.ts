import { type OptOut, type Preferences, parseContentSignal, parseContentUsage } from '../../corpus/records/opt-outs.ts';
import { agentFor, allowedBy, groupsNaming } from './groups.ts';
import { firstMatch, longestMatch, type PathMatcher, type PathRule, pathsOf, withinBudget } from './match.ts';
import type { RobotsFile } from './parse.ts';

/** Tokens that sites block to stay out of training sets. Crawlers for search, or for one user's request, are not here. */
const TRAINING_CRAWLERS = [
  'ai2bot',
  'ai2bot-dolma',
  'anthropic-ai',
  'applebot-extended',
  'bytespider',
  'ccbot',
  'claudebot',
  'cohere-training-data-crawler',
  'deepseekbot',
  'facebookbot',
  'google-extended',
  'gptbot',
  'meta-externalagent',
  'pangubot',
  'webzio-extended',
];

type Check = [optOut: OptOut, applies: PathMatcher];

function crawlerChecks(file: RobotsFile): Check[] {
  // Sites list many crawlers over the same rules, which need matching only once.
  const distinct = new Map<string, Check>();
  for (const crawler of TRAINING_CRAWLERS) {
    const groups = groupsNaming(file, crawler);
    const key = JSON.stringify(groups.flatMap((group) => group.rules));
    if (key === '[]' || distinct.has(key)) continue;
    const allowed = allowedBy(groups);
    distinct.set(key, ['training-crawlers', (paths) => !allowed(paths)]);
  }
  return [...distinct.values()];
}

/** The statement with the longest matching path decides. Among those with one path, a refusal does. */
function statementChecks(lines: readonly string[], parse: (statement: string) => Preferences): Check[] {
  const statements = lines.map((line) => {
    const pattern = /^\/\S*/.exec(line)?.[0] ?? '';
    return { pattern, preferences: parse(line.slice(pattern.length)) };
  });
  const mentioned = new Set(statements.flatMap(({ preferences }) => [...preferences.keys()]));
  return [...mentioned].map((optOut) => {
    const rules = statements
      .map(({ pattern, preferences }) => ({ pattern, forbids: preferences.get(optOut) === true }))
      .sort((a, b) => Number(b.forbids) - Number(a.forbids));
    return [optOut, withinBudget(rules, longestMatch)];
  });
}

function tdmChecks(tdmrep: string): Check[] {
  let entries: unknown;
  try {
    entries = JSON.parse(tdmrep.trim());
  } catch {
    // Many servers answer every path with a page. They do not implement the protocol.
    return [];
  }
  const rules: PathRule[] = [];
  for (const entry of Array.isArray(entries) ? entries : [entries]) {
    const reservation = entry?.['tdm-reservation'];
    if (typeof entry?.location !== 'string' || reservation === undefined) continue;
    rules.push({ pattern: entry.location, forbids: reservation === 1 || reservation === '1' });
  }
  return rules.length > 0 ? [['tdm-reservation', withinBudget(rules, firstMatch)]] : [];
}

/** The sorted opt-outs that a site's robots.txt and `/.well-known/tdmrep.json` state for a URL. */
export function siteOptOuts(
  file: RobotsFile,
  tdmrep: string | null,
  userAgent = 'corpusmill',
): (url: string) => string[] {
  const groups = groupsNaming(file, agentFor(file, userAgent));
  const signals = groups.flatMap((group) => group.signals);
  const usages = groups.flatMap((group) => group.usages);
  const checks = [
    ...crawlerChecks(file),
    ...statementChecks(signals, parseContentSignal),
    ...statementChecks(usages, parseContentUsage),
    ...(tdmrep ? tdmChecks(tdmrep) : []),
  ];
  return (url) => {
    if (checks.length === 0) return [];
    const paths = pathsOf(url);
    return [...new Set(checks.filter(([, applies]) => applies(paths)).map(([optOut]) => optOut))].sort();
  };
}
