import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ChunkMender } from '../../pipeline/web/client/chunks.ts';
import { mendHead } from '../../pipeline/web/client/head.ts';
import { startCli, workspace } from '../support/corpus.ts';
import { crawlSpace } from '../support/crawling.ts';
import { check } from '../support/property.ts';
import { HOPELESS, PARTIAL, plainly, SLOPPY, serveBytes } from '../support/sloppy.ts';
import { page, prose } from '../support/text.ts';

const LOOPBACK = ['--allow-net', '127.0.0.0/8', '--retries', '0'];

test.each(Object.entries(SLOPPY))('%s: the page, the sitemap and robots.txt are all read', async (_, answer) => {
  const site = await serveBytes({
    '/robots.txt': [answer, 'User-agent: *\nDisallow: /private\n', 'text/plain'],
    '/sitemap.xml': [answer, '<urlset><url><loc>/listed</loc></url></urlset>', 'application/xml'],
    '/': [answer, page('home', ['/private'])],
    '/listed': [answer, page('listed')],
  });
  const space = workspace();
  await space.crawl(site.url(), { sitemaps: true });
  expect(space.documents().map(({ text }) => text)).toEqual(
    [prose('home'), prose('listed')].map((text) => expect.stringContaining(text)),
  );
  expect(site.asked).not.toContain('/private');
  expect((await space.recrawl({ staleDays: 0 })).crawl.unchanged).toBe(2);
});

test.each([
  'interim answers',
  'bare line feeds',
  'a length with chunks',
  'a padded chunk size',
  'chunks with bare line feeds',
])('%s: also if it comes a few bytes at a time', async (name) => {
  const site = await serveBytes(
    { '/': [SLOPPY[name], page('home', ['/a'])], '/a': [plainly, page('a')] },
    { piece: 7 },
  );
  const space = crawlSpace();
  await space.crawl(site.url());
  expect(space.fetched(site)).toEqual(['/', '/a']);
});

test.each(Object.entries({ ...HOPELESS, ...PARTIAL }))(
  '%s: the page fails, and says why',
  async (_, [answer, cause]) => {
    const [site, space] = [await serveBytes({ '/': [answer, page('home')] }), crawlSpace()];
    await space.crawl(site.url());
    expect(space.pages()).toMatchObject([{ reason: 'network-error', detail: expect.stringContaining(cause) }]);
  },
);

test('a part of robots.txt allows nothing', async () => {
  const [answer] = PARTIAL['a range that nobody asked for'];
  const site = await serveBytes({
    '/robots.txt': [answer, 'User-agent: *\n', 'text/plain'],
    '/': [plainly, page('a')],
  });
  await crawlSpace().crawl(site.url());
  expect(site.asked).toEqual(['/robots.txt']);
});

test('a connection is kept after a sound answer, and not after one whose framing was in doubt', async () => {
  const connections = async (answer) => {
    const site = await serveBytes({ '/robots.txt': [answer, ''], '*': [answer, page('home')] });
    await crawlSpace().crawl(site.url());
    return site.sockets.size;
  };
  expect([await connections(plainly), await connections(SLOPPY['a length with chunks'])]).toEqual([1, 3]);
});

const endless = (first, again) => (socket) => {
  socket.write(first);
  const timer = setInterval(() => socket.write(again), 20);
  socket.once('close', () => clearInterval(timer));
};
const HOLDING = {
  'a 101': endless('HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n', ''),
  'interim answers without end': endless('', 'HTTP/1.1 102 Processing\r\n\r\n'),
  'headers without end': endless('HTTP/1.1 200 OK\r\n', 'X-More: 1\r\n'),
  'trailers without end': endless('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n', 'X-More: 1\r\n'),
};

test('whatever holds a request fails at --timeout, and the process ends', async () => {
  const routes = Object.fromEntries(Object.values(HOLDING).map((route, at) => [`/${at}`, route]));
  const [site, space] = [await serveBytes(routes), workspace()];
  await space.spawn(['crawl', ...Object.keys(routes).map(site.url), ...LOOPBACK, '--fast', '--timeout', '0.5']);
  expect(space.drops().map(({ reason }) => reason)).toEqual(Array(4).fill('timeout'));
});

