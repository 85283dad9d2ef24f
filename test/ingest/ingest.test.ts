import { createReadStream, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { ROOT, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const fatesOf = (space) =>
  Object.fromEntries([
    ...space.documents().map((kept) => [kept.url, kept.content_type]),
    ...space.drops().map((drop) => [drop.url, drop.reason]),
  ]);

test('a folder gives each of its files a fate, under a URL that holds in any working directory', async () => {
  const space = workspace();
  space.write('my files/a.HTML', page('a'));
  space.write('my files/sub/caf\u0065\u0301.txt', prose('b'));
  space.write('my files/c#1.md', `# Title\n\n${prose('c')}`);
  space.write('my files/d.pdf', readFileSync(join(ROOT, 'fixtures/site/reports/annual-2024.pdf')));
  space.write('my files/draft-e.txt', prose('e'));
  space.write('my files/f.png', 'no text');
  space.write('my files/.git/g.txt', prose('g'));
  symlinkSync(join(space.folder, 'my files'), join(space.folder, 'my files/sub/loop'));
  const { status } = await space.cli(['ingest', '..', '--corpus', '../../corpus', '--exclude', 'draft-*'], {
    cwd: join(space.folder, 'my files/sub'),
  });
  expect(status).toBe(0);
  expect(fatesOf(space)).toEqual({
    'file:my files/a.HTML': 'text/html',
    'file:my files/sub/café.txt': 'text/plain',
    'file:my files/c%231.md': 'text/markdown',
    'file:my files/d.pdf': 'application/pdf',
    'file:my files/draft-e.txt': 'excluded',
    'file:my files/f.png': 'unsupported-type',
  });
});

test('rows keep their URL and other columns, and a bad row is reported with its line', async () => {
  const space = workspace();
  const rows = jsonl([
    { url: 'HTTPS://Example.com/a#top', title: 'A', text: prose(1), score: 3 },
    { id: 7, text: prose(2) },
    { text: prose(3) },
  ]);
  await space.ingest(space.write('rows.jsonl.gz', gzipSync(`${rows}\n{"text": \n${jsonl([{ body: 'x' }])}`)));
  expect(space.documents()).toMatchObject([
    { url: 'https://example.com/a', title: 'A', extra: '{"score":3}' },
    { url: 'file:rows.jsonl.gz?id=7' },
    { url: expect.stringMatching(/^file:rows\.jsonl\.gz\?id=[0-9a-f]{32}$/), extra: null },
  ]);
  expect(space.drops().map(({ url, reason }) => `${url} ${reason}`)).toEqual([
    'file:rows.jsonl.gz?line=5 unreadable',
    'file:rows.jsonl.gz?line=6 unreadable',
  ]);
});

test('our WARC files are read by warcio, and by ingest, which never dials their URLs', async () => {
  const home = page('home', ['/next']);
  const site = await serveSite({
    '/': { headers: { 'content-encoding': 'gzip', etag: '"1"' }, body: gzipSync(home) },
    '/next': page('next'),
  });
  const crawled = workspace();
  await crawled.crawl(site.url());
  const segments = readdirSync(join(crawled.corpus, 'raw'))
    .filter((name) => name.endsWith('.warc.gz'))
    .map((name) => join(crawled.corpus, 'raw', name));

  const records = [];
  for await (const record of new WARCParser(createReadStream(segments[0]))) {
    records.push([record.warcTargetURI, record.httpHeaders.headers.get('etag') ?? null, await record.contentText()]);
  }
  expect(records).toEqual([
    [site.url(), '"1"', home],
    [site.url('/next'), null, page('next')],
  ]);

  const ingested = workspace();
  await ingested.ingest(segments);
  const essence = (space) => space.documents().map(({ url, text, fetched_at }) => ({ url, text, fetched_at }));
  expect(essence(ingested)).toEqual(essence(crawled));
  site.requests.length = 0;
  await ingested.recrawl({ staleDays: 0 });
  expect(site.requests).toEqual([]);
});
