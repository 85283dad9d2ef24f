import type { Options } from './declarations.ts';

/** A seed or a path with settings of its own. They hold for the pages within its scope, or for all that its files hold. */
export interface Site {
  /** For a path, its `fileUrl`. */
  url: string;
  /** Its own, or else the general one. */
  scope: Options['scope'];
  /** Where the seed's redirects end, and where they used to if it still has pages there. Those are part of the site. */
  landings: string[];
  options: Partial<Options>;
}

export const isPath = ({ url }: Pick<Site, 'url'>): boolean => url.startsWith('file:');

/** The hostname under which a site's scope begins at this URL. */
export function rootOf(url: URL, scope: Site['scope']): string {
  return scope === 'domain' ? url.hostname.replace(/^www\./, '') : url.hostname;
}

/** A hostname and every domain above it. */
export function domainsOf(hostname: string): string[] {
  return hostname.split('.').map((_, from, labels) => labels.slice(from).join('.'));
}

/** The URLs from which a site's scope is reckoned. */
export function placesOf({ url, landings }: Site): URL[] {
  if (isPath({ url })) return [];
  // `/docs` that redirects to `/docs/` means that folder, not the one above it.
  const isReplaced = !url.endsWith('/') && landings.some((landing) => landing.startsWith(`${url}/`));
  return (isReplaced ? landings : [url, ...landings]).map((place) => new URL(place));
}

/** Whether a redirect to a URL changes what a site covers. */
export function isElsewhere(site: Site, url: string): boolean {
  return site.scope === 'prefix' || new URL(url).host !== new URL(site.url).host;
}

/** How many leading segments two paths have in common. */
function sharedSegments(a: string, b: string): number {
  const [first, second] = [a, b].map((path) => path.split('/').filter(Boolean));
  const firstOther = first.findIndex((segment, at) => segment !== second[at]);
  return firstOther < 0 ? first.length : firstOther;
}

/** How well a URL fits a site's seed or landing, as numbers to compare in turn. Null if it is outside the scope there. */
export function closeness(url: URL, place: URL, scope: Site['scope']): number[] | null {
  if (url.hostname !== place.hostname) return scope === 'domain' ? [0] : null;
  const isInFolder = url.pathname.startsWith(place.pathname.slice(0, place.pathname.lastIndexOf('/') + 1));
  if (scope === 'prefix' && !isInFolder) return null;
  return [1, Number(url.port === place.port), sharedSegments(url.pathname, place.pathname), Number(isInFolder)];
}

export function isCloser(a: number[], b: number[]): boolean {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at >= 0 && a[at] > (b[at] ?? -1);
}
