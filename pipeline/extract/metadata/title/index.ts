import type { Element } from '../../html/tree.ts';
import type { Sources } from '../sources.ts';
import { type Candidate, candidatesOf } from './candidates.ts';
import { type Features, featuresOf, isSection } from './features.ts';
import shipped from './weights.json' with { type: 'json' };

export interface Headline {
  title: string | null;
  /** Where the page shows it. The byline and the date are usually near. */
  heading: Element | null;
}

export function titleChoices(sources: Sources): { candidates: Candidate[]; features: Features[] } {
  const candidates = candidatesOf(sources).filter((candidate) => !isSection(candidate, sources));
  return { candidates, features: featuresOf(candidates, sources) };
}

/** By kind of candidate, and then by feature. */
export type Weights = Record<Features['kind'], Record<string, number | undefined>>;

export function scoreOf({ kind, values, tags }: Features, weights: Weights): number {
  const own = weights[kind];
  let score = 0;
  for (const name in values) score += Number(values[name]) * (own[name] ?? 0);
  for (const tag of tags) score += own[tag] ?? 0;
  return score;
}

/** The candidate that a linear model, fitted by `train/metadata.ts`, scores highest. */
export function findTitle(sources: Sources): Headline {
  const { candidates, features } = titleChoices(sources);
  const ranked = candidates
    .map((candidate, at) => ({ ...candidate, score: scoreOf(features[at], shipped) }))
    .sort((a, b) => b.score - a.score);
  const heading = ranked[0]?.heading ?? ranked.find(({ places }) => places.has('h1'))?.heading ?? null;
  return { title: ranked[0]?.title ?? null, heading };
}
