import { routeFinder, routeOf, viewOf } from '../../corpus/urls/routes.ts';

/**
 * Gives the route that a page's link leads to, if any. docsify and others write a heading's anchor as a parameter of the
 * route, as in `#/guide?id=install`. That shows where a page links to one of its own elements so.
 */
export function routeReader(url: string, html: string, hrefs: string[]): (href: string) => string {
  const routeIn = routeFinder(html);
  const anchorParameters = new Set<string>();
  let ids: Set<string> | undefined;
  for (const href of hrefs) {
    const [, name, value] = /^[^?]*\?(\w+)=(?!\d+$)([^&]+)$/.exec(routeOf(href)) ?? [];
    if (!name || viewOf(href) !== viewOf(url)) continue;
    ids ??= new Set(Array.from(html.matchAll(/\sid="([^"]+)"/g), ([, id]) => encodeURI(id.toWellFormed())));
    if (ids.has(value)) anchorParameters.add(name);
  }
  return (href) =>
    routeOf(routeIn(href).replace(/\?(\w+)=[^&]*$/, (whole, name) => (anchorParameters.has(name) ? '' : whole)));
}
