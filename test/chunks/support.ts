import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { documentId } from '../../pipeline/corpus/records/document.ts';
import { loadTokenizer } from '../../pipeline/corpus/tokens/load.ts';
import { cutDocument } from '../../pipeline/export/chunks/cut.ts';
import { convertedHtmlContent } from '../../pipeline/extract/converted-html.ts';
import { extractHtml } from '../../pipeline/extract/html/chain.ts';
import { readJsonl } from '../support/corpus.ts';

export const PAGE = 'https://site.example/page';
export const count = await loadTokenizer({ key: 'o200k_base' });
export const markdownIt = new MarkdownIt();

export function cut(markdown, chunk, { chunkOverlap = 0, signposts = [], type = 'text/html' } = {}) {
  const document = {
    id: documentId(PAGE),
    url: PAGE,
    title: 'Page',
    language: 'en',
    markdown,
    published: null,
    content_type: type,
  };
  return cutDocument(document, signposts, { chunk, chunkOverlap }, count);
}

export const markdownOf = (html) => convertedHtmlContent(html, PAGE).markdown;

/** The chunks of all that a page's body holds. */
export async function cutPage(body, chunk = 64) {
  const options = { extractors: ['rules'], minLength: 0, select: [['body']], signposts: true };
  const { markdown, signposts } = await extractHtml(`<body>${body}</body>`, PAGE, options);
  return cut(markdown, chunk, { signposts });
}

function filesIn({ corpus }, name) {
  const folder = join(corpus, name);
  const names = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.jsonl')) : [];
  return names.sort().map((file) => readJsonl(join(folder, file)));
}

export const exportedChunks = (space) => filesIn(space, 'export/chunks').flat();
/** A list of changes for each file. */
export const chunkChanges = (space) => filesIn(space, 'changes/chunks');
export const byId = (chunks) => Object.fromEntries(chunks.map((chunk) => [chunk.id, chunk]));

/** What an index holds after all of `changes/chunks/`. */
export function appliedChunks(space) {
  const index = {};
  for (const { op, ...chunk } of chunkChanges(space).flat()) {
    if (op === 'upsert') index[chunk.id] = chunk;
    else delete index[chunk.id];
  }
  return index;
}
