import type { Evidence } from '../pipeline/extract/check/evidence.ts';
import { type CoverageModel, coverageOf, logitOf } from '../pipeline/extract/check/index.ts';
import { sigmoid } from '../pipeline/extract/html/blocks/lexicon.ts';

/** A labelled page, as it was extracted. */
export interface Case extends Pick<Evidence, 'missing' | 'holes' | 'features'> {
  recall: number;
  /** That raises the flag too, so it counts towards the false alarms. */
  needsScripts: boolean;
}

/** Under the first recall a page should be flagged, and over the second it should not. */
export const LOSSY = 0.8;
export const WHOLE = 0.95;
/** The aim is 5% on unseen sites, so this leaves a margin. */
const FALSE_ALARMS = 0.048;
const ROUNDS = 400;
const L2_PENALTY = 0.3;

export function isFlagged(own: Case, { weights, bar }: CoverageModel): boolean {
  return own.needsScripts || coverageOf(own, weights) < bar;
}

/** Newton's method on one weight at a time. The first feature is 1, and the others are centred so that it converges. */
function fitWeights(cases: readonly Case[]): number[] {
  const means = cases[0].features.map((_, at) =>
    at === 0 ? 0 : cases.reduce((total, { features }) => total + features[at], 0) / cases.length,
  );
  const rows = cases.map(({ features }) => features.map((value, at) => value - means[at]));
  const weights = means.map(() => 0);
  for (let step = 0; step < ROUNDS * weights.length; step++) {
    const at = step % weights.length;
    let [gradient, hessian] = [L2_PENALTY * weights[at], L2_PENALTY];
    rows.forEach((row, page) => {
      const lost = sigmoid(logitOf(row, weights));
      gradient += (lost - (1 - cases[page].recall)) * row[at];
      hessian += lost * (1 - lost) * row[at] ** 2;
    });
    weights[at] -= Math.max(-1, Math.min(1, gradient / hessian));
  }
  weights[0] -= logitOf(means, weights);
  return weights.map((weight) => Number(weight.toFixed(3)));
}

/** The regression, and the highest bar that keeps the false alarms within their share. */
export function fitCheck(cases: readonly Case[]): CoverageModel {
  const weights = fitWeights(cases);
  const whole = cases.filter(({ recall }) => recall > WHOLE);
  for (let hundredths = 100; hundredths > 0; hundredths--) {
    const model = { weights, bar: hundredths / 100 };
    if (whole.filter((own) => isFlagged(own, model)).length <= FALSE_ALARMS * whole.length) return model;
  }
  return { weights, bar: 0 };
}
