import { rmSync, utimesSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { asked, CRAWL_ONLY, expectEqualToReplay, lastChanges, nights, sitemap, xml } from './support.ts';

const anyPage = (request, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page(request.url));
const fetched = (space) =>
  space.pages().flatMap(({ url, status }) => (status === 'fetched' ? new URL(url).pathname : []));

test('--sitemaps finds pages through every form of listing, and reads each again at night', async () => {
  const site = await serveSite({ '*': anyPage });
  const { url } = site;
  const maps = ['/index.xml', '/zipped.xml', '/plain.xml.gz', '/list.txt', '/prefixed.xml'];
  const head = `<link rel="alternate" type="application/rss+xml" href="/news"><link rel="alternate" type="application/atom+xml" href="/posts">`;
  const publish = (end) =>
    Object.assign(site.routes, {
      '/robots.txt': `Sitemap: ${url('/index.xml')}`,
      '/': page('/', [], { head }),
      '/index.xml': xml(
        `<sitemapindex>${maps.map((path) => `<sitemap><loc>${url(path)}</loc></sitemap>`).join('')}</sitemapindex>`,
      ),
      '/zipped.xml': xml(gzipSync(sitemap([url(`/zipped-${end}`)]).body)),
      '/plain.xml.gz': sitemap([url(`/plain-${end}`)]),
      '/list.txt': `${url(`/text-${end}`)}\r\n\r\n`,
      '/prefixed.xml':
        xml(`<!DOCTYPE s:urlset [<!ENTITY e "expanded">]><s:urlset xmlns:s="http://www.sitemaps.org/schemas/sitemap/0.9">
        <s:url><s:loc><![CDATA[${url(`/cdata-${end}`)}]]></s:loc></s:url><s:url><s:loc>${url('/&e;')}</s:loc></s:url></s:urlset>`),
      '/news': xml(
        `<rss version="2.0"><channel><title>N</title><item><title>I</title><link>${url(`/rss-${end}`)}</link></item></channel></rss>`,
      ),
      '/posts': xml(
        `<feed xmlns="http://www.w3.org/2005/Atom"><title>P</title><entry><id>1</id><link href="${url(`/atom-${end}`)}"/></entry></feed>`,
      ),
    });
  const listed = (end) => ['zipped', 'plain', 'text', 'cdata', 'rss', 'atom'].map((kind) => `/${kind}-${end}`);
  const space = nights();
  publish('old');
  await space.crawl(url(), { ...CRAWL_ONLY, sitemaps: true });
  expect(fetched(space).sort()).toEqual(['/', '/&e;', ...listed('old')].sort());

  publish('new');
  expect(await asked(site, () => space.recrawl(CRAWL_ONLY))).toEqual(
    [...maps, '/llms.txt', '/news', '/posts', ...listed('new')].sort(),
  );
  expect(fetched(space).sort()).toEqual(['/', '/&e;', ...listed('old'), ...listed('new')].sort());
});

test('a seed that is a sitemap says which pages changed, came back or are new, even after an outage', async () => {
  const site = await serveSite({ '*': anyPage, '/back': { status: 404 } });
  const list = (dates) => {
    site.routes['/sitemap.xml'] = sitemap(Object.entries(dates).map(([path, date]) => [site.url(path), date]));
  };
  const space = nights();
  const night = () => asked(site, () => space.recrawl(CRAWL_ONLY));
  list({ '/same': '2020-01-01', '/edited': '2020-01-01', '/undated': null, '/back': null, '/unlisted': null });
  await space.crawl(site.url('/sitemap.xml'), { ...CRAWL_ONLY, depth: 0 });

  site.routes['/sitemap.xml'] = { status: 500 };
  expect(await night()).toEqual(['/sitemap.xml']);
  delete site.routes['/back'];
  list({ '/same': '2020-01-01', '/edited': '2020-01-02', '/undated': null, '/back': null, '/new': null });
  expect(await night()).toEqual(['/back', '/edited', '/new', '/sitemap.xml']);
  expect(await night()).toEqual(['/sitemap.xml']);
  expect(fetched(space).sort()).toEqual(['/back', '/edited', '/new', '/same', '/undated', '/unlisted']);
});

test('a sitemap that robots.txt names only later is found when the seed is next due', async () => {
  const site = await serveSite({ '/': page('/'), '/hidden': page('/hidden') });
  const space = nights();
  await space.crawl(site.url(), { ...CRAWL_ONLY, sitemaps: true });
  site.routes['/robots.txt'] = `Sitemap: ${site.url('/map.xml')}`;
  site.routes['/map.xml'] = sitemap([site.url('/hidden')]);
  space.pass(31);
  await space.recrawl(CRAWL_ONLY);
  expect(fetched(space)).toContain('/hidden');
});

test('a folder is scanned again: new and edited files and rows come in, and deleted ones leave', async () => {
  const space = nights();
  const rows = (...ids) => ids.map((id) => JSON.stringify({ id, text: prose(id) })).join('\n');
  const [touched, deleted] = ['touched', 'deleted', 'edited'].map((name) => space.write(`in/${name}.txt`, prose(name)));
  space.write('in/rows.jsonl', rows('a', 'b'));
  await space.ingest(`${space.folder}/in`);

  utimesSync(touched, 0, 0);
  rmSync(deleted);
  space.write('in/edited.txt', prose('other'));
  space.write('in/sub/new.txt', prose('new'));
  space.write('in/rows.jsonl', rows('c', 'a'));
  expect((await space.recrawl()).crawl).toMatchObject({ stored: 3, requests: 0 });
  expect(lastChanges(space)).toEqual([
    'delete file:in/deleted.txt',
    'delete file:in/rows.jsonl?id=b',
    'upsert file:in/edited.txt',
    'upsert file:in/rows.jsonl?id=c',
    'upsert file:in/sub/new.txt',
  ]);
  await expectEqualToReplay(space);
});

test.each([
  ['one folder', 'in/b.jsonl', ['in']],
  ['two folders', 'more/b.jsonl', ['in', 'more']],
])('a URL that two files of %s hold stays until both are deleted', async (_, later, folders) => {
  const space = nights();
  const url = 'https://notes.example/shared';
  const files = ['in/a.jsonl', later].map((name) => space.write(name, JSON.stringify({ url, text: prose(name) })));
  for (const folder of folders) space.write(`${folder}/other.txt`, prose(folder));
  await space.ingest(folders.map((folder) => `${space.folder}/${folder}`));
  const text = () => space.documents().find((document) => document.url === url)?.text;
  expect(text()).toBe(prose(later));
  rmSync(files[1]);
  await space.recrawl();
  expect([text(), lastChanges(space)]).toEqual([prose('in/a.jsonl'), [`upsert ${url}`]]);
  rmSync(files[0]);
  await space.recrawl();
  expect(lastChanges(space)).toEqual([`delete ${url}`]);
});

test('a seed that is a sitemap has the limit of a sitemap, and one that only looks like it that of a page', async () => {
  const site = await serveSite({ '/a': page('/a'), '/feed/': page('feed').padEnd(9000) });
  site.routes['/sitemap.xml'] = sitemap(Array(300).fill(site.url('/a')));
  const space = nights();
  await space.crawl([site.url('/sitemap.xml'), site.url('/feed/')], { until: 'crawl', maxBytes: 8000 });
  expect([space.entry(site.url('/a'))?.status, space.entry(site.url('/feed/')).reason]).toEqual([
    'fetched',
    'too-large',
  ]);
});
