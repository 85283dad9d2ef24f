import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BlockedAddressError, extract, fetchPage, PageError, readPage, UsageError } from '../../pipeline/index.ts';
import { stalled } from '../serve/service.ts';
import { LOCAL, workspace } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const PATIENCE = { timeout: 60_000 };
const archived = () => ({ ...LOCAL, archive: join(workspace().folder, 'archive') });
const failure = (promise) =>
  promise.then(
    () => null,
    (error) => error,
  );

test('a page has its final URL, its Markdown and its metadata', async () => {
  const head = '<meta name="description" content="On rivers"><meta property="og:site_name" content="The Mill">';
  const site = await serveSite({
    '/old': redirect('/refresh'),
    '/refresh': '<meta http-equiv="refresh" content="0;url=/new">',
    '/new': page('new', [], { head }),
  });
  expect(await fetchPage(new URL(site.url('/old?utm_source=x#top')), LOCAL)).toEqual({
    url: site.url('/new'),
    requested_url: site.url('/old'),
    title: expect.stringMatching(/^Notes on /),
    markdown: prose('new'),
    cached: false,
    metadata: {
      status: 200,
      content_type: 'text/html',
      fetched_at: expect.stringMatching(/^\d{4}-.*Z$/),
      description: 'On rivers',
      language: 'en',
      author: null,
      published: null,
      license: null,
      needs_javascript: false,
      opt_outs: [],
      noindex: false,
      unread_pages: false,
      jumbled: false,
      partial: false,
      coverage: expect.any(Number),
      partial_cause: null,
      suggested_select: null,
      'og:site_name': 'The Mill',
    },
  });
});

test('what a corpus would drop is still a page', async () => {
  const site = await serveSite({
    '/menu': page('menu', ['/a', '/b', '/c'], { text: '' }),
    '/empty': '',
    '/noindex': page('noindex', [], { head: '<meta name="robots" content="noindex">' }),
  });
  for (const path of ['/menu', '/empty'])
    expect((await fetchPage(site.url(path), LOCAL)).markdown.length).toBeLessThan(200);
  expect((await fetchPage(site.url('/noindex'), LOCAL)).markdown).toBe(prose('noindex'));
});

test('a refused address, a failing site and a wrong call are errors of different classes', async () => {
  const site = await serveSite({ '/': { status: 503 } });
  const refused = await failure(fetchPage(site.url()));
  expect(refused).toBeInstanceOf(BlockedAddressError);
  expect([refused.reason, site.connections]).toEqual(['blocked-address', 0]);
  const failed = await failure(fetchPage(site.url(), LOCAL));
  expect(failed.constructor).toBe(PageError);
  expect(failed).toMatchObject({ reason: 'http-error', status: 503, url: site.url() });
  for (const [url, options] of [
    ['file:///notes.txt'],
    [undefined],
    [site.url(), { rate: 0 }],
    [site.url(), { colour: 1 }],
    [site.url(), { maxAge: -1 }],
  ])
    expect(await failure(readPage(url, options))).toBeInstanceOf(UsageError);
});

test('a host that has failed often is asked again, and robots.txt is read once for many calls', async () => {
  const site = await serveSite({ '/cut': (request) => request.socket.destroy(), '/': page('back') });
  for (let count = 0; count < 20; count++)
    expect((await failure(fetchPage(site.url('/cut'), LOCAL))).reason).toBe('network-error');
  expect((await fetchPage(site.url(), LOCAL)).markdown).toBe(prose('back'));
  expect(site.requests.filter(({ path }) => path === '/robots.txt')).toHaveLength(1);
});

test('separate calls share a host: one request is in flight at a time', async () => {
  const site = await serveSite({ '*': page('any'), '/robots.txt': '' }, { latency: 30 });
  await Promise.all([1, 2, 3, 4].map((n) => fetchPage(site.url(`/${n}`), { ...LOCAL, fast: false, rate: 1000 })));
  expect([site.pages().length, site.mostInFlight]).toEqual([4, 1]);
});

test('a header goes to the origin that was asked for, and not along a redirect', async () => {
  const other = await serveSite({ '/': page('other') });
  const site = await serveSite({ '/': redirect(other.url()) });
  await fetchPage(site.url(), { ...LOCAL, header: ['X-Token: secret'] });
  expect([site, other].map(({ requests }) => requests.at(-1).headers['x-token'])).toEqual(['secret', undefined]);
});

