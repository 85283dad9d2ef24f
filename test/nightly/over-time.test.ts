import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import {
  ALL,
  applied,
  articles,
  asked,
  CRAWL_ONLY,
  expectEqualToReplay,
  filesIn,
  lastChanges,
  NO_CHANGES,
  nights,
  timeless,
} from './support.ts';

/** Changes when a file is written again, even with the same bytes. */
const stamps = ({ corpus }, folder) =>
  filesIn(join(corpus, folder)).map((name) => `${name} ${statSync(join(corpus, folder, name)).mtimeMs}`);

test('a night of 304s stores, derives and exports nothing, and pages keep their links', async () => {
  const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
  const dated = (request, response) => {
    if (request.headers['if-modified-since'] === date) response.writeHead(304).end();
    else response.writeHead(200, { 'content-type': 'text/html', 'last-modified': date }).end(page('/b', ['/deep']));
  };
  const site = await serveSite({ ...articles(2), '/b': dated, '/deep': page('/deep') }, { etags: true });
  const space = nights();
  await space.crawl(site.url(), { depth: 1 });
  const files = () => ['extracted', 'export', 'changes'].flatMap((folder) => stamps(space, folder));
  const before = files();
  site.requests.length = 0;
  expect(await space.recrawl(ALL)).toMatchObject({
    crawl: { stored: 0, unchanged: 3 },
    rewritten: false,
    changes: NO_CHANGES,
  });
  expect(site.requests.filter(({ path }) => path in site.routes).map(({ status }) => status)).toEqual([304, 304, 304]);
  expect(files()).toEqual(before);
  expect(await asked(site, () => space.recrawl({ ...CRAWL_ONLY, depth: 2 }))).toEqual(['/deep']);
});

test('a new timestamp in a footer is no change, on however many pages', async () => {
  const site = await serveSite();
  const publish = (time) => {
    for (const [path, html] of Object.entries(articles(25)))
      site.routes[path] = html.replace('<footer>', `<footer>Made at ${time}`);
  };
  const space = nights();
  publish('01:00:07');
  await space.crawl(site.url());
  const before = stamps(space, 'export');
  publish('02:13:55');
  expect(await space.recrawl(ALL)).toMatchObject({ rewritten: false, changes: NO_CHANGES, problems: [] });
  expect(stamps(space, 'export')).toEqual(before);
  await expectEqualToReplay(space);
});

test('an outage keeps a page, 404 and 410 remove it, an edit replaces it, and its new links are followed', async () => {
  const site = await serveSite(articles(5), { etags: true });
  const space = nights();
  await space.crawl(site.url());
  const [before, extracted] = [timeless(space.documents()), stamps(space, 'extracted')];
  Object.assign(site.routes, {
    '/a': { status: 500 },
    '/b': { status: 404 },
    '/c': { status: 410 },
    '/d': page('edited', ['/new']),
    '/e': (request) => request.destroy(),
    '/new': page('/new'),
  });
  expect((await space.recrawl(ALL)).problems).toEqual([]);
  expect(lastChanges(space)).toEqual(['delete /b', 'delete /c', 'upsert /d', 'upsert /new']);
  expect(space.urls()).toEqual(['/', '/a', '/d', '/e', '/new'].map(site.url));
  const after = timeless(space.documents());
  expect(after[site.url('/d')]).toMatchObject({ id: before[site.url('/d')].id, text: prose('edited') });
  expect(await space.why(site.url('/a'))).toMatchObject({ status: 'failed', exported: true });
  expect(stamps(space, 'extracted')).toEqual(expect.arrayContaining(extracted));
  expect(applied(space)).toEqual(after);
});

test('a promoted duplicate and new options are changes too', async () => {
  const site = await serveSite({ ...articles(3), '/b': page('/a') });
  const space = nights();
  await space.crawl(site.url());
  site.routes['/a'] = { status: 404 };
  await space.recrawl(ALL);
  expect(lastChanges(space)).toEqual(['delete /a', 'upsert /b']);
  await space.run('replay', { exclude: ['/c'] });
  expect(lastChanges(space)).toEqual(['delete /c']);
});
