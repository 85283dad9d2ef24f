import { existsSync } from 'node:fs';
import { readCached, stepKey, writeCached } from '../../corpus/files/cache.ts';
import type { QualityFlag } from '../../corpus/records/quality-flags.ts';
import type { Converter, OcrSettings } from '../../corpus/run/converter.ts';
import { documentOf } from '../pdf/document.ts';
import { isJumbled } from '../pdf/jumbled.ts';
import { layOut } from '../pdf/page.ts';
import type { Reader } from '../pdf/reader.ts';
import type { Sheet } from '../pdf/sheet.ts';
import { sheetsOf } from './hocr.ts';
import { imageAsPdf, readImage } from './tesseract.ts';
import { readUpright } from './turns.ts';

const DPI = 300;
/** A poster is drawn coarser, so that its longer side has this many pixels. */
const MAX_PIXELS = 6000;
/** An image is taken for a page of A4, whose longer side has this many points. */
const A4 = 842;

async function once({ languages, cache }: OcrSettings, page: number, read: () => Promise<string>): Promise<string> {
  const path = cache && `${cache}-${stepKey('ocr', languages)}-${page}`;
  if (path && existsSync(path)) return readCached<string>(path);
  const hocr = await read();
  if (path && hocr !== '') await writeCached(path, hocr);
  return hocr;
}

/** A page of a PDF as OCR reads it, or nothing if it cannot. */
export async function recognize(
  { number, width, height }: Sheet,
  ocr: OcrSettings,
  draw: (dpi: number, quarters: number) => Promise<Uint8Array>,
  progress: () => void,
): Promise<Sheet | undefined> {
  const longerSide = Math.max(width, height);
  const dpi = Math.min(DPI, (MAX_PIXELS * 72) / longerSide);
  const read = async (quarters: number): Promise<string> =>
    (await readImage(await draw(dpi, quarters), ocr.languages, progress, dpi)).join('');
  return sheetsOf(await once(ocr, number, async () => readUpright(await read(0), read)), number, longerSide)[0];
}

/** The hOCR of an image file. To be turned, it goes into a PDF: only Tesseract decodes every kind of image. */
async function readPages(image: Buffer, { languages }: OcrSettings, progress: () => void): Promise<string> {
  let opening: Promise<Reader | null> | undefined;
  const turned = async (page: number, quarters: number): Promise<string> => {
    opening ??= imageAsPdf(image, languages, progress)
      .then(async (pdf) => pdf && (await import('../pdf/pdfium/index.ts')).open(pdf))
      .catch(() => null);
    const drawn = await (await opening)?.draw(page, 72, quarters).catch(() => null);
    return drawn ? (await readImage(drawn, languages, progress)).join('') : '';
  };
  let hocr = '';
  for (const [at, page] of (await readImage(image, languages, progress)).entries())
    hocr += await readUpright(page, (quarters) => turned(at + 1, quarters));
  await (await opening)?.close();
  return hocr;
}

/** Whether a TIFF file points at more pages than were read. Tesseract stops without a word where one is cut off. */
function hasMorePages(image: Buffer, read: number): boolean {
  if (!/^(?:II|MM)/.test(image.toString('latin1', 0, 2))) return false;
  const number = (at: number, bytes: number): number =>
    at + bytes > image.length ? 1 : image[image[0] === 0x49 ? 'readUIntLE' : 'readUIntBE'](at, bytes);
  let directory = number(4, 4);
  for (let page = 0; page < read && directory > 0; page++)
    directory = number(directory + 2 + 12 * number(directory, 2), 4);
  return directory > 0;
}

/** Reads an image file. */
export const convert: Converter = async ({ bytes, ocr }, progress) => {
  const unread = (detail: string) => ({ text: '', markdown: '', rejection: { reason: 'unreadable' as const, detail } });
  if (!ocr) return { ...unread('an image, whose text needs --ocr'), flags: ['unread-pages'] };
  const sheets = sheetsOf(await once(ocr, 1, () => readPages(bytes, ocr, progress)), 1, A4);
  if (sheets.length === 0)
    return { ...unread('an image that is broken, or too large for OCR'), flags: ['unread-pages'] };
  const pages = sheets.map((sheet) => layOut(sheet));
  const flags: QualityFlag[] = hasMorePages(bytes, sheets.length) ? ['unread-pages', 'ocr'] : ['ocr'];
  if (pages.some((lines, at) => isJumbled(lines, sheets[at].words))) flags.push('jumbled');
  return { ...(documentOf(pages) ?? unread('an image in which OCR finds no text')), flags };
};
