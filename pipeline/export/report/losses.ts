import { crc32 } from 'node:zlib';
import { type Drop, REASON_NAMES, type Reason, type ReasonCounts } from '../../corpus/records/reasons.ts';
import { addressOf, label, TopK, within } from './bounds.ts';
import type { Loss } from './data.ts';

const EXAMPLES = 8;
const BYTES_A_REASON = 10_000;

function exampleOf({ url, detail, duplicate_of: kept }: Drop): Loss['examples'][number] {
  return { url: addressOf(url), detail: detail && label(detail), kept: kept === null ? null : addressOf(kept) };
}

/** Draws examples of each reason by a hash of the URL: the first few would all be from one corner of one site. */
export class LossSampler {
  readonly #drawn = new Map<Reason, TopK<{ drop: Drop; lot: number }>>(
    REASON_NAMES.map((reason) => [reason, new TopK(EXAMPLES, (a, b) => a.lot - b.lot)]),
  );

  add(drop: Drop): void {
    // A report gets passed around, and the address of a forgotten page can say as much as its text.
    if (drop.reason !== 'forgotten') this.#drawn.get(drop.reason)?.offer({ drop, lot: crc32(drop.url) });
  }

  losses(counts: ReasonCounts): Loss[] {
    const losses = [...this.#drawn].map(([reason, { items }]) => {
      const examples = items.map(({ drop }) => drop).sort((a, b) => (a.url < b.url ? -1 : 1));
      return { reason, count: counts[reason] ?? 0, examples: within(BYTES_A_REASON, examples.map(exampleOf)) };
    });
    return losses.filter(({ count }) => count > 0);
  }
}
