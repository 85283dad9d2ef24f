import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fetchPage } from '../../pipeline/index.ts';
import { articles, asked, checksums, copyOf, FLAGS, lastChanges, nights } from '../nightly/support.ts';
import { LOCAL } from '../support/corpus.ts';
import { crawlSpace, loopbackLookup } from '../support/crawling.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

/** A front page, and four pages that each link to the next. */
function serveChain(host) {
  const paths = ['/', '/a', '/b', '/c', '/d'];
  const routes = paths.map((path, at) => [path, page(host + path, paths.slice(at + 1, at + 2))]);
  return serveSite(Object.fromEntries(routes), { host, etags: true });
}

const pathsOf = (space, site) =>
  space.urls().flatMap((url) => (url.startsWith(site.url()) ? url.slice(site.origin.length) : []));
const writeConfig = (space, settings) => space.write('sites.json', JSON.stringify(settings));

test('two sites have their own depth and excludes, and recrawl follows an edit of the file', async () => {
  const [one, two] = [await serveChain('127.0.0.2'), await serveChain('127.0.0.3')];
  const space = nights();
  const config = (own) => `depth: 1\nexclude: [/b]\nsites:\n  - url: ${one.url()}\n${own}\n  - url: ${two.url()}\n`;
  space.write('conf/sites.yaml', config("    depth: 3\n    exclude: ['/a']"));
  expect((await space.cli(['crawl', '--config', 'conf/sites.yaml', ...FLAGS])).status).toBe(0);
  expect([pathsOf(space, one), pathsOf(space, two)]).toEqual([
    ['/', '/b', '/c'],
    ['/', '/a'],
  ]);
  expect([(await space.why(one.url('/d'))).detail, (await space.why(two.url('/b'))).detail]).toEqual([
    "at depth 4, beyond its site's depth of 3",
    'at depth 2, beyond --depth 1',
  ]);
  // Under another key, every page would be extracted again, and not only the one that is let in.
  const extractionKeys = () => new Set(readdirSync(join(space.corpus, 'extracted')).map((name) => name.split('-')[1]));
  const keys = extractionKeys();

  space.write('conf/sites.yaml', config("    depth: 4\n    exclude: ['/c']"));
  two.requests.length = 0;
  const elsewhere = { cwd: join(space.folder, 'conf') };
  const night = () => space.cli(['recrawl', '--corpus', '../corpus', ...FLAGS], elsewhere);
  expect([await asked(one, night), two.pages()]).toEqual([['/d'], []]);
  expect(lastChanges(space)).toEqual(['delete /c', 'upsert /a', 'upsert /d']);
  expect(extractionKeys()).toEqual(keys);

  // A removed site keeps its settings for as long as its pages are there.
  space.write('conf/sites.yaml', `depth: 1\nsites: [${two.url()}]`);
  expect((await space.run('replay')).changes.file).toBeNull();
  await space.recrawl({ allowMassDelete: true });
  expect([pathsOf(space, one), pathsOf(space, two)]).toEqual([[], ['/', '/a']]);
});

test.each([
  ['127.0.0.2', 10, 100],
  ['127.0.0.3', 0.5, 2000],
  ['127.0.0.4', undefined, 250],
])('the site on %s is paced by its own rate of %s', async (host, rate, gapMs) => {
  const site = await serveChain(host);
  const space = crawlSpace();
  // The test's clock is one for all hosts, so the other site is not reached.
  const sites = [
    { url: 'http://10.0.0.1/', rate: 0.01 },
    { url: site.url(), rate },
  ];
  await space.crawl([], { fast: false, config: writeConfig(space, { rate: 4, depth: 9, sites }) });
  const [before, last] = site.requests.slice(-2).map(space.clock.timeOf);
  expect(last - before).toBe(gapMs);
});

test('sites on one host have their own scope, prune, selectors and length, and share its slowest rate', async () => {
  const offer = (name) => page(name, [], { text: `${prose(name)}</p><p class="offer">${prose('offer', 24)}` });
  const site = await serveSite({
    '/docs/': page('docs', ['/docs/a', '/docs/old/a', '/docs/stub', '/about']),
    '/blog/': page('blog', ['/blog/a', '/blog/old/a', '/blog/stub']),
    '/docs/a': offer('docs a'),
    '/blog/a': offer('blog a'),
    '/docs/stub': page('', [], { text: 'A stub of the manual.' }),
    '/blog/stub': page('', [], { text: 'A stub of the blog.' }),
    '/blog/old/a': page('old'),
  });
  const space = crawlSpace();
  const docs = { url: site.url('/docs/'), rate: 1, prune: '**/old/**', remove: '.offer', 'min-length': 5 };
  const config = writeConfig(space, {
    scope: 'prefix',
    sites: [docs, { url: site.url('/blog/'), rate: 50, select: '.offer' }],
  });
  await space.crawl([], { fast: false, until: 'export', config });
  const texts = Object.fromEntries(space.documents().map(({ url, text }) => [url.slice(site.origin.length), text]));
  expect(texts).toEqual({
    '/docs/': prose('docs'),
    '/docs/a': prose('docs a'),
    '/docs/stub': 'A stub of the manual.',
    '/blog/': prose('blog'),
    '/blog/old/a': prose('old'),
  });
  expect(space.drops().find(({ url }) => url === site.url('/blog/a')).detail).toMatch(
    `${prose('offer', 24).length} characters`,
  );
  expect(space.fates(site)).toMatchObject({ '/docs/old/a': 'pruned' });
  expect(site.pages()).not.toContain('/about');
  expect(space.clock.timeOf(site.requests.at(-1))).toBe((site.requests.length - 2) * 1000);
  expect((await fetchPage(site.url('/docs/a'), { ...LOCAL, config })).markdown).toBe(prose('docs a'));
});

