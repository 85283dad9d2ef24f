import { join } from 'node:path';
import { writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { Table } from '../../corpus/files/table.ts';
import type { Document } from '../../corpus/records/document.ts';
import { readDocumentLines } from '../../corpus/records/documents-file.ts';
import { type Facts, factsPath } from '../../corpus/records/parts.ts';
import { FurnitureLearner } from '../../corpus/repeats/learner.ts';
import { type Unit, unitKey } from '../../corpus/run/units.ts';

/** The lines of some parts, which hold the samples of some hosts. */
export type LearnInput = [part: string, lines: number[]][];

/** The next sweep of `extracted/` takes the file away. */
export function learntPath(layout: Layout, input: LearnInput): string {
  return join(layout.extracted, `learnt-${unitKey(input)}`);
}

export const learnHosts: Unit<LearnInput> = async (input, { layout }) => {
  const learner = new FurnitureLearner();
  for (const [part, lines] of input) {
    const table = Table.read(factsPath(layout, part));
    let at = 0;
    for (const line of readDocumentLines(layout, part, lines)) {
      const { rejection, signposts }: Facts = JSON.parse(table.text(lines[at++]));
      if (!rejection) learner.add(JSON.parse(line.toString()) as Document, signposts);
    }
  }
  await writeCached(learntPath(layout, input), [...learner.furniture()]);
};
