import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PASSWORD } from '../../scripts/postgres.ts';
import { appliedChunks, byId, exportedChunks } from '../chunks/support.ts';
import { articles, published } from '../nightly/support.ts';
import { BAD_PAGES, everyPage } from '../nightly/walls.ts';
import { FORMAT, filterOf, pluginOf, subtitles } from '../plugins/support.ts';
import {
  byUrl,
  eventually,
  expectPolite,
  expectSameCorpus,
  LOOPBACK,
  linkedSites,
  startWorker,
  timeless,
  usePostgres,
} from '../support/cluster.ts';
import { ROOT, startCli, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { capture, response } from '../support/warc.ts';

const postgres = usePostgres();

/** A database with workers, and a corpus whose commands use it. */
async function cluster(workers, flags) {
  const url = await postgres.createDatabase();
  const started = await Promise.all(Array.from({ length: workers }, () => startWorker(url, flags)));
  const space = workspace();
  const succeed = async (words, where = space) => {
    const result = await where.spawn([...words, '--database', url, '--json']);
    expect(result.status, result.stderr).toBe(0);
    return JSON.parse(result.stdout);
  };
  return { url, space, succeed, workers: started };
}

test('three workers give what one machine gives, on the first night and the next', async () => {
  const { space, succeed, workers } = await cluster(3);
  const [sites, alone] = [await linkedSites(12, 7), workspace()];
  const seeds = sites.map((site) => site.url());
  await succeed(['crawl', ...seeds, ...LOOPBACK, '--depth', '3', '--rate', '25']);
  expectPolite(sites, 25);
  for (const site of sites) expect(site.pages()).toEqual([...new Set(site.pages())]);
  await alone.crawl(seeds, { depth: 3 });
  expectSameCorpus(space, alone);
  expect(new Set(space.drops().map((drop) => drop.reason))).toEqual(
    new Set(['robots', 'gone', 'redirect', 'not-reached', 'duplicate', 'near-duplicate']),
  );

  sites[0].routes['/p1'] = page('edited', [sites[5].url('/new')]);
  sites[5].routes['/new'] = page('new');
  delete sites[2].routes['/p2'];
  delete sites[0].routes['/copy'];
  await succeed(['recrawl', ...LOOPBACK, '--stale-days', '0']);
  await alone.recrawl({ staleDays: 0 });
  expectSameCorpus(space, alone);
  expect(byUrl(timeless(space.changes()[1]))).toEqual(byUrl(timeless(alone.changes()[1])));
  expect(space.changes()[1].length).toBeGreaterThanOrEqual(5);

  expect(existsSync(join(space.corpus, 'state.db'))).toBe(false);
  for (const { child, ended } of workers) {
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ status: 0, stdout: expect.stringMatching(/after [1-9]\d* jobs/) });
  }
});

test('the gate withholds a bad night in a cluster too, and the next night asks again', async () => {
  const { url, space, succeed } = await cluster(1);
  const site = await serveSite(articles(29), { etags: true });
  await succeed(['crawl', site.url(), ...LOOPBACK, '--fast']);
  const before = published(space);
  site.routes = everyPage(BAD_PAGES['a maintenance text']);
  const bad = await space.spawn(['recrawl', ...LOOPBACK, '--fast', '--stale-days', '0', '--database', url]);
  expect(bad).toMatchObject({ status: 1, stderr: expect.stringContaining('would lose 30 documents') });
  expect(published(space)).toEqual(before);
  site.routes = articles(29);
  expect(await succeed(['recrawl', ...LOOPBACK, '--fast'])).toMatchObject({ crawl: { unchanged: 30 }, exported: 30 });
});

test('--max-pages holds over all workers, and the next run goes on', async () => {
  const { space, succeed } = await cluster(2);
  const sites = await linkedSites(4, 7);
  const crawl = ['crawl', ...sites.map((site) => site.url()), ...LOOPBACK, '--depth', '9', '--fast'];
  const first = await succeed([...crawl, '--max-pages', '21']);
  expect(sites.flatMap((site) => site.pages()).filter((path) => path !== '/moved')).toHaveLength(21);
  expect(first.notices.join()).toContain('--max-pages ended the crawl');
  await succeed(crawl);
  expect(space.drops().filter((drop) => drop.reason === 'not-reached')).toEqual([]);
});

