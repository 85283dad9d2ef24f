// The files in a portfolio, and those that are attached to a PDF or to its pages.

import { groupBy } from '../../corpus/group.ts';
import { type Attachment, leftUnread, NOTHING_ATTACHED, type Unpacked } from '../../corpus/records/attachments.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Converter } from '../../corpus/run/converter.ts';
import { discardPdfium, loadPdfium, type Pdfium } from './pdfium/library.ts';

const MAX_MIB = 256;
const OVER_LIMIT: Failure = {
  reason: 'too-large',
  detail: `the attachments inflate to over the limit of ${MAX_MIB} MiB`,
};
const ONLY_A_LINK: Failure = { reason: 'unreadable', detail: 'the PDF names it, but its content was not found' };
const FILE_ANNOTATION = 17;
const MD5_OF_NOTHING = '<d41d8cd98f00b204e9800998ecf8427e>';
/** The time limit on a document holds for each this many pages. */
const PAGES_A_STEP = 250;

/** The handle of each attachment. One that is both listed and on a page comes twice. */
function* handlesIn({ c }: Pdfium, document: number, progress: () => void): Generator<number> {
  for (let at = 0, count = c.FPDFDoc_GetAttachmentCount(document); at < count; at++)
    yield c.FPDFDoc_GetAttachment(document, at);
  for (let number = 0, pages = c.FPDF_GetPageCount(document); number < pages; number++) {
    // These two spare the parsing of the page's content.
    for (let at = 0, count = c.EPDFPage_GetAnnotCountRaw(document, number); at < count; at++) {
      const annotation = c.EPDFPage_GetAnnotRaw(document, number, at);
      if (c.FPDFAnnot_GetSubtype(annotation) === FILE_ANNOTATION) yield c.FPDFAnnot_GetFileAttachment(annotation);
      c.FPDFPage_CloseAnnot(annotation);
    }
    if ((number + 1) % PAGES_A_STEP === 0) progress();
  }
}

/** In a portfolio's folder, a name starts with that folder's number: `<3>plan.pdf`. */
const withoutFolder = (name: string): string => name.replace(/^<\d+>/, '');

function nameOf(pdfium: Pdfium, handle: number): string {
  return withoutFolder(pdfium.text((buffer, bytes) => pdfium.c.FPDFAttachment_GetName(handle, buffer, bytes)));
}

/** Null if PDFium finds no content. */
function sizeOf(pdfium: Pdfium, handle: number): number | null {
  return pdfium.c.FPDFAttachment_GetFile(handle, 0, 0, pdfium.out) ? pdfium.int(0) : null;
}

/** A copy of what `write` puts into PDFium's memory. */
function bytesFrom(pdfium: Pdfium, size: number, write: (address: number) => unknown): Buffer {
  const address = pdfium.c.malloc(size);
  write(address);
  const bytes = Buffer.from(pdfium.memory.subarray(address, address + size));
  pdfium.c.free(address);
  return bytes;
}

/** PDFium writes only the objects that are still in use. */
function saved(pdfium: Pdfium, document: number): Buffer {
  const { c } = pdfium;
  const writer = c.PDFiumExt_OpenFileWriter();
  if (!c.PDFiumExt_SaveAsCopy(document, writer)) throw new Error('PDFium cannot save it without its attachments');
  const size = c.PDFiumExt_GetFileWriterSize(writer);
  const file = bytesFrom(pdfium, size, (address) => c.PDFiumExt_GetFileWriterData(writer, address, size));
  c.PDFiumExt_CloseFileWriter(writer);
  // It draws an id at random, which would make a new version of each reading. An encrypted file needs its own.
  const start = Math.max(0, size - 1024);
  const end = file.toString('latin1', start);
  const id = /\/ID ?\[<\w+><\w+>\]/.exec(end);
  if (id && !end.includes('/Encrypt')) file.fill(' ', start + id.index, start + id.index + id[0].length);
  return file;
}

