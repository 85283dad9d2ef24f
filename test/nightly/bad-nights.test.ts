import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import {
  ALL,
  applied,
  articles,
  asked,
  CRAWL_ONLY,
  checksums,
  expectEqualToReplay,
  FLAGS,
  filesWith,
  lastChanges,
  letters,
  NO_CHANGES,
  nights,
  published,
  timeless,
} from './support.ts';
import { BAD_PAGES, everyPage, loginForm } from './walls.ts';

async function crawled(count, options) {
  const site = await serveSite(articles(count), { etags: true });
  const space = nights();
  await space.crawl(site.url(), options);
  return { site, space, before: published(space) };
}

const night = (space, ...flags) => space.cli(['recrawl', '--stale-days', '0', ...FLAGS, ...flags]);

test.each([
  ...Object.entries(BAD_PAGES).map(([name, write]) => [name, everyPage(write)]),
  ['404', { '*': { status: 404 } }],
  ['403', { '*': { status: 403 }, '/robots.txt': { status: 404 } }],
  ['a redirect to a login form', { '*': redirect('/login', 302), '/login': loginForm('/login') }],
  ['a redirect to a maintenance page', { '*': redirect('/closed', 302), '/closed': page('closed', ['/status']) }],
  ['a robots.txt that bars all', { '/robots.txt': 'User-agent: *\nDisallow: /' }],
])('a night on which every URL answers with %s changes nothing, and the next asks again', async (_, routes) => {
  const { site, space, before } = await crawled(29);
  site.routes = routes;
  const { status, stderr } = await night(space);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/(would lose 30 documents|pages was served).*127.0.0.1.*\(.+\)/),
  ]);
  expect(published(space)).toEqual(before);
  await expectEqualToReplay(space);

  site.routes = articles(29);
  expect(await space.recrawl()).toMatchObject({ crawl: { unchanged: 30 }, changes: NO_CHANGES, problems: [] });
  expect(await asked(site, space.recrawl)).toEqual([]);
});

test('a document with copies is guarded like any other, and a dead URL does not come alive with the bad answer', async () => {
  const copies = { '/b': page('/a'), '/c': page('/a'), '/d': { status: 500 } };
  const site = await serveSite({ ...articles(29), ...copies });
  const space = nights();
  await space.crawl(site.url());
  const before = published(space);
  site.routes = everyPage(BAD_PAGES['"not found" with a random box of links']);
  expect((await space.recrawl(ALL)).problems).toEqual([expect.stringContaining('would lose 27 documents')]);
  expect(published(space)).toEqual(before);
});

test('a night on which every page really has new text goes through', async () => {
  const { site, space } = await crawled(29);
  site.routes = everyPage((path) =>
    page(path, [], { text: prose(`new ${path}`, 60 + (path.charCodeAt(1) % 5 || 0) * 40) }),
  );
  expect(await space.recrawl(ALL)).toMatchObject({ changes: { upserts: 30, deletes: 0 }, problems: [] });
});

test('a new footer or notice on every page goes through', async () => {
  const { site, space } = await crawled(29);
  site.routes = everyPage((path) => page(path, [], { text: `${prose('notice', 96)} ${prose(path)}` }));
  expect(await space.recrawl(ALL)).toMatchObject({ changes: { upserts: 30, deletes: 0 }, problems: [] });
});

test("one host's bad night holds back neither another host nor its own sound pages", async () => {
  const [site, other] = [await serveSite(articles(49)), await serveSite({}, { host: '127.0.0.2' })];
  other.routes = { '/': page('other', ['/a', '/b']), '/a': page('other a'), '/b': page('other b') };
  const space = nights();
  await space.crawl([site.url(), other.url()]);
  site.routes = { ...everyPage(BAD_PAGES['a maintenance text']), '/a': page('edited here') };
  Object.assign(other.routes, { '/a': page('edited there'), '/b': { status: 404 } });
  const { problems } = await space.recrawl(ALL);
  expect(problems).toEqual([expect.stringMatching(/^127\.0\.0\.1 would lose 49 documents.*--allow-mass-delete/)]);
  expect(lastChanges(space)).toEqual(['delete /b', 'upsert /a', 'upsert /a']);
  expect(await space.why(site.url('/b'))).toMatchObject({ exported: true, detail: expect.stringMatching(/^withheld/) });
  await expectEqualToReplay(space);
});

