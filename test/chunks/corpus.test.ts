import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/cl100k_base';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { readExtracted } from '../../pipeline/corpus/records/documents-file.ts';
import { readChunks, readDocuments } from '../../pipeline/index.ts';
import { verify } from '../../pipeline/upkeep/verify.ts';
import { ALL, DAMAGE, expectEqualToReplay, filesWith, nights } from '../nightly/support.ts';
import { mount } from '../serve/service.ts';
import { inProcess, workspace } from '../support/corpus.ts';
import { jsonl, rowUrl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';
import { appliedChunks, byId, chunkChanges, count, exportedChunks } from './support.ts';

const CHUNKED = { chunk: 64, format: ['jsonl'] };

function manual(name, { ids = ['one', 'two', 'three'], edited = '', footer = '' } = {}) {
  const sections = ids.map(
    (id, at) => `<h2 id="${id}">Part ${at}</h2><p>${prose(`${name} ${at}`, 36)}${at === 1 ? edited : ''}</p>`,
  );
  return `<title>${name}</title><main><article>${sections.join('')}</article></main><footer>${footer}</footer>`;
}

async function crawled(options = CHUNKED) {
  const site = await serveSite({ '/a': manual('a'), '/b': manual('b') });
  const space = nights();
  const result = await space.crawl([site.url('/a'), site.url('/b')], options);
  const last = () =>
    chunkChanges(space)
      .at(-1)
      .map(({ op, url }) => `${op} ${url.replace(site.origin, '')}`);
  return { site, space, result, last };
}

const all = async (rows) => {
  const list = [];
  for await (const row of rows) list.push(row);
  return list;
};
const manifestOf = ({ corpus }) => JSON.parse(readFileSync(join(corpus, 'export/manifest.json'), 'utf8'));

/** A tokenizer.json in which each word is a token, and with `splits` each sign too. */
const tokenizerJson = (splits = false) =>
  JSON.stringify({
    version: '1.0',
    added_tokens: [],
    normalizer: null,
    pre_tokenizer: { type: splits ? 'BertPreTokenizer' : 'WhitespaceSplit' },
    post_processor: { type: 'BertProcessing', sep: ['[SEP]', 1], cls: ['[CLS]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: { '[UNK]': 0, '[SEP]': 1, '[CLS]': 2 },
    },
  });

test('chunks are exported in reading order in every format, with their totals', async () => {
  const { site, space, result } = await crawled();
  const [chunks, documents] = [exportedChunks(space), space.documents()];
  expect(chunks.map(({ url }) => url)).toEqual(
    ['/a', '/b'].flatMap((path) => ['#one', '#two', '#three'].map((id) => site.url(path) + id)),
  );
  const text = `## Part 1\n\n${prose('a 1', 36)}`;
  expect(Object.entries(chunks[1])).toEqual(
    Object.entries({
      id: expect.stringMatching(/^[0-9a-f]{32}$/),
      document_id: documents[0].id,
      title: documents[0].title,
      language: 'en',
      url: `${site.url('/a')}#two`,
      headings: ['Part 1'],
      text,
      token_count: count(text),
      source: new URL(site.origin).host,
      published: null,
      content_type: 'text/html',
    }),
  );
  expect(documents.map(({ token_count }) => token_count)).toEqual(documents.map(({ text }) => count(text)));
  const total = (rows) => rows.reduce((sum, { token_count }) => sum + token_count, 0);
  expect(manifestOf(space).counts).toMatchObject({ tokens: total(documents), chunks: 6, chunk_tokens: total(chunks) });
  expect(result.chunks).toEqual({
    exported: 6,
    file: join(space.corpus, 'changes/chunks/00001.jsonl'),
    upserts: 6,
    deletes: 0,
  });
  const card = readFileSync(join(space.corpus, 'export/README.md'), 'utf8');
  expect(card).toMatch(new RegExp(`${total(documents)} tokens.*6 chunks of ${total(chunks)} tokens`, 's'));
  expect(parse(card.split('---\n')[1]).configs[1]).toMatchObject({
    config_name: 'chunks',
    data_files: [{ path: 'chunks/chunks-*.jsonl' }],
  });

  for (const format of ['jsonl', 'arrow', 'parquet']) {
    expect((await space.run('replay', { format })).chunks.file).toBe(null);
    expect([await all(readChunks(space.corpus)), await all(readDocuments(space.corpus))]).toEqual([chunks, documents]);
  }
});

test('a night announces the chunks that changed, and counts and cuts only the pages that it has stored', async () => {
  const { site, space, last } = await crawled();
  const units = [];
  const executor = (...args) => {
    const own = inProcess(...args);
    return { ...own, run: (name, input) => own.run(name, input).finally(() => units.push([name, input])) };
  };
  const night = async () => {
    units.length = 0;
    const { changes } = await space.recrawl(ALL, { executor });
    // A night may also compact a segment, whose next visit takes over its earlier results.
    const visited = units.flatMap(([unit, { part, earlier }]) =>
      unit === 'extract' && earlier.length === 0 ? readExtracted(layoutOf(space.corpus), part.documents) : [],
    );
    return { documents: changes.upserts, visited: visited.map(({ facts }) => new URL(facts.url).pathname).sort() };
  };
  site.routes['/a'] = manual('a', { edited: ' New.' });
  site.routes['/b'] = manual('b', { footer: 'Made today' });
  expect([await night(), last()]).toEqual([{ documents: 1, visited: ['/a', '/b'] }, ['delete /a', 'upsert /a#two']]);

  site.routes['/b'] = manual('b', { ids: ['one', 'two', 'third'] });
  expect([await night(), last()]).toEqual([{ documents: 0, visited: ['/b'] }, ['upsert /b#third']]);
  expect((await space.compact()).chunks.file).toBe(null);
  expect(appliedChunks(space)).toEqual(byId(exportedChunks(space)));
  await expectEqualToReplay(space);
});

test("without --chunk they are deleted, nothing is counted, and the user's own file stays", async () => {
  const { space, last } = await crawled();
  const own = space.write('corpus/export/chunks/vectors.bin', 'mine');
  await space.run('replay', { chunk: 32 });
  expect(appliedChunks(space)).toEqual(byId(exportedChunks(space)));
  await space.run('replay', {}, { unset: ['chunk'] });
  expect([appliedChunks(space), exportedChunks(space), last()[0], existsSync(own)]).toEqual([
    {},
    [],
    'delete /a',
    true,
  ]);
  expect([space.documents()[0].token_count, manifestOf(space).counts.tokens]).toEqual([null, undefined]);
  expect(await space.run('replay')).not.toHaveProperty('chunks');
  await expect(all(readChunks(space.corpus))).rejects.toThrow(/no chunks.*--chunk/);
});

test('forget erases the chunks, also those that another page once had of the same text', async () => {
  const { site, space } = await crawled();
  site.routes['/a'] = manual('moved on');
  site.routes['/b'] = manual('a');
  await space.recrawl(ALL);
  await space.forget(site.url('/b'));
  for (const text of ['a 0', 'b 0']) expect(filesWith(space.corpus, prose(text, 36))).toEqual([]);
  expect([appliedChunks(space), exportedChunks(space).length]).toEqual([byId(exportedChunks(space)), 3]);
});

test.each(['changes/chunks/00001.jsonl', 'catalog.db', 'export/chunks/chunks-00000.jsonl'])(
  'a damaged %s is found and mended',
  async (name) => {
    const { space } = await crawled();
    const before = exportedChunks(space);
    DAMAGE['cut in half'](join(space.corpus, name));
    expect(JSON.stringify(await verify(space.corpus))).toContain(name);
    expect((await space.run('replay')).notices).toEqual([expect.stringContaining(name)]);
    expect([exportedChunks(space), appliedChunks(space)]).toEqual([before, byId(before)]);
  },
);

test('a tokenizer is a name or a file, which must stay and may change', async () => {
  const space = workspace();
  const text = `${prose('row', 48)} <|endoftext|>`;
  space.write('rows.jsonl', jsonl([{ url: rowUrl('a'), text }]));
  const tokens = async (...words) => {
    const { status, stderr } = await space.cli(words);
    return [status, stderr.replace(/^(?!.*tokenizer).*\n/gm, ''), space.documents()[0].token_count];
  };
  expect(await tokens('ingest', 'rows.jsonl', '--tokenizer', 'CL100K_base')).toEqual([
    0,
    '',
    countTokens(text, { disallowedSpecial: new Set() }),
  ]);
  expect(existsSync(join(space.corpus, 'export/chunks'))).toBe(false);

  const file = space.write('models/tokenizer.json', tokenizerJson());
  expect(await tokens('export', '--tokenizer', 'models/tokenizer.json', '--chunk', '24')).toEqual([0, '', 49]);
  for (const { text, token_count } of exportedChunks(space)) expect(token_count).toBe(text.split(' ').length);
  space.write('models/tokenizer.json', tokenizerJson(true));
  expect(await tokens('export')).toEqual([0, expect.stringMatching(/has changed/), 57]);
  expect(manifestOf(space).tokenizer).toEqual({
    name: 'models/tokenizer.json',
    sha256: expect.stringMatching(/^\w{64}$/),
  });

  const written = statSync(join(space.corpus, 'corpus.json')).mtimeMs;
  space.write('models/tokenizer.json', '{"vocab": []}');
  expect(await tokens('export')).toEqual([2, expect.stringMatching(/is no Hugging Face tokenizer/), 57]);
  rmSync(file);
  expect(await tokens('export')).toEqual([2, expect.stringMatching(/Cannot read the tokenizer.*o200k_base/), 57]);
  expect(statSync(join(space.corpus, 'corpus.json')).mtimeMs).toBe(written);

  space.write('settings/words.json', tokenizerJson());
  space.write('settings/mill.yaml', 'tokenizer: words.json');
  expect((await tokens('export', '--unset', 'tokenizer', '--config', 'settings/mill.yaml'))[2]).toBe(49);
});

test.each([
  [['--chunk', '8'], /from 16/],
  [['--chunk', '64', '--chunk-overlap', '33'], /half of --chunk 64/],
  [['--chunk-overlap', '8'], /needs --chunk/],
])('%j is refused', async (flags, message) => {
  const space = workspace();
  const { status, stderr } = await space.cli(['ingest', space.write('a.txt', prose('a')), ...flags]);
  expect([status, stderr, existsSync(space.corpus)]).toEqual([2, expect.stringMatching(message), false]);
});

test('read and /v1/crawl give the chunks that a crawl does, of any size from one archived page', async () => {
  const { site, space } = await crawled();
  const [url, expected] = [site.url('/a'), exportedChunks(space).slice(0, 3)];
  const { stdout } = await space.cli(['read', url, '--chunk', '64', '--allow-net', '127.0.0.0/8', '--fast']);
  expect(stdout).toBe(jsonl(expected));

  const { post } = await mount({ archive: join(space.folder, 'archive') });
  expect(Object.keys((await post({ url })).body)).toEqual([
    'url',
    'requested_url',
    'title',
    'markdown',
    'metadata',
    'cached',
  ]);
  expect((await post({ url, chunk: 64 })).body).toMatchObject({ cached: true, chunks: expected });
  const { status, body } = await post({ url, chunk: 64, chunk_overlap: 60 });
  expect([status, body.error.message]).toEqual([400, 'chunk_overlap needs at most half of chunk 64, not 60.']);
});
