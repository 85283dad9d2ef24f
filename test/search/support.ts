import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { onTestFinished } from 'vitest';
import { Searcher } from '../../pipeline/search/index.ts';
import { chunkOf, documentOf } from '../../pipeline/search/schema.ts';
import { nights } from '../nightly/support.ts';
import { inProcess } from '../support/corpus.ts';

/** A search of a workspace's corpus that stays open until the test ends. `notices` has the codes of those so far. */
export function searchOf({ corpus }, options = {}) {
  const notices = [];
  const emit = (event) => event.type === 'notice' && notices.push(event.code);
  const searcher = new Searcher({
    corpus,
    emit,
    signal: new AbortController().signal,
    executor: inProcess,
    ...options,
  });
  onTestFinished(() => searcher.close());
  const hits = async (query, filters) => (await searcher.search({ query, ...filters })).hits;
  const names = async (query, filters) =>
    (await hits(query, filters)).map(({ url }) => url.replace(/^.*[/:]|\.\w+(?:#.*)?$/g, ''));
  return { searcher, notices, hits, names };
}

/** A corpus of Markdown files, by their names. */
export async function corpusOf(files, options = {}) {
  const space = nights();
  for (const [name, text] of Object.entries(files)) space.write(`in/${name}.md`, text);
  await space.ingest(join(space.folder, 'in'), { purpose: 'rag', format: 'jsonl', ...options });
  return space;
}

/** What `search.db` holds, as it lies there. */
export function indexedChunks({ corpus }) {
  const index = new DatabaseSync(join(corpus, 'search.db'), { readOnly: true });
  const documents = new Map(
    index
      .prepare('select * from documents')
      .all()
      .map((row) => [row.number, row]),
  );
  const rows = index.prepare('select * from chunks').all();
  index.close();
  return rows.map((row) => chunkOf(row, documents.get(documentOf(row.key))));
}
