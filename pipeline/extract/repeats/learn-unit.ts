import { cachePath, stepKey, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readExtracted } from '../../corpus/records/documents-file.ts';
import { FurnitureLearner } from '../../corpus/repeats/learner.ts';
import type { Unit } from '../../corpus/run/units.ts';

/** Some files in `extracted/`, each with its records that belong to the samples of some hosts. */
export type LearnInput = [name: string, records: string[]][];

/** The next sweep of the cache takes the file away. */
export function learntPath(layout: Layout, input: LearnInput): string {
  return cachePath(layout, 'strip', `learnt-${stepKey('strip', input)}`);
}

export const learnHosts: Unit<LearnInput> = async (input, { layout }) => {
  const learner = new FurnitureLearner();
  for (const [name, records] of input) {
    const sampled = new Set(records);
    for (const { facts, document } of readExtracted(layout, name))
      if (sampled.has(facts.record) && !facts.rejection) learner.add(document(), facts.signposts);
  }
  await writeCached(learntPath(layout, input), [...learner.furniture()]);
};
