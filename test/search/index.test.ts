import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { readChunks } from '../../pipeline/index.ts';
import { byId } from '../chunks/support.ts';
import { ALL, checksums, DAMAGE, filesWith, nights } from '../nightly/support.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { corpusOf, indexedChunks, searchOf } from './support.ts';

const BIRDS = { heron: `A heron waits. ${prose('heron')}`, egret: `An egret wades. ${prose('egret')}` };

async function chunksOf({ corpus }) {
  const chunks = [];
  for await (const chunk of readChunks(corpus)) chunks.push(chunk);
  return byId(chunks);
}

test('the first search cuts the chunks that --chunk 512 would, and changes no other file', async () => {
  const space = await corpusOf({ ...BIRDS, long: `# Long\n\n${prose('a', 900)}\n\n## More\n\n${prose('b', 900)}` });
  const others = () => Object.entries(checksums(space.corpus)).filter(([name]) => !name.startsWith('search.db'));
  const before = others();
  expect(await searchOf(space).names('herons')).toEqual(['heron']);
  expect(others()).toEqual(before);

  const own = byId(indexedChunks(space));
  await space.run('replay', { chunk: 512 });
  expect(own).toEqual(await chunksOf(space));
  await space.run('replay', { chunk: 64 });
  expect(byId(indexedChunks(space))).toEqual(await chunksOf(space));
});

test('a run keeps the index in step, also under a search that is open, and indexes only what changed', async () => {
  const space = await corpusOf({ ...BIRDS, swan: `A swan. ${prose('swan')}` });
  const { names } = searchOf(space);
  expect(await names('waits')).toEqual(['heron']);
  space.write('in/heron.md', `A heron fishes. ${prose('heron')}`);
  rmSync(join(space.folder, 'in/egret.md'));
  const totals = [];
  await space.recrawl({}, { onEvent: (event) => event.stage === 'index' && totals.push(event.total) });
  expect([await names('waits'), await names('fishing'), await names('egret'), totals]).toEqual([
    [],
    ['heron'],
    [],
    [2],
  ]);
});

test('what is forgotten or masked is in no file, not even as a term', async () => {
  const space = await corpusOf({
    ...BIRDS,
    secret: `Zqxjkvbwz. ${prose('secret')}`,
    mail: 'Write to wqzzyxkj@example.org.',
  });
  const { names } = searchOf(space);
  expect([await names('zqxjkvbwz'), await names('wqzzyxkj')]).toEqual([['secret'], ['mail']]);
  // FTS5 leaves out the start that a term shares with the one before it.
  const holders = (term) => filesWith(space.corpus, term.slice(2)).filter((name) => name.startsWith('search'));
  expect(holders('zqxjkvbwz')).not.toEqual([]);
  // A later part of the index then only marks its terms as deleted.
  rmSync(join(space.folder, 'in/secret.md'));
  await space.recrawl();
  await space.forget(join(space.folder, 'in/secret.md'));
  expect([await names('zqxjkvbwz'), holders('zqxjkvbwz')]).toEqual([[], []]);
  await space.run('replay', { maskPii: true });
  expect([await names('wqzzyxkj'), holders('wqzzyxkj'), await names('write')]).toEqual([[], [], ['mail']]);
});

test('a search builds the index while a run holds the corpus, and that run then adds its own', async () => {
  const site = await serveSite({ '/': page('/', [], { text: BIRDS.heron }) });
  const space = nights();
  await space.crawl(site.url());
  const { hits } = searchOf(space);
  let during = null;
  site.routes['/'] = async (_, response) => {
    during = await hits('heron');
    response.writeHead(200, { 'content-type': 'text/html' }).end(page('/', [], { text: BIRDS.egret }));
  };
  await space.recrawl(ALL);
  expect([during.length, (await hits('heron')).length, (await hits('egret')).length]).toEqual([1, 0, 1]);
});

test('an index that is behind is caught up, unless another command is writing to it', async () => {
  const space = await corpusOf(BIRDS);
  await space.cli(['search', 'heron']);
  const [index, copy] = [join(space.corpus, 'search.db'), join(space.folder, 'old.db')];
  cpSync(index, copy);
  space.write('in/swan.md', `A swan. ${prose('swan')}`);
  await space.recrawl();
  for (const ending of ['-wal', '-shm', '']) rmSync(index + ending, { force: true });
  cpSync(copy, index);

  const writer = new DatabaseSync(index);
  writer.exec('begin immediate');
  const behind = searchOf(space);
  expect([await behind.names('heron swan'), behind.notices]).toEqual([['heron'], ['index-behind']]);
  writer.close();
  expect(await searchOf(space).names('swan')).toEqual(['swan']);
});

test.each(Object.keys(DAMAGE))('an index that is %s is made anew, by a search or by a run', async (kind) => {
  const space = await corpusOf(BIRDS);
  await space.cli(['search', 'heron']);
  const damage = () =>
    kind !== 'overwritten'
      ? DAMAGE[kind](join(space.corpus, 'search.db'))
      : space.write('corpus/search.db', prose('junk', 900));
  damage();
  expect((await space.cli(['search', 'heron'])).stdout).toContain('file:in/heron.md');
  damage();
  await space.run('replay');
  expect(indexedChunks(space)).toHaveLength(2);
});

