import type { Visit } from './fetch/visit.ts';

/** What fetching has come to so far in this run. */
export interface Counters {
  requests: number;
  answered: number;
  stored: number;
  unchanged: number;
  failed: number;
  /** Host queues that were left alone, each with the cause. */
  givenUp: Map<string, string>;
  usedAllowNet: boolean;
}

export function emptyCounters(): Counters {
  return { requests: 0, answered: 0, stored: 0, unchanged: 0, failed: 0, givenUp: new Map(), usedAllowNet: false };
}

export function countVisit(counters: Counters, { outcome, attempts }: Visit): void {
  counters.requests += attempts.length;
  counters.answered += attempts.filter((attempt) => attempt.status !== null).length;
  if (outcome === null) return;
  if (outcome.type === 'stored' || outcome.type === 'unchanged') counters[outcome.type]++;
  else if (attempts.at(-1)?.reason && attempts.at(-1)?.reason !== 'feed') counters.failed++;
}
