// pdf-parse, which is PDF.js. It reads what a file says of itself. It also reads text where no native reader can, in about
// ten times as long.

import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PDFParse } from 'pdf-parse';
import { plainSheet, type Run, type Sheet, type Word, wordAt } from '../sheet.ts';
import { offTheLine, wordsOf } from '../spelling.ts';

export interface Info {
  Title?: unknown;
  Author?: unknown;
  Subject?: unknown;
  Language?: unknown;
  IsAcroFormPresent?: boolean;
}

export interface Bookmark {
  title: string;
  /** From 1. */
  level: number;
  page: number;
}

// The parts of PDF.js's interface that are used here.

interface OutlineItem {
  title: string;
  dest: string | unknown[] | null;
  items: OutlineItem[];
}

interface PdfDocument {
  numPages: number;
  getMetadata(): Promise<{ info: Info; metadata: { getRaw(): string } | null }>;
  getMarkInfo(): Promise<{ Marked: boolean } | null>;
  getOutline(): Promise<OutlineItem[] | null>;
  getDestination(name: string): Promise<unknown[] | null>;
  getPageIndex(reference: unknown): Promise<number>;
  getPage(number: number): Promise<PdfPage>;
}

interface Widget {
  rect: number[];
  fieldType?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  exportValue?: string;
  buttonValue?: string;
  checkBox?: boolean;
  radioButton?: boolean;
  hidden?: boolean;
  password?: boolean;
}

interface PdfPage {
  getViewport(options: { scale: number }): {
    width: number;
    height: number;
    convertToViewportPoint(x: number, y: number): number[];
  };
  getTextContent(): Promise<{
    items: { str: string; transform: number[]; width: number; fontName: string }[];
    styles: Record<string, { fontFamily: string } | undefined>;
  }>;
  getOperatorList(): Promise<{ fnArray: number[] }>;
  getAnnotations(): Promise<Widget[]>;
  cleanup(): void;
}

/** PDF.js's operators from `paintImageMaskXObject` to `paintImageMaskXObjectRepeat`. */
const paintsImage = (operator: number): boolean => operator >= 83 && operator <= 89;
/** A scan may have this many words stamped on it. */
const MAX_STAMP = 8;

const pdfParse = createRequire(import.meta.url).resolve('pdf-parse');
const pdfJs = dirname(createRequire(pdfParse).resolve('pdfjs-dist/package.json'));

async function runsOf(page: PdfPage): Promise<Run[]> {
  const viewport = page.getViewport({ scale: 1 });
  const { items, styles } = await page.getTextContent();
  const runs: Run[] = [];
  for (const { str, transform, width, fontName: font } of items) {
    const last = runs.at(-1);
    if (str === '') continue;
    const [left, baseline] = viewport.convertToViewportPoint(transform[4], transform[5]);
    const size = Math.hypot(transform[2], transform[3]);
    const monospace = styles[font]?.fontFamily === 'monospace';
    const run = { text: str, left, right: left + width, baseline, size, angle: 0, monospace, font };
    if (last && size < 0.9 * last.size && Math.abs(left - last.right) < 0.2 * last.size) {
      const rise = (last.baseline - baseline) / last.size;
      if (Math.abs(rise) > 0.1 && Math.abs(rise) < 0.6)
        Object.assign(run, { text: offTheLine(str, rise > 0), baseline: last.baseline });
    }
    runs.push(run);
  }
  return runs;
}

function shownValue({ fieldType, fieldValue, options = [], ...widget }: Widget): string {
  if (widget.hidden || widget.password) return '';
  if (widget.checkBox || widget.radioButton)
    return fieldValue === (widget.exportValue ?? widget.buttonValue) ? '☒' : '☐';
  if (fieldType !== 'Tx' && fieldType !== 'Ch') return '';
  const shown = (value: string): string =>
    options.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(', ').replace(/\s+/g, ' ').trim();
}

export class PdfFile {
  readonly #parser: PDFParse;
  readonly #document: PdfDocument;

  private constructor(parser: PDFParse, document: PdfDocument) {
    this.#parser = parser;
    this.#document = document;
  }

  static async open(bytes: Buffer): Promise<PdfFile> {
    const parser = new PDFParse({
      data: bytes,
      // Without the character maps, Chinese, Japanese and Korean text is silently empty.
      cMapUrl: `${join(pdfJs, 'cmaps')}/`,
      cMapPacked: true,
      standardFontDataUrl: `${join(pdfJs, 'standard_fonts')}/`,
      isEvalSupported: false,
    });
    // getText() drops the positions. load() is not in pdf-parse's public types, which is why package.json pins its version.
    return new PdfFile(parser, await (parser as unknown as { load(): Promise<PdfDocument> }).load());
  }

  get pages(): number {
    return this.#document.numPages;
  }

  /** `xmp` is the document's XMP metadata as XML, or empty. */
  async metadata(): Promise<{ info: Info; xmp: string; isTagged: boolean }> {
    const { info, metadata } = await this.#document.getMetadata();
    const marks = await this.#document.getMarkInfo();
    return { info, xmp: metadata?.getRaw() ?? '', isTagged: marks?.Marked === true };
  }

  /** The outline, without the entries that lead nowhere. */
  async bookmarks(): Promise<Bookmark[]> {
    const bookmarks: Bookmark[] = [];
    const visit = async (items: OutlineItem[], level: number): Promise<void> => {
      for (const { title, dest, items: inner } of items) {
        const [target] = (typeof dest === 'string' ? await this.#document.getDestination(dest) : dest) ?? [];
        const index = typeof target === 'number' ? target : await this.#document.getPageIndex(target).catch(() => null);
        if (index !== null) bookmarks.push({ title, level, page: index + 1 });
        if (level < 6) await visit(inner, level + 1);
      }
    };
    await visit((await this.#document.getOutline()) ?? [], 1);
    return bookmarks;
  }

  /** The value of each form field on a page, with the field's box. */
  async fields(number: number): Promise<Word[]> {
    const page = await this.#document.getPage(number);
    const viewport = page.getViewport({ scale: 1 });
    return (await page.getAnnotations()).flatMap((widget) => {
      const [[x1, y1], [x2, y2]] = [0, 2].map((at) =>
        viewport.convertToViewportPoint(widget.rect[at], widget.rect[at + 1]),
      );
      const box = { left: Math.min(x1, x2), top: Math.min(y1, y2), right: Math.max(x1, x2), bottom: Math.max(y1, y2) };
      return shownValue(widget) === '' ? [] : wordAt(shownValue(widget), box, 0);
    });
  }

  async runs(number: number): Promise<Run[]> {
    const page = await this.#document.getPage(number);
    return runsOf(page).finally(() => page.cleanup());
  }

  async sheet(number: number): Promise<Sheet> {
    const page = await this.#document.getPage(number);
    const words = wordsOf(await this.runs(number));
    const isScan = words.length <= MAX_STAMP && (await page.getOperatorList()).fnArray.some(paintsImage);
    const { width, height } = page.getViewport({ scale: 1 });
    page.cleanup();
    return plainSheet(number, Math.max(width, height), words, isScan);
  }

  /** A page as a PNG image. */
  async draw(number: number, dpi: number): Promise<Uint8Array> {
    const { pages } = await this.#parser.getScreenshot({ partial: [number], scale: dpi / 72, imageDataUrl: false });
    return pages[0].data;
  }

  close(): Promise<void> {
    return this.#parser.destroy();
  }
}
