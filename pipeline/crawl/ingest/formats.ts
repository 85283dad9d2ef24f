import { readFile } from 'node:fs/promises';
import { tooLarge } from '../content-encoding.ts';
import { kindOf } from '../media.ts';
import type { Item, SourceFile } from './item.ts';
import { readJsonl } from './jsonl.ts';
import { readWarcFile } from './warc.ts';

const DOCUMENT_TYPES = new Map([
  ['html', 'text/html'],
  ['htm', 'text/html'],
  ['xhtml', 'application/xhtml+xml'],
  ['pdf', 'application/pdf'],
  ['txt', 'text/plain'],
  ['text', 'text/plain'],
  ['md', 'text/markdown'],
  ['markdown', 'text/markdown'],
]);

async function readDocument({ path, url, size }: SourceFile, type: string, maxBytes: number): Promise<Item> {
  if (size > maxBytes) return { url, failure: tooLarge(maxBytes) };
  const body = await readFile(path);
  const kind = kindOf(url, type, body);
  return typeof kind === 'string'
    ? { url, kind, headers: { 'content-type': type }, body, status: null }
    : { url, failure: kind };
}

/** The pages in a file. Its name says how to read it. */
export async function* readItems(file: SourceFile, maxBytes: number): AsyncGenerator<Item> {
  const [, extension = '', gzip] = /\.(\w+?)(\.gz)?$/.exec(file.path.toLowerCase()) ?? [];
  const type = gzip ? undefined : DOCUMENT_TYPES.get(extension);
  if (extension === 'warc' || extension === 'wet') yield* readWarcFile(file, Boolean(gzip), maxBytes);
  else if (extension === 'jsonl' || extension === 'ndjson') yield* readJsonl(file, Boolean(gzip), maxBytes);
  else if (type) yield await readDocument(file, type, maxBytes);
  else
    yield {
      url: file.url,
      failure: { reason: 'unsupported-type', detail: 'not .html, .pdf, .txt, .md, .warc[.gz] or .jsonl[.gz]' },
    };
}
