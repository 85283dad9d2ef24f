import { groupBy } from '../../corpus/group.ts';
import type { Converted } from '../../corpus/records/content.ts';
import type { HeldText } from '../../corpus/records/coverage.ts';
import type { QualityFlag } from '../../corpus/records/quality-flags.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { Converter, Job } from '../../corpus/run/converter.ts';
import { stated } from '../metadata/placeholders.ts';
import { documentOf } from './document.ts';
import { markBookmarked } from './headings.ts';
import { isJumbled } from './jumbled.ts';
import { completeLigatures } from './ligatures.ts';
import type { Line } from './lines.ts';
import type { Margins } from './margin-numbers.ts';
import { markAnnotated } from './marks/marked-words.ts';
import { withMarks } from './marks/overlay.ts';
import { type Transcript, transcriptOf } from './marks/transcript.ts';
import { layOut } from './page.ts';
import type { PdfJsFile } from './pdfjs.ts';
import type { Bookmark, Reader } from './reader.ts';
import type { Sheet } from './sheet.ts';
import { withFields } from './words.ts';
import { mayReserve, tdmReservations } from './xmp.ts';

const MAX_PAGES = 20_000;
/** The time limit on a document holds for each this many pages. */
const PAGES_A_STEP = 250;

/** Opens the file in PDF.js, the first time that it is needed. */
type Second = () => Promise<PdfJsFile>;

async function readWith(
  reader: Reader,
  second: Second,
  { bytes, ocr }: Job,
  progress: () => void,
): Promise<Converted | Failure> {
  if (reader.pages > MAX_PAGES)
    return { reason: 'too-large', detail: `the PDF has ${reader.pages} pages, over the limit of ${MAX_PAGES}` };
  const info = await reader.info();
  const xmp = mayReserve(bytes) ? await (await second()).xmp() : '';
  const bookmarks = groupBy(reader.bookmarks(), ({ page }) => page);

  const flags = new Set<QualityFlag>();
  const recognized = async (sheet: Sheet): Promise<Sheet> => {
    const draw = (dpi: number, quarters: number) => reader.draw(sheet.number, dpi, quarters);
    const read = ocr && (await (await import('../ocr/index.ts')).recognize(sheet, ocr, draw, progress));
    if (!read) flags.add('unread-pages');
    if (!read || read.words.length === 0) return sheet;
    flags.add('ocr');
    const { annotations = [] } = sheet;
    markAnnotated(read.words, annotations);
    return { ...read, annotations };
  };
  const pages: Line[][] = [];
  const margins: Margins = [];
  const transcripts: Transcript[] = [];
  const held: HeldText = { texts: [], leftOut: [] };
  for (let number = 1; number <= reader.pages; number++) {
    let sheet = await reader.sheet(number);
    if (!sheet.needsOcr) await completeLigatures(sheet.words, async () => (await (await second()).sheet(number)).words);
    const fields = sheet.hasFields ? await (await second()).fields(number) : [];
    if (sheet.needsOcr) sheet = await recognized(sheet);
    if (fields.length > 0) sheet = withFields(sheet, fields);
    const transcript = transcriptOf(sheet);
    if (transcript) transcripts.push(transcript);
    const lines = layOut(sheet, margins, held);
    if (!flags.has('jumbled') && isJumbled(lines, sheet.words)) flags.add('jumbled');
    if (bookmarks.has(number)) markBookmarked(lines, bookmarks.get(number) as Bookmark[]);
    if (pages.push(lines) % PAGES_A_STEP === 0) progress();
  }

  const document = documentOf(pages, held);
  if (document && 'html' in document && transcripts.length > 0) {
    const { html, isWhole } = withMarks(document.html, transcripts);
    document.html = html;
    if (!isWhole) flags.add('partial');
  }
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
  let first: Reader | undefined;
  let opening: Promise<PdfJsFile> | undefined;
  const second: Second = () => {
    opening ??= import('./pdfjs.ts').then(({ PdfJsFile }) => PdfJsFile.open(job.bytes));
    return opening;
  };
  try {
    try {
      first = await (await import('./pdfium/index.ts')).open(job.bytes);
      return await readWith(first, second, job, progress);
    } catch {
      return await readWith(await second(), second, job, progress);
    }
  } catch (error) {
    const { name, message } = error as Error;
    return {
      reason: 'unreadable',
      detail: name === 'PasswordException' ? 'encrypted PDF: it needs a password' : `broken PDF: ${message}`,
    };
  } finally {
    await Promise.allSettled([first?.close(), opening?.then((file) => file.close())]);
  }
};