test('thirty hosts of fifteen pages that all serve one block page lose nothing', async () => {
  const named = (host) => everyPage((path) => page(host + path, path === '/' ? Object.keys(articles(14)) : []));
  const hosts = Array.from({ length: 30 }, (_, at) => `127.0.1.${at + 1}`);
  const sites = await Promise.all(hosts.map((host) => serveSite(named(host), { host })));
  const space = nights();
  expect((await space.crawl(sites.map((site) => site.url()))).exported).toBe(450);
  const before = published(space);
  for (const site of sites) site.routes = everyPage(() => page('This category is blocked by your organisation'));
  const { status, stderr } = await night(space);
  expect([status, stderr]).toEqual([1, expect.stringContaining('and 29 other hosts would lose 450 documents')]);
  expect(published(space)).toEqual(before);
  for (const [at, site] of sites.entries()) site.routes = named(hosts[at]);
  expect(await space.recrawl()).toMatchObject({ crawl: { unchanged: 450 }, changes: NO_CHANGES, problems: [] });
});

test('a host of 200 pages that answers 404 to the 30 of each night loses none in three nights', async () => {
  const { site, space, before } = await crawled(199);
  site.routes = {};
  for (let left = 3; left > 0; left--) {
    space.pass(31);
    const { problems } = await space.recrawl({ maxPages: 30 });
    expect(problems).toEqual([expect.stringContaining('would lose 30 documents')]);
    expect(published(space)).toEqual(before);
  }
});

test('an opt-out takes effect at once, on all pages and even on a bad night', async () => {
  const { site, space } = await crawled(29, { purpose: 'train' });
  const head = '<meta name="robots" content="noai">';
  site.routes = {
    ...everyPage(BAD_PAGES['a maintenance text']),
    '/a': page('/a', [], { text: prose('closed'), head }),
  };
  expect((await space.recrawl(ALL)).problems).toHaveLength(1);
  expect(lastChanges(space)).toEqual(['delete /a']);
  await expectEqualToReplay(space);
  site.routes = everyPage((path) => page(path, [], { head }));
  expect(await space.recrawl()).toMatchObject({ exported: 0, dropped: { 'opt-out': 30 }, problems: [] });
});

test('forget takes effect on a page that is withheld, in both of its versions', async () => {
  const { site, space } = await crawled(29);
  site.routes = everyPage(BAD_PAGES['its usual text with noindex']);
  await space.recrawl(ALL);
  expect((await space.forget(site.url('/a'))).changes).toMatchObject({ upserts: 0, deletes: 1 });
  expect(filesWith(space.corpus, prose('/a'))).toEqual([]);
  expect((await space.compact()).exported).toBe(29);
});

test('four pages that now redirect to a login form stay, and the run says that the login may have expired', async () => {
  const { site, space, before } = await crawled(9);
  const paths = ['/a', '/b', '/c', '/d'];
  for (const path of paths) site.routes[path] = redirect(`/login?next=${path}`, 302);
  site.routes['*'] = loginForm('/login');
  const { notices, problems } = await space.recrawl(ALL);
  expect([notices, problems]).toEqual([[expect.stringMatching(/^4 pages met a login form.*may have expired/)], []]);
  expect(published(space)).toEqual(before);
  site.routes = articles(9);
  expect(await asked(site, space.recrawl)).toEqual(paths);
  expect(await space.why(site.url('/a'))).toMatchObject({ status: 'fetched', exported: true });
});

test.each([
  [[302], 'redirects for the time being: 5 pages .* If that lasts'],
  [[307], 'redirects for the time being'],
  [[301, 302], 'redirects for the time being'],
  [[308], 'has moved'],
])('a site that leads to another host by %j %s', async (statuses, wording) => {
  const { site, space } = await crawled(4);
  const other = await serveSite(articles(4), { host: '127.0.0.2' });
  const answer = ({ url }, response) => {
    const isLast = statuses.length === 1 || url.startsWith('/on/');
    const location = isLast ? other.url(url.replace('/on/', '/')) : `/on${url}`;
    response.writeHead(statuses.at(isLast ? -1 : 0), { location }).end();
  };
  site.routes = { '*': answer, '/robots.txt': '' };
  const { notices } = await space.recrawl(ALL);
  expect(notices.filter((notice) => notice.includes('new seed'))).toEqual([expect.stringMatching(wording)]);
});

test('a site that moves by 301 to another host is said to have moved, with the new seed', async () => {
  const { site, space } = await crawled(29);
  const moved = await serveSite(articles(29), { host: '127.0.0.2' });
  site.routes = { '*': (request, response) => response.writeHead(301, { location: moved.url(request.url) }).end() };
  const { notices, exported } = await space.recrawl(ALL);
  expect(notices).toContainEqual(expect.stringMatching(`has moved: 30 pages .* new seed ${moved.url()} in place`));
  expect(
    space
      .documents()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(
    Object.keys(articles(29))
      .map((path) => prose(path))
      .sort(),
  );
  expect(exported).toBe(30);
  expect(applied(space)).toEqual(timeless(space.documents()));
});

async function seeded() {
  const site = await serveSite(articles(30));
  const space = nights();
  const seeds = (count) =>
    space.write('seeds.txt', Array.from({ length: count }, (_, at) => site.url(`/${letters(at)}\n`)).join(''));
  await space.cli(['crawl', '--seeds', seeds(30), ...FLAGS]);
  return { site, space, seeds };
}

test('the pages of a few lines that a seeds file has lost leave, and a notice says how many and why', async () => {
  const { space, seeds } = await seeded();
  seeds(26);
  const { status, stderr } = await space.cli(['recrawl', ...FLAGS]);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/4 of 30 documents leave the export: .*seed was removed/),
  ]);
  expect(space.urls()).toHaveLength(26);
});

