import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../corpus/errors.ts';
import { readBytes, splitLines } from '../../corpus/files/lines.ts';
import { parseRow } from '../../corpus/parsing/row.ts';
import { sha256 } from '../../corpus/records/document.ts';
import { MAX_URL_LENGTH, normalizeUrl } from '../../corpus/urls/normalize.ts';
import { tooLarge } from '../../web/client/content-encoding.ts';
import { NOT_UTF8, withoutUtf16 } from './encoding.ts';
import type { IngestRules, Item, SourceFile } from './item.ts';

const ROW_HEADERS = { 'content-type': 'application/json' };

function itemOf(file: SourceFile, line: Buffer, number: number, maxBytes: number): Item | null {
  const place = `${file.url}?line=${number}`;
  if (line.length > maxBytes) {
    const { reason, detail } = tooLarge(maxBytes);
    return { url: place, failure: { reason, detail: `line ${number}: ${detail}` } };
  }
  const json = line.toString().trim();
  if (json === '') return null;
  const row = isUtf8(line) ? parseRow(json) : { error: NOT_UTF8 };
  if ('error' in row) return { url: place, failure: { reason: 'unreadable', detail: `line ${number}: ${row.error}` } };
  const own =
    row.url &&
    (normalizeUrl(row.url) ??
      row.url
        .toWellFormed()
        .trim()
        .replace(/\p{Cc}/gu, encodeURIComponent));
  const url = own || `${file.url}?id=${encodeURIComponent(row.id?.toWellFormed() ?? sha256(row.text).slice(0, 32))}`;
  if (url.length > MAX_URL_LENGTH) {
    return {
      url: place,
      failure: { reason: 'too-large', detail: `line ${number}: over the limit of ${MAX_URL_LENGTH} characters a URL` },
    };
  }
  return { url, kind: 'row', headers: ROW_HEADERS, body: Buffer.from(json), status: null };
}

export async function* readJsonl(file: SourceFile, gzip: boolean, { maxBytes }: IngestRules): AsyncGenerator<Item> {
  let number = 0;
  try {
    for await (const lines of splitLines(withoutUtf16(readBytes(file.path, gzip)), maxBytes)) {
      for (const line of lines) {
        const item = itemOf(file, line, ++number, maxBytes);
        if (item) yield item;
      }
    }
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    const detail = `broken gzip stream after line ${number} (${messageOf(error)})`;
    yield { url: `${file.url}?line=${number + 1}`, failure: { reason: 'unreadable', detail } };
  }
}
