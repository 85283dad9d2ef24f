import { globMatcher } from '../../corpus/urls/globs.ts';
import { publicSuffixes } from '../../corpus/urls/suffixes.ts';
import type { Options } from '../../options/declarations.ts';
import { hashString } from '../../web/answer/text-fingerprint.ts';
import { MAX_REDIRECTS } from '../../web/status.ts';
import { isWebSeed } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

type ScopeOptions = Pick<Options, 'scope' | 'prune'>;

/** With `--scope domain`, a site's subdomains share one bucket. */
export function hostQueueNamer(scope: Options['scope']): (hostname: string) => string {
  if (scope !== 'domain') return (hostname) => hostname;
  const { getDomain } = publicSuffixes();
  return (hostname) => getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
}

/** Which URLs belong to the corpus: those under a seed, or under the place that a seed redirects to. */
export class Scope {
  /** Equal for scopes that admit the same URLs. */
  key = 0;
  readonly hostQueueOf: (hostname: string) => string;
  readonly prunedBy: (url: string) => string | undefined;
  readonly #mode: Options['scope'];
  /** How many seeds stand for each root. */
  readonly #roots = new Map<string, number>();
  readonly #landings = new Map<string, string>();
  /** The seeds that have landed on each URL. */
  readonly #landed = new Map<string, Set<string>>();

  private constructor({ scope, prune }: ScopeOptions) {
    this.#mode = scope;
    this.hostQueueOf = hostQueueNamer(scope);
    this.prunedBy = globMatcher(prune);
  }

  static async load(state: State, options: ScopeOptions): Promise<Scope> {
    const scope = new Scope(options);
    for await (const seeds of state.scanPages(isWebSeed)) {
      for (const { url, landed } of seeds) {
        scope.#count(url, 1);
        scope.land(url, landed);
      }
      // Of seeds whose redirects meet, only one has the end of the way stored.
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
    const none = this.#mode === 'prefix' ? seed : null;
    this.#count(this.#landings.get(seed) ?? none, -1);
    this.#count(landed ?? none, 1);
    if (landed === null) this.#landings.delete(seed);
    else this.#landings.set(seed, landed);
  }

  /** A page is asked once, so when it redirects, all the seeds that have landed on it move on. */
  forward(url: string, target: string): void {
    for (const seed of [...(this.#landed.get(url) ?? [])]) this.land(seed, target);
  }

  admits({ hostname, pathname }: URL): boolean {
    if (this.#mode === 'host') return this.#roots.has(hostname);
    if (this.#mode === 'domain') {
      const labels = hostname.split('.');
      return labels.some((_, from) => this.#roots.has(labels.slice(from).join('.')));
    }
    for (let slash = 0; slash >= 0; slash = pathname.indexOf('/', slash + 1)) {
      if (this.#roots.has(hostname + pathname.slice(0, slash + 1))) return true;
    }
    return false;
  }

  #rootOf({ hostname, pathname }: URL): string {
    // In `www.github.io` the `www` is the site's own name: what follows it belongs to many owners.
    if (this.#mode === 'domain')
      return this.hostQueueOf(hostname) === hostname ? hostname : hostname.replace(/^www\./, '');
    return this.#mode === 'host' ? hostname : hostname + pathname.slice(0, pathname.lastIndexOf('/') + 1);
  }

  #count(url: string | null, change: 1 | -1): void {
    if (url === null) return;
    const root = this.#rootOf(new URL(url));
    const before = this.#roots.get(root) ?? 0;
    if (before + change > 0) this.#roots.set(root, before + change);
    else this.#roots.delete(root);
    if (before === 0 || before + change === 0) this.key ^= hashString(`${this.#mode} ${root}`);
  }
}