test.each([[['recrawl', '--allow-mass-delete']], [['crawl']]])(
  'a seeds file that is half written is withheld, while its pages stay current, until %s',
  async (command) => {
    const { site, space, seeds } = await seeded();
    seeds(11);
    site.routes['/z'] = page('edited');
    for (let left = 2; left > 0; left--) {
      const { status, stderr } = await night(space);
      expect([status, stderr]).toEqual([
        1,
        expect.stringMatching(/edit of .*seeds.txt would delete 19 of 30 documents/),
      ]);
      expect([space.urls().length, lastChanges(space)]).toEqual([30, ['upsert /z']]);
      expect((await space.compact()).exported).toBe(30);
    }
    await expectEqualToReplay(space);
    expect((await space.cli([...command, ...FLAGS])).status).toBe(0);
    expect(space.urls()).toHaveLength(11);
  },
);

test.each(['exclude: "/?"', 'prune: "/?"', 'min-length: 5000', 'language: de'])(
  'a config file that gains %s is withheld, also after a check, and is forgotten once it is mended',
  async (line) => {
    const site = await serveSite(articles(9));
    const space = nights();
    const config = (more) => space.write('sites.yaml', `${more}\nsites:\n  - url: ${site.url()}\n`);
    await space.crawl([], { config: config('') });
    const before = published(space);
    await space.check({ config: config(line) });
    expect((await space.recrawl()).problems).toEqual([expect.stringMatching(/edit of .*sites.yaml would delete/)]);
    expect(published(space)).toEqual(before);
    config('');
    expect(await space.recrawl()).toMatchObject({ changes: NO_CHANGES, problems: [] });
  },
);

test('a flag goes through beside a harmless edit', async () => {
  const { space, seeds } = await seeded();
  seeds(29);
  expect(await space.recrawl({ exclude: ['/?'] })).toMatchObject({ exported: 3, problems: [] });
});

test("the user's own change of options passes with a notice, in the same run as a night's changes", async () => {
  const { site, space } = await crawled(29);
  site.routes = everyPage((path) => page(path, [], { text: prose(`new ${path}`) }));
  const { problems, notices } = await space.recrawl({ ...ALL, minLength: 5000 });
  expect([problems, notices]).toEqual([[], ['30 of 30 documents leave the export: 30 too-short.']]);
});

test('after a run whose clock was a year ahead, later runs still refresh, and no pause lasts', async () => {
  const { site, space } = await crawled(2);
  const busy = await serveSite({ '/': { status: 429, headers: { 'retry-after': '3600' } } }, { host: '127.0.0.2' });
  space.pass(365);
  await space.crawl(busy.url());
  await space.recrawl();
  space.pass(-365);
  [site.routes['/a'], busy.routes['/']] = [page('edited'), page('no longer busy')];
  space.pass(1);
  await space.recrawl();
  space.pass(31);
  await space.recrawl();
  expect(space.documents().map(({ text }) => text)).toEqual(
    expect.arrayContaining([prose('edited'), prose('no longer busy')]),
  );
});

test.each([
  [99, 20, 0],
  [98, 20, 1],
  [37, 19, 0],
  [36, 19, 1],
  [3, 2, 0],
  [2, 2, 1],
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
  expect((await space.recrawl(CRAWL_ONLY)).problems).toEqual([expect.stringContaining('was served')]);

  site.routes = {};
  expect((await space.recrawl(ALL)).problems).toHaveLength(1);
  expect(await space.recrawl({ allowMassDelete: true })).toMatchObject({
    exported: 0,
    changes: { deletes: 50 },
    problems: [],
  });
});

test('a crawl asks again for a former document that the schedule has given up', async () => {
  const site = await serveSite(articles(2));
  const space = nights();
  await space.crawl(site.url(), CRAWL_ONLY);
  site.routes['/a'] = redirect('/b', 302);
  for (const days of [31, 31]) {
    space.pass(days);
    await space.recrawl(CRAWL_ONLY);
  }
  site.routes = articles(2);
  expect(await asked(site, () => space.recrawl({ ...ALL, ...CRAWL_ONLY }))).toEqual(['/', '/b']);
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
