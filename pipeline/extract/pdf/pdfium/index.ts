// The first link of the chain.

import { withCheckboxes } from '../marks/checkboxes.ts';
import { markAnnotated } from '../marks/marked-words.ts';
import { markStrikes } from '../marks/strikes.ts';
import type { Bookmark, Reader } from '../reader.ts';
import { type Box, holds, type Rule, type Sheet, type Word } from '../sheet.ts';
import { annotationsOn } from './annotations.ts';
import { Graphics } from './graphics.ts';
import { dropHiddenLayers } from './layers.ts';
import { discardPdfium, loadPdfium, type Matrix, type Pdfium } from './library.ts';
import { tagsOf } from './tags.ts';
import { wordsOn } from './text.ts';

const GRAY_BITMAP = 1;
const MAX_BOOKMARKS = 100_000;
/** A chart has many more small shapes than a page has lines. */
const MAX_BULLETS = 200;
const LEGIBLE = /[a-z][aeiouy][a-z]|^\W?\d[\d.,%]*$|[^\p{ASCII}\p{sc=Latin}\P{L}]/u;

/** Browsers draw a list's bullets as small shapes. */
function withBullets(words: Word[], dots: readonly Box[]): Word[] {
  if (dots.length === 0 || dots.length > MAX_BULLETS) return words;
  return words.flatMap((word, at) => {
    const { left, top, size } = word;
    if (at > 0 && Math.abs(words[at - 1].top - top) < size / 2) return word;
    const before = { ...word, left: left - 1.5 * size, right: left - 0.3 * size };
    const dot = dots.find((each) => holds(before, each) && each.bottom - each.top < 0.55 * size);
    return dot
      ? [{ ...word, text: '•', left: dot.left, right: dot.right, monospace: false, marks: undefined }, word]
      : word;
  });
}

class PdfiumFile implements Reader {
  readonly pages: number;
  readonly #pdfium: Pdfium;
  readonly #bytes: number;
  readonly #document: number;

