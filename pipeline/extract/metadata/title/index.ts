import type { Element } from '../../html/tree.ts';
import type { Sources } from '../sources.ts';
import { nameInBanner } from './banner.ts';
import { type Candidate, candidatesOf, SEPARATOR } from './candidates.ts';
import { type Features, featuresOf } from './features.ts';
import shipped from './weights.json' with { type: 'json' };

export interface Headline {
  title: string | null;
  /** Where the page shows it. The byline and the date are usually near. */
  heading: Element | null;
}

const FIRST_SECTION = /^1\.0? \S+( \S+)?$/;
/** What a generator calls a page after its file, or for want of a name. */
const NO_NAME = /^(index|readme|untitled( document| page)?)$/i;

export function titleChoices(sources: Sources): { candidates: Candidate[]; features: Features[] } {
  const candidates = candidatesOf(sources);
  const features = featuresOf(candidates, sources);
  const { title, elements } = sources.tree;
  const headline = candidates.findIndex((candidate) => candidate.places.has('h1') && !NO_NAME.test(candidate.title));
  if (headline >= 0 && NO_NAME.test(title?.split(SEPARATOR, 1)[0] ?? ''))
    return { candidates: [candidates[headline]], features: [features[headline]] };
  const site = nameInBanner(sources.tree);
  const hasSite = ({ title, heading }: Candidate): boolean => site !== null && !heading && title.endsWith(site);
  let h1Count: number | undefined;
  /** The site's name, a slogan, and a section's heading on a page that gives each section an `h1`. */
  const isRuledOut = (at: number): boolean => {
    const { kind, values } = features[at];
    if (values['is the site']) return features.some((other) => other.kind === 'stated' && !other.values['is the site']);
    if (!title || kind !== 'h1' || values['title is the site'] || title === site) return false;
    if (Number(values['is in title']) >= 0.5 || Number(values['is in og']) >= 0.5 || Number(values['has title']) === 1)
      return false;
    if (values['not stated'] && !values['named so']) return true;
    h1Count ??= elements.filter(({ name }) => name === 'h1').length;
    return FIRST_SECTION.test(candidates[at].title) || (!values['named so'] && h1Count > 1);
  };
  const possible = [...candidates.keys()].filter((at) => !isRuledOut(at));
  // The name in the banner is the title only where the page has none of its own.
  const isOwn = (at: number) => !hasSite(candidates[at]) && !NO_NAME.test(candidates[at].title);
  const hasOwn = site !== null && possible.some((at) => isOwn(at) && features[at].kind !== 'lower heading');
  const wanted = hasOwn ? possible.filter(isOwn) : possible;
  return { candidates: wanted.map((at) => candidates[at]), features: wanted.map((at) => features[at]) };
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
