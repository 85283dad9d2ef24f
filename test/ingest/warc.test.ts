import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ROOT } from '../support/corpus.ts';
import { crawlSpace } from '../support/crawling.ts';
import { page } from '../support/text.ts';

const WGET = readFileSync(join(ROOT, 'fixtures/wget.warc.gz'));

function record(name, { http = 'HTTP/1.1 200 OK', fields = '', slip = 0, url = `https://site.test/${name}` } = {}) {
  const block = `${http}\r\nContent-Type: text/html\r\n\r\n${page(name)}`;
  const head = `WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: ${url}\r\n${fields}`;
  return Buffer.from(`${head}Content-Length: ${block.length + slip}\r\n\r\n${block}\r\n\r\n`);
}

async function ingested(name, parts) {
  const space = crawlSpace();
  await space.ingest(space.write(name, Buffer.concat(parts)), { until: 'crawl' });
  return { fetched: space.fetched({ origin: 'https://site.test' }), bad: space.pages().filter(({ reason }) => reason) };
}

test.each([
  ['wget.warc.gz', WGET],
  ['wget.warc', gunzipSync(WGET)],
  ['misnamed.warc', WGET],
])("wget's %s, with chunked and compressed bodies", async (name, content) => {
  const space = crawlSpace();
  await space.ingest(space.write(name, content), { minLength: 0 });
  expect(
    space
      .documents()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(['both', 'chunked', 'gzip', 'home', 'new'].map((title) => `The ${title} page says café.`));
  expect(Object.fromEntries(space.drops().map(({ url, reason }) => [new URL(url).pathname, reason]))).toEqual({
    '/absent': 'gone',
    '/cut': 'unreadable',
    '/old': 'redirect',
  });
});

test.each([
  ['too long a length', record('b', { slip: 60 })],
  ['too short a length', record('b', { slip: -60 })],
  ['a length beyond the file', record('b', { slip: 1e6 })],
  ['no length', record('b', { slip: Number.NaN })],
  ['no URL', record('b', { url: '' })],
  ['no HTTP response', record('b', { http: 'hello' })],
  ['a truncation mark', record('b', { fields: 'WARC-Truncated: length\r\n' })],
  ['a range of a page', record('b', { http: 'HTTP/1.1 206 Partial Content' })],
])('a record with %s is reported with its position, and the rest is read', async (_, middle) => {
  const { fetched, bad } = await ingested('a.warc', [record('a'), middle, record('c')]);
  expect(fetched).toEqual(['/a', '/c']);
  expect(bad).toMatchObject([{ reason: 'unreadable', detail: expect.stringContaining(`byte ${record('a').length}:`) }]);
});

test.each([
  ['overwritten', (member) => member.fill(7, 100, 140), ['/a', '/c']],
  ['cut short', (member) => member.subarray(0, 200), ['/a', '/c']],
])('a gzip member that is %s costs no other', async (_, spoil, expected) => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => gzipSync(record(name)));
  const { fetched, bad } = await ingested('a.warc.gz', [a, spoil(b), c]);
  expect(fetched).toEqual(expected);
  expect(bad).toMatchObject([{ url: `file:a.warc.gz?offset=${a.length}`, reason: 'unreadable' }]);
});

test('a file of another kind is named once', async () => {
  expect((await ingested('a.warc', [Buffer.from(page('a'))])).bad).toMatchObject([{ reason: 'unreadable' }]);
});
