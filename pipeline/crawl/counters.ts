import type { Visit } from './fetch/visit.ts';

/** What fetching has come to so far in this run. */
export interface Tally {
  requests: number;
  answered: number;
  stored: number;
  unchanged: number;
  failed: number;
  /** Lanes that were left alone, each with the cause. */
  givenUp: Map<string, string>;
  usedAllowNet: boolean;
}

export function emptyTally(): Tally {
  return { requests: 0, answered: 0, stored: 0, unchanged: 0, failed: 0, givenUp: new Map(), usedAllowNet: false };
}

export function countVisit(tally: Tally, { outcome, attempts }: Visit): void {
  tally.requests += attempts.length;
  tally.answered += attempts.filter((attempt) => attempt.status !== null).length;
  if (outcome === null) return;
  if (outcome.type === 'stored' || outcome.type === 'unchanged') tally[outcome.type]++;
  else if (attempts.at(-1)?.reason && attempts.at(-1)?.reason !== 'feed') tally.failed++;
}
