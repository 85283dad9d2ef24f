import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { nights } from '../nightly/support.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { serveEmbeddings } from '../support/embeddings.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { corpusOf } from './support.ts';

const BIRDS = { heron: `# Heron\n\nA heron waits. ${prose('heron')}`, egret: `An egret wades. ${prose('egret')}` };
const argsFor = ({ corpus }) => [join(ROOT, 'dist/cli/main.js'), 'mcp', '--corpus', corpus];

/** `call` gives the text of a tool's answer, and `fail` that of its error. */
async function connect(space, flags = []) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const args = [...argsFor(space), ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
  onTestFinished(async () => {
    await client.close();
    expect(errors).toEqual([]);
  });
  const calling = (fails) => async (name, given) => {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    expect(isError, content[0].text).toBe(fails);
    return content[0].text;
  };
  return { client, call: calling(false), fail: calling(true) };
}

const urlsIn = (answer) => [...answer.matchAll(/^URL: (.*)$/gm)].map(([, url]) => url);
const bodyOf = (answer) => answer.slice(answer.indexOf('\n\n') + 2);

async function crawled(routes) {
  const [site, space] = [await serveSite(routes), nights()];
  await space.crawl(site.url(), { purpose: 'rag', format: 'jsonl' });
  return { site, space };
}

test('three tools that only read: they list, search and give documents, and see the next night', async () => {
  const space = await corpusOf(BIRDS);
  const german = '---\ndate: 2024-05-01\n---\nDer Heron steht am Fluss, und er wartet dort auf die Fische.';
  await space.ingest(space.write('reiher.md', german), { source: 'notes' });
  const { client, call } = await connect(space);
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual(
    ['search', 'get_document', 'list_sources'].map((name) => [name, true]),
  );
  expect(Object.keys(tools[0].inputSchema.properties)).toEqual([
    'query',
    'limit',
    'source',
    'language',
    'url',
    'since',
  ]);
  expect(tools.map(({ inputSchema }) => inputSchema.required)).toEqual([['query'], ['url'], undefined]);

  expect(await call('list_sources')).toBe('in: 2 documents, en\nnotes: 1 document, de');
  expect(await call('search', { query: 'Who is waiting?', limit: 1 })).toBe(
    `[1] Heron\nURL: file:in/heron.md#heron\nSource: in\n\n${BIRDS.heron}`,
  );
  const found = async (filters) => urlsIn(await call('search', { query: 'heron', ...filters })).sort();
  expect(await found({ source: '', language: null, since: '', limit: null })).toHaveLength(2);
  for (const filter of [{ source: 'notes' }, { language: 'de' }, { since: '2024' }, { url: '**reiher.md' }])
    expect(await found(filter)).toEqual(['file:reiher.md']);
  expect(await call('get_document', { url: 'file:in/heron.md' })).toBe(
    `Title: Heron\nURL: file:in/heron.md\n\n${BIRDS.heron}`,
  );
  expect(await call('search', { query: 'swan' })).toContain('No passage matches');

  space.write('in/swan.md', 'A swan drifts by.');
  await space.recrawl();
  await space.forget(join(space.folder, 'in/heron.md'));
  expect(urlsIn(await call('search', { query: 'swan waits' }))).toEqual(['file:in/swan.md']);
  expect(await call('get_document', { url: 'file:in/swan.md' })).toContain('A swan drifts by.');
});

test('an answer of search has five passages, or up to 20, in 24 KB at most', async () => {
  const sections = (name, count, words) =>
    Array.from({ length: count }, (_, at) => `## ${name} ${at}\n\n${prose(name + at, words)}`).join('\n\n');
  const short = Array.from({ length: 30 }, (_, at) => [`note${at}`, `Egret number ${at}.`]);
  const space = await corpusOf({ ...Object.fromEntries(short), long: sections('Heron', 20, 800) }, { chunk: 1024 });
  const { call } = await connect(space);
  expect(urlsIn(await call('search', { query: 'egret' }))).toHaveLength(5);
  expect(urlsIn(await call('search', { query: 'egret', limit: 500 }))).toHaveLength(20);
  const answer = await call('search', { query: 'heron', limit: 20 });
  expect(Buffer.byteLength(answer)).toBeLessThanOrEqual(24 * 1024);
  expect(answer).toMatch(/get_document has the rest\.\n\n---\n\n\d+ more hits would make this answer too long\.$/);
});

test.each([
  ['paragraphs', Array.from({ length: 50 }, (_, at) => prose(at)).join('\n\n')],
  ['characters without a space', Array.from({ length: 3000 }, (_, at) => `水車𠮷${at}`).join('')],
])('a long document of %s comes in pages that make it up', async (_, markdown) => {
  const space = await corpusOf({ long: markdown });
  const { call, fail } = await connect(space);
  const url = 'file:in/long.md';
  const count = Number(/Page 1 of (\d+)\. Call get_document with page 2/.exec(await call('get_document', { url }))[1]);
  const answers = await Promise.all(
    Array.from({ length: count }, (_, at) => call('get_document', { url, page: at + 1 })),
  );
  const pages = answers.map(bodyOf);
  expect(pages.join('')).toBe(space.documents()[0].markdown);
  expect(pages.filter((own) => Buffer.byteLength(own) > 12_000 || !own.isWellFormed())).toEqual([]);
  expect(answers.at(-1)).toContain(`Page ${count} of ${count}.\n`);
  expect(await fail('get_document', { url, page: count + 1 })).toBe(`The document has ${count} pages.`);
});

