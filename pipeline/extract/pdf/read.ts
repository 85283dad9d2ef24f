import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PDFParse } from 'pdf-parse';

/** A line of text, in points from the top left corner of its page. */
export interface Line {
  /** Cells of a table are separated by tabs. */
  text: string;
  left: number;
  right: number;
  /** The baseline. */
  y: number;
  size: number;
  monospace: boolean;
}

export interface PdfFile {
  /** Each page's lines, in the order that the file draws them. */
  pages: Line[][];
  info: { Title?: unknown; Author?: unknown; Subject?: unknown; Language?: unknown };
  /** The document's XMP metadata, as XML. Empty if it has none. */
  xmp: string;
}

/** The part of PDF.js's document that is used here. */
interface PdfDocument {
  numPages: number;
  getMetadata(): Promise<{ info: PdfFile['info']; metadata: { getRaw(): string } | null }>;
  getPage(number: number): Promise<PdfPage>;
}

interface PdfPage {
  getViewport(options: { scale: number }): { convertToViewportPoint(x: number, y: number): number[] };
  getTextContent(): Promise<{
    items: { str: string; transform: number[]; width: number; fontName: string }[];
    styles: Record<string, { fontFamily: string; vertical: boolean } | undefined>;
  }>;
  cleanup(): void;
}

// Gaps, in multiples of the font size.
const WORD_GAP = 0.15;
const CELL_GAP = 1.5;
/** Superscripts and subscripts lie within this of their line. */
const SAME_LINE = 0.6;

const pdfParse = createRequire(import.meta.url).resolve('pdf-parse');
const pdfJs = dirname(createRequire(pdfParse).resolve('pdfjs-dist/package.json'));

async function readLines(page: PdfPage): Promise<Line[]> {
  const viewport = page.getViewport({ scale: 1 });
  const { items, styles } = await page.getTextContent();
  const lines: Line[] = [];
  let longestRun = 0;
  let spaced = false;
  for (const { str, transform, width, fontName } of items) {
    // Private-use characters have no meaning outside their font, so they are removed. Word's bullets are converted.
    const text = str
      .replace(/[\uF0A7\uF0B7]/g, '•')
      .replace(/\p{Co}/gu, '')
      .trim();
    if (!text) {
      spaced ||= str !== '';
      continue;
    }
    const [left, y] = viewport.convertToViewportPoint(transform[4], transform[5]);
    const size = Math.hypot(transform[2], transform[3]);
    const monospace = styles[fontName]?.fontFamily === 'monospace';
    const line = lines.at(-1);
    if (line && Math.abs(y - line.y) <= SAME_LINE * Math.max(size, line.size)) {
      // The gap is measured on both sides, because right-to-left text extends the line to the left.
      const gap = Math.max(left - line.right, line.left - left - width) / Math.max(size, line.size);
      if (gap > CELL_GAP) line.text += '\t';
      else if (gap > WORD_GAP || spaced || str[0] === ' ') line.text += ' ';
      line.text += text;
      line.left = Math.min(line.left, left);
      line.right = Math.max(line.right, left + width);
      line.monospace &&= monospace;
      if (text.length > longestRun) Object.assign(line, { y, size });
      longestRun = Math.max(longestRun, text.length);
    } else {
      lines.push({ text, left, right: left + width, y, size, monospace });
      longestRun = text.length;
    }
    spaced = str.endsWith(' ');
  }
  page.cleanup();
  return lines;
}

export async function readPdf(body: Buffer): Promise<PdfFile> {
  const parser = new PDFParse({
    data: body,
    // Without the character maps, Chinese, Japanese and Korean text is silently empty.
    cMapUrl: `${join(pdfJs, 'cmaps')}/`,
    cMapPacked: true,
    standardFontDataUrl: `${join(pdfJs, 'standard_fonts')}/`,
    isEvalSupported: false,
  });
  try {
    // getText() drops the positions needed to find paragraphs and running headers. load() is not in pdf-parse's public
    // types, which is why package.json pins its version.
    const document = await (parser as unknown as { load(): Promise<PdfDocument> }).load();
    const pages: Line[][] = [];
    for (let number = 1; number <= document.numPages; number++) {
      pages.push(await readLines(await document.getPage(number)));
    }
    const { info, metadata } = await document.getMetadata();
    return { pages, info, xmp: metadata?.getRaw() ?? '' };
  } finally {
    await parser.destroy();
  }
}
