import { type Output, writeAtomic } from '../files/atomic.ts';
import { jsonLine } from '../files/lines.ts';
import type { Drop, Reason, ReasonCounts } from './reasons.ts';

export type DropPage = (
  url: string,
  reason: Reason,
  detail: string | null,
  match?: Pick<Drop, 'duplicate_of' | 'similarity'>,
) => void;

/** Writes one stage's share of `dropped.jsonl`, and counts it. */
export async function writeDrops(
  path: string,
  decide: (drop: DropPage) => void | Promise<void>,
): Promise<ReasonCounts> {
  const counts: ReasonCounts = {};
  await writeAtomic(path, (output: Output) =>
    decide((url, reason, detail, match) => {
      counts[reason] = (counts[reason] ?? 0) + 1;
      output.line(jsonLine({ url, reason, detail, duplicate_of: null, similarity: null, ...match } satisfies Drop));
    }),
  );
  return counts;
}