test('a redirecting URL hits the archive with no request, in its own scope alone', async () => {
  const site = await serveSite({ '/old': redirect('/new'), '/new': page('first') });
  const options = archived();
  const first = await readPage(site.url('/old'), options);
  const asked = site.requests.length;
  site.routes['/new'] = page('second');
  expect(await readPage(site.url('/old'), { archive: options.archive, maxAge: 600 })).toEqual({
    ...first,
    cached: true,
  });
  expect(site.requests).toHaveLength(asked);
  expect((await readPage(site.url('/old'), { ...options, scope: 'other' })).markdown).toBe(prose('second'));
  expect((await readPage(site.url('/old'), options)).markdown).toBe(prose('first'));
  expect((await readPage(site.url('/old'), { ...options, maxAge: 0 })).markdown).toBe(prose('second'));
  expect(await readPage(site.url('/old'), options)).toMatchObject({ markdown: prose('second'), cached: true });
});

test('a page that was kept under other options is a miss', async () => {
  const site = await serveSite({ '/': page('a', [], { text: `${prose('a')} Write to ann@mill.example today.` }) });
  const options = archived();
  expect((await readPage(site.url(), options)).markdown).toContain('ann@');
  expect((await readPage(site.url(), { ...options, maskPii: true })).markdown).not.toContain('ann@');
  expect((await readPage(site.url(), { ...options, maskPii: true, header: ['Cookie: a=1'] })).cached).toBe(false);
});

test.each(['', '{"recipe":', 'null', '{"page":{}}', '\0\0\0'])(
  'an entry of %j is a miss, and is mended',
  async (text) => {
    const site = await serveSite({ '/': page('a') });
    const options = archived();
    await readPage(site.url(), options);
    const scope = join(options.archive, 'local');
    writeFileSync(join(scope, readdirSync(scope)[0]), text);
    expect(await readPage(site.url(), options)).toMatchObject({ markdown: prose('a'), cached: false });
    expect((await readPage(site.url(), options)).cached).toBe(true);
  },
);

test('an archive that cannot be written still answers, with a notice', async () => {
  const site = await serveSite({ '/': page('a') });
  const events = [];
  const options = { ...LOCAL, archive: workspace().write('a-file', ''), onEvent: (event) => events.push(event) };
  expect(await readPage(site.url(), options)).toMatchObject({ markdown: prose('a'), cached: false });
  expect(events).toEqual([
    { type: 'notice', code: 'archive-unwritable', message: expect.stringContaining('cannot be written') },
  ]);
});

test('concurrent reads make one fetch, which outlives a caller who aborts but not the last', async () => {
  const route = stalled(page('a'));
  const site = await serveSite({ '/': route, '/never': () => {} });
  const options = { ...archived(), fast: false };
  const stop = new AbortController();
  const leaving = ['/', '/never'].map((path) => failure(readPage(site.url(path), { ...options, signal: stop.signal })));
  const staying = [undefined, 60, undefined].map((maxAge) => readPage(site.url(), { ...options, maxAge }));
  await expect.poll(site.pages, PATIENCE).toHaveLength(1);
  stop.abort(new Error('enough'));
  expect(await Promise.all(leaving)).toEqual([stop.signal.reason, stop.signal.reason]);
  route.release();
  expect((await Promise.all(staying)).map(({ markdown }) => markdown)).toEqual(Array(3).fill(prose('a')));
  expect(site.pages().filter((path) => path === '/')).toHaveLength(1);
  await expect.poll(() => site.requests.every(({ status }) => status !== null)).toBe(true);
});

test('extract takes text or bytes, and knows them by type, by <meta> or by their look', async () => {
  const url = 'https://site.example/docs/a';
  const html = `<meta charset="windows-1252"><p>${prose(1)} Café, <a href="b">next</a>.</p>`;
  const markdown = `${prose(1)} Café, [next](https://site.example/docs/b).`;
  const latin1 = new Uint8Array(Buffer.from(`..${html}`, 'latin1'));
  for (const content of [html, latin1.subarray(2), latin1.slice(2).buffer, Buffer.from(`\ufeff${html}`, 'utf16le')])
    expect(await extract(content, { url })).toMatchObject({ url, markdown, metadata: { status: null } });
  expect((await extract(Buffer.from(`<article><p>${prose(1)}</p></article>`), { url })).markdown).toBe(prose(1));
  expect((await extract('# Notes\n\nA *word*.', { url, contentType: 'text/markdown' })).title).toBe('Notes');
  expect((await extract(`<p>${prose(1)}</p><p id="ad">${prose(2)}</p>`, { url, remove: ['#ad'] })).markdown).toBe(
    prose(1),
  );

  expect((await failure(extract(Buffer.from([0x89, 0x50, 0, 0]), { url }))).reason).toBe('unsupported-type');
  expect((await failure(extract(Buffer.from('%PDF-1.7'), { url }))).reason).toBe('unreadable');
  expect((await failure(extract(html, { url, maxBytes: 10 }))).reason).toBe('too-large');
  for (const call of [extract(html), extract(html, { url: 'two words' }), extract(7, { url })].map(failure))
    expect(await call).toBeInstanceOf(UsageError);
});