test("a seed's redirects are followed through another job's host", async () => {
  const { space, succeed } = await cluster(2);
  const last = await serveSite({ '/': page('last', ['/more']), '/more': page('more') }, { host: '127.0.0.4' });
  const middle = await serveSite({ '/': page('middle'), '/on': redirect(last.url()) }, { host: '127.0.0.3' });
  const first = await serveSite({ '/': redirect(middle.url('/on')) }, { host: '127.0.0.2', latency: 500 });
  await succeed(['crawl', first.url(), middle.url(), ...LOOPBACK, '--fast']);
  expect(
    space
      .documents()
      .map((document) => document.url)
      .sort(),
  ).toEqual([middle.url(), last.url(), last.url('/more')]);
});

test('a worker dials only what its own --allow-net permits, and sends the headers of the command', async () => {
  const { url, space, succeed, workers } = await cluster(1, ['--allow-net', '127.0.0.2/32']);
  const allowed = await serveSite({ '/': page('a') }, { host: '127.0.0.2' });
  const refused = await serveSite({ '/': page('b') }, { host: '127.0.0.3' });
  const crawl = [
    'crawl',
    allowed.url(),
    refused.url(),
    ...LOOPBACK,
    '--fast',
    '--header',
    '127.0.0.2=X-Key: hush-hush',
  ];
  await succeed(crawl);
  expect(refused.connections).toBe(0);
  expect(space.drops()).toMatchObject([{ url: refused.url(), reason: 'blocked-address' }]);
  expect(allowed.requests.at(-1).headers['x-key']).toBe('hush-hush');
  expect(execFileSync('pg_dump', [url], { encoding: 'utf8' })).not.toContain('hush-hush');

  workers[0].child.kill('SIGTERM');
  await workers[0].ended;
  await startWorker(url);
  expect(await succeed(crawl)).toMatchObject({ exported: 2 });
});

test('a laptop corpus moves with its history, and every command works on it, with no worker where it needs none', async () => {
  const { url, space, succeed } = await cluster(0);
  const [site] = await linkedSites(1, 3);
  await space.crawl(site.url());
  const ask = async (...words) => JSON.parse((await space.spawn([...words, '--json'])).stdout);
  const before = [await ask('status'), await ask('why', site.url('/p1'))];

  const moved = await succeed(['export']);
  expect(moved).toMatchObject({ rewritten: false, notices: [expect.stringContaining('has moved')] });
  expect(readdirSync(space.corpus).filter((name) => name.startsWith('state'))).toEqual([]);
  expect([await succeed(['status']), await succeed(['why', site.url('/p1')])]).toEqual(before);
  for (const words of [['status'], ['recrawl', ...LOOPBACK]])
    expect(await space.spawn(words)).toMatchObject({ status: 2, stderr: expect.stringContaining('Give --database') });

  site.routes['/p2'] = page('edited');
  expect(await succeed(['check', ...LOOPBACK, '--fast'])).toMatchObject({ stale: 1, gone: 0, unreachable: 0 });
  await succeed(['forget', site.url('/p1')]);
  expect(space.changes().at(-1)).toMatchObject([{ op: 'delete', url: site.url('/p1') }]);
  await succeed(['compact']);

  const waiting = startCli(['recrawl', ...LOOPBACK, '--fast'], {
    cwd: space.folder,
    env: { CORPUSMILL_DATABASE_URL: url },
  });
  await eventually(() => expect(waiting.output.stderr).toContain('No worker is connected'));
  expect((await succeed(['status'])).queued).toBeGreaterThan(0);
  await startWorker(url);
  expect((await waiting.ended).status).toBe(0);
  expect(space.changes().at(-1)).toMatchObject([{ op: 'upsert', url: site.url('/p2') }]);

  const files = readdirSync(space.corpus, { recursive: true }).map((name) => join(space.corpus, name));
  for (const file of files.filter((path) => statSync(path).isFile()))
    expect(readFileSync(file).includes(PASSWORD)).toBe(false);

  const documents = space.documents();
  expect((await space.spawn(['export', '--unset', 'database'])).status).toBe(0);
  await space.recrawl({ staleDays: 0 });
  expect(space.documents()).toEqual(documents);
});

