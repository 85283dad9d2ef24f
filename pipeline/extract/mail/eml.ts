// A message as it is sent (RFC 5322 and MIME).

import { TextDecoder } from '@exodus/bytes/encoding.js';
import { messageOf } from '../../corpus/errors.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import { bodyOf } from './body.ts';
import type { Message } from './message.ts';
import { parseMime } from './mime.ts';

const OF_A_MESSAGE = new Set(['from', 'to', 'subject', 'date', 'message-id', 'content-type']);
/** A byte order mark, blank lines, and the line that starts a message in a mailbox. */
const BEFORE_HEADERS = /^(?:\xef\xbb\xbf)?\s*(?:From .*\r?\n)?/;

const WINDOWS_1252 = new TextDecoder('windows-1252');

/** Node 20 decodes windows-1252 as Latin-1, which makes control characters of its quotation marks, dashes and euro sign. */
export function mended(text = ''): string {
  return text.replace(/[\x80-\x9f]/g, (control) => WINDOWS_1252.decode(Uint8Array.of(control.charCodeAt(0))));
}

/** A message that was forwarded within the text is read as part of it, unless it is to be a document of its own. */
export async function parseEml(bytes: Buffer, forwarded: 'inline' | 'attached'): Promise<Message | Failure> {
  const [skipped] = BEFORE_HEADERS.exec(bytes.toString('latin1', 0, 1024)) as RegExpExecArray;
  try {
    const options = { forceRfc822Attachments: forwarded === 'attached' };
    const mail = await parseMime(bytes.subarray(skipped.length), options);
    if (!mail.headers.some(({ key }) => OF_A_MESSAGE.has(key)))
      return { reason: 'unreadable', detail: 'no e-mail: it does not start with the headers of one' };
    return {
      subject: mended(mail.subject),
      sender: mended(mail.from?.name || mail.from?.address),
      date: mail.headers.find(({ key }) => key === 'date')?.value ?? '',
      ...bodyOf(mended(mail.html?.trim()), mended(mail.text)),
      attachments: mail.attachments.map(({ filename, mimeType, content }) => ({
        name: mended(filename ?? ''),
        type: mimeType,
        bytes: new Uint8Array(content as ArrayBuffer),
      })),
    };
  } catch (error) {
    const isOverLimit = /^EMAX/.test((error as { code?: string }).code ?? '');
    return { reason: isOverLimit ? 'too-large' : 'unreadable', detail: `e-mail: ${messageOf(error).slice(0, 500)}` };
  }
}
