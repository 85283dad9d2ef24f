// The first link of the chain. LiteParse, which is PDFium, gives the words, the ruled lines and the tags, and knows a
// scan. Where a page shows that it has gone wrong, the other libraries mend that page.

import { LiteParse, type ParsedPage } from '@llamaindex/liteparse';
import type { Run, Sheet, Word } from '../sheet.ts';
import { RIGHT_TO_LEFT, wordsOf } from '../spelling.ts';
import { itemsOf, needsOcr, rulesOf, withBullets } from './liteparse-page.ts';
import type { PdfFile } from './pdfjs.ts';
import { hasRaisedDigits, level, rejoin, respell, runFinder } from './respell.ts';

/** So that a long file's words are not all in memory at once. */
const BATCH_PAGES = 250;

// Its own OCR is on by default, and downloads language data.
const OFFLINE = { ocrEnabled: false, quiet: true, numWorkers: 1, maxPages: 2 ** 31 - 1 };
const PARTS = {
  emitWordBoxes: true,
  extractTextMetadata: true,
  extractVectorGraphics: true,
  includeComplexity: true,
  extractLinks: false,
};

/** Null on a platform for which pdf-inspector has no binary, and for a file that it cannot read. */
async function inspect(bytes: Buffer, pages: ParsedPage[]): Promise<Map<number, Run[]> | null> {
  try {
    return (await import('./inspector.ts')).readRuns(
      bytes,
      new Map(pages.map(({ pageNum, height }) => [pageNum, height])),
    );
  } catch {
    return null;
  }
}

const countReversed = (texts: readonly { text: string }[]): number =>
  texts
    .flatMap(({ text }) => (RIGHT_TO_LEFT.test(text) ? text.split(' ') : []))
    .filter((word) => RIGHT_TO_LEFT.test(word)).length;

async function wordsOn(page: ParsedPage, runs: Run[], file: PdfFile): Promise<Word[]> {
  // LiteParse reverses some right-to-left words and not others. pdf-inspector may run them together.
  const reversed = countReversed(page.textItems);
  if (reversed > 0) return wordsOf(countReversed(runs) < 0.85 * reversed ? await file.runs(page.pageNum) : runs);

  const items = itemsOf(page, new Set(runs.flatMap(({ monospace, font }) => (monospace ? font : []))));
  const runsAt = runFinder(runs);
  let third: typeof runsAt | undefined;
  for (const words of items) {
    const own = runsAt(words);
    respell(words, own);
    rejoin(words, own);
    if (hasRaisedDigits(words)) {
      third ??= runFinder(await file.runs(page.pageNum));
      respell(words, third(words));
    }
    level(words, own);
  }
  return withBullets(items, page);
}

export async function* sheets(bytes: Buffer, file: PdfFile, isTagged: boolean): AsyncGenerator<Sheet> {
  const parser = new LiteParse({ ...OFFLINE, ...PARTS, extractStructureTree: isTagged });
  for await (const { result } of parser.parseBatches(bytes, { batchSize: BATCH_PAGES })) {
    const runs = await inspect(bytes, result.pages);
    for (const page of result.pages) {
      const { pageNum: number, width, height } = page;
      const words = await wordsOn(page, runs?.get(number) ?? (runs ? [] : await file.runs(number)), file);
      yield { number, longerSide: Math.max(width, height), words, ...rulesOf(page), needsOcr: needsOcr(page) };
    }
  }
}

/** A page as a PNG image. */
export async function draw(bytes: Buffer, page: number, dpi: number): Promise<Uint8Array> {
  return (await new LiteParse({ ...OFFLINE, dpi }).screenshot(bytes, [page]))[0].imageBuffer;
}
