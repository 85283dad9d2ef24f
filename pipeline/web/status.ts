import { STATUS_CODES } from 'node:http';
import type { Failure } from '../corpus/records/reasons.ts';
import { normalizeUrl } from '../corpus/urls/normalize.ts';
import { isSuccess, type Response } from './client.ts';

export const MAX_REDIRECTS = 10;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The Location of a redirect, as the server wrote it. */
export function locationOf({ status, headers }: Response): string | null {
  if (!REDIRECTS.has(status ?? 0) || !headers.location) return null;
  // Node reads headers as Latin-1; servers that put other characters in a Location mean UTF-8.
  return headers.location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function redirectTarget(location: string, from: string): string | Failure {
  const detail = `redirects to ${location.slice(0, 200)}, which is no http or https URL`;
  return normalizeUrl(location, from) ?? { reason: 'out-of-scope', detail };
}

/** Why a response is no page, given that it is no redirect and no 304 that we asked for. */
export function failureOf(response: Response): Failure | null {
  const { status, failure } = response;
  if (failure || isSuccess(status)) return failure;
  const detail = `HTTP ${status} ${STATUS_CODES[status ?? 0] ?? ''}`.trim();
  return { reason: status === 404 || status === 410 ? 'gone' : 'http-error', detail };
}
