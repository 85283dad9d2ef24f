// Searching a corpus in each way, and the commands that look into one. The corpus grows, and the questions stay the same.
import { join } from 'node:path';
import { corpusmill } from '../../support/measure.ts';
import { inFolder, newFolder } from '../folders.ts';
import { englishRows, hostOf, sentenceOf } from '../inputs/english.ts';
import { countOf, type Row, type Side, type Size, shared, type Work } from '../row.ts';
import { byCommand, each, library, outcomeOf, overHttp, overMcp } from '../ways.ts';

const ROWS = 2000;
const LIMIT = 5;
const rows = englishRows(ROWS);

interface Found {
  hits: unknown[];
}

/** Each is the start of a sentence that even the smallest corpus has. */
const queriesOf = (count: number): string[] =>
  Array.from({ length: count }, (_, at) =>
    sentenceOf(at % countOf('small', ROWS), at % 32)
      .replaceAll('"', '')
      .split(' ')
      .slice(0, 10)
      .join(' '),
  );
const manyQueries = (): string[] => queriesOf(countOf('large', 200));

const searchCommand = (folder: string) =>
  corpusmill<Found>(['search', ...queriesOf(1), '--limit', String(LIMIT)], folder);

/** A corpus with chunks, and its first search, which builds the index. */
const indexed = shared(async (size: Size) => {
  const folder = newFolder();
  const { result } = await byCommand(
    { command: 'ingest', inputs: [rows(size)], options: { chunk: 512, format: ['none'] } },
    folder,
  );
  const first = await searchCommand(folder);
  return {
    folder,
    corpus: join(folder, 'corpus'),
    documents: result.exported ?? 0,
    building: { ...first, taken: result.chunks?.exported ?? 0, given: first.result.hits.length },
  };
});

const byLibrary = (queries: () => string[]): Side =>
  shared(async (size) => {
    const request = { corpus: (await indexed(size)).corpus, queries: queries(), limit: LIMIT };
    return outcomeOf(await inFolder((folder) => library<Work>('search', request, folder)));
  });
const manyByLibrary = byLibrary(manyQueries);

const oneByCommand: Side = shared(async (size) => {
  const run = await searchCommand((await indexed(size)).folder);
  return { ...run, taken: 1, given: run.result.hits.length };
});

const urlOf = (id: number): string => `https://${hostOf(id)}/${id}`;

/** A command that fails unless it could do its job. */
const looking = (name: string, ...words: string[]): Row => ({
  name,
  way: 'command',
  what: `\`${name}\` on that corpus`,
  async ours(size) {
    const { folder, documents } = await indexed(size);
    return { ...(await corpusmill([name, ...words], folder)), taken: documents };
  },
});

export const SEARCHING: Row[] = [
  {
    name: 'search-index',
    way: 'command',
    what: 'the first `search`, which indexes the chunks',
    ours: async (size) => (await indexed(size)).building,
  },
  { name: 'search-once', way: 'command', what: 'a later `search`', ours: oneByCommand },
  {
    name: 'search-once-library',
    way: 'library',
    what: 'the same by `openSearch`',
    ours: byLibrary(() => queriesOf(1)),
    beside: ['the command', oneByCommand],
  },
  { name: 'search-library', way: 'library', what: 'many searches', ours: manyByLibrary },
  {
    name: 'search-http',
    way: 'HTTP',
    what: 'the same by `serve`',
    ours: async (size) =>
      overHttp(['--corpus', (await indexed(size)).corpus], (post) =>
        each(manyQueries(), async (query) => (await post<Found>('/v1/search', { query, limit: LIMIT })).hits.length),
      ),
    beside: ['the library', manyByLibrary],
  },
  {
    name: 'search-mcp',
    way: 'MCP',
    what: 'the same by `mcp`',
    ours: async (size) =>
      overMcp((await indexed(size)).corpus, (call) =>
        each(
          manyQueries(),
          async (query) => (await call('search', { query, limit: LIMIT })).match(/^URL: /gm)?.length ?? 0,
        ),
      ),
    beside: ['the library', manyByLibrary],
  },
  {
    name: 'documents-mcp',
    way: 'MCP',
    what: '`get_document` of a tenth of the corpus',
    async ours(size) {
      const { corpus, documents } = await indexed(size);
      const urls = Array.from({ length: Math.ceil(documents / 10) }, (_, at) => urlOf(10 * at));
      return overMcp(corpus, (call) => each(urls, async (url) => (await call('get_document', { url })).length));
    },
  },
  looking('status'),
  looking('why', urlOf(0)),
  looking('sample'),
  looking('verify'),
];
