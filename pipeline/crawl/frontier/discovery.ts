import { LRUCache } from 'lru-cache';
import { type Blocker, blockerOf } from '../../corpus/blocklists/lookup.ts';
import { upTo } from '../../corpus/recent.ts';
import { renderRules } from '../../options/rendering.ts';
import type { CrawlRun } from '../context.ts';
import { restraintOf } from '../seeds/access.ts';
import { afterExpansion } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';
import { type LinkRules, linksFrom, type Outlinks } from './links.ts';
import { type CrawlPass, type Link, mergeLink } from './merge-link.ts';
import { watchPasswords } from './rival-passwords.ts';
import type { Scope } from './scope.ts';

const SETTLED_URLS = 50_000;

/** Takes links into the frontier. */
export class Discovery {
  readonly #scope: Scope;
  readonly #pass: CrawlPass;
  readonly #blocker: Blocker;
  readonly #watchPassword: ReturnType<typeof watchPasswords>;
  readonly #rules: Omit<LinkRules, 'scope' | 'isSettled'>;
  /** The depth at which each recent URL was linked. Most links are the same menu again, and need no database lookup. */
  readonly #settled = new LRUCache<string, number>(upTo(SETTLED_URLS));

  /** See `Link.fresh`. */
  constructor(run: CrawlRun, scope: Scope, pass: CrawlPass, { fresh }: { fresh: boolean }) {
    this.#scope = scope;
    this.#pass = pass;
    this.#blocker = blockerOf(run.layout, run.options.blocklists);
    this.#watchPassword = watchPasswords(run, pass);
    const ruleAt = renderRules(run.sites);
    const isRendered = (url: string): boolean => ruleAt(url) !== null;
    this.#rules = { restraint: restraintOf(run), sitemaps: run.options.sitemaps, isRendered, fresh };
  }

  /** A page's links, and the page as it stands when they are taken. */
  expand(page: PageRow, outlinks: Outlinks): { page: PageRow; links: Link[] } {
    const { links, offsite } = linksFrom(page, outlinks, {
      scope: this.#scope,
      ...this.#rules,
      isSettled: (url, depth) => (this.#settled.get(url) ?? Number.POSITIVE_INFINITY) <= depth,
    });
    // A copy: the URL may be a slice that keeps its whole page in memory.
    for (const link of outlinks.type === 'page' ? links : [])
      if (!link.refusal && !link.nofollow) this.#settled.set(Buffer.from(link.url).toString(), link.depth);
    return { page: afterExpansion(page, this.#scope.key, offsite, outlinks.type === 'redirect'), links };
  }

  /** Writes `pages`, and the pages that the links add or change. Gives the host queues in which something was queued. */
  async write(transaction: State, pages: Map<string, PageRow>, links: Link[]): Promise<Set<string>> {
    const stored = await transaction.get(
      'pages',
      new Set(links.map((link) => link.url).filter((url) => !pages.has(url))),
    );
    const hostQueues = new Set<string>();
    for (const link of links) {
      const known = pages.get(link.url) ?? stored.get(link.url);
      this.#watchPassword(link, known);
      const page = mergeLink(known, link, this.#pass, this.#blocker(link.url) !== undefined);
      if (page === known) continue;
      pages.set(page.url, page);
      if (page.queued !== null) hostQueues.add(page.host_queue);
    }
    await transaction.put('pages', [...pages.values()]);
    return hostQueues;
  }
}
