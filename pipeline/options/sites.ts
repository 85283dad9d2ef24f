import { globMatcher } from '../corpus/urls/globs.ts';
import type { OptionName, Options } from './declarations.ts';
import { isOnSite, splitSite } from './site-values.ts';

/** The options that a site of the config file may set for itself. */
// biome-ignore format: one list
export const SITE_OPTION_NAMES = [
  'depth', 'scope', 'rate', 'maxPages', 'prune', 'include', 'exclude', 'refresh', 'render', 'select', 'remove', 'minLength',
] as const satisfies OptionName[];

export type SiteOptionName = (typeof SITE_OPTION_NAMES)[number];

/** A seed with settings of its own. They hold for the pages within its scope. */
export interface Site {
  url: string;
  /** Its own, or else the general one. */
  scope: Options['scope'];
  /** Where the seed's redirects end, and where they used to if it still has pages there. Those are part of the site. */
  landings: string[];
  options: Partial<Options>;
}

/** Some options, and the sites that may differ from them. It is plain JSON, and so can be a unit's input. */
export type SiteTable<Name extends OptionName = OptionName> = Pick<Options, Name> & { sites: Site[] };

/** CSS selectors for one page. Each list in `select` is tried only if those before it match nothing. */
export interface Selectors {
  select: string[][];
  remove: string[];
}

/** The hostname under which a site's scope begins at this URL. */
function rootOf(url: URL, scope: Site['scope']): string {
  return scope === 'domain' ? url.hostname.replace(/^www\./, '') : url.hostname;
}

/** A hostname and every domain above it. */
export function domainsOf(hostname: string): string[] {
  return hostname.split('.').map((_, from, labels) => labels.slice(from).join('.'));
}

/** The URLs from which a site's scope is reckoned. */
function placesOf({ url, landings }: Site): URL[] {
  // `/docs` that redirects to `/docs/` means that folder, not the one above it.
  const isReplaced = !url.endsWith('/') && landings.some((landing) => landing.startsWith(`${url}/`));
  return (isReplaced ? landings : [url, ...landings]).map((place) => new URL(place));
}

/** Whether a redirect to a URL changes what a site covers. */
function isElsewhere(site: Site, url: string): boolean {
  return site.scope === 'prefix' || new URL(url).host !== new URL(site.url).host;
}

/** In the order of `names`, so that moving a line of the config file renames no derived file. */
function pick<T extends object>(values: T, names: readonly string[]): T {
  return Object.fromEntries(names.filter((name) => name in values).map((name) => [name, values[name as keyof T]])) as T;
}

/**
 * Cuts the settings down to some options, for naming derived files. A site that sets none of them is left out, so that
 * adding it outdates nothing, unless it could take pages from one that does.
 */
export function siteTable<Name extends OptionName>(settings: SiteTable<Name>, names: readonly Name[]): SiteTable<Name> {
  const sites = settings.sites.map((site) => ({ ...site, options: pick(site.options, names) }));
  const setting = sites.filter(({ options }) => Object.keys(options).length > 0);
  const roots = new Set(setting.flatMap((site) => placesOf(site).map((place) => rootOf(place, site.scope))));
  const matters = (site: Site): boolean =>
    placesOf(site).some(({ hostname }) => domainsOf(hostname).some((domain) => roots.has(domain)));
  return { ...pick(settings, names), sites: sites.filter(matters) };
}

/** How many leading segments two paths have in common. */
function sharedSegments(a: string, b: string): number {
  const [first, second] = [a, b].map((path) => path.split('/').filter(Boolean));
  const firstOther = first.findIndex((segment, at) => segment !== second[at]);
  return firstOther < 0 ? first.length : firstOther;
}

/** How well a URL fits a site's seed or landing, as numbers to compare in turn. Null if it is outside the scope there. */
function closeness(url: URL, place: URL, scope: Site['scope']): number[] | null {
  if (url.hostname !== place.hostname) return scope === 'domain' ? [0] : null;
  const isInFolder = url.pathname.startsWith(place.pathname.slice(0, place.pathname.lastIndexOf('/') + 1));
  if (scope === 'prefix' && !isInFolder) return null;
  return [1, Number(url.port === place.port), sharedSegments(url.pathname, place.pathname), Number(isInFolder)];
}

function isCloser(a: number[], b: number[]): boolean {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at >= 0 && a[at] > (b[at] ?? -1);
}

/** Finds the site that a URL belongs to, and so the options that hold for it. */
export class Sites<Name extends OptionName = OptionName> {
  readonly general: Pick<Options, Name>;
  readonly list: Site[];
  readonly optionsAt: (url: string) => Pick<Options, Name>;
  readonly #bySeed: Map<string, Site>;
  /** Where each site's redirects have led so far in this run. */
  readonly #hops = new Map<Site, string>();
  /** By `rootOf`. It is built when first needed, and again after a redirect has changed it. */
  #places: Map<string, { site: Site; place: URL }[]> | undefined;

