import type { Features } from '../pipeline/extract/metadata/title/features.ts';
import { scoreOf } from '../pipeline/extract/metadata/title/index.ts';

/** A page's candidates, and which of them is its labelled title, or -1. */
export interface TitleSample {
  features: Features[];
  right: number;
}

const ROUNDS = 100;
const RATE = 0.5;
const L2_PENALTY = 2;

/** Conditional logistic regression, by AdaGrad over all pages at once. */
export function fitTitles(samples: readonly TitleSample[]): Features {
  const weights: Features = {};
  const squares: Features = {};
  for (let round = 0; round < ROUNDS; round++) {
    const gradient: Features = {};
    for (const { features, right } of samples) {
      if (right < 0) continue;
      const odds = features.map((own) => Math.exp(scoreOf(own, weights)));
      const total = odds.reduce((sum, own) => sum + own, 0);
      features.forEach((own, at) => {
        const error = odds[at] / total - Number(at === right);
        for (const name in own) gradient[name] = (gradient[name] ?? 0) + error * own[name];
      });
    }
    for (const name in gradient) {
      const step = gradient[name] + L2_PENALTY * (weights[name] ?? 0);
      squares[name] = (squares[name] ?? 1e-6) + step ** 2;
      weights[name] = (weights[name] ?? 0) - (RATE * step) / Math.sqrt(squares[name]);
    }
  }
  return Object.fromEntries(
    Object.keys(weights)
      .sort()
      .map((name) => [name, Number(weights[name].toFixed(2))]),
  );
}
