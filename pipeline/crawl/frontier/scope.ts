import { registeredDomain } from '../../corpus/urls/suffixes.ts';
import type { Options } from '../../options/declarations.ts';
import { domainsOf } from '../../options/site.ts';
import type { Sites } from '../../options/sites.ts';
import { hashString } from '../../web/answer/text-fingerprint.ts';
import { MAX_REDIRECTS } from '../../web/status.ts';
import { isWebSeed } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

type Mode = Options['scope'];

/** A host has a queue and a token bucket of its own. Under the scope `domain`, a site's subdomains share one. */
export function hostQueueNamer(sites: Sites): (hostname: string) => string {
  const isInDomain = (hostname: string): boolean =>
    sites.general.scope === 'domain' || sites.sitesOn(hostname).some(({ scope }) => scope === 'domain');
  return (hostname) => (isInDomain(hostname) ? registeredDomain(hostname) : hostname);
}

/** What a seed or a landing lets into the scope: a hostname, a domain or a folder. */
function rootOf(mode: Mode, { hostname, pathname }: URL): string {
  if (mode === 'host') return hostname;
  if (mode === 'prefix') return hostname + pathname.slice(0, pathname.lastIndexOf('/') + 1);
  // In `www.github.io` the `www` is the site's own name: what follows it belongs to many owners.
  return registeredDomain(hostname) === hostname ? hostname : hostname.replace(/^www\./, '');
}

/** Which URLs belong to the corpus: those under a seed, or under the place that a seed redirects to. */
export class Scope {
  /** Equal for scopes that admit the same URLs. */
  key = 0;
  readonly hostQueueOf: (hostname: string) => string;
  readonly prunedBy: (url: string) => string | undefined;
  readonly #sites: Sites;
  /** For each mode, how many seeds stand for each root. */
  readonly #roots: Record<Mode, Map<string, number>> = { host: new Map(), domain: new Map(), prefix: new Map() };
  /** Where each seed's redirects have led so far. */
  readonly #landings = new Map<string, string>();
  /** The seeds that have landed on each URL. */
  readonly #landed = new Map<string, Set<string>>();

  private constructor(sites: Sites) {
    this.#sites = sites;
    this.hostQueueOf = hostQueueNamer(sites);
    this.prunedBy = sites.globMatcher('prune');
  }

  static async load(state: State, sites: Sites): Promise<Scope> {
    const scope = new Scope(sites);
    for await (const seeds of state.scanPages(isWebSeed)) {
      for (const { url, landed } of seeds) {
        scope.#count(scope.#modeOf(url), url, 1);
        scope.land(url, landed);
      }
      // When the redirects of two seeds meet, only one seed's row says where they end. So the rest is followed here.
      let stops = seeds.flatMap(({ landed }) => landed ?? []);
      for (let hops = 0; stops.length > 0 && hops < MAX_REDIRECTS; hops++) {
        const pages = await state.get('pages', new Set(stops));
        stops = [];
        for (const { url, target } of pages.values()) {
          if (target === null) continue;
          scope.forward(url, target);
          stops.push(target);
        }
      }
    }
    return scope;
  }

  /** Whether a page is a seed, or where a seed's redirects have led so far. */
  isSeedOrLanding(page: Pick<PageRow, 'url' | 'seed'>): boolean {
    return page.url === page.seed || this.#landings.get(page.seed) === page.url;
  }

  /** A seed has one landing at a time, so the hosts that its redirects only pass through do not join. */
  land(seed: string, landed: string | null): void {
    this.#landed.get(this.#landings.get(seed) ?? '')?.delete(seed);
    if (landed !== null) this.#landed.set(landed, (this.#landed.get(landed) ?? new Set<string>()).add(seed));
    // `/docs` that redirects to `/docs/` means that folder, not the one above it.
    const mode = this.#modeOf(seed);
    const withoutLanding = mode === 'prefix' ? seed : null;
    this.#count(mode, this.#landings.get(seed) ?? withoutLanding, -1);
    this.#count(mode, landed ?? withoutLanding, 1);
    this.#sites.follow(seed, landed);
    if (landed === null) this.#landings.delete(seed);
    else this.#landings.set(seed, landed);
  }

  /** A page is asked once, so when it redirects, all the seeds that have landed on it move on. */
  forward(url: string, target: string): void {
    for (const seed of [...(this.#landed.get(url) ?? [])]) this.land(seed, target);
  }

  maxDepthAt(url: string): number {
    return this.#sites.optionsAt(url).depth;
  }

  admits({ hostname, pathname }: URL): boolean {
    const { host, domain, prefix } = this.#roots;
    if (host.has(hostname)) return true;
    if (domain.size > 0 && domainsOf(hostname).some((name) => domain.has(name))) return true;
    for (let slash = 0; prefix.size > 0 && slash >= 0; slash = pathname.indexOf('/', slash + 1)) {
      if (prefix.has(hostname + pathname.slice(0, slash + 1))) return true;
    }
    return false;
  }

  /** A seed that is no site of the config file has the general scope, also where it lies within a site. */
  #modeOf(seed: string): Mode {
    const site = this.#sites.siteOf(seed);
    return site?.url === seed ? site.scope : this.#sites.general.scope;
  }

  #count(mode: Mode, url: string | null, change: 1 | -1): void {
    if (url === null) return;
    const roots = this.#roots[mode];
    const root = rootOf(mode, new URL(url));
    const before = roots.get(root) ?? 0;
    if (before + change > 0) roots.set(root, before + change);
    else roots.delete(root);
    if (before === 0 || before + change === 0) this.key ^= hashString(`${mode} ${root}`);
  }
}
