import type { Features } from '../pipeline/extract/pdf/heading-model/features.ts';
import { scoreOf, type Weights } from '../pipeline/extract/pdf/heading-model/index.ts';

export interface HeadingSample {
  features: Features;
  isHeading: boolean;
  weight: number;
}

const ROUNDS = 300;
const RATE = 0.5;
const L2_PENALTY = 1;
const MIN_WEIGHT = 0.4;

/**
 * Labelled headings are few, so the penalty draws each weight not to 0 but to 1 or -1, on the side that typography
 * suggests, and each keeps some weight on that side. These speak for a heading, and all other features against.
 */
const SIGNS_OF_HEADING = new Set(
  `larger size largestOnPage title overNext bold otherFont otherColour capitals numbered subsection
  spaceAbove nearerToNext beforeProse`.split(/\s+/),
);
const priorOf = (name: string): number => (SIGNS_OF_HEADING.has(name) ? 1 : -1);

/** Logistic regression, by AdaGrad over all samples at once. */
export function fitHeadings(samples: readonly HeadingSample[]): Weights {
  const weights: Weights = {};
  const squares: Weights = {};
  for (let round = 0; round < ROUNDS; round++) {
    const gradient: Weights = {};
    for (const { features, isHeading, weight } of samples) {
      const error = weight * (1 / (1 + Math.exp(-scoreOf(features, weights))) - Number(isHeading));
      for (const name in features) gradient[name] = (gradient[name] ?? 0) + error * Number(features[name]);
    }
    for (const name in gradient) {
      const step = gradient[name] + (name === 'bias' ? 0 : L2_PENALTY * ((weights[name] ?? 0) - priorOf(name)));
      squares[name] = (squares[name] ?? 1e-6) + step ** 2;
      weights[name] = (weights[name] ?? 0) - (RATE * step) / Math.sqrt(squares[name]);
      if (weights[name] * priorOf(name) < MIN_WEIGHT && name !== 'bias') weights[name] = MIN_WEIGHT * priorOf(name);
    }
  }
  return Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, Number(weight.toFixed(2))]));
}
