// MHTML (RFC 2557): a page and its pictures as the parts of one message. Browsers save it, and Word and Confluence export it.

import PostalMime, { type Email } from 'postal-mime';
import type { Converted } from '../../corpus/records/content.ts';
import { decodeText } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { ChainOptions } from '../html/chain.ts';
import { mended } from './eml.ts';
import { type SavedPage, withFrames } from './frames.ts';

const HEAD_BYTES = 16_384;
const AS_BYTES = Buffer.from('Content-Disposition: attachment\r\n');
const HTML_PART = /^content-type:\s*(?:text\/html|application\/xhtml\+xml)/im;

/** The headers at the start of a message or of a part. */
const headOf = (bytes: Buffer): string => bytes.toString('latin1', 0, HEAD_BYTES).split(/\n\r?\n/, 1)[0];

const header = ({ headers }: Email, name: string): string | undefined => headers.find(({ key }) => key === name)?.value;

/** The library would join all pages into one text, decode each picture, and pass over a page's own `<meta charset>`. */
function* partsOf(bytes: Buffer): Generator<Buffer> {
  const [, quoted, bare] = /\bboundary\s*=\s*(?:"([^"]+)"|([^\s;]+))/i.exec(headOf(bytes)) ?? [];
  if (!quoted && !bare) return yield bytes;
  const delimiter = Buffer.from(`\n--${quoted ?? bare}`, 'latin1');
  for (let at = bytes.indexOf(delimiter); at >= 0; ) {
    const start = bytes.indexOf('\n', at + 1) + 1;
    if (start === 0) return;
    at = bytes.indexOf(delimiter, start);
    yield bytes.subarray(start, at < 0 ? undefined : at);
  }
}

async function pageIn(part: Buffer): Promise<SavedPage> {
  const parsed = await PostalMime.parse(Buffer.concat([AS_BYTES, part]));
  const body = Buffer.from((parsed.attachments[0]?.content ?? new ArrayBuffer(0)) as ArrayBuffer);
  return {
    html: decodeText(body, header(parsed, 'content-type')),
    location: header(parsed, 'content-location') ?? '',
    id: `cid:${header(parsed, 'content-id')?.replace(/[<>]/g, '') ?? ''}`,
  };
}

/** A page that was saved from the web has menus, and is read as if it were fetched. An export is all content. */
export async function mhtmlContent(bytes: Buffer, options: ChainOptions): Promise<Converted | Failure> {
  const pages: SavedPage[] = [];
  for (const part of partsOf(bytes)) if (HTML_PART.test(headOf(part))) pages.push(await pageIn(part));
  const [first, ...others] = pages;
  if (first && /^https?:/i.test(first.location) && URL.canParse(first.location))
    return (await import('../html/index.ts')).htmlContent(withFrames(first, others), first.location, options);
  // The page may lie deeper, beside the same as plain text.
  const html =
    pages.length > 0 ? pages.map((page) => page.html).join('\n') : mended((await PostalMime.parse(bytes)).html);
  return html === '' ? { reason: 'unreadable', detail: 'broken MHTML: it holds no page' } : { html };
}