test.each([
  ['a 101', (site) => [site.url()], HOLDING['a 101']],
  ['a proxy that never answers CONNECT', (site) => ['https://127.0.0.1/', '--proxy', site.origin], () => {}],
])('%s holds no run past --timeout, --max-time or SIGTERM', async (_, words, route) => {
  const site = await serveBytes({ '*': route });
  const start = (...flags) => startCli(['crawl', ...words(site), ...LOOPBACK, ...flags], { cwd: workspace().folder });
  const stopped = start('--timeout', '9999');
  await vi.waitFor(() => expect(site.asked).toHaveLength(1), 60_000);
  stopped.child.kill('SIGTERM');
  const runs = [stopped, start('--timeout', '9999', '--max-time', '0.02'), start('--timeout', '0.5')];
  expect((await Promise.all(runs.map(({ ended }) => ended))).map(({ status }) => status)).toEqual([143, 1, 1]);
});

test('XHTML is a page under a type of plain XML, also in the encoding that its prolog names', async () => {
  const xhtml = (text) =>
    `<?xml version="1.0" encoding="ISO-8859-1"?>\n<!-- a > b -->\n<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head><body><p>Caf\xe9 ${prose(text, 400)}</p><a href="/b">b</a><a href="/data">c</a></body></html>`;
  const site = await serveBytes({
    '/': [plainly, Buffer.from(xhtml('a'), 'latin1'), 'application/xml'],
    '/b': [plainly, Buffer.from(xhtml('b'), 'latin1'), 'text/xml'],
    '/data': [plainly, `<records>${'<row/>'.repeat(500)}</records>`, 'application/xml'],
  });
  const space = workspace();
  await space.crawl(site.url());
  expect(space.documents().map(({ text }) => text)).toEqual(
    ['a', 'b'].map((seed) => expect.stringContaining(`Café ${prose(seed, 400)}`)),
  );
  expect(space.drops()).toMatchObject([{ url: site.url('/data'), reason: 'feed' }]);
});

test('a mended head is strict, has one framing at most, and needs no more mending', () => {
  const piece = fc.constantFrom(
    '\r\n',
    '\n',
    '\r',
    ' ',
    '\t',
    ':',
    '\0',
    '\xff',
    'a',
    '5',
    ',',
    'Content-Length',
    'Transfer-Encoding: chunked',
  );
  check(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const head = mendHead(`HTTP/1.1 200 OK\r\n${pieces.join('')}\r\n\r\n`);
      if (head instanceof Error) return;
      expect(head).toMatch(/^HTTP\/1\.1 200 \r\n([\w-]+:[\t\x20-\x7e\x80-\xff]*\r\n)*\r\n$/);
      expect(head.split(/\n(?:content-length|transfer-encoding):/).length).toBeLessThanOrEqual(2);
      expect(mendHead(head)).toBe(head);
    }),
  );
});

test('chunks are mended alike, however they are cut into packets', () => {
  const chunks = fc.array(fc.tuple(fc.stringMatching(/^[a0\r\n;]{1,40}$/), fc.constantFrom('\n', '\r\n')));
  check(
    fc.property(chunks, fc.integer({ min: 1, max: 50 }), (parts, piece) => {
      const sent = parts.map(([data, end]) => `${data.length.toString(16)} ;x${end}${data}${end}`).join('');
      const [bytes, mender] = [Buffer.from(`${sent}0\nTrailer: 1\n\n`), new ChunkMender()];
      let mended = '';
      for (let at = 0; at < bytes.length; at += piece) mended += mender.add(bytes.subarray(at, at + piece));
      const strict = parts.map(([data]) => `${data.length.toString(16)}\r\n${data}\r\n`).join('');
      expect([mended, mender.isDone]).toEqual([`${strict}0\r\n\r\n`, true]);
    }),
  );
});

test('a 304 that announces chunks has none, and leaves its connection fit for the next answer', async () => {
  const unchanged = (socket) => socket.write('HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n');
  const site = await serveBytes({
    '/': [plainly, page('home', ['/a', '/b'])],
    '/a': unchanged,
    '/b': [plainly, page('b')],
  });
  const space = crawlSpace();
  await space.crawl(site.url(), { concurrency: 1 });
  expect([space.fetched(site), site.sockets.size]).toEqual([['/', '/b'], 1]);
});
