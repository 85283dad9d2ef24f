import { LRUCache } from 'lru-cache';
import { cachePath, stepKey } from '../files/cache.ts';
import type { Layout } from '../files/layout.ts';
import type { Failure } from '../records/reasons.ts';
import { Table } from './table.ts';

/** One file of `--block-domains`. */
export interface Blocklist {
  /** Its `storedPath`. */
  name: string;
  sha256: string;
}

/** Says why a URL is blocked, if it is. */
export type Blocker = (url: string) => Failure | undefined;

const RECENT_HOSTS = 10_000;
/** No domain has more. */
const MOST_LABELS = 127;

export const tableName = ({ sha256 }: Blocklist): string => stepKey('blocklist', sha256);

export const tablePath = (layout: Layout, list: Blocklist): string => cachePath(layout, 'blocklist', tableName(list));

/** A hostname and the domains above it. An address has none. */
function namesOf(authority: string): string[] {
  const url = `http://${authority}`;
  const hostname = URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, '') : '';
  if (/^[\d.]*$/.test(hostname)) return hostname ? [hostname] : [];
  return hostname
    .split('.')
    .slice(-MOST_LABELS)
    .map((_, from, labels) => labels.slice(from).join('.'));
}

function open(layout: Layout, lists: readonly Blocklist[]): Blocker {
  const tables = lists.map((list) => new Table(tablePath(layout, list)));
  const recent = new LRUCache<string, Failure | false>({ max: RECENT_HOSTS });
  const lookUp = (authority: string): Failure | false => {
    for (const name of namesOf(authority)) {
      const at = tables.findIndex((table) => table.has(name));
      if (at >= 0) return { reason: 'blocked-domain', detail: `${name} is in ${lists[at].name}` };
    }
    return false;
  };
  return (url) => {
    const authority = /^[a-z][a-z\d+.-]*:\/\/([^/?#]+)/i.exec(url)?.[1];
    if (!authority) return undefined;
    // A copy: the URL may be a slice that keeps its whole page in memory.
    if (!recent.has(authority)) recent.set(Buffer.from(authority).toString(), lookUp(authority));
    return recent.get(authority) || undefined;
  };
}

const opened = new WeakMap<readonly Blocklist[], Blocker>();

/** The tables of the lists must be in the corpus's cache, where `findBlocklists` puts them. */
export function blockerOf(layout: Layout, lists: readonly Blocklist[]): Blocker {
  if (!opened.has(lists)) opened.set(lists, lists.length > 0 ? open(layout, lists) : () => undefined);
  return opened.get(lists) as Blocker;
}
