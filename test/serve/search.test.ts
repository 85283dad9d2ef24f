import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyOf } from '../nightly/support.ts';
import { corpusOf, indexedChunks } from '../search/support.ts';
import { workspace } from '../support/corpus.ts';
import { serveEmbeddings } from '../support/embeddings.ts';
import { KEY, mount, startService } from './service.ts';

const BIRDS = { heron: 'A heron waits.', egret: 'An egret wades, and waits.' };
const urlsOf = ({ body }) => body.hits.map(({ url }) => url);
const refused = (status, reason, words = '') => ({
  status,
  body: { error: { reason, message: expect.stringContaining(words) } },
});

test('the command searches its corpus for those who have the key, sees each night, and logs no query', async () => {
  const space = await corpusOf(BIRDS);
  const { search, child, ended } = await startService(space.folder);
  for (const headers of [{}, { authorization: 'Bearer wrong' }])
    expect(await search({ query: 'heron' }, headers)).toMatchObject(refused(401, 'unauthorized'));
  expect(existsSync(join(space.corpus, 'search.db'))).toBe(false);

  const answers = await Promise.all([1, 2, 3].map(() => search({ query: 'heron' })));
  const heron = indexedChunks(space).find(({ text }) => text === BIRDS.heron);
  for (const { status, body } of answers)
    expect([status, body]).toEqual([200, { hits: [{ ...heron, score: expect.any(Number) }] }]);
  expect(urlsOf(await search({ query: 'waits', limit: 1 }))).toHaveLength(1);
  expect(urlsOf(await search({ query: 'waits', url: ['**/egret.md'], source: 'in' }))).toEqual(['file:in/egret.md']);

  await space.forget(join(space.folder, 'in/heron.md'));
  expect(await search({ query: 'heron' })).toMatchObject({ status: 200, body: { hits: [] } });
  child.kill('SIGTERM');
  const { status, stderr } = await ended;
  expect([status, stderr]).toEqual([0, expect.stringContaining('POST /v1/search 200')]);
  expect(stderr).not.toMatch(new RegExp(`heron|${KEY}`));
});

test('a wrong request is a 400 that says what is wrong', async () => {
  const { search } = await mount({ corpus: (await corpusOf(BIRDS)).corpus });
  for (const [body, words] of [
    ['', 'must be JSON'],
    ['query=heron', 'must be JSON'],
    ['null', 'The request'],
    [{}, 'query'],
    [{ query: ' ' }, 'give some words'],
    [{ query: 'x'.repeat(16_001) }, 'over the limit of 16000'],
    [{ query: 'heron', limit: 1001 }, 'limit'],
    [{ query: 'heron', corpus: '..' }, 'corpus'],
    [{ query: 'heron', since: 'yesterday' }, 'YYYY-MM-DD'],
    [{ query: 'heron', language: 'german' }, 'Did you mean de'],
  ])
    expect(await search(body), JSON.stringify(body)).toMatchObject(refused(400, 'bad-request', words));
  for (const query of ['"', 'NEAR(heron', '* OR', '\0']) expect((await search({ query })).status, query).toBe(200);
  for (const url of ['[', '{a,', '[z-a]'])
    expect((await search({ query: 'heron', url })).status, url).toBeLessThan(500);
});

test('without a corpus the answer is 503, until there is one', async () => {
  expect(await (await mount()).search({ query: 'heron' })).toMatchObject(refused(503, 'no-corpus'));
  const space = workspace();
  const { search } = await startService(space.folder);
  expect(await search({ query: 'heron' })).toMatchObject(refused(503, 'no-corpus'));
  await space.ingest(space.write('heron.md', BIRDS.heron), { purpose: 'rag' });
  expect(urlsOf(await search({ query: 'heron' }))).toEqual(['file:heron.md']);
});

test('a copy that has only its index and its settings is searched', async () => {
  const space = await corpusOf(BIRDS);
  await space.spawn(['search', 'heron']);
  const { search } = await mount({ corpus: copyOf(space, ['corpus.json', 'search.db']).corpus });
  expect(await search({ query: 'heron' })).toMatchObject({ status: 200, body: { hits: [{ text: BIRDS.heron }] } });
});

test("createHandler searches its corpus by meaning for the callers that it authorizes, and tells of the endpoint's failure", async () => {
  const endpoint = await serveEmbeddings();
  const { corpus } = await corpusOf(BIRDS, { embed: endpoint.url, embedModel: 'small' });
  const codes = [];
  const { search } = await mount({
    corpus,
    embed: endpoint.url,
    authorize: ({ headers }) => headers['x-team'],
    onEvent: ({ code }) => codes.push(code),
  });
  expect(await search({ query: 'bird' }, {})).toMatchObject(refused(401, 'unauthorized'));
  expect(urlsOf(await search({ query: 'bird', limit: 1 }, { 'x-team': 'a' }))).toEqual(['file:in/heron.md']);
  await endpoint.site.close();
  expect([urlsOf(await search({ query: 'egret' })), codes]).toEqual([['file:in/egret.md'], ['embed-failed']]);
});
