// A record on a blocked domain is not extracted, nor is one that `--include` and `--exclude` drop. Neither is part of the
// name of a segment's Documents, or each edit would have all of them made again. So the records that were passed over
// are held against today's options.

import type { CatalogRun } from '../catalog/catalog.ts';
import { visitAgain } from '../catalog/tries.ts';
import { blockerOf } from '../corpus/blocklists/lookup.ts';
import { versionsOf } from '../corpus/records/parts.ts';
import { type Failure, NOT_EXTRACTED } from '../corpus/records/reasons.ts';
import { globsToSkip } from './plan.ts';

const PASSED_OVER = `select url, remarks ->> '$.failure.reason' as reason, remarks ->> '$.failure.detail' as detail
  from versions where id between ? and ? and not passed and remarks ->> 'skipped'`;

type PassedOver = Failure & { url: string };

/** Has the segments visited again that have such a record which is wanted by now. Says whether there are any. */
export function revisitPassedOver({ layout, catalog, options }: CatalogRun): boolean {
  const blocker = blockerOf(layout, options.blocklists);
  const skips = globsToSkip(options) !== undefined;
  // The filter of globs gives a detail of its own for as long as it drops the page.
  const isWanted = ({ url, reason, detail }: PassedOver): boolean =>
    !blocker(url) && !(skips && reason === 'excluded' && detail !== NOT_EXTRACTED.detail);
  const lists = [skips, ...options.blocklists.map(({ sha256 }) => sha256)].join();
  const last = catalog.setting<{ lists: string; parts: string[] }>('held against blocklists');
  const checked = new Set(last?.lists === lists ? last.parts : []);
  const parts = catalog.parts();
  const due = parts.filter(
    ({ name, segment }) =>
      !checked.has(name) && catalog.all<PassedOver>(PASSED_OVER, ...versionsOf(segment)).some(isWanted),
  );
  if (due.length > 0)
    visitAgain(
      catalog,
      due.map(({ segment }) => segment),
    );
  else catalog.set('held against blocklists', { lists, parts: parts.map(({ name }) => name) });
  return due.length > 0;
}
