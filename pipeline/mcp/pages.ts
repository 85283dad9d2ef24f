import { lastExported, openLog } from '../catalog/log.ts';
import { fateAt } from '../catalog/pages.ts';
import { counted } from '../corpus/counted.ts';
import { UsageError } from '../corpus/errors.ts';
import type { Layout } from '../corpus/files/layout.ts';
import type { Document } from '../corpus/records/document.ts';
import type { Searcher } from '../search/index.ts';
import type { IndexReader } from '../search/reader.ts';
import type { ChunkRow } from '../search/schema.ts';
import { keyOf } from '../search/schema.ts';
import { spellingsOf } from '../upkeep/names.ts';

// A document as a model reads it: in pages that fit its context.

/** About 3,000 tokens of English. A character beyond ASCII counts more, as it takes more of a token. */
export const PAGE_BYTES = 12_000;

/** The longest start of a text that takes at most so many bytes. */
export function startOf(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text.slice(0, bytes + 1), new Uint8Array(bytes)).read);
}

/** Together they are the text. Each ends at the best seam in its second half. */
export function pagesOf(markdown: string): string[] {
  const pages: string[] = [];
  for (let start = 0; start < markdown.length; start += pages[pages.length - 1].length) {
    const most = startOf(markdown.slice(start), PAGE_BYTES);
    const seams = start + most.length < markdown.length ? ['\n#', '\n\n', '\n', ' '] : [];
    const end = seams.map((seam) => most.lastIndexOf(seam) + 1).find((at) => at > most.length / 2);
    pages.push(most.slice(0, end));
  }
  return pages.length > 0 ? pages : [''];
}

/** The exported document that a typed address means: itself, or the one that it redirects to or is a copy of. */
async function findDocument(layout: Layout, typed: string): Promise<Document> {
  const catalog = openLog(layout);
  try {
    const urls = [typed, typed.replace(/#[^#]*$/, '')].flatMap((own) => spellingsOf(layout, own));
    for (const url of urls) {
      const [document] = (await lastExported(catalog, [url])).values();
      if (document) return document;
      const { page, drop } = fateAt(catalog, url) ?? {};
      const other = drop?.duplicate_of ?? page?.target;
      if (other && !urls.includes(other)) urls.push(other);
    }
  } finally {
    catalog.close();
  }
  throw new UsageError('The corpus has no document with this URL. search gives the URLs of those that it has.');
}

/** Where a long start of a text is, or -1 if not even a few words of it are there. */
function findStart(markdown: string, text: string, from: number): number {
  for (let length = text.length >> 1; length >= 16; length >>= 1) {
    const at = markdown.indexOf(text.slice(0, length), from);
    if (at >= 0) return at;
  }
  return -1;
}

/** Where the section of an anchor begins. Chunks have the document's own lines, so those can be looked for. */
function offsetOfAnchor({ index }: IndexReader, { id, markdown }: Document, anchor: string): number {
  const number = index.value<number>('select number from documents where document_id = ?', id) ?? 0;
  const chunks = 'select anchor, text from chunks where key between ? and ? order by key';
  // The start of the last chunk that was found. Sections often begin alike, so only a whole chunk counts for that.
  let last = -1;
  for (const { anchor: own, text } of index.all<ChunkRow>(chunks, keyOf(number, 0), keyOf(number + 1, -1))) {
    const whole = markdown.indexOf(text, last + 1);
    // A chunk that closes a listing, or spells out a link, is not in the document as it stands.
    if (own === anchor) return whole >= 0 ? whole : Math.max(0, last, findStart(markdown, text, last + 1));
    last = Math.max(last, whole);
  }
  return 0;
}

/** Counted from 1. */
function pageAt(pages: string[], offset: number): number {
  let end = 0;
  for (const [at, { length }] of pages.entries()) {
    end += length;
    if (offset < end) return at + 1;
  }
  return pages.length;
}

export async function documentPage(searcher: Searcher, url: string, wanted?: number | null): Promise<string> {
  const document = await findDocument(searcher.layout, url.trim());
  const pages = pagesOf(document.markdown);
  const anchor = /#[^#]+$/.exec(url.trim())?.[0];
  const page =
    wanted ??
    (anchor && pages.length > 1 ? pageAt(pages, offsetOfAnchor(await searcher.reader(), document, anchor)) : 1);
  if (page > pages.length) throw new UsageError(`The document has ${counted(pages.length, 'page')}.`);
  const more = page < pages.length ? ` Call get_document with page ${page + 1} for the next.` : '';
  const head = [
    document.title && `Title: ${document.title.slice(0, 300)}`,
    `URL: ${document.url}`,
    document.published && `Published: ${document.published}`,
    pages.length > 1 && `Page ${page} of ${pages.length}.${more}`,
  ];
  return `${head.filter(Boolean).join('\n')}\n\n${pages[page - 1]}`;
}
