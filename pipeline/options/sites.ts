import { closestFolder } from '../corpus/urls/folders.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import type { OptionName, Options } from './declarations.ts';
import { closeness, domainsOf, isCloser, isElsewhere, isPath, placesOf, rootOf, type Site } from './site.ts';

/** The options that a site of the config file may set for itself. */
// biome-ignore format: one list
export const SITE_OPTION_NAMES = [
  'depth', 'scope', 'rate', 'maxPages', 'prune', 'include', 'exclude', 'refresh', 'render', 'waitFor', 'select', 'remove',
  'minLength', 'require',
  'language', 'license', 'dropFlags', 'column', 'encoding', 'sourceCode',
] as const satisfies OptionName[];

/** Those of them that only a site with this key may set. */
export const ONLY_WITH: Record<'url' | 'path', readonly OptionName[]> = {
  url: ['depth', 'scope', 'rate', 'maxPages', 'refresh', 'render', 'waitFor'],
  path: ['column', 'encoding', 'sourceCode'],
};

/** Some options, and the sites that may differ from them. It is plain JSON, and so can be a unit's input. */
export type SiteTable<Name extends OptionName = OptionName> = Pick<Options, Name> & { sites: Site[] };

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
    isPath(site)
      ? setting.length > 0
      : placesOf(site).some(({ hostname }) => domainsOf(hostname).some((domain) => roots.has(domain)));
  return { ...pick(settings, names), sites: sites.filter(matters) };
}

/** Finds the site that a URL belongs to, and so the options that hold for it. */
export class Sites<Name extends OptionName = OptionName> {
  readonly general: Pick<Options, Name>;
  readonly list: Site[];
  /** See `siteOf`. */
  readonly optionsAt: (url: string, file?: string) => Pick<Options, Name>;
  readonly #byPath: Map<string, Site>;
  readonly #bySeed: Map<string, Site>;
  /** Where each site's redirects have led so far in this run. */
  readonly #hops = new Map<Site, string>();
  /** The seeds and landings by `rootOf`, in the file's order. */
  readonly #places = new Map<string, { site: Site; place: URL }[]>();
  readonly #order: Map<Site, number>;

  constructor(table: SiteTable<Name>) {
    this.general = table;
    this.list = table.sites;
    this.#bySeed = new Map(this.list.map((site) => [site.url, site]));
    this.#byPath = new Map(this.list.filter(isPath).map((site) => [site.url, site]));
    this.#order = new Map(this.list.map((site, at) => [site, at]));
    this.optionsAt = this.perSite((options) => options);
    for (const site of this.list) this.#index(site);
  }

  /** Of the paths that hold a file, the closest. */
  pathOf(file: string): Site | undefined {
    return this.#byPath.size > 0 && file.startsWith('file:') ? closestFolder(this.#byPath, file) : undefined;
  }

  /**
   * The path that holds `file`, from which the page was ingested. Or else, of the sites whose scope has the URL, the
   * closest. Among equals a seed beats a landing, then the file's order decides.
   */
  siteOf(url: string, file: string = url): Site | undefined {
    const path = this.pathOf(file);
    if (path) return path;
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
  perSite<T>(build: (options: Pick<Options, Name>) => T): (url: string, file?: string) => T {
    const built = new Map<Site | undefined, T>();
    return (url, file) => {
      const site = this.siteOf(url, file);
      if (!built.has(site)) built.set(site, build({ ...this.general, ...site?.options }));
      return built.get(site) as T;
    };
  }

  /** Gives the first of an option's globs that matches a URL. */
  globMatcher(name: Name & ('prune' | 'refresh')): (url: string) => string | undefined {
    const matcherAt = this.perSite((options) => globMatcher(options[name] as string[]));
    return (url) => matcherAt(url)(url);
  }

  /** Notes where a seed's redirects have led so far. If the seed is a site's, its settings hold there too. */
  follow(seed: string, hop: string | null): void {
    const site = this.#bySeed.get(seed);
    const place = site && hop !== null && isElsewhere(site, hop) ? hop : undefined;
    if (!site || place === this.#hops.get(site)) return;
    this.#unindex(site);
    if (place === undefined) this.#hops.delete(site);
    else this.#hops.set(site, place);
    this.#index(site);
  }

  /** Each site's seed and landings, as they stand. */
  places(): URL[][] {
    return this.list.map((site) => this.#placesOf(site));
  }

  /** Makes the end of each site's redirects one of its landings. An earlier landing stays only while it is in use. */
  async settleLandings(isInUse: (site: Site, landing: string) => Promise<boolean>): Promise<void> {
    for (const site of this.list) {
      const end = this.#hops.get(site);
      const kept: string[] = [];
      for (const landing of site.landings) if (landing === end || (await isInUse(site, landing))) kept.push(landing);
      this.#unindex(site);
      site.landings = end === undefined || kept.includes(end) ? kept : [...kept, end];
      this.#index(site);
    }
  }

  #placesUnder(root: string): { site: Site; place: URL }[] {
    return this.#places.get(root) ?? [];
  }

  #placesOf(site: Site): URL[] {
    const hop = this.#hops.get(site);
    return placesOf(hop && !site.landings.includes(hop) ? { ...site, landings: [...site.landings, hop] } : site);
  }

  #index(site: Site): void {
    const order = ({ site }: { site: Site }): number => this.#order.get(site) as number;
    for (const place of this.#placesOf(site)) {
      const root = rootOf(place, site.scope);
      const entries = this.#placesUnder(root);
      const entry = { site, place };
      entries.splice(entries.findLastIndex((other) => order(other) <= order(entry)) + 1, 0, entry);
      this.#places.set(root, entries);
    }
  }

  #unindex(site: Site): void {
    for (const root of this.#placesOf(site).map((place) => rootOf(place, site.scope))) {
      this.#places.set(
        root,
        this.#placesUnder(root).filter((entry) => entry.site !== site),
      );
    }
  }
}
