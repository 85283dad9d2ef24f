// Compressing is most of the work of ingesting an archive. So a record that holds nothing but what `raw/` would is
// copied as its gzip member. Its own id may not be unique, so a `metadata` record before it gives it ours: its label.

import { gzipSync } from 'node:zlib';
import type { RawPage } from '../records/raw-page.ts';
import { bare, type WarcDamage, type WarcRecord } from './read.ts';
import { headOf, RECORD_END, RESPONSE_TYPE, UNSTORED_HEADER } from './write.ts';

/** A record of another archive. */
export interface Copy {
  member: Buffer;
  id: string;
  url: string;
}

/** Any other field may hold something that `raw/` must not, such as an address with its password. */
const HARMLESS_FIELD =
  /^(?:content-(?:type|length)|warc-(?:type|record-id|date|target-uri|(?:block|payload)-digest|warcinfo-id|concurrent-to|ip-address|identified-payload-type|protocol|cipher-suite))$/;
const OK = /^HTTP\/[\d.]+ +200\b/;

/** `member` holds the record and nothing else. `headers` are those of its HTTP response. */
export function copyOf(
  { fields, block }: WarcRecord,
  member: Buffer,
  headers: Record<string, string>,
): Copy | undefined {
  const { 'warc-record-id': id = '', 'warc-target-uri': url } = fields;
  const isPlain =
    fields['warc-type'] === 'response' &&
    /^<[!-~]{1,200}>$/.test(id) &&
    !Number.isNaN(Date.parse(fields['warc-date'])) &&
    Object.keys(fields).every((name) => HARMLESS_FIELD.test(name)) &&
    OK.test(block?.toString('latin1', 0, 20) ?? '') &&
    Object.keys(headers).every((name) => name === 'content-length' || !UNSTORED_HEADER.test(name));
  return isPlain ? { member, id, url: bare(url) } : undefined;
}

/** The members of the label and of the copy. */
export function labelled(page: RawPage, { member, id }: Copy): Buffer {
  const label = headOf('metadata', page, [`WARC-Refers-To: ${id}`, 'Content-Length: 0']);
  return Buffer.concat([gzipSync(Buffer.concat([label, RECORD_END]), { level: 0, chunkSize: 1024 }), member]);
}

function isLabelOf({ fields: label }: WarcRecord, { fields }: WarcRecord): boolean {
  return (
    label['warc-refers-to'] === fields['warc-record-id'] &&
    label['warc-target-uri'] === bare(fields['warc-target-uri']) &&
    Date.parse(label['warc-date']) === Date.parse(fields['warc-date'])
  );
}

/** The record that we would have written ourselves. */
function joined({ offset, fields: label }: WarcRecord, { fields, block }: WarcRecord): WarcRecord {
  const page = {
    recordId: label['warc-record-id'],
    fetchedAt: label['warc-date'],
    url: label['warc-target-uri'],
    kind: label['corpusmill-kind'],
    origin: label['corpusmill-origin'],
  };
  const digests = ['Block', 'Payload'].flatMap((part) => {
    const digest = fields[`warc-${part.toLowerCase()}-digest`];
    return digest ? `WARC-${part}-Digest: ${digest}` : [];
  });
  const head = headOf('response', page, [...digests, RESPONSE_TYPE, `Content-Length: ${fields['content-length']}`]);
  return { offset, fields: { ...fields, ...label, 'warc-type': 'response' }, head, block };
}

/** A segment's records, with each label and its copy as one. Either without the other is damage. */
export async function* withLabelsJoined(
  records: AsyncIterable<WarcRecord | WarcDamage>,
): AsyncGenerator<WarcRecord | WarcDamage> {
  const alone = ({ offset }: WarcRecord): WarcDamage => ({ offset, damage: 'a copied record or its label is missing' });
  let label: WarcRecord | undefined;
  for await (const record of records) {
    const before = label;
    label = undefined;
    if (before && 'fields' in record && isLabelOf(before, record)) {
      yield joined(before, record);
      continue;
    }
    if (before) yield alone(before);
    if ('damage' in record) yield record;
    else if (record.fields['warc-type'] === 'metadata') label = record;
    else yield record.fields['corpusmill-kind'] ? record : alone(record);
  }
  if (label) yield alone(label);
}
