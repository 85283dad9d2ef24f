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
  /** Where the seed has been seen to redirect to. Those places are part of the site. */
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

const placesOf = ({ url, landings }: Site): URL[] => [url, ...landings].map((place) => new URL(place));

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

/** How well a URL fits a site's seed or landing, or 0 if it lies outside the site's scope there. */
function closeness(url: URL, place: URL, scope: Site['scope']): number {
  const folder = place.pathname.slice(0, place.pathname.lastIndexOf('/') + 1);
  const shared = [place.pathname, folder].find((start) => url.pathname.startsWith(start))?.length ?? 0;
  if (url.hostname !== place.hostname) return Number(scope === 'domain');
  if (scope === 'prefix' && shared === 0) return 0;
  // The port decides first, then the length of the shared path.
  return 2 + shared + (url.port === place.port ? url.pathname.length + 1 : 0);
}

/** Finds the site that a URL belongs to, and so the options that hold for it. */
export class Sites<Name extends OptionName = OptionName> {
  readonly general: Pick<Options, Name>;
  readonly list: Site[];
  readonly optionsAt: (url: string) => Pick<Options, Name>;
  readonly #places = new Map<string, { site: Site; place: URL }[]>();
  readonly #bySeed: Map<string, Site>;

  constructor(table: SiteTable<Name>) {
    this.general = table;
    this.list = table.sites;
    this.#bySeed = new Map(this.list.map((site) => [site.url, site]));
    for (const site of this.list) this.#add(site, site.url);
    for (const site of this.list) for (const landing of site.landings) this.#add(site, landing);
    this.optionsAt = this.perSite((options) => options);
  }

  /** Of the sites whose scope has the URL, the closest. Among equals, the first in the file. */
  siteOf(url: string): Site | undefined {
    if (this.list.length === 0 || !/^https?:/.test(url) || !URL.canParse(url)) return undefined;
    const parsed = new URL(url);
    let best = { site: this.#bySeed.get(url), closeness: 0 };
    if (best.site) return best.site;
    for (const { site, place } of domainsOf(parsed.hostname).flatMap((domain) => this.#places.get(domain) ?? [])) {
      const fit = closeness(parsed, place, site.scope);
      if (fit > best.closeness) best = { site, closeness: fit };
    }
    return best.site;
  }

  /** The sites that may have pages on a host. */
  sitesOn(hostname: string): Site[] {
    return domainsOf(hostname).flatMap((domain) =>
      (this.#places.get(domain) ?? []).flatMap(({ site }) =>
        domain === hostname || site.scope === 'domain' ? site : [],
      ),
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

  /** Notes that a seed redirects to a URL. If the seed is a site's, its settings hold there too from now on. */
  land(seed: string, landing: string): void {
    const site = this.#bySeed.get(seed);
    if (!site || this.siteOf(landing) === site) return;
    if (site.landings.includes(landing)) return;
    site.landings.push(landing);
    this.#add(site, landing);
  }

  #add(site: Site, url: string): void {
    const place = new URL(url);
    const root = rootOf(place, site.scope);
    this.#places.set(root, [...(this.#places.get(root) ?? []), { site, place }]);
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
