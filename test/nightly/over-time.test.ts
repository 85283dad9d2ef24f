import { renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import {
  applied,
  articles,
  asked,
  CRAWL_ONLY,
  checksums,
  expectEqualToReplay,
  FLAGS,
  filesIn,
  lastChanges,
  nights,
  timeless,
} from './support.ts';

const ALL = { staleDays: 0, retryDays: 0 };
const NO_CHANGES = { file: null, upserts: 0, deletes: 0 };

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

const answer = (write) => (request, response) =>
  response.writeHead(200, { 'content-type': 'text/html' }).end(write(request.url));

test.each([
  ['404', { '*': { status: 404 } }],
  ['a login page', { '*': page('login') }],
  ['a redirect to a login page', { '*': redirect('/login', 302), '/login': page('login') }],
  [
    'a bot challenge',
    { '*': answer((path) => page('', [], { text: `Checking your browser for ${path}. Ray ${Math.random()}` })) },
  ],
  ['a robots.txt that bars all', { '/robots.txt': 'User-agent: *\nDisallow: /' }],
])('a site of fifty pages that answers with %s loses nothing', async (_, routes) => {
  const [site, other] = [
    await serveSite(articles(49), { etags: true }),
    await serveSite({ '/': page('other') }, { host: '127.0.0.2' }),
  ];
  const space = nights();
  await space.crawl([site.url(), other.url()]);
  const before = space.urls();
  [site.routes, other.routes['/']] = [routes, page('edited')];
  const { problems } = await space.recrawl(ALL);
  expect(problems).toEqual([expect.stringMatching(/^127\.0\.0\.1 would lose 50 documents.*--allow-mass-delete/)]);
  expect([space.urls(), space.changes().at(-1)]).toMatchObject([before, [{ url: other.url() }]]);

  site.routes = articles(49);
  expect(await space.recrawl()).toMatchObject({ crawl: { unchanged: 50 }, changes: NO_CHANGES, problems: [] });
});

test.each([
  [99, 20, 0],
  [98, 20, 1],
  [30, 19, 0],
])('of a front page and %i articles, losing %i gives %i problems', async (count, lost, problems) => {
  const site = await serveSite(articles(count));
  const space = nights();
  await space.crawl(site.url(), CRAWL_ONLY);
  for (const path of Object.keys(site.routes).slice(-lost)) delete site.routes[path];
  expect((await space.recrawl({ ...ALL, ...CRAWL_ONLY })).problems).toHaveLength(problems);
});

test('a withheld mass delete exits 1 even after a kill, and --allow-mass-delete then carries it out', async () => {
  const site = await serveSite(articles(49));
  const space = nights();
  await space.crawl(site.url());
  const before = checksums(join(space.corpus, 'export'));
  // One new record keeps the later stages busy for long enough to be killed in.
  site.routes = { '/a': page('/a', [], { footer: '01:00' }) };
  const { child, output, ended } = startCli(['recrawl', '--stale-days', '0', ...FLAGS], { cwd: space.folder });
  child.stderr.on('data', () => output.stderr.includes('extract: started') && child.kill('SIGKILL'));
  expect((await ended).status).toBe(null);

  // The site is down now, so only the killed run has seen it empty.
  site.routes = { '*': { status: 500 }, '/robots.txt': '' };
  const rerun = await space.cli(['recrawl', '--json', ...FLAGS]);
  expect([rerun.status, JSON.parse(rerun.stdout).problems]).toEqual([1, [expect.stringContaining('would lose 49')]]);
  expect(checksums(join(space.corpus, 'export'))).toEqual(before);
  expect((await space.recrawl(CRAWL_ONLY)).problems).toEqual([]);

  site.routes = {};
  expect((await space.recrawl(ALL)).problems).toHaveLength(1);
  expect(await space.recrawl({ allowMassDelete: true })).toMatchObject({
    exported: 0,
    changes: { deletes: 50 },
    problems: [],
  });
});

test('a crawl brings back a site too small for the guard, after a night of redirects', async () => {
  const site = await serveSite(articles(2));
  const space = nights();
  await space.crawl(site.url(), CRAWL_ONLY);
  site.routes = { '*': redirect('/maintenance', 302), '/maintenance': page('closed'), '/robots.txt': '' };
  await space.recrawl({ ...ALL, ...CRAWL_ONLY });
  site.routes = articles(2);
  expect(await asked(site, () => space.recrawl({ ...ALL, ...CRAWL_ONLY }))).toEqual(['/maintenance']);
  await space.crawl([]);
  expect(space.urls()).toEqual(['/', '/a', '/b'].map(site.url));
});

test('a folder that is not mounted loses nothing, and the run says so and exits 1', async () => {
  const space = nights();
  for (const name of ['a', 'b']) space.write(`share/${name}.txt`, prose(name));
  await space.ingest(join(space.folder, 'share'));
  renameSync(join(space.folder, 'share'), join(space.folder, 'away'));
  const { status, stderr } = await space.cli(['recrawl']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('share is missing or empty')]);
  space.write('share/.mount-point', '');
  expect(await space.recrawl()).toMatchObject({ exported: 2, problems: [expect.stringContaining('would lose 2')] });
  expect(await space.recrawl({ allowMassDelete: true })).toMatchObject({ changes: { deletes: 2 }, problems: [] });
});
