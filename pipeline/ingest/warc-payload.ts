// What a capture holds: a body, a redirect, or the reason why it has neither.

import type { Failure } from '../corpus/records/reasons.ts';
import { parseResponse } from '../corpus/warc/read.ts';
import { compressionOf } from '../rows/compressed.ts';
import { decodeContent, tooLarge } from '../web/client/content-encoding.ts';
import { isInTrouble } from '../web/robots/cache.ts';
import { failureOf, locationOf, redirectTo } from '../web/status.ts';
import { hasDigest } from './warc-digests.ts';
import type { Capture } from './warc-records.ts';

/** Compressed bytes are noise, and so many of them are all but sure to include a control character. */
const SNIFFED_BYTES = 1024;

export interface Response {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** A capture, before its body is known to be a document. */
export type Payload = Response | { target: string } | { failure: Failure; isInTrouble?: boolean };

/** Undoes chunked transfer coding. Some archives keep the header over a body that they have already joined. */
function joinChunks(body: Buffer): Buffer | null {
  const chunks: Buffer[] = [];
  for (let at = 0; ; ) {
    const size = /^([0-9a-f]{1,8})[ \t]*(?:;[^\n]*)?\r?\n/i.exec(body.toString('latin1', at, at + 256));
    if (!size) return at === 0 ? body : null;
    const start = at + size[0].length;
    const length = Number.parseInt(size[1], 16);
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(body.subarray(start, start + length));
    at = start + length + (body[start + length] === 0x0d ? 2 : 1);
  }
}

/** Some archives also keep a Content-Encoding over a body that they have already decoded, as old CC-NEWS files do. */
function isDecoded(body: Buffer): boolean {
  const start = body.subarray(0, SNIFFED_BYTES);
  if (compressionOf(start)) return false;
  const isText = start.every((byte) => byte >= 0x20 || '\t\n\f\r\x1b'.includes(String.fromCharCode(byte)));
  return isText || ['%PDF-', 'PK\x03\x04'].some((signature) => start.toString('latin1').startsWith(signature));
}

/** Why a record cannot be its URL's page, whatever its block holds. */
function whyNoPage({ fields, method = 'GET' }: Capture): string | null {
  if (fields['warc-segment-number']) return 'it is one segment of a capture that was split over several records';
  return method === 'GET' ? null : `it answers a ${method} request`;
}

/** The HTTP response in a record. One of another type stands for a 200. */
export function responseOf({ fields, block }: Pick<Capture, 'fields' | 'block'>): Response | null {
  if (block === null) return null;
  if (['response', 'revisit'].includes(fields['warc-type'])) return parseResponse(block);
  return { status: 200, headers: { 'content-type': fields['content-type'] ?? '' }, body: block };
}

/** Writers disagree on what a payload's digest covers, so that one can only speak for a record. */
function isAltered({ fields, block }: Capture, response: Response): boolean {
  return (
    hasDigest(block as Buffer, fields['warc-block-digest']) === false &&
    !hasDigest(response.body, fields['warc-payload-digest'])
  );
}

/** A redirect or an error, which needs no body. */
function endingOf(url: string, response: Response): Payload | null {
  const location = locationOf({ ...response, failure: null });
  const ending = location === null ? failureOf({ ...response, failure: null }) : redirectTo(location, url);
  if (ending === null) return null;
  return 'target' in ending
    ? { target: ending.target }
    : { failure: ending, isInTrouble: isInTrouble(response.status) };
}

export const unreadableRecord = ({ where }: Pick<Capture, 'where'>, detail: string): { failure: Failure } => ({
  failure: { reason: 'unreadable', detail: `record ${where}: ${detail}` },
});

/** Null for a revisit that has the body of another capture. */
export async function payloadOf(url: string, capture: Capture, maxBytes: number): Promise<Payload | null> {
  const { fields, block } = capture;
  const unreadable = (detail: string): Payload => unreadableRecord(capture, detail);
  const cause = whyNoPage(capture);
  if (cause) return unreadable(cause);
  if (block === null) return { failure: tooLarge(maxBytes) };
  const response = responseOf(capture);
  if (fields['warc-type'] === 'revisit') return response && response.status !== 304 ? endingOf(url, response) : null;
  if (!response) return unreadable('it holds no HTTP response');
  if (isAltered(capture, response)) return unreadable('it does not match its WARC-Block-Digest');
  if (response.status === 304) return unreadable('it is a 304, which only says that an earlier capture still holds');
  const ending = endingOf(url, response);
  if (ending) return ending;

  const { headers, status } = response;
  const joined = /chunked/i.test(headers['transfer-encoding'] ?? '') ? joinChunks(response.body) : response.body;
  const announced = headers['transfer-encoding'] ? 0 : Number(headers['content-length']);
  if (!joined || joined.length < announced || status === 206 || fields['warc-truncated'])
    return unreadable('it holds only a part of the body');
  let body = await decodeContent(joined, headers['content-encoding'], maxBytes);
  if ('reason' in body && isDecoded(joined)) body = joined;
  if ('reason' in body) return body.reason === 'network-error' ? unreadable(body.detail) : { failure: body };
  return body.length > maxBytes ? { failure: tooLarge(maxBytes) } : { status, headers, body };
}