test.each(['tables', 'paragraphs', 'listings'])(
  'an anchor leads to the page of its section, among %s that begin alike',
  async (kind) => {
    const row = (seed) =>
      `<tr><td>${prose(seed, 3)}</td><td>${prose(`${seed} value`, 3)}</td><td>${prose(`${seed} use`)}</td></tr>`;
    const table = (at) => `<table><tr><th>The name of the parameter</th><th>The value that it has at first</th>
    <th>What it is good for</th></tr>${Array.from({ length: 9 }, (_, line) => row(`${at} ${line}`)).join('')}</table>`;
    const bodies = (at) => ({
      tables: table(at),
      paragraphs: `<p>${prose(at, 340)}</p>`,
      listings: `<pre>${prose(at, 900).replaceAll('. ', ';\n')}</pre>`,
    });
    const section = (
      at,
    ) => `<h2 id="s${at}">Parameters</h2><p>These are the parameters that this part of the mill takes, in
    their order. This is part ${at} of all.</p>${bodies(at)[kind]}`;
    const sections = Array.from({ length: 8 }, (_, at) => section(at));
    const { site, space } = await crawled({
      '/': `<title>Manual</title><main><h1>Manual</h1>${sections.join('')}</main>`,
    });
    const { call } = await connect(space);
    const open = (anchor, page) => call('get_document', { url: site.url(`/#${anchor}`), page });
    for (let at = 1; at < sections.length; at++)
      expect(await open(`s${at}`), `s${at}`).toContain(`This is part ${at} of`);
    expect(await open('s7', 1)).toContain('Page 1 of');
    expect(await open('nowhere')).toContain('Page 1 of');
  },
);

test('get_document follows a redirect and a copy, and gives nothing from outside the export', async () => {
  const { site, space } = await crawled({
    '/': page('/', ['/a', '/copy', '/moved', '/secret']),
    '/a': page('a'),
    '/copy': page('a'),
    '/moved': redirect('/a'),
    '/secret': page('secret'),
    '/unlinked': page('unlinked'),
  });
  await space.forget(site.url('/secret'));
  site.requests.length = 0;
  const { call, fail } = await connect(space);
  for (const path of ['/a', '/a#top', '/copy', '/moved'])
    expect(urlsIn(await call('get_document', { url: ` ${site.url(path)} ` })), path).toEqual([site.url('/a')]);
  const file = space.write('beside.md', 'Never ingested.');
  for (const url of [site.url('/secret'), site.url('/unlinked'), file, `file://${file}`, '', 'http://', '%', 'file:%'])
    expect(await fail('get_document', { url }), url).toContain('The corpus has no document with this URL');
  expect(site.requests).toEqual([]);
});

test('a wrong call is an error that says what is wrong, and the server goes on', async () => {
  const { client, call, fail } = await connect(await corpusOf(BIRDS));
  for (const [given, complaint] of [
    [{}, 'query'],
    [{ query: ' ' }, 'give some words'],
    [{ query: 'x'.repeat(16_001) }, 'over the limit of 16000'],
    [{ query: 'heron', limit: 0 }, 'limit'],
    [{ query: 'heron', since: 'last week' }, 'YYYY-MM-DD'],
    [{ query: 'heron', language: 'german' }, 'Did you mean de'],
  ])
    expect(await fail('search', given)).toContain(complaint);
  expect(await fail('get_document', { url: 'file:in/heron.md', page: 0 })).toContain('page');
  await expect(client.callTool({ name: 'crawl', arguments: {} })).rejects.toThrow('crawl');
  expect(await call('search', { query: '"heron dances" waits' })).toMatch(
    /^No passage has the quoted words.*in\/heron/s,
  );
});

test('with --embed it searches by meaning, and tells the model when it cannot', async () => {
  const endpoint = await serveEmbeddings();
  const space = await corpusOf(BIRDS, { embed: endpoint.url, embedModel: 'small' });
  const { call } = await connect(space, ['--embed', endpoint.url]);
  expect(urlsIn(await call('search', { query: 'bird', limit: 1 }))).toEqual(['file:in/heron.md#heron']);
  await endpoint.site.close();
  expect(await call('search', { query: 'egret' })).toMatch(/^Searching by keywords alone.*in\/egret/s);
});

test.each([
  ['its input closes', (child) => child.stdin.end()],
  ['it gets SIGTERM', (child) => child.kill('SIGTERM')],
])('it exits 0 when %s, having written only the protocol', async (_, leave) => {
  const child = spawn(process.execPath, argsFor(await corpusOf(BIRDS)));
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = [];
  child.stdout.on('data', (bytes) => output.push(bytes));
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  await once(child.stdout, 'data');
  leave(child);
  const [[status], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)]);
  expect(status, stderr).toBe(0);
  expect(output.join('')).toMatch(/^\{.*"name":"corpusmill".*\}\n$/);
});

test('with no input it ends at once, and without a corpus it does not start', async () => {
  expect(await (await corpusOf(BIRDS)).spawn(['mcp'])).toMatchObject({ status: 0, stdout: '' });
  expect(await workspace().spawn(['mcp'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('no corpus'),
  });
});
