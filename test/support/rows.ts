import { join } from 'node:path';
import { writeAtomic } from '../../pipeline/corpus/files/atomic.ts';
import { workspace } from './corpus.ts';

export const rowUrl = (name) => `https://rows.example/${name}`;
export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** A corpus of `{name: text}`. Shorter names, then lesser ones, come first in dedup's order. */
export async function corpusOf(texts, options = {}) {
  const space = workspace();
  const rows = Object.entries(texts).map(([name, text]) => ({ url: rowUrl(name), text }));
  const result = await space.ingest(space.write('rows.jsonl', jsonl(rows)), {
    minLength: 0,
    format: ['jsonl'],
    ...options,
  });
  const nameOf = (url) => url?.slice(rowUrl('').length);
  return {
    ...space,
    result,
    kept: () => space.documents().map(({ url }) => nameOf(url)),
    fates: () =>
      Object.fromEntries(
        space.drops().map((drop) => [nameOf(drop.url), [drop.reason, nameOf(drop.duplicate_of)].join(' ').trim()]),
      ),
  };
}

/** Gives a corpus a page list that would take long to crawl. */
export const replacePages = ({ corpus }, pages) =>
  writeAtomic(join(corpus, 'raw/pages.jsonl.gz'), (output) => output.write(jsonl(pages)), { trailer: true });
