import type { Catalog } from '../../catalog/catalog.ts';
import { fatesOf } from '../../catalog/pages.ts';
import { type Drop, REASON_NAMES, type ReasonCounts } from '../../corpus/records/reasons.ts';
import { addressOf, label, within } from './bounds.ts';
import type { Loss } from './data.ts';

const EXAMPLES = 8;
const BYTES_A_REASON = 10_000;

function exampleOf({ url, detail, duplicate_of: kept }: Drop): Loss['examples'][number] {
  return { url: addressOf(url), detail: detail && label(detail), kept: kept === null ? null : addressOf(kept) };
}

/** Draws examples of each reason by a hash of the URL: the first few would all be from one corner of one site. */
export function lossesOf(catalog: Catalog, counts: ReasonCounts): Loss[] {
  return REASON_NAMES.filter((reason) => counts[reason]).map((reason) => {
    // A report gets passed around, and the address of a forgotten page can say as much as its text.
    const drawn =
      reason === 'forgotten' ? [] : fatesOf(catalog, `where reason = ? order by lot, url limit ${EXAMPLES}`, reason);
    const examples = Array.from(drawn, ({ drop }) => drop as Drop).sort((a, b) => (a.url < b.url ? -1 : 1));
    return { reason, count: counts[reason] as number, examples: within(BYTES_A_REASON, examples.map(exampleOf)) };
  });
}
