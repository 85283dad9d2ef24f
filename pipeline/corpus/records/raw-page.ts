import { TextDecoder } from '@exodus/bytes/encoding.js';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import type { Headers } from './headers.ts';

/** The kind of a record that holds a page's last exported Document, in place of a record that was lost. */
export const STAND_IN = 'document';

/** A page as `raw/` holds it: all that extraction may look at. */
export interface RawPage {
  url: string;
  recordId: string;
  fetchedAt: string;
  /** As `storedKind` gives it, or `row` for one row of a data set as JSON, or `STAND_IN`. */
  kind: string;
  /** As `addHeader` joins them. */
  headers: Headers;
  /** Without any content or transfer encoding. */
  body: Buffer;
  /** For a row or record with a URL of its own: the `file:` URL of the config file's path that it came from. */
  origin?: string;
}

const PLAIN_TYPE = /^text\/(?:x-)?(?:plain|markdown|mdx|rst|prs\.fallenstein|asciidoc)\b|^application\/x-ipynb/i;

/** How far a `<meta>` is searched for, and how much is read at a time. */
const SNIFFED = { most: 65536, step: 256 };

export function encodingOf(body: Buffer, contentType: string | undefined): string {
  // In plain text, a <meta charset> is only something that the text talks about. A byte order mark still wins.
  const plain = PLAIN_TYPE.test(contentType ?? '') ? 'utf-8' : undefined;
  const transportLayerEncodingLabel = /charset\s*=\s*"?([^\s";,]+)/i.exec(contentType ?? '')?.[1] ?? plain;
  const sniffer = new Sniffer({ transportLayerEncodingLabel, maxBytes: SNIFFED.most, defaultEncoding: 'utf-8' });
  // Left to itself, the sniffer reads on when a header or a <meta> has settled the matter.
  for (let at = 0; at < Math.min(body.length, SNIFFED.most); at += SNIFFED.step) {
    sniffer.write(body.subarray(at, at + SNIFFED.step));
    if (sniffer.resultType <= ResultType.META_TAG) break;
  }
  return sniffer.encoding;
}

export function decodeText(body: Buffer, contentType: string | undefined): string {
  return new TextDecoder(encodingOf(body, contentType)).decode(body);
}
