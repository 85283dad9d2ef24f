import type { Failure } from '../../corpus/records/reasons.ts';
import type { Attempt } from '../../web/pacer.ts';
import { failureOf, locationOf } from '../../web/status.ts';
import type { AttemptRow } from '../state/schema.ts';

export function attemptRow(url: string, method: AttemptRow['method'], attempt: Attempt): Omit<AttemptRow, 'run'> {
  const { at, status, body, durationMs } = attempt;
  const failure = status === 304 || locationOf(attempt) !== null ? null : failureOf(attempt);
  return {
    url,
    at,
    method,
    status,
    reason: null,
    detail: null,
    ...failure,
    bytes: body.length,
    duration_ms: durationMs,
  };
}

/** The row of a page that could not be asked for, because its site's robots.txt could not. */
export function unaskedRow(
  url: string,
  method: AttemptRow['method'],
  at: number,
  cause: Failure,
): Omit<AttemptRow, 'run'> {
  return { url, at, method, status: null, ...cause, bytes: 0, duration_ms: 0 };
}
