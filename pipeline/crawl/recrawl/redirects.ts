import { MAX_REDIRECTS } from '../../web/status.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

/** Where a page's redirects end. A URL outside the scope has no row. */
export interface Destination {
  url: string;
  page: PageRow | undefined;
}

/** The destination of each of these pages that redirects, by the page's URL. */
export async function destinationsOf(state: State, pages: PageRow[]): Promise<Map<string, Destination>> {
  const destinations = new Map<string, Destination>();
  let stops = pages.flatMap(({ url, target }) => (target === null ? [] : { from: url, url: target }));
  for (let hops = 0; stops.length > 0 && hops <= MAX_REDIRECTS; hops++) {
    const rows = await state.get('pages', new Set(stops.map(({ url }) => url)));
    stops = stops.flatMap(({ from, url }) => {
      const page = rows.get(url);
      destinations.set(from, { url, page });
      return page?.target ? { from, url: page.target } : [];
    });
  }
  return destinations;
}
