import { decodeBuffer, getEncoding } from 'encoding-sniffer';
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

function sniffing(contentType: string | undefined): Parameters<typeof getEncoding>[1] {
  // In plain text, a <meta charset> is only something that the text talks about. A byte order mark still wins.
  const plain = PLAIN_TYPE.test(contentType ?? '') ? 'utf-8' : undefined;
  const transportLayerEncodingLabel = /charset\s*=\s*"?([^\s";,]+)/i.exec(contentType ?? '')?.[1] ?? plain;
  // The sniffer searches for a <meta> even when the header has settled the matter. A byte order mark takes 3 bytes.
  const maxBytes = /^utf-?8$/i.test(transportLayerEncodingLabel ?? '') ? 3 : 65536;
  return { transportLayerEncodingLabel, maxBytes, defaultEncoding: 'utf-8' };
}

export function encodingOf(body: Buffer, contentType: string | undefined): string {
  return getEncoding(body, sniffing(contentType));
}

export function decodeText(body: Buffer, contentType: string | undefined): string {
  return decodeBuffer(body, sniffing(contentType));
}
