import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { entriesIn } from '../../pipeline/corpus/blocklists/entries.ts';
import { Table, TableWriter } from '../../pipeline/corpus/blocklists/table.ts';
import { filesWith } from '../nightly/support.ts';
import { workspace } from '../support/corpus.ts';
import { check, soup } from '../support/property.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { capture } from '../support/warc.ts';

const urlsOf = (space) =>
  space
    .documents()
    .map(({ url }) => url)
    .sort();
const blockedOf = (space) =>
  space
    .drops()
    .flatMap(({ url, reason }) => (reason === 'blocked-domain' ? url : []))
    .sort();
const rows = (...urls) => urls.map((url) => `${JSON.stringify({ url, text: prose(url) })}\n`).join('');

async function expectReplayAgrees(space) {
  const files = () =>
    ['export/manifest.json', 'export/README.md', 'dropped.jsonl'].map((name) =>
      readFileSync(join(space.corpus, name), 'utf8'),
    );
  const before = files();
  for (const name of ['cache', 'extracted', 'catalog.db', 'export'])
    rmSync(join(space.corpus, name), { recursive: true });
  await space.run('replay');
  expect(files()).toEqual(before);
}

test.each([
  [' Example.COM.\r', ['example.com']],
  ['0.0.0.0\ta.org  b.org # two', ['a.org', 'b.org']],
  ['a.org#note', ['a.org']],
  [':: a.org', ['a.org']],
  ['Bücher.example', ['xn--bcher-kva.example']],
  ['*.a.org', ['a.org']],
  ['||a.org^', ['a.org']],
  ['||zip^$important', ['zip']],
  ['address=/a.org/0.0.0.0', ['a.org']],
  ['address=/a.org/#', ['a.org']],
  ['https://a.org/', ['a.org']],
  ['192.0.2.7', ['192.0.2.7']],
  ['2001:DB8:0::1', ['[2001:db8::1]']],
  ...[
    '127.0.0.1 localhost',
    '127.0.0.1 localhost.localdomain',
    'fe80::1%lo0 localhost',
    '0.0.0.0 0.0.0.0',
    '! a.org',
    '[Adblock Plus 2.0]',
    '',
  ].map((line) => [line, []]),
  ...[
    'a.org##.banner',
    'a.org#@#.x',
    '@@||a.org^',
    '||a.org^$third-party',
    '||a.org/ads',
    'a.org/ads',
    'ü.org/ads',
    'ads*.a.org',
    'com',
    '10.0.0.5 nas.example',
    'a.org is fine',
  ].map((line) => [line, null]),
])('the line %j blocks %j', (line, entries) => {
  expect(entriesIn(line)).toEqual(entries);
});

test('any line gives only hostnames, and the same whatever surrounds it', () => {
  const pieces = ['a', 'org', '.', '.', 'Ü', '*', '||', '^', '#', ' ', '0.0.0.0 ', '/', ':', '$', 'localhost', '-'];
  check(
    fc.property(soup(pieces, 8), (line) => {
      const entries = entriesIn(line);
      for (const name of entries ?? []) expect(name).toMatch(/^(?:[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[\da-f:]+\])$/);
      expect(entriesIn(`\t${line.toUpperCase()} # note`)).toEqual(entries);
    }),
    2000,
  );
});

test('a table has its names and no others', async () => {
  const path = join(workspace().folder, 'table');
  const names = Array.from({ length: 140_000 }, (_, at) => `site${at}.example`);
  const writer = new TableWriter();
  for (const name of names.slice(0, 70_000)) writer.add(name);
  await writer.write(path);
  const table = new Table(path);
  expect(names.filter((name, at) => table.has(name) !== at < 70_000)).toEqual([]);
});

test('blocked rows and records are not extracted until they are taken off the list', async () => {
  const space = workspace();
  const [kept, blocked] = [['https://notbad.example/'], ['http://www.bad.example:8080/a', 'https://bad.example/b']];
  const paths = [space.write('rows.jsonl', rows(kept[0], blocked[0])), space.write('a.warc', capture(blocked[1], 'b'))];
  const list = space.write('hosts', gzipSync('\ufeff127.0.0.1 localhost\r\n0.0.0.0 BAD.example\r\nwhat is this\r\n'));
  const { notices } = await space.ingest(paths, { blockDomains: [list] });
  expect(notices).toContainEqual(expect.stringMatching(/skips 1 line .* line 3: "what is this"/));
  expect([urlsOf(space), blockedOf(space)]).toEqual([kept, blocked]);
  expect(space.drops()[0].detail).toBe('bad.example is in hosts');
  const { DatabaseSync } = await import('@photostructure/sqlite');
  const catalog = new DatabaseSync(join(space.corpus, 'catalog.db'));
  expect(
    catalog
      .prepare('select url from versions where words > 0')
      .all()
      .map(({ url }) => url),
  ).toEqual(kept);
  catalog.close();
  // A list that has not changed is not parsed again.
  expect((await space.run('replay')).notices.join()).not.toContain('skips');

  space.write('hosts', Buffer.from('\ufeff||notbad.example^\n', 'utf16le'));
  await space.run('replay');
  expect([urlsOf(space), blockedOf(space)]).toEqual([blocked, kept]);
  await expectReplayAgrees(space);

  rmSync(join(space.corpus, 'catalog.db'));
  await space.run('replay', {}, { unset: ['block-domains'] });
  expect(urlsOf(space)).toHaveLength(3);
});

