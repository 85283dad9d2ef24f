import type { QualityFlag } from '../../corpus/records/quality-flags.ts';
import type { Converted } from '../content.ts';
import type { Converter, Job } from '../converter.ts';
import { stated } from '../metadata/placeholders.ts';
import { documentOf } from './document.ts';
import { markBookmarked } from './headings.ts';
import type { Line } from './lines.ts';
import { layOut } from './page.ts';
import { type Bookmark, PdfFile } from './readers/pdfjs.ts';
import type { Sheet } from './sheet.ts';
import { withFields } from './words.ts';
import { tdmReservations } from './xmp.ts';

const MAX_PAGES = 20_000;
/** The time limit on a document holds for each this many pages. */
const PAGES_A_STEP = 250;

/** A link of the chain. */
interface Reader {
  sheets(bytes: Buffer, file: PdfFile, isTagged: boolean): AsyncIterable<Sheet>;
  draw(bytes: Buffer, page: number, dpi: number): Promise<Uint8Array>;
}

function pdfJsReader(file: PdfFile): Reader {
  return {
    async *sheets() {
      for (let number = 1; number <= file.pages; number++) yield await file.sheet(number);
    },
    draw: (_, page, dpi) => file.draw(page, dpi),
  };
}

async function readWith(reader: Reader, file: PdfFile, { bytes, ocr }: Job, progress: () => void): Promise<Converted> {
  const { info, xmp, isTagged } = await file.metadata();
  const bookmarks = new Map<number, Bookmark[]>();
  for (const bookmark of await file.bookmarks().catch(() => []))
    if (!bookmarks.get(bookmark.page)?.push(bookmark)) bookmarks.set(bookmark.page, [bookmark]);

  const flags = new Set<QualityFlag>();
  const recognized = async (sheet: Sheet): Promise<Sheet> => {
    const draw = (dpi: number) => reader.draw(bytes, sheet.number, dpi);
    const read = ocr && (await (await import('../ocr/index.ts')).recognize(sheet, ocr, draw, progress));
    if (!read) flags.add('unread-pages');
    if (!read || read.words.length === 0) return sheet;
    flags.add('ocr');
    return read;
  };
  const pages: Line[][] = [];
  for await (const sheet of reader.sheets(bytes, file, isTagged)) {
    const fields = info.IsAcroFormPresent ? await file.fields(sheet.number) : [];
    const lines = layOut(withFields(sheet.needsOcr ? await recognized(sheet) : sheet, fields));
    if (bookmarks.has(sheet.number)) markBookmarked(lines, bookmarks.get(sheet.number) as Bookmark[]);
    if (pages.push(lines) % PAGES_A_STEP === 0) progress();
  }

  const document = documentOf(pages);
  const detail =
    flags.has('unread-pages') && !ocr
      ? 'scanned PDF: it has no text layer, and needs --ocr'
      : 'scanned or empty PDF: no text was found in it';
  return {
    ...(document ?? { text: '', markdown: '', rejection: { reason: 'unreadable', detail } }),
    title: stated(info.Title) ?? document?.title,
    author: stated(info.Author),
    description: stated(info.Subject),
    declaredLanguage: stated(info.Language),
    metas: tdmReservations(xmp).map((content) => ({ name: 'tdm-reservation', content })),
    flags: [...flags],
  };
}

export const convert: Converter = async (job, progress) => {
  let file: PdfFile | undefined;
  try {
    file = await PdfFile.open(job.bytes);
    if (file.pages > MAX_PAGES)
      return { reason: 'too-large', detail: `the PDF has ${file.pages} pages, over the limit of ${MAX_PAGES}` };
    try {
      return await readWith(await import('./readers/liteparse.ts'), file, job, progress);
    } catch {
      // LiteParse has no binary for this platform, or cannot read this file.
      return await readWith(pdfJsReader(file), file, job, progress);
    }
  } catch (error) {
    const { name, message } = error as Error;
    return {
      reason: 'unreadable',
      detail: name === 'PasswordException' ? 'encrypted PDF: it needs a password' : `broken PDF: ${message}`,
    };
  } finally {
    await file?.close();
  }
};
