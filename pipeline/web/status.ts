import { STATUS_CODES } from 'node:http';
import { escapeHighBytes } from '../corpus/records/headers.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { withoutCredentials } from '../corpus/urls/credentials.ts';
import { normalizeAddress } from '../corpus/urls/normalize.ts';
import { isSuccess, type Response } from './client/index.ts';

export const MAX_REDIRECTS = 10;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Any other redirect is only for the time being. */
export const isPermanent = (status: number | null | undefined): boolean => status === 301 || status === 308;

/** The Location of a redirect, as the server wrote it. */
export function locationOf({ status, headers }: Response): string | null {
  if (!REDIRECTS.has(status ?? 0) || !headers.location) return null;
  return escapeHighBytes(headers.location);
}

export interface Redirect {
  /** The normalised address that it leads to, with any credentials. */
  target: string;
  /** The same with its tracking parameters, on which a server may insist. */
  address: string;
}

export function redirectTo(location: string, from: string): Redirect | Failure {
  const target = normalizeAddress(location, from);
  if (target === null)
    return {
      reason: 'out-of-scope',
      detail: `redirects to ${withoutCredentials(location).slice(0, 200)}, which is no http or https URL`,
    };
  const { origin, pathname, search } = new URL(location, from);
  return { target, address: origin + pathname + search };
}

/** Why a response is no page, given that it is no redirect and no 304 that we asked for. */
export function failureOf(response: Response): Failure | null {
  const { status, failure } = response;
  if (failure || isSuccess(status)) return failure;
  const detail = `HTTP ${status} ${STATUS_CODES[status ?? 0] ?? ''}`.trim();
  return { reason: status === 404 || status === 410 ? 'gone' : 'http-error', detail };
}
