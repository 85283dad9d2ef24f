import { expect, test } from 'vitest';
import { fetchPage, readChunks } from '../../pipeline/index.ts';
import { LOCAL, workspace } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';
import { AUTO, article, data, failure, script } from './apps.ts';

const byPath = (space, site, pick) =>
  Object.fromEntries(space.documents().map((document) => [document.url.slice(site.origin.length), pick(document)]));
const isPartial = ({ quality_flags }) => quality_flags.includes('partial');

test('--render auto renders shells, placeholders and gaps, and no other page; without it they are named and flagged', async () => {
  const fill = (seed) => `slot.outerHTML = '<p>${prose(seed)}</p>'`;
  const site = await serveSite({
    '/': article(
      ['shell', 'waiting', 'gap'].map((path) => `<a href="/${path}">${path}</a>`).join(' '),
      "fetch('/ran')",
    ),
    '/shell': `<title>Shell</title><div id="root"><div id="slot"></div></div><script>${fill('shell')}</script>`,
    '/waiting': `<title>Gates</title><main><h1>Gates</h1><span id="slot">Loading...</span></main><script>${fill('waiting')}</script>`,
    '/gap': article('<div id="slot">Loading…</div>', fill('filled'), 'gap'),
  });
  const space = workspace();
  const { notices } = await space.crawl(site.url());
  expect(byPath(space, site, isPartial)).toEqual({ '/': false, '/gap': true });
  const notice = notices.find((own) => own.includes('--render auto'));
  for (const path of ['/shell', '/waiting', '/gap']) expect(notice).toContain(site.url(path));

  expect((await space.crawl([], AUTO)).notices.join()).not.toContain('--render');
  expect(byPath(space, site, isPartial)).toEqual({ '/': false, '/shell': false, '/waiting': false, '/gap': false });
  expect(byPath(space, site, ({ text }) => text)['/gap']).toBe(`${prose('gap')}\n\n${prose('filled')}`);
  expect(site.pages()).not.toContain('/ran');
});

test('where rendering adds nothing to a shape it stops, but for some, and never for a page that it has added to', async () => {
  const paths = Array.from({ length: 60 }, (_, at) => `/post/${at}`);
  const post = (path, code) => article('<div id="slot"></div>', `fetch('/ran'); ${code}`, path);
  const site = await serveSite(
    {
      '/': article(paths.map((path) => `<a href="${path}">post</a>`).join(' ')),
      '/ran': data(1),
      ...Object.fromEntries(paths.map((path) => [path, post(path, '')])),
    },
    { etags: true },
  );
  const space = workspace();
  const polite = { ...AUTO, fast: false, rate: 1000 };
  expect((await space.crawl(site.url(), polite)).exported).toBe(61);
  const rendered = site.pages().filter((path) => path === '/ran').length;
  expect([rendered >= 5, rendered < 25]).toEqual([true, true]);

  const late = '/post/late';
  site.routes[late] = post(late, `document.querySelector('main div').append('${prose('added')}')`);
  await space.crawl(site.url(late), polite);
  expect(byPath(space, site, ({ text }) => text)[late]).toContain(prose('added'));
  expect((await space.recrawl({ ...polite, staleDays: 0 })).changes).toMatchObject({ upserts: 0, deletes: 0 });
});

function routedSite(mark = '#/') {
  const views = { '': prose('home'), locks: prose('locks'), fishing: prose('fishing') };
  const links = [...Object.keys(views), 'locks?id=title', 'old'].map((view) => `<a href="${mark}${view}">${view}</a>`);
  const code = `const show = () => {
    const view = location.hash.slice(2).split('?')[0];
    if (view === 'old') return location.replace('${mark}locks');
    app.innerHTML = '<h1 id="title"><a href="${mark}' + view + '?id=title">Guide</a></h1><p>' + ${JSON.stringify(views)}[view] + '</p>';
  }; onhashchange = show; show();`;
  return serveSite({
    '/': `<title>Guide</title><nav>${links.join(' ')}</nav><main id="app"></main><script src="/app.js"></script>`,
    '/app.js': script(code),
    '/moved': redirect('/'),
    '/schema': article('<h2 id="/definitions/Sack">Sack</h2>'),
  });
}

test.each(['#/', '#!'])('routes after %s are pages, whose chunks cite them', async (mark) => {
  const site = await routedSite(mark);
  const space = workspace();
  await space.crawl(site.url(), { ...AUTO, chunk: 512 });
  const texts = { '/': 'home', [`/${mark}locks`]: 'locks', [`/${mark}fishing`]: 'fishing' };
  expect(byPath(space, site, ({ text }) => text)).toEqual(
    Object.fromEntries(Object.entries(texts).map(([path, seed]) => [path, `Guide\n\n${prose(seed)}`])),
  );
  expect(space.pages()).toHaveLength(4);
  const cited = new Set();
  for await (const { url } of readChunks(space.corpus)) cited.add(url.slice(site.origin.length));
  expect(cited).toEqual(new Set(Object.keys(texts)));
  expect((await space.spawn(['why', site.url(`/${mark}old`)])).stdout).toContain(site.url(`/${mark}locks`));
  expect((await space.spawn(['why', site.url(`/${mark}locks?id=title`)])).status).toBe(0);
  expect((await space.recrawl({ ...AUTO, staleDays: 0 })).changes).toMatchObject({ upserts: 0, deletes: 0 });
});

test("a route as a seed or in read gives its own view, and unrendered never another's", async () => {
  const site = await routedSite();
  const locks = site.url('/#/locks');
  expect(await fetchPage(site.url('/moved#/locks'), AUTO)).toMatchObject({
    url: locks,
    markdown: expect.stringContaining(prose('locks')),
  });
  expect((await failure(fetchPage(locks, LOCAL))).reason).toBe('unrendered');
  expect((await fetchPage(site.url('/schema#/definitions/Sack'), LOCAL)).url).toBe(site.url('/schema'));

  const space = workspace();
  const plain = await space.crawl(locks, { depth: 0 });
  expect([plain.exported, plain.notices.join()]).toEqual([0, expect.stringContaining('--render auto')]);
  await space.crawl([], AUTO);
  expect(byPath(space, site, ({ text }) => text)).toEqual({ '/#/locks': `Guide\n\n${prose('locks')}` });
});

test('a page that loads an OpenAPI file leads the crawl to it, at its own depth', async () => {
  const description = data({ openapi: '3.0.3', info: { title: 'Mill', version: '1' }, paths: {} });
  const site = await serveSite({
    '/loads': '<div id="swagger-ui"></div><script src="/start.js"></script>',
    '/start.js': script(
      `fetch('/loaded.json'); document.write('<button aria-expanded="false" onclick="fetch(1)">List the sacks</button>')`,
    ),
    '/names': '<redoc spec-url="named.json"></redoc>',
    '/loaded.json': description,
    '/named.json': description,
  });
  const space = workspace();
  await space.crawl([site.url('/loads'), site.url('/names')], { ...AUTO, depth: 0 });
  const asked = space.pages().filter(({ url, status }) => url.endsWith('.json') && status !== 'pending');
  expect(asked.map(({ url }) => url).sort()).toEqual([site.url('/loaded.json'), site.url('/named.json')]);
  expect(site.pages()).not.toContain('/1');
});