test('a site of scope domain takes in its subdomains, and its neighbour of scope host does not', async () => {
  const site = await serveSite();
  const at = (host) => `http://${host}:${site.port}/`;
  site.routes['/'] = page('home', ['sub.wide.test', 'sub.narrow.test'].map(at));
  const space = crawlSpace();
  const config = writeConfig(space, { sites: [{ url: at('wide.test'), scope: 'domain' }, at('narrow.test')] });
  await space.crawl([], { config }, { lookup: loopbackLookup() });
  expect(space.fetched()).toEqual(['narrow.test', 'sub.wide.test', 'wide.test'].map(at));
});

test("a site's settings follow its seed's redirect to another host, also in a replay without the file", async () => {
  const moved = await serveChain('127.0.0.3');
  const old = await serveSite({ '/': redirect(moved.url()) }, { host: '127.0.0.2' });
  const space = nights();
  const config = writeConfig(space, {
    depth: 0,
    sites: [{ url: old.url(), depth: 3, exclude: '/a', select: 'article' }],
  });
  await space.crawl([], { config });
  expect(pathsOf(space, moved)).toEqual(['/', '/b', '/c']);
  expect(new Set(space.documents().map(({ extractor }) => extractor))).toEqual(new Set(['select']));

  const copy = copyOf(space, ['raw', 'corpus.json']);
  expect((await copy.run('replay')).notices).toEqual([expect.stringContaining('is missing')]);
  expect(checksums(join(copy.corpus, 'export'))).toEqual(checksums(join(space.corpus, 'export')));
  rmSync(config);
  expect(await space.recrawl({ staleDays: 0 })).toMatchObject({ exported: 3, changes: { file: null }, problems: [] });
});

test('a flag outranks the file, also when it is stored, with a notice and until --unset', async () => {
  const site = await serveChain('127.0.0.2');
  const space = nights();
  const config = writeConfig(space, { sites: [{ url: site.url(), depth: 2, remove: 'nav' }] });
  const outranks = expect.stringMatching(/--depth.* outranks depth in the config file\. --unset depth/);
  const first = await space.crawl([], { config, depth: 0, remove: 'elsewhere.example=p' });
  expect([first.exported, first.notices.filter((text) => text.includes('outranks'))]).toEqual([1, [outranks]]);
  expect(await space.recrawl()).toMatchObject({ exported: 1, notices: expect.arrayContaining([outranks]) });
  const last = await space.recrawl({}, { unset: ['depth'] });
  expect([last.exported, last.notices.join()]).toEqual([3, expect.not.stringContaining('outranks')]);
});

test("a site's max-pages caps that site in each run, and its refresh holds for it alone", async () => {
  const [capped, free] = [
    await serveSite(articles(6), { host: '127.0.0.2' }),
    await serveSite(articles(6), { host: '127.0.0.3' }),
  ];
  const space = nights();
  const config = writeConfig(space, {
    sites: [
      { url: capped.url(), 'max-pages': 3 },
      { url: free.url(), refresh: '/a' },
    ],
  });
  const { notices } = await space.crawl([], { config });
  expect([capped.pages().length, free.pages().length]).toEqual([3, 7]);
  expect(notices).toEqual([expect.stringContaining(`${capped.url()} has had its max-pages`)]);
  space.pass(1);
  expect(await asked(free, space.recrawl)).toEqual(['/a']);
  space.pass(1);
  await space.recrawl();
  expect(capped.pages().sort()).toEqual(Object.keys(capped.routes));

  // The oldest pages go first, and a cap on the run leaves the other site its share.
  const nightsAsked = [];
  free.requests.length = 0;
  for (const _ of [1, 2, 3]) {
    space.pass(40);
    nightsAsked.push(await asked(capped, () => space.recrawl({ maxPages: 9 })));
  }
  expect(nightsAsked.map((paths) => paths.length)).toEqual([3, 3, 3]);
  expect([new Set(nightsAsked.flat()).size, new Set(free.pages()).size]).toEqual([7, 7]);
});