test('lists add up, in flags and the config file, and a damaged table is made again', async () => {
  const space = workspace();
  space.write('set/b.txt', 'b.example');
  const config = space.write('set/set.yaml', 'block-domains: b.txt');
  const data = space.write('rows.jsonl', rows(...['a', 'b', 'c', 'd'].map((name) => `https://${name}.example/`)));
  await space.ingest(data, { config, blockDomains: [space.write('a.txt', 'a.example')] });
  const tables = join(space.corpus, 'cache/blocklist');
  for (const name of readdirSync(tables)) writeFileSync(join(tables, name), 'broken');
  await space.run('replay', { blockDomains: [space.write('c.txt', 'c.example')] });
  expect(urlsOf(space)).toEqual(['https://d.example/']);
});

test.each([
  ['', /names no domain/],
  ['<html>\n<h1>Not Found</h1>', /names no domain \(line 1/],
  [gzipSync('a.example\n'.repeat(99)).subarray(0, -9), /unexpected end/],
  ['a'.repeat(100_000), /line 1 has over/],
])('a list that is broken is refused (%#)', async (content, message) => {
  const space = workspace();
  const options = { blockDomains: [space.write('list', content)] };
  await expect(space.ingest(space.write('a.txt', prose('a')), options)).rejects.toThrow(message);
});

test('nothing is asked of a blocked host, and its pages come and go with the list', async () => {
  const space = workspace();
  const bad = await serveSite({ '/': page('bad'), '/to': page('to') }, { host: '127.0.0.2' });
  const good = await serveSite({ '/': page('good', [bad.url('/to'), '/away']), '/away': redirect(bad.url('/to')) });
  const hop = await serveSite({ '/': redirect(bad.url('/to')) });
  const sly = await serveSite({ '/robots.txt': redirect(bad.url('/robots.txt')), '/': page('sly') });
  const list = space.write('list.txt', '127.0.0.2');
  await space.crawl([good.url(), bad.url(), hop.url(), sly.url()], { blockDomains: [list] });
  await space.recrawl({ staleDays: 0 });
  expect(bad.connections).toBe(0);
  expect([urlsOf(space), blockedOf(space)]).toEqual([[good.url()], [bad.url(), bad.url('/to')]]);

  space.write('list.txt', '# none');
  await space.recrawl();
  expect(urlsOf(space)).toEqual(expect.arrayContaining([bad.url(), bad.url('/to')]));
  const [all, asked] = [urlsOf(space), bad.requests.length];

  space.write('list.txt', '127.0.0.2');
  await space.run('replay');
  expect(blockedOf(space)).toEqual([bad.url(), bad.url('/to')]);
  await space.cli(['check', '--allow-net', '127.0.0.0/8', '--fast']);
  await space.recrawl({ staleDays: 0 });
  expect(bad.requests).toHaveLength(asked);
  await expectReplayAgrees(space);

  space.write('list.txt', '# none');
  await space.run('replay');
  expect(urlsOf(space)).toEqual(all);
});

test('forget erases a copy that lies unextracted on a blocked domain', async () => {
  const space = workspace();
  const rows = [
    { url: 'https://open.example/a', text: `${prose('a')} Secretword.` },
    { url: 'https://shut.example/a', text: `${prose('a')} Secretword.` },
    { url: 'https://shut.example/b', text: prose('b') },
  ];
  const path = space.write('rows.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  await space.ingest(path, { blockDomains: [space.write('list.txt', 'shut.example\n')] });
  expect((await space.cli(['forget', rows[0].url])).status).toBe(0);
  expect(filesWith(space.corpus, 'Secretword')).toEqual([]);
  expect(space.drops().map(({ reason }) => reason)).toEqual(['forgotten', 'forgotten', 'blocked-domain']);
});
