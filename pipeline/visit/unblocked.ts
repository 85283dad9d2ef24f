// A record on a blocked domain is not extracted. The lists are no part of any file's name, or each edit of one would have
// every segment visited again. So the records that were passed over are held against today's lists.

import type { CatalogRun } from '../catalog/catalog.ts';
import { visitAgain } from '../catalog/tries.ts';
import { blockerOf } from '../corpus/blocklists/lookup.ts';
import { versionsOf } from '../corpus/records/parts.ts';

const PASSED_OVER = `select url from versions
  where id between ? and ? and not passed and remarks ->> '$.failure.reason' = 'blocked-domain'`;

/** Has the segments visited again that have such a record whose domain is no longer blocked. Says whether there are any. */
export function revisitUnblocked({ layout, catalog, options }: CatalogRun): boolean {
  const blocker = blockerOf(layout, options.blocklists);
  const lists = options.blocklists.map(({ sha256 }) => sha256).join();
  const last = catalog.setting<{ lists: string; parts: string[] }>('held against blocklists');
  const checked = new Set(last?.lists === lists ? last.parts : []);
  const parts = catalog.parts();
  const due = parts.filter(
    ({ name, segment }) =>
      !checked.has(name) &&
      catalog.all<{ url: string }>(PASSED_OVER, ...versionsOf(segment)).some(({ url }) => !blocker(url)),
  );
  if (due.length > 0)
    visitAgain(
      catalog,
      due.map(({ segment }) => segment),
    );
  else catalog.set('held against blocklists', { lists, parts: parts.map(({ name }) => name) });
  return due.length > 0;
}