test('the index follows a corpus that has lost its catalog, and is built without cache/', async () => {
  const space = await corpusOf(BIRDS, { chunk: 64, changes: 'off' });
  rmSync(join(space.corpus, 'cache'), { recursive: true });
  const { names } = searchOf(space);
  expect(await names('egret')).toContain('egret');
  expect(byId(indexedChunks(space))).toEqual(await chunksOf(space));
  for (const name of ['corpus/catalog.db', 'corpus/export', 'in/egret.md'])
    rmSync(join(space.folder, name), { recursive: true });
  await space.recrawl();
  expect([await names('egret'), byId(indexedChunks(space))]).toEqual([[], await chunksOf(space)]);
});

test('filters go by source, language, URL and date', async () => {
  const dated = (day, text) => `---\ndate: ${day}\n---\n${text}`;
  const space = await corpusOf({
    'old/one': dated('2020-05-01', 'The turbine of the old mill was made of wood, and it stood by the river.'),
    two: dated('2024-05-01', 'Die Turbine der neuen Mühle ist aus Stahl, und sie steht am Fluss.'),
  });
  await space.ingest(space.write('three.md', 'A turbine without a date is hard to place in the history of mills.'), {
    source: 'Loose Notes',
  });
  const { names } = searchOf(space);
  const found = async (filters) => (await names('turbine', filters)).sort();
  expect(await found({ source: 'in' })).toEqual(['one', 'two']);
  expect(await found({ source: 'loose notes' })).toEqual(['three']);
  expect(await found({ language: 'de-AT' })).toEqual(['two']);
  expect([await found({ url: '**/old/**' }), await found({ url: 'in/old' })]).toEqual([['one'], ['one']]);
  expect([await found({ since: '2024-05-01' }), await found({ since: '2020' })]).toEqual([['two'], ['one', 'two']]);
  expect([await found({ url: 'file:in' }), await found({ url: 'file:three.md#top' })]).toEqual([
    ['one', 'two'],
    ['three'],
  ]);
  await expect(found({ since: '1/5/2024' })).rejects.toThrow('YYYY-MM-DD');
  await expect(found({ language: 'german' })).rejects.toThrow('Did you mean de');
  await expect(names('x'.repeat(20_000))).rejects.toThrow('over the limit of 16000');
});

test('a page has the source of its closest seed, and a new name announces its documents and chunks', async () => {
  const other = await serveSite({ '/': page('landing') });
  const site = await serveSite({
    '/docs/': page('docs', ['/docs/a', '/blog/b']),
    '/docs/a': page('a'),
    '/blog/': page('blog'),
    '/blog/b': page('b'),
  });
  const moved = await serveSite({ '/': redirect(other.url()) }, { host: '127.0.0.2' });
  const space = nights();
  const sources = async () =>
    Object.fromEntries(Object.values(await chunksOf(space)).map(({ url, source }) => [new URL(url).pathname, source]));
  const { host } = new URL(site.url());
  await space.crawl([site.url('/docs/'), site.url('/blog/')], { chunk: 512 });
  expect(new Set(Object.values(await sources()))).toEqual(new Set([host]));

  const named = await space.crawl(site.url('/blog/'), { source: 'news' });
  expect([named.changes.upserts, named.chunks.upserts]).toEqual([2, 2]);
  await space.crawl(moved.url(), { source: 'moved' });
  expect(await sources()).toEqual({
    '/docs/': host,
    '/docs/a': host,
    '/blog/': 'news',
    '/blog/b': 'news',
    '/': 'moved',
  });

  const config = space.write('sites.yaml', `sites:\n  - url: ${site.url('/docs/')}\n    name: manual\n`);
  await space.recrawl({ config }, { unset: ['source'] });
  expect(await sources()).toMatchObject({ '/docs/a': 'manual', '/blog/b': host, '/': new URL(other.url()).host });
  expect(await searchOf(space).hits('notes', { url: `${host}/blog/` })).toHaveLength(2);
  await space.crawl(site.url('/blog/'), { source: 'news' });
  await space.run('replay', {}, { unset: ['source'] });
  expect((await sources())['/blog/b']).toBe(host);
  await expect(space.recrawl({ source: 'all' })).rejects.toThrow('Give them again');
});

test('the command prints the path, the address and a marked snippet, as text', async () => {
  const space = await corpusOf({
    mill: `# The \u001b[31mmill\n\n## Sluice\n\n${prose('x', 80)} Turn the [wheel](https://example.com/w) left.`,
  });
  const { status, stdout } = await space.spawn(['search', 'turning', 'wheels']);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(
      /^1\. The .*mill.*\n {3}file:in\/mill.md#sluice\n {3}….* \*\*Turn\*\* the \*\*wheel\*\* left\.\n$/,
    ),
  ]);
  expect(stdout).not.toContain('\u001b');
  const { hits } = JSON.parse((await space.cli(['search', 'wheel', '--json'])).stdout);
  expect(hits).toEqual([{ ...indexedChunks(space)[0], score: expect.any(Number) }]);
  expect((await space.cli(['search', 'wheel', '--source', 'out'])).stdout).toBe(
    'No passage matches. Without the filters, some do.\nThe sources are: in.\n',
  );
  expect(await space.cli(['search', 'wheel', '--corpus', 'none'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no corpus'),
  });
  expect(existsSync(join(space.folder, 'none'))).toBe(false);
});
