import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WARCParser } from 'warcio';
import { workspace } from '../support/corpus.ts';
import { crawlSpace, loopbackLookup } from '../support/crawling.ts';
import { byRequest, serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const typed = (type, body, headers = {}) => ({ headers: { 'content-type': type, ...headers }, body });
const withHead = (head) => page('start', [], { head });
const withBody = (footer) => page('start', [], { footer });

/** Every way for the page at /start to lead to a URL. */
const WAYS = {
  '<embed>': (url) => withBody(`<embed src="${url}" type="application/pdf">`),
  '<object>': (url) => withBody(`<object data="${url}"></object>`),
  '<iframe>': (url) => withBody(`<iframe src="${url}"></iframe>`),
  'a link in SVG': (url) => withBody(`<svg><a xlink:href="${url}"><text>Map</text></a></svg>`),
  'a shadow root': (url) => withBody(`<div><template shadowrootmode="open"><a href="${url}">On</a></template></div>`),
  '<link rel=next>': (url) => withHead(`<link rel="Next" href="${url}">`),
  'a translation': (url) => withHead(`<link rel="alternate" hreflang="de" href="${url}">`),
  '<link rel=canonical>': (url) => withHead(`<link rel="canonical" href="${url}">`),
  'a Link header': (url) =>
    typed('text/plain', 'Part one', { link: `</a.css>; rel=preload; title="a, b", <${url}>; rel="next"` }),
  'a Refresh header': (url) => typed('text/html', '', { refresh: `0;url=${url}` }),
  'a slow refresh': (url) => withHead(`<meta http-equiv="refresh" content="60;url=${url}">`),
  'a redirect with a cookie': (url) => ({ status: 302, headers: { location: url, 'set-cookie': 'a=1' } }),
  'a Markdown link': (url) => typed('text/markdown', `See [this](${url} "Title").\n\n\`[no](/code)\` ![no](/image)`),
  'a linked Markdown image in a list': (url) =>
    typed('text/markdown', `- a\n  - b\n    - *[**![x](/image)**](${url})*`),
  'a Markdown reference': (url) => typed('text/markdown', `See [this][1].\n\n[1]: ${url}`),
  'a bare URL in Markdown': (url) => typed('text/markdown', `See ${url}.`),
};

describe.each(Object.entries(WAYS))('%s', (_, leadTo) => {
  test('is followed, within the scope and the address guard', async () => {
    const [guarded, outside] = await Promise.all(['127.0.0.3', '127.0.0.4'].map((host) => serveSite({}, { host })));
    const site = await serveSite(
      { '/': page('home', ['/0', '/1', '/2', '/3']), '/found': page('found') },
      { host: '127.0.0.2' },
    );
    const [own, inner] = [`http://site.test:${site.port}`, `http://inner.site.test:${guarded.port}/login`];
    for (const [at, url] of [`${own}/found`, inner, outside.url('/login'), 'file:///etc/hostname'].entries())
      site.routes[`/${at}`] = leadTo(url);
    const space = crawlSpace();
    const lookup = loopbackLookup({ 'site.test': '127.0.0.2', 'inner.site.test': '127.0.0.3' });
    await space.crawl(`${own}/`, { scope: 'domain', allowNet: ['127.0.0.2/32', '127.0.0.4/32'] }, { lookup });
    const { '/0': _0, '/1': _1, '/2': _2, '/3': _3, ...others } = space.fates({ origin: own });
    expect(others).toEqual({ '/': 'fetched', '/found': 'fetched', [inner]: 'blocked-address' });
    expect([guarded.connections, outside.connections]).toEqual([0, 0]);
  });
});

test('what no reader would see as a page is not followed', async () => {
  const inert = '<template><div><template></template><a href="/inert">x</a></div></template><a href="/after">y</a>';
  const media = '<object type="image/svg+xml" data="/logo"></object><img src="/photo">';
  const site = await serveSite({
    '/': page('home', [], { footer: inert + media, head: '<link rel="stylesheet" href="/style">' }),
  });
  await crawlSpace().crawl(site.url());
  expect(site.pages()).toEqual(['/', '/after']);
});

test.each([
  ['a seed', '/llms.txt', {}],
  ['found by --sitemaps', '/', { sitemaps: true }],
])('llms.txt is a list of pages when it is %s', async (_, seed, options) => {
  const guarded = await serveSite({}, { host: '127.0.0.3' });
  const list = `# Harbour\n\n> Notes.\n\n## Docs\n- [Tides](/tides.md): when\n- [Other](${guarded.url()})`;
  const site = await serveSite({
    '/': page('home'),
    '/llms.txt': list,
    '/tides.md': typed('text/plain', '[On](moon.md)'),
    '/moon.md': typed('text/plain', 'Moon'),
  });
  const space = crawlSpace();
  await space.crawl(site.url(seed), { ...options, depth: 0, allowNet: ['127.0.0.1/32'] });
  expect(space.fates(site)).toMatchObject({ '/llms.txt': 'feed', '/tides.md': 'fetched', '/moon.md': 'not-reached' });
  expect(guarded.connections).toBe(0);
});

test('the links of a stored Markdown page are taken again when the scope widens', async () => {
  const site = await serveSite({ '/docs/a.md': typed('text/markdown', '[Up](../b)'), '/b': page('b') });
  const space = crawlSpace();
  await space.crawl(site.url('/docs/a.md'), { scope: 'prefix' });
  await space.crawl(site.url('/docs/a.md'), { scope: 'host' });
  expect(site.pages()).toEqual(['/docs/a.md', '/b']);
});

test.each([
  ['iso-8859-1', 'caf\xe9?q=\xe9&#9731;', '/caf%C3%A9?q=%E9%26%239731%3B'],
  ['shift_jis', '\x93\xfa?q=\x93\xfa\x96\x7b', '/%E6%97%A5?q=%93%FA%96{'],
  ['utf-8', 'a?q=\xc3\xa9', '/a?q=%C3%A9'],
])("on a page in %s, a link's query is sent in that encoding and its path in UTF-8", async (charset, href, sent) => {
  const body = Buffer.from(`<meta charset="${charset}"><a href="/${href}">x</a>`, 'latin1');
  const site = await serveSite({ '/': typed('text/html', body) });
  await crawlSpace().crawl(site.url());
  expect(site.pages()).toEqual(['/', sent]);
});

describe('robots rules err toward not fetching', () => {
  const RULES = 'User-agent: *\r\nDisallow: /private\r\n';
  test.each([
    ['in UTF-16', Buffer.from(`\ufeff${RULES}`, 'utf16le')],
    ['in UTF-16 without its mark', Buffer.from(RULES, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\ufeff${RULES}`, 'utf16le').swap16()],
    ['with a Latin-1 path', Buffer.from('User-agent: *\nDisallow: /caf\xe9', 'latin1'), ['/caf%E9', '/caf%C3%A9']],
    [
      'with a Latin-1 comment and a UTF-8 path',
      Buffer.from('# \xa9\nUser-agent: *\nDisallow: /caf\xc3\xa9', 'latin1'),
      ['/caf%C3%A9'],
    ],
    ['without colons', 'User-agent *\nDisallow /private'],
    ...['Dissallow', 'dissalow', 'Disalow', 'diasllow', 'DISALLAW'].map((typo) => [
      `with ${typo}`,
      `Useragent: *\n${typo}: /private`,
    ]),
    ['with "User agent", and a list of them', 'User agent: otherbot, corpusmill\nDisallow: /private'],
    [
      'with a whole URL and several paths',
      'User-agent: *\nDisallow: http://a.test/private, /b /c',
      ['/private', '/b', '/c'],
    ],
    ['wrapped in HTML', '<html><body><pre>User-agent: *<br>\nDisallow: /private</pre>'],
  ])('robots.txt %s still forbids', async (_, body, paths = ['/private']) => {
    const site = await serveSite({ '/robots.txt': { body }, '/': page('home', [...paths, '/open']) });
    await crawlSpace().crawl(site.url());
    expect(site.pages()).toEqual(['/', '/open']);
  });

  test('a meta tag or header that names our token counts, and each header line is read apart', async () => {
    const tagged = (...lines) =>
      byRequest(({ url }) => typed('text/html', page(url, [`${url}/on`]), { 'x-robots-tag': lines }));
    const routes = {
      '/meta': page('a', ['/meta/on'], { head: '<meta name="HarbourBot" content="none">' }),
      '/other': page('b', [], { head: '<meta name="otherbot" content="none">' }),
      '/header': tagged('harbourbot: noindex, nofollow'),
      '/lines': tagged('otherbot: noarchive', 'noindex, nofollow'),
    };
    const [site, space] = [await serveSite({ ...routes, '/': page('home', Object.keys(routes)) }), workspace()];
    await space.crawl(site.url(), { userAgent: 'HarbourBot/2.0 (+https://a.test)' });
    expect(space.drops().map(({ url, reason }) => [url, reason])).toEqual(
      ['/meta', '/lines', '/header'].map((path) => [site.url(path), 'noindex']),
    );
  });
});

test('each WARC record has the digests of its block and its payload', async () => {
  const [site, space] = [await serveSite({ '/': page('home') }), crawlSpace()];
  await space.crawl(site.url());
  const bytes = readFileSync(join(space.corpus, 'raw/00001.warc.gz'));
  const digest = (data) => {
    const digits = BigInt(`0x${createHash('sha1').update(data).digest('hex')}`)
      .toString(32)
      .padStart(32, '0');
    return `sha1:${[...digits].map((digit) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[Number.parseInt(digit, 32)]).join('')}`;
  };
  const record = await WARCParser.parse([bytes], { parseHttp: false });
  expect(record.warcBlockDigest).toBe(digest(await record.readFully()));
  expect(record.warcPayloadDigest).toBe(digest(page('home')));
});

test('a seed that says nofollow is named, since the crawl ends there', async () => {
  const head = '<meta name="robots" content="nofollow">';
  const site = await serveSite({ '/': page('home', ['/a'], { head }), '/b': page('b', ['/c']), '/c': withHead(head) });
  const { notices } = await crawlSpace().crawl([site.url(), site.url('/b')]);
  expect(notices).toEqual([`${site.url()} says nofollow, so its links were not followed.`]);
});
