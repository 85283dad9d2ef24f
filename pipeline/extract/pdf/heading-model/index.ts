// Tells headings from other short paragraphs, by logistic regression. `npm run train:headings` fits the weights.

import { groupBy } from '../../../corpus/group.ts';
import type { Paragraph } from '../paragraphs.ts';
import { type Features, styleOf } from './features.ts';
import shipped from './weights.json' with { type: 'json' };

export type Weights = Record<string, number>;

/** The log odds that a candidate is a heading. */
export function scoreOf(features: Features, weights: Weights = shipped): number {
  let score = 0;
  for (const name in features) score += (weights[name] ?? 0) * Number(features[name]);
  return score;
}

/**
 * The candidates that are headings. A document sets its headings alike, so a doubtful one gains from the others in its
 * style.
 */
export function headingsAmong(candidates: ReadonlyMap<Paragraph, Features>, weights?: Weights): Paragraph[] {
  const scored = [...candidates].map(([paragraph, features]) => ({ paragraph, score: scoreOf(features, weights) }));
  const styles = groupBy(scored, ({ paragraph }) => styleOf(paragraph.first));
  return [...styles.values()].flatMap((alike) => {
    const mean = alike.reduce((sum, { score }) => sum + score, 0) / alike.length;
    return alike.filter(({ score }) => score + Math.max(0, mean / 2) > 0).map(({ paragraph }) => paragraph);
  });
}
