import { open, readFile } from 'node:fs/promises';
import { detectFormat } from '../../formats/detect.ts';
import { tooLarge } from '../../web/content-encoding.ts';
import { isGarbled, NOT_UTF8 } from './encoding.ts';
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
  const kind = detectFormat(url, type, body);
  if (typeof kind !== 'string') return { url, failure: kind };
  if (kind !== 'pdf' && isGarbled(body, type)) return { url, failure: { reason: 'unreadable', detail: NOT_UTF8 } };
  return { url, kind, headers: { 'content-type': type }, body, status: null };
}

/** Browsers inflate a download and leave its name, and some programs compress without adding to it. */
async function isGzip({ path }: SourceFile): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer[0] === 0x1f && buffer[1] === 0x8b;
}

/** The pages in a file. Its name says how to read it. */
export async function* readItems(file: SourceFile, maxBytes: number): AsyncGenerator<Item> {
  const [, extension = '', gzip] = /\.(\w+?)(\.gz)?$/.exec(file.path.toLowerCase()) ?? [];
  const type = gzip ? undefined : DOCUMENT_TYPES.get(extension);
  if (extension === 'warc' || extension === 'wet') yield* readWarcFile(file, await isGzip(file), maxBytes);
  else if (extension === 'jsonl' || extension === 'ndjson') yield* readJsonl(file, await isGzip(file), maxBytes);
  else if (type) yield await readDocument(file, type, maxBytes);
  else
    yield {
      url: file.url,
      failure: { reason: 'unsupported-type', detail: 'not .html, .pdf, .txt, .md, .warc[.gz] or .jsonl[.gz]' },
    };
}
