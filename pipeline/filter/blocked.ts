// `--block-domains` is no filter of the list, so a new list judges nothing again.

import type { CatalogRun } from '../catalog/catalog.ts';
import type { PageRow } from '../catalog/schema.ts';
import { blockerOf } from '../corpus/blocklists/lookup.ts';
import type { PageEntry } from '../corpus/records/page-list.ts';
import type { Failure } from '../corpus/records/reasons.ts';

/** A page that is forgotten, or shut out by the seeds and options, keeps that reason. */
export function blockedPage({ layout, options }: CatalogRun, { url, status, barred }: PageEntry): Failure | undefined {
  return status === 'forgotten' || barred ? undefined : blockerOf(layout, options.blocklists)(url);
}

/** Has the filter decide those pages again of which the lists now say something else. */
export function noteBlocklists({ layout, catalog, options }: CatalogRun): void {
  if (!catalog.set('blocklists', options.blocklists)) return;
  const blocker = blockerOf(layout, options.blocklists);
  const all = "select url, iif(failure = 'blocked-domain', failure_detail) as failure_detail from pages";
  for (const { url, failure_detail } of catalog.each<Pick<PageRow, 'url' | 'failure_detail'>>(all))
    if ((blocker(url)?.detail ?? null) !== failure_detail)
      catalog.run('insert or ignore into undecided values (?)', url);
}
