import { readChunks } from '../../corpus/lines.ts';
import { MAX_URL_LENGTH, normalizeUrl } from '../../corpus/url.ts';
import { parseResponse, readWarc, type WarcRecord } from '../../corpus/warc/read.ts';
import { decodeContent, tooLarge } from '../content-encoding.ts';
import { kindOf } from '../media.ts';
import { failureOf, locationOf, redirectTarget } from '../net/status.ts';
import type { Item, SourceFile } from './item.ts';

/** Room for the HTTP head and the chunk sizes around a body that is just within the limit. */
const FRAMING_BYTES = 1 << 20;

/** Undoes chunked transfer coding. Some archives keep the header over a body that they have already joined. */
function joinChunks(body: Buffer): Buffer | null {
  const chunks: Buffer[] = [];
  for (let at = 0; ; ) {
    const size = /^([0-9a-f]{1,8})[ \t]*(?:;[^\n]*)?\r?\n/i.exec(body.toString('latin1', at, at + 256));
    if (!size) return at === 0 ? body : null;
    const [start, length] = [at + size[0].length, Number.parseInt(size[1], 16)];
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(body.subarray(start, start + length));
    at = start + length + (body[start + length] === 0x0d ? 2 : 1);
  }
}

async function itemOf(url: string, { fields, block, offset }: WarcRecord, maxBytes: number): Promise<Item | null> {
  const unreadable = (detail: string): Item => ({
    url,
    failure: { reason: 'unreadable', detail: `record at byte ${offset}: ${detail}` },
  });
  if (block === null) return { url, failure: tooLarge(maxBytes) };
  const isResponse = fields['warc-type'] === 'response';
  const response = isResponse
    ? parseResponse(block)
    : { status: 200, headers: { 'content-type': fields['content-type'] ?? '' } as Record<string, string>, body: block };
  if (!response) return unreadable('it holds no HTTP response');
  // It says only that an earlier capture still holds.
  if (response.status === 304) return null;

  const location = locationOf({ ...response, failure: null });
  const target = location === null ? failureOf({ ...response, failure: null }) : redirectTarget(location, url);
  if (target !== null) return typeof target === 'string' ? { url, target } : { url, failure: target };

  const { headers, status } = response;
  const joined = /chunked/i.test(headers['transfer-encoding'] ?? '') ? joinChunks(response.body) : response.body;
  if (!joined) return unreadable('its chunked body is cut short');
  const body = await decodeContent(joined, headers['content-encoding'], maxBytes);
  if ('reason' in body) return body.reason === 'network-error' ? unreadable(body.detail) : { url, failure: body };
  if (body.length > maxBytes) return { url, failure: tooLarge(maxBytes) };

  const kind = fields['corpusmill-kind'] === 'row' ? 'row' : kindOf(url, headers['content-type'], body);
  if (typeof kind !== 'string') return { url, failure: kind };
  const date = new Date(fields['warc-date']);
  return { url, kind, headers, body, status: isResponse ? status : null, fetchedAt: date.toJSON() ?? undefined };
}

export async function* readWarcFile(file: SourceFile, gzip: boolean, maxBytes: number): AsyncGenerator<Item> {
  for await (const record of readWarc(readChunks(file.path, gzip), maxBytes + FRAMING_BYTES)) {
    if ('damage' in record) {
      const detail = `at byte ${record.offset}${gzip ? ' of the inflated file' : ''}: ${record.damage}`;
      yield { url: `${file.url}?offset=${record.offset}`, failure: { reason: 'unreadable', detail } };
      continue;
    }
    // WARC 1.0's grammar put the URI in angle brackets, and wget follows it.
    const target = (record.fields['warc-target-uri'] ?? '').replace(/^<|>$/g, '');
    const url = record.fields['corpusmill-kind'] ? target : normalizeUrl(target);
    // The other records are about pages: requests, DNS answers, the crawler's logs, robots.txt.
    if (
      !url ||
      !['response', 'resource', 'conversion'].includes(record.fields['warc-type']) ||
      /^https?:\/\/[^/]+\/robots\.txt$/.test(url)
    )
      continue;
    const item = await itemOf(url.slice(0, MAX_URL_LENGTH), record, maxBytes);
    if (item) yield item;
  }
}
