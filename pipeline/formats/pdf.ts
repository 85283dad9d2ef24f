import type { Format } from './format.ts';

/** An attached file is a stream, and the dictionary of a stream is never compressed. Its writers put one of these into it. */
const SIGNS_OF_ATTACHMENTS = ['/EmbeddedFile', '/FileAttachment', '/Params', '/DL '];

/** If not, nothing needs to open the file to look for them. */
export const mayHaveAttachments = (body: Buffer): boolean => SIGNS_OF_ATTACHMENTS.some((sign) => body.includes(sign));

export const pdf: Format = {
  name: 'pdf',
  mediaTypes: ['application/pdf', 'application/x-pdf'],
  extensions: ['.pdf'],
  signature: /^\s*%PDF-/,
  read: (bytes, { convert }) => convert(mayHaveAttachments(bytes) ? 'portfolio' : 'pdf'),
};
