import { bare } from '../corpus/warc/read.ts';
// A revisit record has no body. It says that its URL gave that of another capture, the original (WARC 1.1, 6.7).

import { normalizeUrl } from '../corpus/urls/normalize.ts';
import { usualDigests } from './warc-digests.ts';
import { type Response, responseOf } from './warc-payload.ts';
import type { Capture } from './warc-records.ts';

export interface Revisit {
  /** What the original is known by. Any one will do. */
  keys: string[];
  /** Its own HTTP headers, if it has them. */
  headers: Record<string, string>;
  fetchedAt?: string;
}

const idKeys = (id?: string): string[] => (id ? [`id ${bare(id)}`] : []);
const digestKeys = (digests: string[]): string[] => digests.map((digest) => `digest ${digest.toLowerCase()}`);
const dateKeys = (uri: string, date?: string): string[] =>
  date ? [`date ${Date.parse(date)} ${normalizeUrl(bare(uri))}`] : [];

export function revisitOf(capture: Capture, fetchedAt: string | undefined): Revisit {
  const { fields } = capture;
  const digest = fields['warc-payload-digest'];
  const uri = fields['warc-refers-to-target-uri'] ?? fields['warc-target-uri'];
  // Two captures may share a second, so a digest goes before a date. After a 304, it may be that of no bytes.
  const isSure = digest && !fields['warc-profile']?.includes('server-not-modified');
  const keys = [
    ...idKeys(fields['warc-refers-to']),
    ...digestKeys(digest ? [digest] : []),
    ...(isSure ? [] : dateKeys(uri, fields['warc-refers-to-date'])),
  ];
  return { keys, headers: responseOf(capture)?.headers ?? {}, fetchedAt };
}

/** The keys by which a revisit may name this capture. */
export function originalKeys(capture: Capture): string[] {
  const { fields } = capture;
  const body = ['response', 'resource'].includes(fields['warc-type']) && responseOf(capture)?.body;
  if (!body || body.length === 0) return [];
  const digest = fields['warc-payload-digest'];
  return [
    ...idKeys(fields['warc-record-id']),
    ...digestKeys(digest ? [digest] : usualDigests(body)),
    ...dateKeys(fields['warc-target-uri'], fields['warc-date']),
  ];
}

/** The revisit's headers are the later word, as those of a 304 are to a cache. Only the original's describe its bytes. */
export function revisited(original: Response, { headers }: Revisit): Response {
  const type = original.headers['content-type'];
  return { ...original, headers: { ...original.headers, ...headers, ...(type && { 'content-type': type }) } };
}