  constructor(pdfium: Pdfium, bytes: Buffer) {
    const { c } = pdfium;
    this.#pdfium = pdfium;
    this.#bytes = c.malloc(bytes.length);
    pdfium.memory.set(bytes, this.#bytes);
    this.#document = c.FPDF_LoadMemDocument(this.#bytes, bytes.length, 0 as never);
    this.pages = c.FPDF_GetPageCount(this.#document);
  }

  async info(): ReturnType<Reader['info']> {
    const pdfium = this.#pdfium;
    const entry = (name: string): string =>
      pdfium.text((buffer, bytes) => pdfium.c.FPDF_GetMetaText(this.#document, pdfium.name(name), buffer, bytes));
    const language = pdfium.text((buffer, bytes) => pdfium.c.FPDFCatalog_GetLanguage(this.#document, buffer, bytes));
    return { Title: entry('Title'), Author: entry('Author'), Subject: entry('Subject'), Language: language };
  }

  bookmarks(): Bookmark[] {
    const { c } = this.#pdfium;
    const document = this.#document;
    const bookmarks: Bookmark[] = [];
    // An outline may lead in a circle.
    const seen = new Set([0]);
    const visit = (parent: number, level: number): void => {
      for (
        let item = c.FPDFBookmark_GetFirstChild(document, parent);
        !seen.has(item) && seen.size < MAX_BOOKMARKS;
        item = c.FPDFBookmark_GetNextSibling(document, item)
      ) {
        seen.add(item);
        const page = c.FPDFDest_GetDestPageIndex(document, c.FPDFBookmark_GetDest(document, item)) + 1;
        bookmarks.push({
          title: this.#pdfium.text((buffer, bytes) => c.FPDFBookmark_GetTitle(item, buffer, bytes)),
          level,
          page,
        });
        if (level < 6) visit(item, level + 1);
      }
    };
    visit(0, 1);
    return bookmarks;
  }

  async sheet(number: number): Promise<Sheet> {
    const pdfium = this.#pdfium;
    const { c, out } = pdfium;
    return this.#withPage(number, (page, width, height) => {
      c.FPDF_GetPageBoundingBox(page, out);
      const [left, top, right, bottom] = pdfium.matrix();
      const views: Matrix[] = [
        [1, 0, 0, -1, -left, top],
        [0, 1, 1, 0, -bottom, -left],
        [-1, 0, 0, 1, right, -bottom],
        [0, -1, -1, 0, top, right],
      ];
      const view = views[c.FPDFPage_GetRotation(page)];
      const graphics = new Graphics(pdfium, page, view);
      const { rules, shading, dots, imageArea, outlines } = graphics;
      const hasPicture = imageArea > 0.02 * width * height || outlines > 50;
      dropHiddenLayers(pdfium, { document: this.#document, page, index: number - 1, view, width, height });
      const handle = c.FPDFText_LoadPage(page);
      const { words, guessed, cut } = wordsOn(pdfium, {
        page,
        handle,
        view,
        width,
        height,
        hasPicture,
        tags: tagsOf(pdfium, page),
      });
      const { annotations, lines, scribbles, fields, ticked, hasFields } = annotationsOn(
        pdfium,
        this.#document,
        page,
        view,
      );
      const strikes = markStrikes(words, rules, graphics.unseen, cut);
      markStrikes(words, { across: lines, down: [] }, new Set(), cut);
      markAnnotated(words, annotations, cut);
      c.FPDFText_ClosePage(handle);
      const unstruck = (rule: Rule): boolean => !strikes.has(rule);
      const rest =
        strikes.size > 0 ? { across: rules.across.filter(unstruck), down: rules.down.filter(unstruck) } : rules;
      const drawn = withCheckboxes(words, rest, graphics.squares, [...graphics.ticks, ...scribbles], fields);

      const isNonsense = guessed > 0.5 && words.filter(({ text }) => LEGIBLE.test(text)).length < words.length / 4;
      // A scanner or a court may stamp a line of text on a page, at its top or its foot.
      const isBare =
        words.every((word) => word.top < 0.1 * height || word.top > 0.88 * height || word.angle !== 0) &&
        words.length < 50;
      const needsOcr = isNonsense || (isBare && (imageArea > 0.3 * width * height || outlines > 200));
      return {
        number,
        width,
        height,
        words: withBullets(drawn.words, dots),
        rules: drawn.rules,
        shading,
        needsOcr,
        hasFields,
        ticked,
        annotations,
      };
    });
  }

  /** As a PGM file, which takes no time to encode. */
  async draw(number: number, dpi: number, quarters = 0): Promise<Uint8Array> {
    const { c } = this.#pdfium;
    return this.#withPage(number, (page, ...points) => {
      const [width, height] = (quarters % 2 ? points.reverse() : points).map((side) => Math.ceil((side * dpi) / 72));
      const pixels = c.malloc(width * height);
      const bitmap = c.FPDFBitmap_CreateEx(width, height, GRAY_BITMAP, pixels, width);
      this.#pdfium.memory.fill(255, pixels, pixels + width * height);
      c.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, quarters, 0);
      const file = Buffer.concat([
        Buffer.from(`P5\n${width} ${height}\n255\n`),
        this.#pdfium.memory.subarray(pixels, pixels + width * height),
      ]);
      c.FPDFBitmap_Destroy(bitmap);
      c.free(pixels);
      return file;
    });
  }

  async close(): Promise<void> {
    this.#pdfium.c.FPDF_CloseDocument(this.#document);
    this.#pdfium.c.free(this.#bytes);
  }

  #withPage<T>(number: number, work: (page: number, width: number, height: number) => T): T {
    const { c } = this.#pdfium;
    try {
      const page = c.FPDF_LoadPage(this.#document, number - 1);
      if (!page) throw new Error(`PDFium cannot read page ${number}`);
      const result = work(page, c.FPDF_GetPageWidthF(page), c.FPDF_GetPageHeightF(page));
      c.FPDF_ClosePage(page);
      return result;
    } catch (error) {
      discardPdfium();
      throw error;
    }
  }
}

export async function open(bytes: Buffer): Promise<Reader> {
  const file = new PdfiumFile(await loadPdfium(), bytes);
  if (file.pages > 0) return file;
  await file.close();
  throw new Error('PDFium cannot open it');
}
