export interface Rule {
  allow: boolean;
  pattern: string;
}

export interface Group {
  /** Lower-case product tokens, or `*`. */
  agents: Set<string>;
  rules: Rule[];
  /** Seconds, for each agent: sites stack agents with different delays over one list of rules. */
  delays: Map<string, number>;
  /** The values of the group's `Content-Signal` and `Content-Usage` lines. */
  signals: string[];
  usages: string[];
}

export interface RobotsFile {
  groups: Group[];
  sitemaps: string[];
}

const BROWSER_PRODUCTS = /^(mozilla|applewebkit|chrome|headlesschrome|safari|gecko|firefox|version|mobile|edg)$/;

function leadingToken(value: string): string {
  return /^(\*(?!\S)|[\w.-]*)/.exec(value.toLowerCase())?.[0] ?? '';
}

/** The name that robots.txt knows a crawler by, also when its User-Agent header poses as a browser's. */
export function productToken(userAgent: string): string {
  const header = userAgent.trim();
  const first = leadingToken(header);
  if (first !== 'mozilla') return first;
  const compatible = /compatible;\s*([\w.-]+)/i.exec(header)?.[1];
  if (compatible) return compatible.toLowerCase();
  const products = header.replace(/\([^)]*\)/g, ' ').split(/\s+/);
  return products.map(leadingToken).find((name) => name && !BROWSER_PRODUCTS.test(name)) ?? first;
}

function newGroup(): Group {
  return { agents: new Set(), rules: [], delays: new Map(), signals: [], usages: [] };
}

/** Reads a robots.txt as RFC 9309 does: only a rule ends a run of User-agent lines, and unknown lines are skipped. */
export function parseRobots(text: string): RobotsFile {
  const groups: Group[] = [];
  const sitemaps = new Set<string>();
  // Holds the lines before the first User-agent, which apply to nobody.
  let group = newGroup();
  let closed = true;
  let awaitingDelay: string[] = [];
  for (const line of text.split(/[\r\n]+/)) {
    const content = line.split('#', 1)[0];
    const colon = content.indexOf(':');
    if (colon < 0) continue;
    // trim() also removes a byte order mark.
    const key = content.slice(0, colon).trim().toLowerCase();
    const value = content.slice(colon + 1).trim();
    if (key === 'user-agent') {
      if (closed) {
        group = newGroup();
        groups.push(group);
        closed = false;
        awaitingDelay = [];
      }
      const agent = leadingToken(value);
      group.agents.add(agent);
      awaitingDelay.push(agent);
    } else if (key === 'allow' || key === 'disallow') {
      closed = true;
      if (value) group.rules.push({ allow: key === 'allow', pattern: value });
    } else if (key === 'content-usage') {
      // Its specification makes this line a rule of the group.
      closed = true;
      group.usages.push(value);
    } else if (key === 'content-signal') {
      group.signals.push(value);
    } else if (key === 'crawl-delay' && /^(\d{1,15}(\.\d*)?|\.\d+)$/.test(value)) {
      for (const agent of awaitingDelay) group.delays.set(agent, Number(value));
      awaitingDelay = [];
    } else if (key === 'sitemap' && value) {
      sitemaps.add(value);
    }
  }
  return { groups, sitemaps: [...sitemaps] };
}
