import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveSite } from '../support/site.ts';
import { page, prose, titleOf } from '../support/text.ts';
import {
  ALL,
  applied,
  articles,
  checksums,
  copyOf,
  DAMAGE,
  expectEqualToReplay,
  expectWholeExport,
  filesIn,
  NO_CHANGES,
  nights,
  published,
  timeless,
} from './support.ts';

/** A corpus of two nights, with a copy, a near copy and a dead link in it. */
async function crawled() {
  const near = page('/f', [], { text: `${prose('/a')} One more.`, title: titleOf('/a') });
  const site = await serveSite(
    { ...articles(25), '/e': page('/d'), '/f': near, '/g': { status: 404 } },
    { etags: true },
  );
  const space = nights();
  await space.crawl(site.url(), { format: ['jsonl', 'arrow'] });
  site.routes['/b'] = page('edited');
  await space.recrawl(ALL);
  return { site, space, at: (name) => join(space.corpus, name) };
}

async function verified(space) {
  const { status, stdout } = await space.cli(['verify', '--json']);
  const { damaged } = JSON.parse(stdout);
  expect(status).toBe(Number(damaged.length > 0));
  return damaged.map(({ path }) => path.replace(/^.*?corpus\//, ''));
}

test.each(Object.keys(DAMAGE))('any derived file that is %s is found by verify, and built again', async (kind) => {
  const { space, at } = await crawled();
  const before = checksums(at('export'));
  const derived = filesIn(space.corpus).filter((name) => /^(extracted|cache|export)\/|^(dropped|report)/.test(name));
  expect(derived.length).toBeGreaterThan(15);
  for (const name of derived) {
    DAMAGE[kind](at(name));
    expect(await verified(space)).toEqual([name]);
    expect(await space.run('replay'), name).toMatchObject({ changes: NO_CHANGES, problems: [] });
    expect(checksums(at('export')), name).toEqual(before);
    expect(await verified(space), name).toEqual([]);
  }
});

test('a run finds damage by itself, in many files at once, and names them', async () => {
  const { site, space, at } = await crawled();
  for (const name of filesIn(space.corpus).filter((name) => /^(extracted|cache)\/|^export\/doc/.test(name)))
    DAMAGE['cut in half'](at(name));
  site.routes['/c'] = page('edited too');
  const { changes, notices } = await space.recrawl(ALL);
  expect([changes.upserts, changes.deletes, notices[0]]).toEqual([
    1,
    0,
    expect.stringMatching(/extracted.*built again/),
  ]);
  expectWholeExport(space);
  await expectEqualToReplay(space);
});

test.each([['deleted', rmSync], ...Object.entries(DAMAGE)])(
  'the pages of a raw segment that is %s stay, and are fetched again without validators',
  async (_, damage) => {
    const { site, space, at } = await crawled();
    const before = timeless(space.documents());
    damage(at('raw/00001.warc.gz'));
    expect(await verified(space)).toEqual(['raw/00001.warc.gz']);

    const { notices, changes } = await space.run('replay');
    expect([notices, changes]).toEqual([[expect.stringMatching(/00001.warc.gz .* records of \d+ page/)], NO_CHANGES]);
    await expectEqualToReplay(space);
    site.requests.length = 0;
    expect(await space.recrawl()).toMatchObject({ changes: NO_CHANGES, problems: [] });
    expect(site.pages().filter((path) => path !== '/g')).toHaveLength(Number(/records of (\d+)/.exec(notices[0])[1]));
    expect(site.requests.filter(({ headers }) => headers['if-none-match'])).toEqual([]);
    expect(timeless(space.documents())).toEqual(before);
    expect(await verified(space)).toEqual([]);
    await space.compact();
    expect(timeless(space.documents())).toEqual(before);
    await expectEqualToReplay(space);
  },
);

test('a lost raw segment costs no document even while the site is down', async () => {
  const { site, space, at } = await crawled();
  const [before, routes] = [timeless(space.documents()), site.routes];
  rmSync(at('raw/00001.warc.gz'));
  site.routes = { '*': { status: 500 }, '/robots.txt': '' };
  expect((await space.recrawl()).changes).toEqual(NO_CHANGES);
  site.routes = routes;
  space.pass(31);
  expect(await space.recrawl()).toMatchObject({ changes: NO_CHANGES, problems: [], dropped: { duplicate: 1 } });
  expect(timeless(space.documents())).toEqual(before);
});

test('the files and rows of a lost raw segment are ingested again', async () => {
  const space = nights();
  space.write('notes/a.txt', prose('a'));
  space.write('notes/rows.jsonl', `${JSON.stringify({ url: 'https://rows.example/b', text: prose('b') })}\n`);
  await space.ingest(join(space.folder, 'notes'));
  rmSync(join(space.corpus, 'raw/00001.warc.gz'));
  expect(await space.recrawl()).toMatchObject({ crawl: { stored: 2 }, exported: 2, changes: NO_CHANGES });
});

test('with neither raw/ nor the export to take the text from, nothing is deleted, and the remedy is named', async () => {
  const { space, at } = await crawled();
  const before = checksums(at('changes'));
  for (const name of ['raw/00001.warc.gz', 'export']) rmSync(at(name), { recursive: true });
  await space.run('replay').catch((error) => expect(error.message).toContain('corpusmill recrawl'));
  expect(checksums(at('changes'))).toEqual(before);
  expect((await space.recrawl()).changes.deletes).toBe(0);
  expect(applied(space)).toEqual(timeless(space.documents()));
});

test.each(Object.keys(DAMAGE))('what a change file that is %s has lost is announced again', async (kind) => {
  const { space, at } = await crawled();
  DAMAGE[kind](at('changes/00001.jsonl'));
  expect(await verified(space)).toEqual(['changes/00001.jsonl']);
  const { changes, notices } = await space.recrawl();
  expect([changes.deletes, notices]).toEqual([0, [expect.stringContaining('00001.jsonl is cut short')]]);
  expect(applied(space)).toEqual(timeless(space.documents()));
  expect(await verified(space)).toEqual([]);
});

test.each([
  ['state.db', (path) => writeFileSync(path, prose('no database', 2000))],
  ['lock.db', (path) => writeFileSync(path, prose('no database', 2000))],
  ...Object.values(DAMAGE).map((damage) => ['raw/pages.jsonl.gz', damage]),
  ['state.db', DAMAGE.empty],
  ['state.db', DAMAGE['cut in half']],
])('a broken %s is named and mended, and the pages keep their validators', async (name, damage) => {
  const { space, at } = await crawled();
  const before = published(space);
  damage(at(name));
  expect(await space.recrawl(ALL)).toMatchObject({
    crawl: { stored: 0, unchanged: 25 },
    notices: [expect.stringContaining(name)],
    problems: [],
  });
  expect(published(space)).toEqual(before);
  expect(await verified(space)).toEqual([]);
});

test('verify passes a sound corpus and its backup, changes nothing, and prints each damaged file with its remedy', async () => {
  const { space, at } = await crawled();
  const before = checksums(space.corpus);
  expect(await verified(space)).toEqual([]);
  expect(checksums(space.corpus)).toEqual(before);
  expect(await verified(copyOf(space, ['corpus.json', 'state.db', 'raw', 'changes']))).toEqual([]);
  DAMAGE.overwritten(at('export/documents-00000.arrow'));
  const { status, stdout, stderr } = await space.cli(['verify']);
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/documents-00000.arrow .*corpusmill export/s)]);
});

test("the user's own files in export/ stay, and forget warns of them", async () => {
  const { site, space, at } = await crawled();
  space.write('corpus/export/.git/HEAD', 'ref: refs/heads/main\n');
  space.write('corpus/export/LICENSE', 'Mine.\n');
  site.routes['/c'] = page('edited too');
  expect((await space.recrawl({ ...ALL, format: 'jsonl' })).rewritten).toBe(true);
  expect((await space.forget(site.url('/c'))).notices).toEqual([
    expect.stringMatching(/may still hold.*\.git, LICENSE/),
  ]);
  expect(filesIn(at('export'))).toEqual([
    '.git/HEAD',
    'LICENSE',
    'README.md',
    'documents-00000.jsonl',
    'manifest.json',
  ]);
  expect(readFileSync(at('export/LICENSE'), 'utf8')).toBe('Mine.\n');
  expect(await verified(space)).toEqual([]);
});
