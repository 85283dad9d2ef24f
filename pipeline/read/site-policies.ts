import type { Failure } from '../corpus/records/reasons.ts';
import type { Web } from '../web/index.ts';
import type { Robots } from '../web/robots/cache.ts';
import { fetchTdmrep, type TdmrepAnswer, tdmrepUrl } from '../web/robots/fetch-tdmrep.ts';
import { siteOptOuts } from '../web/robots/opt-outs.ts';
import { SiteFiles } from './site-files.ts';

/** A tdmrep.json that hangs delays the read that asks for it, so it is not asked for on every read. */
const TDMREP_RETRY_MS = 600_000;

interface SiteOptOuts {
  of: Promise<(url: string) => string[]>;
  expires: number;
}

/** What each site's robots.txt and tdmrep.json ask of a reader. As in a crawl, only a real answer replaces either. */
export class SitePolicies {
  readonly #files = new SiteFiles();
  /** The archive of the read that is waiting for an origin's robots.txt. */
  readonly #archiveOf = new Map<string, string>();
  /** The archives that each reading of a robots.txt has been put in. */
  readonly #remembered = new WeakMap<Robots, Set<string | undefined>>();
  readonly #optOuts = new WeakMap<Robots, SiteOptOuts>();
  readonly #web: Web;
  readonly #userAgent: string;
  readonly #signal: AbortSignal;

  constructor(web: Web, userAgent: string, signal: AbortSignal) {
    this.#web = web;
    this.#userAgent = userAgent;
    this.#signal = signal;
    web.robots.recall = (origin) => this.#files.recall(`${origin}/robots.txt`, this.#archiveOf.get(origin));
  }

  async robotsFor(url: string, archive: string | undefined): Promise<Robots | Failure> {
    const { origin } = new URL(url);
    if (archive !== undefined) this.#archiveOf.set(origin, archive);
    const robots = await this.#web.robots.of(origin).finally(() => this.#archiveOf.delete(origin));
    if ('reason' in robots || robots.text === null) return robots;
    const archives = this.#remembered.get(robots) ?? new Set();
    if (!archives.has(archive)) {
      this.#remembered.set(robots, archives.add(archive));
      await this.#files.remember(`${origin}/robots.txt`, robots.text, archive);
    }
    return robots;
  }

  /** The site's opt-outs for a URL. Its tdmrep.json is read once for each reading of its robots.txt. */
  async optOutsFor(url: string, robots: Robots, archive: string | undefined): Promise<string[]> {
    let known = this.#optOuts.get(robots);
    if (!known || known.expires <= Date.now()) {
      const fresh: SiteOptOuts = {
        expires: Number.POSITIVE_INFINITY,
        of: this.#readTdmrep(new URL(url).origin, robots, archive).then(({ text, failed }) => {
          if (failed) fresh.expires = Date.now() + TDMREP_RETRY_MS;
          return siteOptOuts(robots.file, text, this.#userAgent);
        }),
      };
      this.#optOuts.set(robots, fresh);
      known = fresh;
    }
    return (await known.of)(url);
  }

  async #readTdmrep(origin: string, robots: Robots, archive: string | undefined): Promise<TdmrepAnswer> {
    const { text, failed } = await fetchTdmrep(this.#web.pacer, origin, robots, this.#signal);
    if (text !== null) await this.#files.remember(tdmrepUrl(origin), text, archive);
    return { text: text ?? (await this.#files.recall(tdmrepUrl(origin), archive)), failed };
  }
}
