import type { Features } from '../pipeline/extract/metadata/title/features.ts';
import { scoreOf, type Weights } from '../pipeline/extract/metadata/title/index.ts';

/** A page's candidates, and which of them is its labelled title, or -1. */
export interface TitleSample {
  features: Features[];
  right: number;
}

const ROUNDS = 100;
const RATE = 0.5;
const L2_PENALTY = 3;
/** The penalty draws a weight towards this share of its mean over the kinds of candidate. */
const SHARING = 0.7;

const KINDS = ['h1', 'lower heading', 'stated'] as const;

const blank = (): Weights => ({ h1: {}, 'lower heading': {}, stated: {} });

function gradientOf(samples: readonly TitleSample[], weights: Weights): Weights {
  const gradient = blank();
  for (const { features, right } of samples) {
    if (right < 0) continue;
    const odds = features.map((own) => Math.exp(scoreOf(own, weights)));
    const total = odds.reduce((sum, own) => sum + own, 0);
    features.forEach(({ kind, values, tags }, at) => {
      const error = odds[at] / total - Number(at === right);
      const own = gradient[kind];
      for (const name in values) own[name] = (own[name] ?? 0) + error * Number(values[name]);
      for (const tag of tags) own[tag] = (own[tag] ?? 0) + error;
    });
  }
  return gradient;
}

/** Conditional logistic regression, by AdaGrad over all pages at once. */
export function fitTitles(samples: readonly TitleSample[]): Weights {
  const weights = blank();
  const squares = blank();
  for (let round = 0; round < ROUNDS; round++) {
    const gradient = gradientOf(samples, weights);
    for (const kind of KINDS) {
      for (const name of Object.keys(gradient[kind]).sort()) {
        const weight = weights[kind][name] ?? 0;
        const mean = KINDS.reduce((sum, other) => sum + (weights[other][name] ?? weight), 0) / KINDS.length;
        const step = (gradient[kind][name] ?? 0) + L2_PENALTY * (weight - SHARING * mean);
        const square = (squares[kind][name] ?? 1e-6) + step ** 2;
        squares[kind][name] = square;
        weights[kind][name] = Number((weight - (RATE * step) / Math.sqrt(square)).toFixed(3));
      }
    }
  }
  return weights;
}