  constructor(table: SiteTable<Name>) {
    this.general = table;
    this.list = table.sites;
    this.#bySeed = new Map(this.list.map((site) => [site.url, site]));
    this.optionsAt = this.perSite((options) => options);
  }

  /** Of the sites whose scope has the URL, the closest. Among equals a seed beats a landing, then the file's order decides. */
  siteOf(url: string): Site | undefined {
    if (this.list.length === 0 || !/^https?:/.test(url) || !URL.canParse(url)) return undefined;
    const parsed = new URL(url);
    let best = { site: this.#bySeed.get(url), fit: [] as number[] };
    if (best.site) return best.site;
    for (const { site, place } of domainsOf(parsed.hostname).flatMap((domain) => this.#placesUnder(domain))) {
      const fit = closeness(parsed, place, site.scope)?.concat(Number(place.href === site.url));
      if (fit && isCloser(fit, best.fit)) best = { site, fit };
    }
    return best.site;
  }

  /** The sites that may have pages on a host. */
  sitesOn(hostname: string): Site[] {
    return domainsOf(hostname).flatMap((domain) =>
      this.#placesUnder(domain).flatMap(({ site }) => (domain === hostname || site.scope === 'domain' ? site : [])),
    );
  }

  /** The general value of an option, and each site's own. */
  valuesOf<One extends Name>(name: One): Options[One][] {
    return [
      this.general[name],
      ...this.list.flatMap(({ options }) => (name in options ? [options[name]] : [])),
    ] as Options[One][];
  }

  /** Builds something from the options once for each site, and gives it for any URL. */
  perSite<T>(build: (options: Pick<Options, Name>) => T): (url: string) => T {
    const built = new Map<Site | undefined, T>();
    return (url) => {
      const site = this.siteOf(url);
      if (!built.has(site)) built.set(site, build({ ...this.general, ...site?.options }));
      return built.get(site) as T;
    };
  }

  /** Gives the first of an option's globs that matches a URL. */
  globMatcher(name: Name & ('prune' | 'refresh' | 'render')): (url: string) => string | undefined {
    const matcherAt = this.perSite((options) => globMatcher(options[name] as string[]));
    return (url) => matcherAt(url)(url);
  }

  /** Notes where a seed's redirects have led so far. If the seed is a site's, its settings hold there too. */
  follow(seed: string, hop: string | null): void {
    const site = this.#bySeed.get(seed);
    const place = site && hop !== null && isElsewhere(site, hop) ? hop : undefined;
    if (!site || place === this.#hops.get(site)) return;
    if (place === undefined) this.#hops.delete(site);
    else this.#hops.set(site, place);
    this.#places = undefined;
  }

  /** Makes the end of each site's redirects one of its landings, and keeps those earlier ones that `isInUse` says so of. */
  async settleLandings(isInUse: (site: Site, landing: string) => Promise<boolean>): Promise<void> {
    for (const site of this.list) {
      const end = this.#hops.get(site);
      const kept: string[] = [];
      for (const landing of site.landings) if (landing === end || (await isInUse(site, landing))) kept.push(landing);
      site.landings = end === undefined || kept.includes(end) ? kept : [...kept, end];
    }
    this.#places = undefined;
  }

  #placesUnder(root: string): { site: Site; place: URL }[] {
    if (!this.#places) {
      this.#places = new Map();
      for (const site of this.list) {
        const hop = this.#hops.get(site);
        for (const place of placesOf(hop ? { ...site, landings: [...site.landings, hop] } : site)) {
          const key = rootOf(place, site.scope);
          this.#places.set(key, [...(this.#places.get(key) ?? []), { site, place }]);
        }
      }
    }
    return this.#places.get(root) ?? [];
  }
}

/** A site's selectors, from the config file or after `HOST=`, come before the general ones. Removals add up. */
export function selectorsAt(sites: Sites<'select' | 'remove'>, url: string): Selectors {
  const ofSite = sites.siteOf(url)?.options;
  const tiers = (name: 'select' | 'remove'): string[][] => {
    const own = [...(ofSite?.[name] ?? [])];
    const general: string[] = [];
    for (const { site, value } of sites.general[name].map(splitSite)) {
      if (site === null) general.push(value);
      else if (URL.canParse(url) && isOnSite(site, new URL(url))) own.push(value);
    }
    return [own, general].filter((list) => list.length > 0);
  };
  return { select: tiers('select'), remove: tiers('remove').flat() };
}