test("only the end of a seed's redirects joins its site, and only while it has pages there", async () => {
  const [home, other, moved] = await Promise.all(['127.0.0.2', '127.0.0.3', '127.0.0.4'].map(serveChain));
  const old = await serveSite({ '/': redirect(other.url('/sign-in')) }, { host: '127.0.0.5' });
  other.routes['/sign-in'] = redirect(moved.url());
  const space = nights();
  const config = writeConfig(space, {
    sites: [
      { url: old.url(), exclude: '/a' },
      { url: home.url(), exclude: '/b' },
    ],
  });
  const exported = () => [other, moved].map((site) => pathsOf(space, site));
  const usual = [
    ['/', '/a', '/b'],
    ['/', '/b'],
  ];
  await space.crawl(other.url(), { config });
  expect(exported()).toEqual(usual);

  const front = home.routes['/'];
  home.routes['/'] = redirect(other.url());
  await space.recrawl({ staleDays: 0 });
  home.routes['/'] = front;
  other.routes['/sign-in'] = page('Sign in');
  await space.crawl([]);
  expect([pathsOf(space, home), pathsOf(space, moved)]).toEqual([['/', '/a'], usual[1]]);
  other.routes['/sign-in'] = { status: 410 };
  await space.crawl([]);
  await space.recrawl({ staleDays: 0 });
  expect(pathsOf(space, other)).toEqual(usual[0]);
});

test.each([{ depth: 0 }, { prune: '/blog/*' }])(
  'pages that a redirect moves out of a site lose its %j',
  async (own) => {
    const site = await serveSite({
      '/blog/': page('blog', ['/blog/post']),
      '/blog/post': page('post'),
      // Until the last hop, the site's folder is the whole host.
      '/docs': redirect('/moved'),
      '/moved': redirect('/docs/'),
      '/docs/': page('docs'),
    });
    const space = nights();
    const config = writeConfig(space, { scope: 'prefix', sites: [{ url: site.url('/docs'), ...own }] });
    await space.crawl(site.url('/blog/'), { config, concurrency: 1 });
    expect(pathsOf(space, site).sort()).toEqual(['/blog/', '/blog/post', '/docs/']);
  },
);

test('until the next crawl, a site that is narrowed or unset keeps its excludes for the pages that it has', async () => {
  const site = await serveSite({ '/docs/': page('docs', ['/private']), '/private': page('private') });
  const space = nights();
  const own = { url: site.url('/docs/'), exclude: '/private' };
  await space.crawl([], { config: writeConfig(space, { sites: [own] }) });
  writeConfig(space, { sites: [{ ...own, scope: 'prefix' }] });
  for (const unset of [[], ['config']]) expect((await space.run('replay', {}, { unset })).changes.file).toBeNull();
  await space.crawl([], { config: join(space.folder, 'sites.json') });
  expect(space.drops()).toMatchObject([{ url: site.url('/private'), reason: 'out-of-scope' }]);
});

test('a new site gets the pages that stored pages link to, and its rate does not hurry the rest of its host', async () => {
  const [one, two] = [await serveChain('127.0.0.2'), await serveChain('127.0.0.3')];
  one.routes['/'] = page('front', [two.url('/api/only')]);
  Object.assign(two.routes, { '/api/': page('api'), '/api/only': page('only') });
  const space = crawlSpace();
  await space.crawl(one.url());
  await space.crawl([], {
    config: writeConfig(space, { sites: [{ url: two.url('/api/'), scope: 'prefix', rate: 100 }] }),
  });
  expect(two.pages()).toEqual(['/api/', '/api/only']);
  await space.crawl(two.url(), { fast: false });
  const [before, last] = two.requests.slice(-2).map(space.clock.timeOf);
  expect(last - before).toBe(500);
});

test("a selector for one host leaves the file's general ones in force", async () => {
  const offer = page('', [], { text: `${prose('text')}</p><p class="offer">${prose('offer', 24)}` });
  const [site, space] = [await serveSite({ '/': offer }), nights()];
  await space.crawl([], {
    config: writeConfig(space, { remove: '.offer', sites: [site.url()] }),
    remove: 'elsewhere.example=p',
  });
  expect(space.documents()).toMatchObject([{ text: prose('text') }]);
});

test("crawl goes on with the refused pages that a site's max-pages put off", async () => {
  const site = await serveSite(articles(4));
  const space = nights();
  const config = writeConfig(space, { sites: [site.url()] });
  for (const path of ['/a', '/b', '/c', '/d']) site.routes[path] = page(path).padEnd(5000);
  await space.crawl([], { config, maxBytes: 4000 });
  writeConfig(space, { sites: [{ url: site.url(), 'max-pages': 2 }] });
  for (const exported of [3, 5]) expect(await space.crawl([], { maxBytes: 9000 })).toMatchObject({ exported });
});