/** Null if PDFium cannot open the file. Reading its pages then says why. */
async function withDocument<T>(bytes: Buffer, work: (pdfium: Pdfium, document: number) => T): Promise<T | null> {
  const pdfium = await loadPdfium();
  const { c } = pdfium;
  try {
    const address = c.malloc(bytes.length);
    pdfium.memory.set(bytes, address);
    const document = c.FPDF_LoadMemDocument(address, bytes.length, 0 as never);
    const result = document ? work(pdfium, document) : null;
    c.FPDF_CloseDocument(document);
    c.free(address);
    return result;
  } catch (error) {
    discardPdfium();
    throw error;
  }
}

/** PDFium misses the content of a file that has its name only in Unicode, as Poppler writes it. PDF.js finds that. */
async function completed(bytes: Buffer, attachments: Attachment[], room: number): Promise<Attachment[]> {
  const isMissed = (attachment: Attachment): boolean => 'failure' in attachment && attachment.failure === ONLY_A_LINK;
  if (!attachments.some(isMissed)) return attachments;
  const listed = await (await import('./pdfjs.ts')).PdfJsFile.open(bytes)
    .then((file) => file.attachments().finally(() => file.close()))
    .catch(() => null);
  const byName = groupBy(Object.values(listed ?? {}), ({ rawFilename }) => withoutFolder(rawFilename));
  return attachments.map((attachment) => {
    const { name } = attachment;
    const content = byName.get(name)?.shift()?.content;
    if (!content || !isMissed(attachment)) return attachment;
    if (content.length > room) return { name, failure: OVER_LIMIT };
    room -= content.length;
    return { name, bytes: content };
  });
}

/** Takes the attachments out of a PDF. Each is emptied first, as other places than their list may refer to it. */
export const unpack: Converter<Unpacked> = async ({ bytes }, progress) => {
  const attachments: Attachment[] = [];
  let room = MAX_MIB * 2 ** 20;
  const body = await withDocument(bytes, (pdfium, document) => {
    const { c } = pdfium;
    const seen = new Set<number>();
    for (const handle of handlesIn(pdfium, document, progress)) {
      if (seen.has(handle)) continue;
      seen.add(handle);
      const [name, size] = [nameOf(pdfium, handle), sizeOf(pdfium, handle)];
      if (size === null || size > room) attachments.push({ name, failure: size === null ? ONLY_A_LINK : OVER_LIMIT });
      else {
        room -= size;
        const write = (address: number): unknown => c.FPDFAttachment_GetFile(handle, address, size, pdfium.out);
        attachments.push({ name, bytes: bytesFrom(pdfium, size, write) });
      }
      c.FPDFAttachment_SetFile(handle, document, 0, 0);
      // PDFium has noted the time. Two NULs are an empty text in UTF-16.
      c.FPDFAttachment_SetStringValue(handle, pdfium.name('CreationDate'), pdfium.name('\0') as never);
    }
    for (let at = c.FPDFDoc_GetAttachmentCount(document) - 1; at >= 0; at--) c.FPDFDoc_DeleteAttachment(document, at);
    return attachments.length > 0 ? saved(pdfium, document) : null;
  });
  if (!body) return NOTHING_ATTACHED;
  return { rest: { body, type: 'application/pdf' }, attachments: await completed(bytes, attachments, room) };
};

/** Reads the pages of a PDF that may have attachments, and flags it if it has. */
export const convert: Converter = async (job, progress) => {
  const converted = await (await import('./index.ts')).convert(job, progress);
  if ('reason' in converted) return converted;
  const attached = await withDocument(job.bytes, (pdfium, document) => {
    const found: { name: string }[] = [];
    for (const handle of handlesIn(pdfium, document, progress)) {
      // The checksum shows which ones `unpack` has emptied. To ask for the size would inflate the others.
      const stated = pdfium.text((buffer, bytes) =>
        pdfium.c.FPDFAttachment_GetStringValue(handle, pdfium.name('CheckSum'), buffer, bytes),
      );
      if (stated.toLowerCase() !== MD5_OF_NOTHING) found.push({ name: nameOf(pdfium, handle) });
    }
    return found;
  });
  const { flags = [], shortfall } = leftUnread(attached ?? []);
  if (!shortfall) return converted;
  return { ...converted, flags: [...new Set([...(converted.flags ?? []), ...flags])], shortfall };
};
