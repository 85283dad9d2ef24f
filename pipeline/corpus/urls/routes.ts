// An application may keep each of its pages after `#/` or `#!`, where only its scripts see it.

const ROUTE = /^[^#]*#(?:!?\/|!)[^#]/;

/** The route of an address, with its `#`, or else nothing. `#/` alone is the page itself, and what follows a second `#` is an anchor. */
export function routeOf(address: string): string {
  if (!address.includes('#') || !ROUTE.test(address)) return '';
  const [, written] = new URL(address.slice(address.indexOf('#')), 'http://host').hash.split('#');
  const route = written.replace(/^[^?]*/, (path) => path.replace(/\/\.(?=\/)/g, ''));
  return /^!?\/*$/.test(route) ? '' : `#${route}`;
}

export function withoutRoute(url: string): string {
  return routeOf(url) ? url.slice(0, url.indexOf('#')) : url;
}

/** The path of the view that an address shows. It is empty for the home view. */
export function viewOf(address: string): string {
  return routeOf(address)
    .replace(/^#!?\/?|\?.*/gs, '')
    .replace(/\/$/, '');
}

/** Tells a route from a fragment that only looks like one, as `#/definitions/Sack` does where an element has that id. */
export function routeFinder(html: string): (address: string) => string {
  let anchors: Set<string> | undefined;
  return (address) => {
    const route = routeOf(address);
    if (!route) return '';
    anchors ??= new Set(
      Array.from(html.matchAll(/\s(?:id|name)=["']?([/!][^"'>\s]*)/gi), ([, id]) => routeOf(`#${id}`)),
    );
    return anchors.has(route) ? '' : route;
  };
}
