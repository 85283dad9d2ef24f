import type { CatalogRun } from '../catalog/catalog.ts';
import { AS_LISTED, fatesOf, funnelOf } from '../catalog/pages.ts';
import { isCrawlReason, REASON_NAMES, REASONS, type Reason } from '../corpus/records/reasons.ts';
import type { Problem } from '../corpus/run/problems.ts';

/** Says why an export is empty: what was dropped for which reason, with an example and the remedy for the main one. */
export function noDocuments({ catalog }: CatalogRun): Problem {
  const { dropped } = funnelOf(catalog);
  const countOf = (reason: Reason): number => dropped[reason] ?? 0;
  // A page that was read and then dropped says more than the many links that were never followed.
  const reasons = REASON_NAMES.filter(countOf).sort(
    (one, other) => Number(isCrawlReason(one)) - Number(isCrawlReason(other)) || countOf(other) - countOf(one),
  );
  const [main] = reasons;
  if (!main) return { code: 'no-documents', message: 'The corpus has no document: its sources hold nothing.' };
  const [{ drop }] = fatesOf(catalog, `where reason = ? order by ${AS_LISTED} limit 1`, main);
  const example =
    drop && main !== 'forgotten' ? ` For one, ${drop.url}: ${drop.detail ?? main}. ${REASONS[main].advice}` : '';
  const counts = reasons.map((reason) => `${countOf(reason)} ${reason}`).join(', ');
  return { code: 'no-documents', message: `The corpus has no document, as all were dropped: ${counts}.${example}` };
}
