import { describe, expect, test } from 'vitest';
import { parseRefresh } from '../../pipeline/web/answer/refresh.ts';
import { workspace } from '../support/corpus.ts';
import { crawlSpace, numbered } from '../support/crawling.ts';
import { byRequest, redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const setting = (cookie, location, status = 302) => ({ status, headers: { location, 'set-cookie': cookie } });
const has = (request, cookie) => request.headers.cookie?.includes(cookie);
const refresh = (content) => `<meta http-equiv="refresh" content="${content}">`;

describe('a bounce ends on the page', () => {
  const BOUNCES = {
    'a cookie that is checked at another address': (members) => ({
      '*': byRequest((request) =>
        has(request, 'seen') ? members(request) : setting('seen=1; Path=/', `/hello?to=${request.url}`),
      ),
      ...Object.fromEntries(
        ['/', ...numbered(9)].map((path) => [
          `/hello?to=${path}`,
          byRequest((request) => redirect(has(request, 'seen') ? path : '/no-cookies', 302)),
        ]),
      ),
    }),
    'a cookie and a redirect to the page itself': (members) => ({
      '*': byRequest((request) => (has(request, 'seen') ? members(request) : setting('seen=1', request.url, 301))),
    }),
    'a cookie and a refresh of the page itself': (members) => ({
      '*': byRequest((request) =>
        has(request, 'seen') ? members(request) : { headers: { 'set-cookie': 'seen=1' }, body: refresh('0') },
      ),
    }),
    'a login of two steps, which forgets where the visitor came from': (members) => ({
      '*': byRequest((request) => (has(request, 'user') ? members(request) : redirect('/sso', 302))),
      '/sso': redirect('/sso/ticket', 303),
      '/sso/ticket': setting('user=1; Path=/', '/p8'),
    }),
    'a cookie for each page': (members) => ({
      '*': byRequest((request) => {
        const [, from] = request.url.split('/gate?');
        if (from) return setting(`ok${from.slice(1)}=1; Path=/`, from);
        return has(request, `ok${request.url.slice(1)}=`) ? members(request) : redirect(`/gate?${request.url}`, 307);
      }),
    }),
  };

  test.each(Object.entries(BOUNCES))('through %s, on each night and for read', async (_, routes) => {
    const members = ({ url }) => page(url, numbered(9));
    const site = await serveSite({ '/robots.txt': '', '/.well-known/tdmrep.json': '[]', ...routes(members) });
    const space = workspace();
    expect(await space.crawl(site.url())).toMatchObject({ exported: 10, urls: 10 });
    expect(await space.recrawl({ staleDays: 0 })).toMatchObject({ crawl: { unchanged: 10 }, changes: { file: null } });
    const { stdout } = await space.cli(['read', site.url('/p8'), '--allow-net', '127.0.0.1', '--fast']);
    expect(stdout).toContain(prose('/p8'));
  });

  test('but a temporary redirect that leads elsewhere costs no more requests than any other', async () => {
    const site = await serveSite({
      '/': page('home', ['/a', '/b', '/c', '/d']),
      '/a': redirect('/a2', 302),
      '/a2': redirect('/a3', 307),
      '/b': redirect('/', 302),
      '/c': redirect('/a3', 302),
      '/d': redirect('/d2', 302),
      '*': page('target'),
    });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(site.pages().sort()).toEqual(['/', '/a', '/a2', '/a3', '/b', '/c', '/d', '/d2']);
    expect(space.fetched(site)).toEqual(['/', '/a3', '/d2']);
    expect(space.attempts(site.url('/d2'))).toMatchObject([{ status: 200 }]);
  });

  test('and a loop ends, also if each turn sets a new cookie', async () => {
    let turn = 0;
    const to = (path) => byRequest(() => setting(`turn=${turn++}`, path));
    const site = await serveSite({
      '/': page('home', ['/a', '/self']),
      '/a': to('/b'),
      '/b': to('/a'),
      '/self': to('/self'),
    });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(space.fates(site)).toEqual({ '/': 'fetched', '/a': 'redirect', '/b': 'redirect', '/self': 'redirect' });
    expect(site.pages().length).toBeLessThan(30);
  });

  test('a hop is never a page that is disallowed, pruned, forgotten or out of scope', async () => {
    const other = await serveSite({}, { host: '127.0.0.2' });
    const hops = ['/private', '/pruned', '/erased', other.url('/login')];
    const site = await serveSite({
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/': page('home'),
      ...Object.fromEntries(hops.map((hop, at) => [`/p${at}`, setting('a=1', hop)])),
    });
    const space = workspace();
    await space.crawl(site.url(), { prune: ['/pruned'] });
    await space.cli(['forget', site.url('/erased')]);
    site.routes['/list'] = page('list', numbered(4));
    await space.crawl(site.url('/list'));
    expect([site.pages().sort(), other.requests]).toEqual([['/', '/list', ...numbered(4)], []]);
  });
});

test.each([
  '?utm_source=feed',
  ';jsessionid=A1B2C3',
  '?PHPSESSID=abc',
  '?k=9f8e7d6c5b4a39281706f5e4',
  '?AspxAutoDetectCookieSupport=1',
])('a redirect that only adds %s is followed, and the page keeps its address', async (added) => {
  const site = await serveSite({
    '/': page('home', ['/a', '/old']),
    '/old': redirect(`/b${added}`),
    '/a': redirect(`/a${added}`),
    [`/a${added}`]: page('a'),
    '/robots.txt': redirect(`/robots.txt${added}`),
    [`/robots.txt${added}`]: 'User-agent: *\nDisallow: /old',
  });
  const space = crawlSpace();
  await space.crawl(site.url());
  expect(space.fates(site)).toEqual({ '/': 'fetched', '/a': 'fetched', '/old': 'robots' });
  const { stdout } = await space.cli(['read', site.url('/a'), '--allow-net', '127.0.0.1', '--fast', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ url: site.url('/a'), markdown: prose('a') });
});

test.each(['/a?page=1', '/a?newsid=42'])('a redirect to %s leads to another page', async (target) => {
  const site = await serveSite({ '/': page('home', ['/a']), '/a': redirect(target), '*': page('first') });
  const space = crawlSpace();
  await space.crawl(site.url());
  expect(space.fetched(site)).toEqual(['/', target]);
});

test.each(['0;url=javascript:void(0)', '0;url=mailto:a@b.test', `${'1'.repeat(500_000)}x`])(
  'a refresh that leads to no page leaves the page as it is (%#)',
  async (content) => {
    const site = await serveSite({
      '/': page('home', [], { head: `<meta http-equiv="refresh" content="${content}">` }),
    });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(space.fetched(site)).toEqual(['/']);
  },
);

test('robots.txt is read through a cookie check', async () => {
  const rules = byRequest((request) =>
    has(request, 'seen') ? 'User-agent: *\nDisallow: /' : setting('seen=1', '/robots.txt'),
  );
  const [site, space] = [await serveSite({ '/robots.txt': rules }), crawlSpace()];
  await space.crawl(site.url());
  expect(space.fates(site)).toEqual({ '/': 'robots' });
});

test.each([
  ["0; url=l'eau", 0, "l'eau"],
  ["0;URL='a b.html' and more", 0, 'a b.html'],
  ['3.9, "next', 3, 'next'],
  ['.5 url = next', 0, 'next'],
  ['1; urls.html', 1, 'urls.html'],
  ['5; url=', 5, ''],
  ['30', 30, ''],
])('the refresh %j is read as the standard has it', (content, seconds, location) => {
  expect(parseRefresh(content)).toEqual({ seconds, location });
});

test.each(['', 'url=next', '-1; url=next', '5s; url=next'])('the refresh %j is none', (content) => {
  expect(parseRefresh(content)).toBeNull();
});

test('a refresh in a header or a meta tag is a redirect, unless it is slow, empty, inert or for readers without scripts', async () => {
  const routes = {
    '/header': { headers: { refresh: '0; url=/by-header', 'content-type': '' } },
    '/quote': page('a', [], { head: refresh("0; url=l'eau") }),
    '/slow': page('b', [], { head: refresh('20; url=/later') }),
    '/empty': page('c', [], { head: refresh('5; url=') }),
    '/noscript': page('d', [], {
      head: `<NOSCRIPT class="x"><style>p{}</style>\n${refresh('0; url=/sorry')}</noscript>`,
    }),
    '/inert': page('e', [], { head: `<template>${refresh('0; url=/sorry')}</template>` }),
  };
  const site = await serveSite({
    ...routes,
    '/': page('home', Object.keys(routes)),
    '/robots.txt': '',
    '*': page('other'),
  });
  const space = crawlSpace();
  await space.crawl(site.url());
  expect(space.fetched(site)).toEqual([
    '/',
    '/by-header',
    '/empty',
    '/inert',
    "/l'eau",
    '/later',
    '/noscript',
    '/slow',
  ]);
});
