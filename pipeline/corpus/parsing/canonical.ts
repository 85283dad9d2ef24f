import { linksInHeader } from '../records/headers.ts';
import { MAX_URL_LENGTH, normalizeUrl } from '../urls/normalize.ts';
import { type LinkContext, resolveLink } from '../urls/resolve.ts';
import { routeOf } from '../urls/routes.ts';
import { withoutSessionId } from '../urls/same-page.ts';

export const isCanonical = (rel: string | undefined): boolean => /(?:^|\s)canonical(?:\s|$)/i.test(rel ?? '');

/**
 * The URL that a page names as its own (RFC 6596): in its `<link>` elements, whose `hrefs` these are, or else in its
 * Link header. Null if it names none, or several.
 */
export function canonicalOf(
  url: string,
  header: string | undefined,
  hrefs: string[],
  page: LinkContext,
): string | null {
  // All routes share the page's head.
  if (routeOf(url)) return null;
  const named =
    hrefs.length > 0
      ? hrefs.map((href) => resolveLink(href, page))
      : linksInHeader(header).map(({ href, rel }) => (isCanonical(rel) ? normalizeUrl(href, url) : null));
  const distinct = new Set(named.flatMap((one) => (one && one.length <= MAX_URL_LENGTH ? withoutSessionId(one) : [])));
  return distinct.size === 1 ? [...distinct][0] : null;
}
