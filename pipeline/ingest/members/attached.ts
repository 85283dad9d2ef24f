import { type Attachment, NOTHING_ATTACHED, type Unpacked } from '../../corpus/records/attachments.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Job, Mishap } from '../../corpus/run/converter.ts';
import { detectFormat } from '../../formats/detect.ts';
import type { FormatTraits } from '../../formats/format.ts';
import { IMAGES } from '../../formats/image.ts';
import { FORMATS } from '../../formats/index.ts';
import { eml, msg } from '../../formats/mail.ts';
import { mayHaveAttachments, pdf } from '../../formats/pdf.ts';
import type { Member } from './member.ts';

/** Has a converter process take a document apart. */
export type Unpack = (job: Job) => Promise<Unpacked | Failure | Mishap>;

/** The formats whose documents may have attachments. */
export const CARRIERS: readonly FormatTraits[] = [eml, msg, pdf];

/** A document that a plug-in reads is left whole. */
export async function unpacked(
  { url, type, body }: { url: string; type: string | undefined; body: Buffer },
  formats: readonly FormatTraits[],
  unpack: Unpack,
): ReturnType<Unpack> {
  const format = detectFormat(url, type, body, formats);
  if (format === msg) return unpack({ converter: 'unpack-msg', bytes: body });
  if (format === pdf && mayHaveAttachments(body)) return unpack({ converter: 'unpack-pdf', bytes: body });
  if (format !== eml) return NOTHING_ATTACHED;
  const message = await (await import('../../extract/mail/eml.ts')).parseEml(body, 'attached');
  return 'reason' in message ? message : (await import('../../extract/mail/message.ts')).unpackMessage(message);
}

/** A file's name says how to read it. So one without an extension gets that of the attachment's type. */
export function asMember(attachment: Attachment): Member {
  const name = attachment.name.replace(/[/\\]/g, '_').replace(/^[.\s]*$/, 'attachment');
  const format = [...FORMATS, ...IMAGES].find(({ mediaTypes }) => mediaTypes.includes(attachment.type ?? ''));
  // A forwarded message is named after its subject, which may end in anything.
  const hasExtension = (format === eml ? /\.(?:eml|mht|mhtml)$/i : /\.[a-z]\w{0,7}$/i).test(name);
  return { ...attachment, name: hasExtension ? name : name + (format?.extensions[0] ?? '') };
}
