import type { Remarks } from '../catalog/schema.ts';
import { BATCH } from '../corpus/batches.ts';
import type { Extracted, Facts } from '../corpus/records/documents-file.ts';
import type { PartJudge } from '../filter/judge-page.ts';
import type { EarlierResults } from './results.ts';

/** No more than this is held back for a batch, but for its last Document. */
const MOST_WAITING_BYTES = 8 * 2 ** 20;

/** The digest does not cover the check, so that is never taken from an earlier visit. */
function checkOf({ coverage, shortfall, quality_flags, carried, unstripped }: Facts): Remarks {
  const isPartial = quality_flags.includes('partial');
  return { coverage, shortfall: isPartial ? (shortfall ?? { cause: 'earlier' }) : undefined, carried, unstripped };
}

/** Passes a part's Documents on in their order and a few at a time, each with its remarks. Those without an earlier verdict are judged in batches. */
export async function* judged(
  documents: AsyncIterable<Extracted> | Extracted[],
  { batchSize, judge }: PartJudge,
  earlier: EarlierResults,
): AsyncGenerator<[Extracted, Remarks][]> {
  const knownOf = ({ facts }: Extracted): string | null | undefined => earlier.remarks.get(facts.record + facts.digest);
  let waiting: Extracted[] = [];
  let batch: [Extracted, number][] = [];
  let [line, bytes] = [0, 0];

  const settle = async (): Promise<[Extracted, Remarks][]> => {
    const verdicts = batch.length > 0 ? (await judge(batch)).reverse() : [];
    const settled = waiting.map((extracted): [Extracted, Remarks] => {
      const known = knownOf(extracted);
      const verdict = known === undefined ? verdicts.pop() : JSON.parse(known ?? '{}');
      return [extracted, { ...verdict, ...checkOf(extracted.facts) }];
    });
    [waiting, batch, bytes] = [[], [], 0];
    return settled;
  };

  for await (const extracted of documents) {
    waiting.push(extracted);
    if (knownOf(extracted) === undefined) batch.push([extracted, line]);
    line++;
    bytes += extracted.facts.bytes;
    const isFew = waiting.length < BATCH.items && bytes < BATCH.bytes;
    const mayWait = batchSize === null || batch.length === 0 ? isFew : batch.length < batchSize;
    if (!mayWait || bytes >= MOST_WAITING_BYTES) yield await settle();
  }
  yield await settle();
}
