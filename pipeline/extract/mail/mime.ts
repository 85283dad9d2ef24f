// postal-mime does not tell an attachment's charset, and takes a text with a name for the body. So some parts are given one
// more header before it reads them: of two headers with one name, the first holds.

import { isUtf8 } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import PostalMime, { type Email, type PostalMimeOptions } from 'postal-mime';
import { type Part, parameterIn, partsIn } from './parts.ts';

/** The start of the description in which a part's charset comes back. */
const CHARSET_NOTE = 'declared-charset=';
const NAME = /;\s*(?:file)?name(?:\*\d*\*?)?\s*=\s*(?!""|[\s;]|$)/i;

/** A byte order mark, or the start of a file that is no text, whatever its sender says. */
const KNOWN_START = /^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff|%PDF|PK[^ -~]|\{\\rtf)/;

/** A text in the charset that its part declares, as UTF-8. Other files, and texts that belie it, stay as they are. */
function asUtf8(content: ArrayBuffer, type: string, charset: string): ArrayBuffer {
  if (!/^text\/|[/+](?:json|xml|csv|octet-stream)$/.test(type)) return content;
  const bytes = Buffer.from(content);
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    const isWide = decoder.encoding.startsWith('utf-16');
    const needsIt = isWide
      ? bytes.includes(0) || !isUtf8(bytes)
      : !bytes.includes(0) && (!isUtf8(bytes) || (decoder.encoding === 'iso-2022-jp' && bytes.includes(0x1b)));
    if (!needsIt || KNOWN_START.test(bytes.toString('latin1', 0, 5))) return content;
    // The mark outranks a `<meta charset>` in the file, which is no longer true.
    return new TextEncoder().encode(`\ufeff${decoder.decode(bytes)}`).buffer as ArrayBuffer;
  } catch {
    return content;
  }
}

const isNamed = ({ type, disposition }: Part): boolean => NAME.test(type) || NAME.test(disposition);
const isInlineText = ({ type, disposition }: Part): boolean =>
  /^text\/(?:plain|html)\s*(?:[;(]|$)/i.test(type) && !/^attachment\b/i.test(disposition);

/** A text with a name is an attachment, even if it is to be shown inline. But some programs give the body a name. */
function attachedTexts(parts: Part[]): Set<Part> {
  const texts = parts.filter(isInlineText);
  const candidates = texts.every(isNamed) ? texts.slice(1) : texts;
  return new Set(candidates.filter((part) => isNamed(part) && part.within === 'mixed'));
}

function withHeaders(bytes: Buffer): Buffer {
  const parts = partsIn(bytes);
  const attached = attachedTexts(parts);
  const pieces: Buffer[] = [];
  let done = 0;
  for (const part of parts) {
    if (isInlineText(part) && !attached.has(part)) continue;
    const charset = parameterIn(part.type, 'charset');
    let added = attached.has(part)
      ? `Content-Disposition: attachment${part.disposition.replace(/^[^;]*/, '')}\r\n`
      : '';
    if (!/^(?:|utf-?8|(?:us-)?ascii)$/i.test(charset)) added += `Content-Description: ${CHARSET_NOTE}${charset}\r\n`;
    if (added === '') continue;
    pieces.push(bytes.subarray(done, part.start), Buffer.from(added, 'latin1'));
    done = part.start;
  }
  return pieces.length === 0 ? bytes : Buffer.concat([...pieces, bytes.subarray(done)]);
}

export async function parseMime(bytes: Buffer, options: PostalMimeOptions): Promise<Email> {
  const mail = await PostalMime.parse(withHeaders(bytes), options);
  for (const attachment of mail.attachments) {
    const { content, mimeType, description } = attachment;
    if (description?.startsWith(CHARSET_NOTE))
      attachment.content = asUtf8(content as ArrayBuffer, mimeType, description.slice(CHARSET_NOTE.length));
  }
  return mail;
}
