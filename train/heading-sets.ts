// PDFs whose headings are known: pages with Markdown labels, and manuals with an outline.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type Body, bodyOf } from '../pipeline/extract/pdf/body.ts';
import { withoutFurniture } from '../pipeline/extract/pdf/furniture.ts';
import { keyOf, markBookmarked } from '../pipeline/extract/pdf/headings.ts';
import type { Line } from '../pipeline/extract/pdf/lines.ts';
import { layOut } from '../pipeline/extract/pdf/page.ts';
import { type Paragraph, paragraphsOf } from '../pipeline/extract/pdf/paragraphs.ts';
import { open } from '../pipeline/extract/pdf/pdfium/index.ts';

export interface LabelledPdf {
  file: string;
  /** Pages of one source document have the same. */
  source: string;
  body: Body;
  paragraphs: Paragraph[];
  headings: Set<Paragraph>;
}

const MAX_PAGES = 60;

/** Lays a file out as if it stated no headings. `outlined` has the lines that its outline names. */
async function read(file: string) {
  const bytes = readFileSync(file);
  const reader = await open(file.endsWith('.gz') ? gunzipSync(bytes) : bytes);
  const bookmarks = reader.bookmarks();
  const pages: Line[][] = [];
  const outlined = new Set<Line>();
  let format = '';
  for (let number = 1; number <= Math.min(reader.pages, MAX_PAGES); number++) {
    const sheet = await reader.sheet(number);
    format = `${Math.round(sheet.width)}x${Math.round(sheet.height)}`;
    const lines = layOut(sheet).map((line) => ({ ...line, heading: 0 }));
    const marked = lines.map((line) => ({ ...line }));
    markBookmarked(
      marked,
      bookmarks.filter(({ page }) => page === number),
    );
    for (const [at, { heading }] of marked.entries()) if (heading > 0) outlined.add(lines[at]);
    pages.push(lines);
  }
  await reader.close();
  const body = bodyOf(pages.flat());
  return { body, paragraphs: paragraphsOf(withoutFurniture(pages, body.size), body.size), outlined, format };
}

/**
 * The PDFs of a folder whose `truth.jsonl` has each `file` with its `markdown`. The labels do not name a page's source,
 * so neighbours of one paper size count as one.
 */
export async function readPages(folder: string): Promise<LabelledPdf[]> {
  const rows = readFileSync(join(folder, 'truth.jsonl'), 'utf8').split('\n').filter(Boolean);
  const labels = rows.map((row) => JSON.parse(row) as { file: string; markdown: string });
  const pdfs: LabelledPdf[] = [];
  let [source, lastFormat] = ['', ''];
  for (const { file, markdown } of labels.sort((a, b) => a.file.localeCompare(b.file))) {
    const { body, paragraphs, format } = await read(join(folder, file));
    if (format !== lastFormat) [source, lastFormat] = [file, format];
    const keys = [...markdown.matchAll(/^#+ (.*)/gm)].map(([, text]) => keyOf(text));
    const isMostOf = (part: string, whole: string): boolean => whole.includes(part) && part.length > 0.6 * whole.length;
    const isHeading = (own: string): boolean => keys.some((key) => isMostOf(own, key) || isMostOf(key, own));
    pdfs.push({
      file,
      source,
      body,
      paragraphs,
      headings: new Set(paragraphs.filter(({ text }) => isHeading(keyOf(text)))),
    });
  }
  return pdfs;
}

export async function readManual(file: string): Promise<LabelledPdf> {
  const { body, paragraphs, outlined } = await read(file);
  const headings = paragraphs.filter(({ first, last }) => outlined.has(first) || outlined.has(last));
  return { file, source: file, body, paragraphs, headings: new Set(headings) };
}
