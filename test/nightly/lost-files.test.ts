import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import {
  applied,
  articles,
  CRAWL_ONLY,
  checksums,
  copyOf,
  FLAGS,
  filesWith,
  lastChanges,
  nights,
  timeless,
} from './support.ts';

async function crawled() {
  const site = await serveSite({ ...articles(3), '/c': redirect('/moved'), '/moved': page('/moved') }, { etags: true });
  const space = nights();
  expect((await space.cli(['crawl', site.url(), ...FLAGS])).status).toBe(0);
  const remove = (...names) => {
    for (const name of names) rmSync(join(space.corpus, name), { recursive: true });
  };
  return { site, space, remove };
}

test('without cache/ and the derived folders, why still knows the export and no false change is announced', async () => {
  const { site, space, remove } = await crawled();
  remove('cache', 'extracted', 'catalog.db');
  expect([await space.why(site.url('/a')), await space.why(site.url('/c'))]).toMatchObject([
    { exported: true },
    { exported: false },
  ]);
  site.routes['/a'] = { status: 410 };
  await space.recrawl({ staleDays: 0 });
  expect(lastChanges(space)).toEqual(['delete /a']);
});

test('change files that were cleared away are not numbered or announced again', async () => {
  const { site, space, remove } = await crawled();
  remove('changes');
  site.routes['/a'] = { status: 410 };
  const { changes } = await space.recrawl({ staleDays: 0 });
  expect(changes).toEqual({ file: join(space.corpus, 'changes/00002.jsonl'), upserts: 0, deletes: 1 });
});

test('a lost state.db is rebuilt with its schedule and validators', async () => {
  const { site, space, remove } = await crawled();
  remove('state.db');
  expect((await space.recrawl(CRAWL_ONLY)).crawl.requests).toBe(0);
  space.pass(31);
  site.requests.length = 0;
  expect(await space.recrawl()).toMatchObject({ crawl: { stored: 0, unchanged: 4 }, changes: { file: null } });
  expect(site.requests.filter(({ status }) => status === 304)).toHaveLength(4);
});

test('with neither state.db nor the page list, upkeep refuses, and later keeps what was not fetched again', async () => {
  const { site, space, remove } = await crawled();
  remove('state.db', 'raw/pages.jsonl.gz');
  const before = ['raw', 'export', 'changes'].map((name) => checksums(join(space.corpus, name)));
  for (const command of [space.compact, () => space.forget(site.url('/a')), space.check, space.compact]) {
    await expect(command()).rejects.toThrow('lost both state.db and raw/pages.jsonl.gz');
  }
  await expect(space.run('replay')).rejects.toThrow('pages.jsonl.gz');
  expect(['raw', 'export', 'changes'].map((name) => checksums(join(space.corpus, name)))).toEqual(before);

  Object.assign(site.routes, { '/a': page('edited'), '/b': { status: 500 } });
  await space.recrawl();
  expect((await space.compact()).removed_records).toBe(1);
  expect(filesWith(join(space.corpus, 'raw'), prose('/b'))).toHaveLength(1);
});

test('a backup of corpus.json, state.db, raw/ and changes/ goes on where the corpus stood', async () => {
  const { site, space } = await crawled();
  const restored = copyOf(space, ['corpus.json', 'state.db', 'raw', 'changes']);
  site.routes['/a'] = page('edited');
  await restored.recrawl({ staleDays: 0 });
  expect(lastChanges(restored)).toEqual(['upsert /a']);
  expect(applied(restored)).toEqual(timeless(restored.documents()));
});

test('a state.db from an older backup overwrites no later segment', async () => {
  const { site, space } = await crawled();
  const backup = copyOf(space, ['state.db']);
  site.routes['/a'] = page('second');
  await space.cli(['recrawl', '--stale-days', '0', ...FLAGS]);
  cpSync(backup.corpus, space.corpus, { recursive: true });
  site.routes['/a'] = page('third');
  await space.recrawl({ staleDays: 0 });
  const holders = ['/a', 'second', 'third'].flatMap((name) => filesWith(join(space.corpus, 'raw'), prose(name)));
  expect(holders).toEqual(['00001.warc.gz', '00002.warc.gz', '00003.warc.gz']);
  expect(lastChanges(space)).toEqual(['upsert /a']);
});
