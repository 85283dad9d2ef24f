import { sha256 } from '../../corpus/records/document.ts';
import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { HtmlScan } from '../../web/answer/html-scan.ts';
import type { Version } from '../state/schema.ts';

/** The headers that extraction reads. Others change with every response. */
const CONTENT_HEADERS = /^(content-(type|language|signal|usage)|x-robots-tag|tdm-.*)$/;

export function bodyHash({ kind, headers, body }: Pick<RawPage, 'kind' | 'headers' | 'body'>): string {
  const relevant = Object.entries(headers).filter(([name]) => CONTENT_HEADERS.test(name));
  return sha256(`${kind} ${relevant.sort()} ${sha256(body)}`).slice(0, 32);
}

/** What the guard against mass deletes compares. A page that was not scanned goes by the hash of its body. */
export function fingerprintsOf(hash: string, scan: HtmlScan | null): Pick<Version, 'text_hash' | 'gist' | 'noindex'> {
  const ofBody = Number.parseInt(hash.slice(0, 8), 16) | 0;
  return { text_hash: scan?.textHash ?? ofBody, gist: scan?.gist ?? ofBody, noindex: Number(scan?.noindex ?? false) };
}
