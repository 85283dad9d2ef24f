// pdf-parse, which is PDF.js: the second link of the chain. It takes several times as long as the first. It also reads
// what that one cannot: form fields, XMP and some ligatures.

import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PDFParse } from 'pdf-parse';
import { builtFile } from '../../corpus/built.ts';
import { RIGHT_TO_LEFT } from './direction.ts';
import type { Reader } from './reader.ts';
import { DESCENT, plainSheet, type Sheet, type Word, wordAt } from './sheet.ts';

// The parts of PDF.js's interface that are used here.

interface PdfDocument {
  numPages: number;
  getMetadata(): Promise<{ info: Record<string, unknown>; metadata: { getRaw(): string } | null }>;
  getPage(number: number): Promise<PdfPage>;
  getAttachments(): Promise<Record<string, { rawFilename: string; content: Uint8Array | null }> | null>;
}

interface Widget {
  rect: number[];
  subtype: string;
  contentsObj?: { str: string };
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

/** The build copies PDF.js's worker, character maps and fonts into one folder. */
const worker = builtFile('vendor/pdfjs/worker.mjs');
const pdfJs = dirname(worker);
PDFParse.setWorker(pathToFileURL(worker).href);

/** Each word gets its share of its run's width. Text that runs from the right stays in one piece. */
async function wordsOn(page: PdfPage): Promise<Word[]> {
  const viewport = page.getViewport({ scale: 1 });
  const { items, styles } = await page.getTextContent();
  let spaced = false;
  return items.flatMap(({ str, transform, width, fontName }, at) => {
    const [left, baseline] = viewport.convertToViewportPoint(transform[4], transform[5]);
    const size = Math.hypot(transform[2], transform[3]);
    const monospace = styles[fontName]?.fontFamily === 'monospace';
    const advance = width / str.length;
    const bottom = baseline + DESCENT * size;
    const words = [...str.matchAll(RIGHT_TO_LEFT.test(str) ? /\S(?:.*\S)?/g : /\S+/g)].map(({ 0: text, index }) => {
      const start = left + index * advance;
      const box = { left: start, top: bottom - size, right: start + text.length * advance, bottom };
      return { ...wordAt(text, box, size), monospace, drawn: at, spaced: index > 0 || spaced };
    });
    spaced = str.endsWith(' ');
    return words;
  });
}

function shownValue({ fieldType, fieldValue, options = [], ...widget }: Widget): string {
  if (widget.subtype === 'FreeText') return widget.contentsObj?.str.replace(/\s+/g, ' ').trim() ?? '';
  if (widget.hidden || widget.password) return '';
  if (widget.checkBox || widget.radioButton)
    return fieldValue === (widget.exportValue ?? widget.buttonValue) ? '☒' : '☐';
  if (fieldType !== 'Tx' && fieldType !== 'Ch') return '';
  const shown = (value: string): string =>
    options.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(', ').replace(/\s+/g, ' ').trim();
}

export class PdfJsFile implements Reader {
  readonly #parser: PDFParse;
  readonly #document: PdfDocument;

  private constructor(parser: PDFParse, document: PdfDocument) {
    this.#parser = parser;
    this.#document = document;
  }

  static async open(bytes: Buffer): Promise<PdfJsFile> {
    const parser = new PDFParse({
      data: bytes,
      // Without the character maps, Chinese, Japanese and Korean text is silently empty.
      cMapUrl: `${join(pdfJs, 'cmaps')}/`,
      cMapPacked: true,
      standardFontDataUrl: `${join(pdfJs, 'standard_fonts')}/`,
      isEvalSupported: false,
    });
    // getText() drops the positions. load() is not in pdf-parse's public types, which is why package.json pins its version.
    return new PdfJsFile(parser, await (parser as unknown as { load(): Promise<PdfDocument> }).load());
  }

  get pages(): number {
    return this.#document.numPages;
  }

  attachments(): ReturnType<PdfDocument['getAttachments']> {
    return this.#document.getAttachments();
  }

  async info(): ReturnType<Reader['info']> {
    return (await this.#document.getMetadata()).info;
  }

  /** The document's XMP metadata as XML, or nothing. */
  async xmp(): Promise<string> {
    return (await this.#document.getMetadata()).metadata?.getRaw() ?? '';
  }

  /** Without the outline, headings go by their size. */
  bookmarks(): [] {
    return [];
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

  async sheet(number: number): Promise<Sheet> {
    const page = await this.#document.getPage(number);
    const words = await wordsOn(page);
    const isScan = words.length <= MAX_STAMP && (await page.getOperatorList()).fnArray.some(paintsImage);
    const { width, height } = page.getViewport({ scale: 1 });
    page.cleanup();
    return { ...plainSheet(number, width, height, words), needsOcr: isScan, hasFields: true };
  }

  async draw(number: number, dpi: number): Promise<Uint8Array> {
    const { pages } = await this.#parser.getScreenshot({ partial: [number], scale: dpi / 72, imageDataUrl: false });
    return pages[0].data;
  }

  close(): Promise<void> {
    return this.#parser.destroy();
  }
}
