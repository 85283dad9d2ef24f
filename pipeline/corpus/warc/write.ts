import { hash, randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { promisify } from 'node:util';
import { gzip, gzipSync, type ZlibOptions } from 'node:zlib';
import { toBase32 } from '@exodus/bytes/base32.js';
import { GZIP_LEVEL } from '../files/atomic.ts';
import { looksCompressed } from '../files/compressed.ts';
import { headerLines } from '../records/headers.ts';
import type { RawPage } from '../records/raw-page.ts';

export const RECORD_END = Buffer.from('\r\n\r\n');
export const RESPONSE_TYPE = 'Content-Type: application/http; msgtype=response';

/** Below this, handing a record to another thread costs more than compressing it here. */
const INLINE_BYTES = 8192;

/** For a small record, setting up zlib's usual window and tables costs as much as compressing. */
const SMALL_GZIP = { level: GZIP_LEVEL, windowBits: 13, memLevel: 6, chunkSize: INLINE_BYTES / 2 };

/** The first three no longer describe the decoded body that is stored. The others may be someone's session, also as an archive has renamed them. */
export const UNSTORED_HEADER =
  /^(?:content-encoding|transfer-encoding|content-length|(?:x-[\w-]+-)?(?:(?:set-)?cookie2?|authorization))$/;

export function newRecordId(): string {
  return `<urn:uuid:${randomUUID()}>`;
}

function gzipOptions(record: Buffer): ZlibOptions {
  const { length } = record;
  if (looksCompressed(record)) return { level: 0, chunkSize: length + 1024 };
  // Each chunk of output is another call into zlib, and perhaps a trip to another thread and back.
  return length < INLINE_BYTES ? SMALL_GZIP : { level: GZIP_LEVEL, chunkSize: length >> 1 };
}

async function compress(record: Buffer): Promise<Buffer> {
  return (record.length < INLINE_BYTES ? gzipSync : promisify(gzip))(record, gzipOptions(record));
}

/** One record as one gzip member. */
export function warcMember(head: Buffer, block: Buffer): Promise<Buffer> {
  return compress(Buffer.concat([head, block, RECORD_END]));
}

function httpHead(status: number, page: RawPage): Buffer {
  const headers = headerLines(page.headers).filter(([name]) => !UNSTORED_HEADER.test(name));
  const lines = [...headers, ['content-length', page.body.length]].map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1');
}

/** SHA-1 in base 32, which is what the tools for WARC files expect. */
function digestOf(bytes: Buffer): string {
  return `sha1:${toBase32(hash('sha1', bytes, 'buffer'))}`;
}

/** `more` are the lines that describe the block. */
export function headOf(type: string, page: Omit<RawPage, 'headers' | 'body'>, more: string[]): Buffer {
  const lines = [
    'WARC/1.1',
    `WARC-Type: ${type}`,
    `WARC-Record-ID: ${page.recordId}`,
    `WARC-Date: ${page.fetchedAt}`,
    `WARC-Target-URI: ${page.url}`,
    `Corpusmill-Kind: ${page.kind}`,
    ...(page.origin ? [`Corpusmill-Origin: ${page.origin}`] : []),
    ...more,
  ];
  return Buffer.from(`${lines.join('\r\n')}\r\n\r\n`);
}

function recordOf(page: RawPage, status: number | null): Buffer {
  const block = status === null ? page.body : Buffer.concat([httpHead(status, page), page.body]);
  const digest = digestOf(block);
  const head = headOf(status === null ? 'resource' : 'response', page, [
    `WARC-Block-Digest: ${digest}`,
    `WARC-Payload-Digest: ${status === null ? digest : digestOf(page.body)}`,
    status === null ? `Content-Type: ${page.headers['content-type']}` : RESPONSE_TYPE,
    `Content-Length: ${block.length}`,
  ]);
  return Buffer.concat([head, block, RECORD_END]);
}

/** A page as a gzip member with a `response` record, or with no HTTP status a `resource` record. */
export function pageRecord(page: RawPage, status: number | null): Promise<Buffer> {
  return compress(recordOf(page, status));
}

export function pageRecordSync(page: RawPage, status: number | null): Buffer {
  const record = recordOf(page, status);
  return gzipSync(record, gzipOptions(record));
}