test('two corpora share a database and its worker, but two runs on one corpus exclude each other', async () => {
  const { url, space, succeed } = await cluster(0);
  const [sites, other, copy] = [await linkedSites(2, 1), workspace(), workspace()];
  const crawl = (site) => ['crawl', site.url(), ...LOOPBACK, '--fast', '--depth', '1'];
  const first = startCli([...crawl(sites[0]), '--database', url], { cwd: space.folder });
  await eventually(() => expect(first.output.stderr).toContain('No worker is connected'));
  expect(await space.spawn(['export', '--database', url])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining(`pid ${first.child.pid}`),
  });
  // As on a file system whose locks do not reach the other machines.
  rmSync(join(space.corpus, 'lock.db'));
  expect(await space.spawn(['export', '--database', url])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('in the database'),
  });

  await Promise.all([succeed(crawl(sites[1]), other), startWorker(url), first.ended]);
  for (const [n, corpus] of [space, other].entries())
    expect(corpus.documents().map((document) => document.url)).toEqual(['/', '/p0', '/copy'].map(sites[n].url));

  cpSync(space.corpus, copy.corpus, { recursive: true });
  expect(await copy.spawn(['export', '--database', url])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is a copy of'),
  });
  const elsewhere = await space.spawn(['export', '--database', await postgres.createDatabase()]);
  expect(elsewhere).toMatchObject({ status: 2, stderr: expect.stringContaining('does not hold the state') });
});

test('a database that refuses the password is one line without it, and leaves nothing on disk', async () => {
  const [url, space] = [(await postgres.createDatabase()).replace(PASSWORD, 'wrong-secret'), workspace()];
  for (const words of [['crawl', 'http://127.0.0.1:9/'], ['worker']]) {
    const { status, stderr } = await space.spawn([...words, '--database', url]);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^corpusmill: Cannot connect to the database: password .*\n$/),
    ]);
    expect(stderr).not.toContain('wrong-secret');
  }
  expect(readdirSync(space.folder)).toEqual([]);
});

test('a unit that keeps failing ends the run with its cause', async () => {
  const { url, space, succeed } = await cluster(1);
  await succeed(['ingest', space.write('notes/a.txt', 'Some words.'), '--until', 'crawl']);
  symlinkSync(join(space.folder, 'not-mounted'), join(space.corpus, 'extracted'));
  const { status, stderr } = await space.spawn(['extract', '--database', url]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/could not extract a raw segment: on .*(ENOENT|EEXIST)/)]);
});

test('workers run a plug-in only if they were given it, and follow the config file as one machine does', async () => {
  const { url, space, succeed, workers } = await cluster(1);
  const [sites, alone] = [await linkedSites(2, 7), workspace()];
  sites[0].routes['/p1'] = { headers: { 'content-type': 'application/x-cues' }, body: subtitles('film') };
  const moved = await serveSite({ '/': redirect(sites[0].url()) }, { host: '127.0.0.9' });
  const source = pluginOf({ formats: [FORMAT], filters: [filterOf('Odd')] });
  const config = {
    sites: [
      { url: moved.url(), depth: 3, exclude: '/p2' },
      { url: sites[1].url(), depth: 0, 'max-pages': 5 },
    ],
  };
  for (const { write } of [space, alone]) {
    write('acme.mjs', source);
    write('sites.json', JSON.stringify(config));
  }
  const crawl = ['crawl', '--config', 'sites.json', '--plugin', 'acme.mjs', '--fast', ...LOOPBACK];
  expect(await space.spawn([...crawl, '--database', url])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("No worker has this command's plug-ins"),
  });

  await startWorker(url, [...LOOPBACK, '--plugin', workspace().write('elsewhere.mjs', source)]);
  await succeed(crawl);
  await alone.spawn(crawl);
  expectSameCorpus(space, alone);
  expect(space.documents()).toContainEqual(
    expect.objectContaining({ extractor: 'subtitles', scores: expect.any(String) }),
  );
  expect(space.drops()).toContainEqual(expect.objectContaining({ url: sites[0].url('/p2'), reason: 'excluded' }));
  expect(workers[0].output.stderr).toContain('needs a --plugin that this worker lacks');
});

test("a site's max-pages holds in the cluster", async () => {
  const { space, succeed } = await cluster(1);
  const [site] = await linkedSites(1, 7);
  space.write('sites.json', JSON.stringify({ sites: [{ url: site.url('/p0'), 'max-pages': 3 }] }));
  for (const total of [3, 6]) {
    await succeed(['crawl', '--config', 'sites.json', '--fast', ...LOOPBACK]);
    expect(site.pages()).toHaveLength(total);
  }
});

