// A message as Outlook saves it. It is read in a converter, since a damaged one can lead its library in circles.

import { createRequire } from 'node:module';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import type * as Library from '@kenjiuno/msgreader';
import { messageOf } from '../../corpus/errors.ts';
import type { Attachment, Unpacked } from '../../corpus/records/attachments.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Converter } from '../../corpus/run/converter.ts';
import { bodyOf } from './body.ts';
import { type Message, messageContent, unpackMessage } from './message.ts';

interface Reader {
  parserConfig?: Library.ParserConfig;
  getFileData(): Library.FieldsData;
  getAttachment(attachment: Library.FieldsData): Library.AttachmentData;
}

const load = createRequire(import.meta.url);
const MsgReader: new (file: ArrayBuffer) => Reader = load('@kenjiuno/msgreader').default;

// biome-ignore format: a table
const CODE_PAGES: Record<number, string> = {
  874: 'windows-874', 932: 'shift_jis', 936: 'gbk', 949: 'euc-kr', 950: 'big5', 20866: 'koi8-r', 21866: 'koi8-u',
  50220: 'iso-2022-jp', 50221: 'iso-2022-jp', 50222: 'iso-2022-jp', 51932: 'euc-jp', 51949: 'euc-kr', 54936: 'gb18030',
  65001: 'utf-8',
};

/** The encoding that Windows knows by a number. */
function encodingOf(codePage = 0): string {
  if (codePage >= 1250 && codePage <= 1258) return `windows-${codePage}`;
  if (codePage > 28591 && codePage <= 28605) return `iso-8859-${codePage - 28590}`;
  return CODE_PAGES[codePage] ?? 'windows-1252';
}

function attachmentOf(reader: Reader, fields: Library.FieldsData): Attachment {
  const name = fields.innerMsgContent
    ? `${fields.name ?? 'message'}.msg`
    : (fields.fileName ?? fields.fileNameShort ?? fields.name ?? '');
  try {
    return { name, type: fields.attachMimeTag, bytes: reader.getAttachment(fields).content };
  } catch {
    return { name, failure: { reason: 'unreadable', detail: 'the message holds only a link to it, or an OLE object' } };
  }
}

function open(bytes: Buffer, ansiEncoding: string): Reader {
  return Object.assign(new MsgReader(new Uint8Array(bytes).buffer), { parserConfig: { ansiEncoding } });
}

/** Where the RTF wraps HTML, it also has the same text for readers of RTF. */
async function rtfHtml(compressed: Uint8Array): Promise<string> {
  const packed = Buffer.from(compressed);
  // The library would go on to the stated end, wherever the data ends.
  if (packed.readUInt32LE(0) > packed.length) throw new Error('it is cut off');
  const rtf = Buffer.from(load('@kenjiuno/decompressrtf').decompressRTF(packed));
  const [{ anydocHtml }, { mendRtf }] = await Promise.all([
    import('../office/anydoc.ts'),
    import('../office/mend/rtf.ts'),
  ]);
  return anydocHtml(mendRtf(rtf).mended, 'rtf');
}

async function parseMsg(bytes: Buffer): Promise<Message | Failure> {
  let reader = open(bytes, encodingOf());
  const { error, messageCodepage, internetCodepage } = reader.getFileData();
  if (error) return { reason: 'unreadable', detail: 'broken Outlook message: it does not start as one does' };
  // Older messages have their texts in a code page, which is known only once they have been read.
  const legacy = encodingOf(messageCodepage ?? (internetCodepage === 65001 ? undefined : internetCodepage));
  if (legacy !== encodingOf()) reader = open(bytes, legacy === 'iso-2022-jp' ? 'shift_jis' : legacy);

  const fields = reader.getFileData();
  const html = fields.bodyHtml ?? (fields.html && new TextDecoder(encodingOf(internetCodepage)).decode(fields.html));
  const attachments = (fields.attachments ?? []).map((attachment) => attachmentOf(reader, attachment));
  let body = bodyOf(html, fields.body);
  if (body.body.trim() === '' && fields.compressedRtf) {
    try {
      body = { body: await rtfHtml(fields.compressedRtf), isHtml: true };
    } catch (error) {
      const detail = `the message has its text only as RTF, which cannot be read: ${messageOf(error).slice(0, 200)}`;
      attachments.push({ name: 'body.rtf', failure: { reason: 'unreadable', detail } });
    }
  }
  return {
    subject: fields.subject ?? '',
    sender: fields.senderName || fields.senderSmtpAddress || fields.senderEmail || '',
    date: /^date:(.*)/im.exec(fields.headers ?? '')?.[1] ?? fields.clientSubmitTime ?? fields.messageDeliveryTime ?? '',
    ...body,
    attachments,
  };
}

export const convert: Converter = async ({ bytes }) => {
  const message = await parseMsg(bytes);
  return 'reason' in message ? message : messageContent(message);
};

export const unpack: Converter<Unpacked> = async ({ bytes }) => {
  const message = await parseMsg(bytes);
  return 'reason' in message ? message : unpackMessage(message);
};
