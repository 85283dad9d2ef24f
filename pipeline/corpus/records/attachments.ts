// The files that an e-mail or a PDF carries.

import type { Content } from './content.ts';
import type { Failure } from './reasons.ts';

/** Its name is as the sender wrote it, and may be empty. `type` is its media type, if one is stated. */
export type Attachment = { name: string; type?: string } & ({ bytes: Uint8Array } | { failure: Failure });

/** A document that was taken apart. `body` holds nothing of the attachments, so erasing one never has to rewrite it. */
export interface Unpacked {
  /** Null if the document has no attachments, and so stays as it is. */
  rest: { body: Uint8Array; type: string } | null;
  attachments: Attachment[];
}

export const NOTHING_ATTACHED: Unpacked = { rest: null, attachments: [] };

/** Pictures, signatures, and the settings that Acrobat's Distiller attaches. */
const NO_TEXT = /^image\/|-signature |\.(?:png|jpe?g|gif|bmp|[ew]m[fz]|p7s|joboptions)$/i;

/** What a document says of itself if it is read without these attachments. */
export function leftUnread(attachments: Pick<Attachment, 'name' | 'type'>[]): Pick<Content, 'flags' | 'shortfall'> {
  const losesText = attachments.some(({ name, type = '' }) => !NO_TEXT.test(`${type} ${name}`));
  return losesText ? { flags: ['partial'], shortfall: { cause: 'attachments' } } : {};
}
