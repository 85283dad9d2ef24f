/** Why a URL is not in the export, in the order of the stages that decide it. */
export const REASONS = [
  'robots',
  'blocked-address',
  'out-of-scope',
  'pruned',
  'trap',
  'redirect',
  'http-error',
  'network-error',
  'timeout',
  'too-large',
  'unsupported-type',
  'feed',
  'gone',
  'forgotten',
  'not-reached',
  'unreadable',
  'excluded',
  'too-short',
  'soft-404',
  'noindex',
  'opt-out',
  'language',
  'quality',
  'duplicate',
  'near-duplicate',
] as const;

export type Reason = (typeof REASONS)[number];

/** Whether a reason means that there is no page to extract. */
export function isCrawlReason(reason: Reason): boolean {
  return REASONS.indexOf(reason) < REASONS.indexOf('unreadable');
}

/** A page's failure is a value. Only a broken run throws. */
export interface Failure {
  reason: Reason;
  detail: string;
}

/** One line of `dropped.jsonl`. */
export interface Drop {
  url: string;
  reason: Reason;
  detail: string | null;
  duplicate_of: string | null;
  similarity: number | null;
}

export type ReasonCounts = Partial<Record<Reason, number>>;
