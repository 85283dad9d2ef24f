import { Readable } from 'node:stream';
import { readBytes } from '../../corpus/files/lines.ts';
import { MAX_URL_LENGTH, normalizeUrl } from '../../corpus/urls/normalize.ts';
import { gzipMembers } from '../../corpus/warc/gzip-members.ts';
import { parseResponse, readWarc, type WarcDamage, type WarcRecord } from '../../corpus/warc/read.ts';
import { storedKind } from '../../formats/detect.ts';
import { decodeContent, tooLarge } from '../../web/client/content-encoding.ts';
import { failureOf, locationOf, redirectTo } from '../../web/status.ts';
import type { IngestRules, Item, SourceFile } from './item.ts';

/** Room for the HTTP head and the chunk sizes around a body that is just within the limit. */
const FRAMING_BYTES = 1 << 20;
const PAGE_RECORDS = new Set(['response', 'resource', 'conversion']);
/** Records that are only about pages: DNS answers, the crawler's logs and screenshots, robots.txt. */
const NO_PAGE = /^(?:dns|metadata|urn|whois|screenshot|thumbnail):|^https?:\/\/[^/]+\/robots\.txt$/;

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

async function itemOf(
  url: string,
  { fields, block, place }: WarcRecord & Placed,
  { maxBytes, formats }: IngestRules,
): Promise<Item | null> {
  const unreadable = (detail: string): Item => ({
    url,
    failure: { reason: 'unreadable', detail: `record ${place}: ${detail}` },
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
  const ending = location === null ? failureOf({ ...response, failure: null }) : redirectTo(location, url);
  if (ending !== null) return 'target' in ending ? { url, target: ending.target } : { url, failure: ending };

  const { headers, status } = response;
  const joined = /chunked/i.test(headers['transfer-encoding'] ?? '') ? joinChunks(response.body) : response.body;
  const announced = headers['transfer-encoding'] ? 0 : Number(headers['content-length']);
  if (!joined || joined.length < announced || status === 206 || fields['warc-truncated'])
    return unreadable('it holds only a part of the body');
  const body = await decodeContent(joined, headers['content-encoding'], maxBytes);
  if ('reason' in body) return body.reason === 'network-error' ? unreadable(body.detail) : { url, failure: body };
  if (body.length > maxBytes) return { url, failure: tooLarge(maxBytes) };

  const kind = fields['corpusmill-kind'] === 'row' ? 'row' : storedKind(url, headers['content-type'], body, formats);
  if (typeof kind !== 'string') return { url, failure: kind };
  const date = new Date(fields['warc-date']);
  return { url, kind, headers, body, status: isResponse ? status : null, fetchedAt: date.toJSON() ?? undefined };
}

/** A record or damage, and where it lies, in words. */
type Placed = (WarcRecord | WarcDamage) & { place: string };

/** Reads a file whose gzip stream broke once more, by its members: as a rule, each record is one. */
async function* salvage(path: string, maxBlockBytes: number): AsyncGenerator<Placed> {
  let wasIntact = true;
  for await (const { offset, inflated } of gzipMembers(readBytes(path, false), maxBlockBytes + FRAMING_BYTES)) {
    const where = { offset, place: `at byte ${offset}` };
    if (inflated) {
      for await (const record of readWarc(Readable.from([inflated]), maxBlockBytes)) yield { ...record, ...where };
    } else if (wasIntact) {
      yield { ...where, damage: 'a gzip member is broken, cut short or over --max-bytes' };
    }
    wasIntact = inflated !== null;
  }
}

async function* recordsOf(path: string, gzip: boolean, maxBlockBytes: number): AsyncGenerator<Placed> {
  for await (const record of readWarc(readBytes(path, gzip), maxBlockBytes)) {
    if ('fatal' in record) yield* salvage(path, maxBlockBytes);
    else yield { ...record, place: `at byte ${record.offset}${gzip ? ' of the inflated file' : ''}` };
  }
}

export async function* readWarcFile(file: SourceFile, gzip: boolean, rules: IngestRules): AsyncGenerator<Item> {
  for await (const record of recordsOf(file.path, gzip, rules.maxBytes + FRAMING_BYTES)) {
    if ('damage' in record) {
      const detail = `${record.place}: ${record.damage}`;
      yield { url: `${file.url}?offset=${record.offset}`, failure: { reason: 'unreadable', detail } };
      continue;
    }
    // WARC 1.0's grammar put the URI in angle brackets, and wget follows it.
    const target = (record.fields['warc-target-uri'] ?? '').replace(/^<|>$/g, '');
    const url = record.fields['corpusmill-kind'] ? target : normalizeUrl(target);
    if (!PAGE_RECORDS.has(record.fields['warc-type']) || NO_PAGE.test(target)) continue;
    if (!url || url.length > MAX_URL_LENGTH) {
      const detail = `record ${record.place}: its WARC-Target-URI is no http(s) URL of up to ${MAX_URL_LENGTH} characters`;
      yield { url: `${file.url}?offset=${record.offset}`, failure: { reason: 'unreadable', detail } };
      continue;
    }
    const item = await itemOf(url, record, rules);
    if (item) yield item;
  }
}
