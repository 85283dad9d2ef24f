import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { startCli } from '../support/corpus.ts';
import { crawlSpace, hangUp, inTurn, neverAnswer, numbered, pageFor } from '../support/crawling.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const MIB = 2 ** 20;
const HTML = { 'content-type': 'text/html' };
const gzipped = (body) => ({ headers: { 'content-encoding': 'gzip' }, body });

/** Sends as fast as it is read, for ever. `sent` counts the bytes. */
function endless(headers) {
  const handler = (_, response) => {
    const chunk = Buffer.alloc(1 << 16, 'a ');
    const pour = () => {
      do handler.sent += chunk.length;
      while (response.write(chunk));
    };
    response.writeHead(200, headers).on('drain', pour);
    pour();
  };
  handler.sent = 0;
  return handler;
}

/** Crawls one answer beside a sound page, which must come through. */
async function fateOf(answer, options = {}) {
  const site = await serveSite({ '/': page('home', ['/odd', '/sound']), '/odd': answer, '/sound': page('sound') });
  const space = crawlSpace();
  await space.crawl(site.url(), options);
  expect(space.fates(site)['/sound']).toBe('fetched');
  return space.entry(site.url('/odd'));
}

describe('a bad body fails its own page', () => {
  const cutShort = (headers) => (request, response) =>
    response.writeHead(200, { ...HTML, ...headers }).write(page('cut'), () => hangUp(request));
  const drip = (_, response) => {
    const timer = setInterval(() => response.write('a'), 100);
    response.writeHead(200, HTML).on('close', () => clearInterval(timer));
  };

  test.each([
    ['short of its length', cutShort({ 'content-length': 99_999 }), 'network-error'],
    ['without its last chunk', cutShort({}), 'network-error'],
    ['in half a gzip stream', gzipped(gzipSync(page('half')).subarray(0, 200)), 'network-error'],
    ['that is no gzip stream', gzipped(page('plain')), 'network-error'],
    ['that drips for ever', drip, 'timeout'],
  ])('%s', async (_, answer, reason) => {
    expect(await fateOf(answer, { timeout: 2 })).toMatchObject({ status: 'failed', reason });
  });

  test('a few kilobytes that inflate to a gigabyte are never inflated that far', async () => {
    const bomb = gzipSync(Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(MIB)))));
    const before = process.resourceUsage().maxRSS;
    const entry = await fateOf({ headers: { 'content-encoding': 'gzip, gzip' }, body: bomb });
    expect(entry).toMatchObject({ reason: 'too-large', detail: expect.stringContaining('--max-bytes') });
    expect((process.resourceUsage().maxRSS - before) * 1024).toBeLessThan(300 * MIB);
  });

  test.each([
    ['a video', { 'content-type': 'video/mp4' }, 'unsupported-type', 16],
    ['a download of no known format', { 'content-type': 'application/octet-stream' }, 'unsupported-type', 16],
    ['a page that announces a terabyte', { ...HTML, 'content-length': 2 ** 40 }, 'too-large', 16],
    ['a page that never ends', HTML, 'too-large', 48],
  ])('%s is not downloaded', async (_, headers, reason, mostMiB) => {
    const source = endless(headers);
    expect(await fateOf(source)).toMatchObject({ status: 'rejected', reason });
    expect(source.sent).toBeLessThan(mostMiB * MIB);
  });
});

describe('limits', () => {
  test('a body may have 32 MiB once inflated', async () => {
    const ofSize = (bytes) => ({
      headers: { 'content-type': 'text/plain', 'content-encoding': 'gzip' },
      body: gzipSync(Buffer.alloc(bytes, 'a ')),
    });
    expect(await fateOf(ofSize(32 * MIB))).toMatchObject({ status: 'fetched' });
    expect(await fateOf(ofSize(32 * MIB + 1))).toMatchObject({
      detail: `over the limit of ${32 * MIB} bytes (--max-bytes)`,
    });
  });

  test('robots.txt is read up to 512 KiB, in whole lines', async () => {
    const [first, last] = ['User-agent: *\n#', '\nDisallow: /a\nDisallow: /b'];
    const robots = `${first.padEnd(512 * 1024 - last.length, '#')}${last}c\n${'Disallow: /\n'.repeat(1e6)}`;
    const site = await serveSite({ '/robots.txt': robots, '/': page('home', ['/a', '/b']), '/b': page('b') });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(space.fates(site)).toEqual({ '/': 'fetched', '/a': 'robots', '/b': 'fetched' });
  });

  test('--max-pages is never passed, and the next run goes on', async () => {
    const site = await serveSite({ '/': page('home', numbered(20)), '*': pageFor(page) }, { latency: 3 });
    const space = crawlSpace();
    const { notices } = await space.crawl(site.url(), { maxPages: 5 });
    expect(site.pages()).toHaveLength(5);
    expect(notices.join()).toContain('--max-pages');
    await space.crawl([]);
    expect(site.pages().sort()).toEqual(['/', ...numbered(20)].sort());
  });
});

