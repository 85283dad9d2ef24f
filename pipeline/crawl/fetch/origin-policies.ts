import { sha256 } from '../../corpus/records/document.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { normalizeUrl } from '../../corpus/urls/normalize.ts';
import type { Web } from '../../web/index.ts';
import { HostUnavailable } from '../../web/pacer.ts';
import { fetchSiteFile, type Robots } from '../../web/robots/cache.ts';
import { siteOptOuts } from '../../web/robots/opt-outs.ts';
import type { CrawlRun } from '../context.ts';
import type { State } from '../state/state.ts';

const NOTEWORTHY_DELAY_SECONDS = 10;

/** What an origin asks of crawlers. */
export interface OriginPolicy {
  allows(url: string): boolean;
  /** As `PageRow.opt_outs`. */
  optOuts(url: string): string | null;
  sitemaps: string[];
}

/** Reads each origin's robots.txt and tdmrep.json, and keeps the state in step with them. */
export class OriginPolicies {
  readonly #policies = new WeakMap<Robots, Promise<OriginPolicy>>();
  readonly #run: CrawlRun;
  readonly #state: State;
  readonly #web: Web;
  readonly #signal: AbortSignal;

  constructor(run: CrawlRun, state: State, web: Web, signal: AbortSignal) {
    this.#run = run;
    this.#state = state;
    this.#web = web;
    this.#signal = signal;
  }

  async of(url: string): Promise<OriginPolicy | Failure> {
    const { origin } = new URL(url);
    const robots = await this.#web.robots.of(origin);
    if ('reason' in robots) return robots;
    const policy = this.#policies.get(robots) ?? this.#read(origin, robots);
    this.#policies.set(robots, policy);
    return policy;
  }

  async #read(origin: string, robots: Robots): Promise<OriginPolicy> {
    const { clock, options, emit } = this.#run;
    const host = new URL(origin).hostname;
    if ((robots.crawlDelay ?? 0) >= NOTEWORTHY_DELAY_SECONDS && !options.fast) {
      emit({ type: 'notice', message: `${host} asks for a Crawl-delay of ${robots.crawlDelay} s between requests.` });
    }
    const known = (await this.#state.get('hosts', [origin])).get(origin);
    const tdmrep = await this.#readTdmrep(origin, robots, known?.tdmrep ?? null);
    const optOutsOf = siteOptOuts(robots.file, tdmrep, options.userAgent);
    const optOuts = (url: string): string | null => {
      const found = optOutsOf(url);
      return found.length > 0 ? JSON.stringify(found) : null;
    };

    const policyHash = sha256(`${robots.text}\n${tdmrep}\n${options.userAgent}`);
    // An opt-out holds from tonight, also for the pages that are not due.
    if (known && known.policy_hash !== policyHash) {
      await this.#state.revisePages(
        (eb) => eb('host', '=', host),
        (page) =>
          page.url.startsWith(`${origin}/`) && optOuts(page.url) !== page.opt_outs
            ? { opt_outs: optOuts(page.url) }
            : null,
      );
    }
    await this.#state.put('hosts', [
      { origin, host, read_at: clock.now(), crawl_delay: robots.crawlDelay, policy_hash: policyHash, tdmrep },
    ]);

    const named = robots.file.sitemaps.flatMap((sitemap) => normalizeUrl(sitemap, origin) ?? []);
    return { allows: robots.allows, optOuts, sitemaps: named.length > 0 ? named : [`${origin}/sitemap.xml`] };
  }

  /** A reservation stands while its file cannot be read. */
  async #readTdmrep(origin: string, robots: Robots, before: string | null): Promise<string | null> {
    const url = `${origin}/.well-known/tdmrep.json`;
    try {
      const text = robots.allows(url) ? await fetchSiteFile(this.#web.pacer, url, this.#signal, 0) : before;
      if (typeof text !== 'string') return before;
      // Many sites answer every path with a page.
      return text.trimStart().startsWith('[') ? text.replaceAll('\0', '') : null;
    } catch (error) {
      if (error instanceof HostUnavailable) return before;
      throw error;
    }
  }
}