test('a worker of another version refuses the jobs', async () => {
  const { url, space, succeed } = await cluster(0);
  const other = workspace();
  cpSync(join(ROOT, 'dist'), join(other.folder, 'dist'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(other.folder, 'node_modules'));
  other.write(
    'package.json',
    JSON.stringify({ ...JSON.parse(readFileSync(join(ROOT, 'package.json'))), version: '0.0.1' }),
  );
  const stranger = spawn(process.execPath, [join(other.folder, 'dist/cli/main.js'), 'worker', '--database', url]);
  onTestFinished(() => void stranger.kill('SIGKILL'));
  let said = '';
  stranger.stderr.on('data', (text) => {
    said += text;
  });
  await eventually(() => expect(said).toContain('Ready for jobs'));

  const ingest = ['ingest', space.write('notes/a.txt', 'Some words.'), '--min-length', '0'];
  expect(await space.spawn([...ingest, '--database', url])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('workers run corpusmill 0.0.1'),
  });
  expect(existsSync(join(space.corpus, 'extracted'))).toBe(false);
  await startWorker(url);
  expect(await succeed(ingest)).toMatchObject({ exported: 1 });
  expect(said).toContain('Refused a job');
});

test('a worker has the login of --cookies, and leaves actions alone', async () => {
  const { space, succeed } = await cluster(1);
  const site = await serveSite({ '/': page('home', ['/a', '/logout']), '/a': page('a') });
  const cookies = space.write('cookies.txt', '127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tann\n');
  await succeed(['crawl', site.url(), ...LOOPBACK, '--cookies', cookies]);
  expect(site.pages()).toEqual(['/', '/a']);
  expect(site.requests.at(-1).headers.cookie).toBe('user=ann');
  expect(space.drops()).toMatchObject([{ url: site.url('/logout'), reason: 'action' }]);
});

test('workers strip, count and cut as one machine does', async () => {
  const { space, succeed } = await cluster(2);
  const plea = 'Subscribe to our newsletter and never miss a tide.';
  const paths = Object.keys(articles(12)).slice(1);
  const pageOf = (path) => page(path, [], { text: `${prose(path)}</p><p>${plea}</p><p>${prose(`${path} 2`)}` });
  const site = await serveSite(Object.fromEntries(paths.map((path) => [path, pageOf(path)])));
  await succeed(['crawl', ...paths.map(site.url), ...LOOPBACK, '--rate', '100', '--strip-repeats', '--chunk', '64']);
  const alone = workspace();
  await alone.crawl(paths.map(site.url), { stripRepeats: true, chunk: 64 });
  expectSameCorpus(space, alone);
  expect(appliedChunks(space)).toEqual(byId(exportedChunks(alone)));
  expect([exportedChunks(space).length > 24, JSON.stringify(space.documents()).includes(plea)]).toEqual([true, false]);
});

test('rival captures, site files, references and benchmarks come out as on one machine', async () => {
  const { url: database, space, succeed } = await cluster(1);
  const alone = workspace();
  const url = (name) => `https://${name}.test/`;
  const both = async (words) => {
    await succeed(words);
    expect((await alone.cli(words)).status).toBe(0);
    expectSameCorpus(space, alone);
    return space.drops().map(({ reason }) => reason);
  };
  for (const { write } of [space, alone]) {
    write('in/1.warc', ['a', 'b', 'c', 'd'].map((name) => capture(url(name), name)).join(''));
    write('in/2.warc', capture(url('a'), 'newer', { date: '2025-01-01' }));
    write('in/3.warc', response(`${url('b')}robots.txt`, 'User-agent: GPTBot\nDisallow: /'));
    write('theirs.jsonl', jsonl([{ text: prose('c') }]));
    write('test.txt', prose('d', 24));
  }
  const ingest = ['ingest', 'in', '--purpose', 'train', '--against', 'theirs.jsonl', '--decontaminate', 'test.txt'];
  expect((await both(ingest)).sort()).toEqual(['contaminated', 'duplicate', 'opt-out', 'superseded']);
  for (const { folder } of [space, alone]) rmSync(join(folder, 'in/2.warc'));
  expect(await both(['ingest', 'in'])).not.toContain('superseded');
  expect(space.documents()).toMatchObject([{ text: prose('a') }]);
  expect(
    (await space.spawn(['ingest', space.write('none.jsonl', '{"a":1}'), '--database', database])).stderr,
  ).toContain('Nothing could be read');
});
