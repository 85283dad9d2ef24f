import { crc32 } from 'node:zlib';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { type Drop, REASON_NAMES, type Reason, type ReasonCounts } from '../../corpus/records/reasons.ts';
import type { Run } from '../../corpus/run/context.ts';
import { hostOptOuts } from '../statistics.ts';
import { addressOf, label, TopK, within } from './bounds.ts';
import type { Loss } from './data.ts';

const EXAMPLES = 8;
const BYTES_A_REASON = 10_000;

export interface Drops {
  losses: Loss[];
  /** As `hostOptOuts`, of the pages that were dropped for them. */
  refused: Set<string>;
  similarities: Map<string, number>;
}

function exampleOf({ url, detail, duplicate_of: kept }: Drop): Loss['examples'][number] {
  return { url: addressOf(url), detail: detail && label(detail), kept: kept === null ? null : addressOf(kept) };
}

/** Reads `dropped.jsonl` once, for all that the report takes from it. `paired` are the URLs whose similarity is wanted. */
export async function readDrops(run: Run, counts: ReasonCounts, paired: ReadonlySet<string>): Promise<Drops> {
  // Drawn by a hash of the URL: the first few of the file would all be from one corner of one site.
  const drawn = new Map<Reason, TopK<{ drop: Drop; lot: number }>>(
    REASON_NAMES.map((reason) => [reason, new TopK(EXAMPLES, (a, b) => a.lot - b.lot)]),
  );
  const refused = new Set<string>();
  const similarities = new Map<string, number>();
  for await (const drops of readJsonLines<Drop>(run.layout.dropped)) {
    run.signal.throwIfAborted();
    for (const drop of drops) {
      const { url, reason, detail, similarity } = drop;
      // A report gets passed around, and the address of a forgotten page can say as much as its text.
      if (reason !== 'forgotten') drawn.get(reason)?.offer({ drop, lot: crc32(url) });
      if (reason === 'opt-out') for (const entry of hostOptOuts(url, detail?.split(', ') ?? [])) refused.add(entry);
      if (similarity !== null && paired.has(url)) similarities.set(url, similarity);
    }
  }
  const losses = [...drawn].map(([reason, { items }]) => {
    const examples = items.map(({ drop }) => drop).sort((a, b) => (a.url < b.url ? -1 : 1));
    return { reason, count: counts[reason] ?? 0, examples: within(BYTES_A_REASON, examples.map(exampleOf)) };
  });
  return { losses: losses.filter(({ count }) => count > 0), refused, similarities };
}