describe('following our own advice works at once, and fetches nothing twice', () => {
  test.each([
    ['--depth', { depth: 0 }, { depth: 1 }, 'not-reached'],
    ['--scope', { scope: 'prefix' }, { scope: 'host' }, undefined],
    ['--max-bytes', { maxBytes: 5000 }, { maxBytes: 50_000 }, 'too-large'],
  ])('%s', async (_, narrow, wide, reason) => {
    const site = await serveSite({ '/docs/': page('docs', ['/big']), '/big': page('big').padEnd(9000) });
    const space = crawlSpace();
    await space.crawl(site.url('/docs/'), narrow);
    expect(space.fates(site)['/big']).toBe(reason);
    site.requests.length = 0;
    await space.crawl([], wide);
    expect(space.fetched(site)).toEqual(['/big', '/docs/']);
    expect(site.pages()).toEqual(['/big']);
  });

  test('--scope, for a redirect that left it', async () => {
    const site = await serveSite({
      '/docs/': page('docs', ['old']),
      '/docs/old': redirect('/new'),
      '/new': page('new'),
    });
    const space = crawlSpace();
    await space.crawl(site.url('/docs/'), { scope: 'prefix' });
    expect(space.fates(site)['/docs/old']).toBe('out-of-scope');
    await space.crawl([], { scope: 'host' });
    expect(space.fates(site)).toEqual({ '/docs/': 'fetched', '/docs/old': 'redirect', '/new': 'fetched' });
  });
});

describe('robots.txt', () => {
  test('that gives no answer allows nothing', async () => {
    const site = await serveSite({ '/robots.txt': hangUp, '/': page('home') });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(space.fates(site)).toEqual({ '/': 'network-error' });
    expect(site.pages()).toEqual([]);
  });

  test('is read again after a day', async () => {
    const space = crawlSpace();
    const slow = (request, response) => {
      space.clock.advance(86_400_001);
      inTurn(page('a', ['/b']))(request, response);
    };
    const robots = inTurn('', 'User-agent: *\nDisallow: /b');
    const site = await serveSite({ '/robots.txt': robots, '/': page('home', ['/a']), '/a': slow });
    await space.crawl(site.url());
    expect(space.fates(site)['/b']).toBe('robots');
    expect(site.requests.filter(({ path }) => path === '/robots.txt')).toHaveLength(2);
  });
});

test('--header reaches no other origin, by link or by redirect', async () => {
  const [port, host] = [
    await serveSite({ '*': page('port') }),
    await serveSite({ '*': page('host') }, { host: '127.0.0.2' }),
  ];
  const site = await serveSite({
    '/': page('home', [port.url('/linked')]),
    '/robots.txt': redirect(port.url('/r')),
    '/out': redirect(host.url()),
  });
  await crawlSpace().crawl([site.url(), site.url('/out')], { header: ['X-Key: secret'] });
  const keys = ({ requests }) => [...new Set(requests.map(({ headers }) => headers['x-key']))];
  expect([site, port, host].map(keys)).toEqual([['secret'], [undefined], [undefined]]);
});

test('Ctrl-C stops cleanly, and the same command resumes', async () => {
  const paths = numbered(12);
  const site = await serveSite({
    '/': page('home', paths),
    '/robots.txt': '',
    '/p5': inTurn(neverAnswer, page('/p5')),
    '*': pageFor(page),
  });
  const space = crawlSpace();
  const args = ['crawl', site.url(), '--allow-net', '127.0.0.1', '--rate', '1000'];
  const { child, ended } = startCli(args, { cwd: space.folder });
  await vi.waitFor(() => expect(site.pages()).toContain('/p5'), 60_000);
  child.kill('SIGINT');
  const { status, stderr } = await ended;
  expect(status).toBe(130);
  expect(stderr).toMatch(/corpusmill: Stopped\. The same command goes on from here\.\n$/);

  expect((await space.cli(args)).status).toBe(0);
  expect(
    space
      .documents()
      .map(({ url }) => url)
      .sort(),
  ).toEqual(['/', ...paths].map(site.url).sort());
  expect(site.pages().sort()).toEqual(['/', '/p5', ...paths].sort());
  expect(readdirSync(join(space.corpus, 'raw')).filter((name) => name.endsWith('.open'))).toEqual([]);
});
