// An e-mail, whichever way it was saved.

import { escapeUTF8 } from 'entities';
import { findDate } from '../../corpus/parsing/calendar.ts';
import { collapseSpaces } from '../../corpus/parsing/text.ts';
import { type Attachment, leftUnread, NOTHING_ATTACHED, type Unpacked } from '../../corpus/records/attachments.ts';
import type { Converted } from '../../corpus/records/content.ts';
import { textContent } from '../plain.ts';

export interface Message {
  subject: string;
  /** The sender's name, or else the address. */
  sender: string;
  /** As the `Date` header has it, so its day is that of the sender's time zone. */
  date: string;
  body: string;
  isHtml: boolean;
  attachments: Attachment[];
}

function textOf({ subject, body, isHtml }: Message): Converted {
  const title = collapseSpaces(subject).trim();
  if (isHtml) return { html: title ? `<h1>${escapeUTF8(title)}</h1>${body}` : body };
  const [heading, content] = [textContent(title), textContent(body)];
  if (!title) return content;
  return {
    ...content,
    text: `${heading.text}\n\n${content.text}`.trimEnd(),
    markdown: `# ${heading.markdown.replace(/ (#+)$/, ' \\$1')}\n\n${content.markdown}`.trimEnd(),
  };
}

/** The body under the subject. */
export function messageContent(message: Message): Converted {
  const { subject, sender, date, attachments } = message;
  return {
    ...textOf(message),
    ...leftUnread(attachments),
    title: subject,
    author: sender,
    published: findDate(date, null),
  };
}

/** As a header's encoded word (RFC 2047), in which no character has a meaning. */
const encoded = (text: string): string => text && `=?utf-8?B?${Buffer.from(text).toString('base64')}?=`;

/** The attachments, and a message of one part that gives the same document as this one. */
export function unpackMessage({ subject, sender, date, body, isHtml, attachments }: Message): Unpacked {
  if (attachments.length === 0) return NOTHING_ATTACHED;
  const head = [
    'MIME-Version: 1.0',
    `From: ${encoded(sender)} <>`,
    `Subject: ${encoded(subject)}`,
    `Date: ${collapseSpaces(date)}`,
    `Content-Type: text/${isHtml ? 'html' : 'plain'}; charset=utf-8`,
    'Content-Transfer-Encoding: 8bit',
  ];
  return { rest: { body: Buffer.from(`${head.join('\r\n')}\r\n\r\n${body}`), type: 'message/rfc822' }, attachments };
}
