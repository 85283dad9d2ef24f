import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { serveDemoSite } from '../scripts/demo-site.ts';
import { ROOT, workspace } from './support/corpus.ts';

test('the default seeds give the corpus that the key describes', async () => {
  const key = JSON.parse(readFileSync(join(ROOT, 'data/key.json')));
  const space = workspace();
  expect((await space.spawn(['crawl', '--seeds', join(ROOT, 'urls.txt')])).status).toBe(0);
  const dropped = (reason) =>
    Object.fromEntries(
      space
        .drops()
        .filter((drop) => drop.reason === reason)
        .map((drop) => [basename(drop.url), basename(drop.duplicate_of ?? '')]),
    );
  expect(dropped('duplicate')).toEqual(key.duplicates);
  expect(dropped('near-duplicate')).toEqual(key.nearDuplicates);
  expect(Object.keys(dropped('too-short')).sort()).toEqual(key.stubs.toSorted());
  expect([space.documents().length, space.drops().length]).toEqual([92, 28]);
});

const FATES = {
  robots: 1,
  redirect: 1,
  feed: 1,
  gone: 1,
  'too-short': 1,
  noindex: 1,
  duplicate: 1,
  'near-duplicate': 1,
};

test('with the server stopped, raw/ and corpus.json alone replay to the same bytes', async () => {
  const site = await serveDemoSite();
  const space = workspace();
  const result = await space.crawl(`${site.origin}/`, { format: 'jsonl,arrow,parquet' }).finally(site.close);
  expect(result).toMatchObject({ exported: 14, dropped: FATES });
  const files = () =>
    ['dropped.jsonl', ...readdirSync(join(space.corpus, 'export')).map((name) => `export/${name}`)].map((name) => [
      name,
      readFileSync(join(space.corpus, name), 'latin1'),
    ]);
  const before = files();
  for (const name of readdirSync(space.corpus))
    if (name !== 'raw' && name !== 'corpus.json') rmSync(join(space.corpus, name), { recursive: true });
  expect((await space.spawn(['extract'])).status).toBe(0);
  expect(files()).toEqual(before);
  expect(readdirSync(space.corpus)).not.toContain('state.db');
});

test('the recording of the demo site replays, to the same shards each time', async () => {
  const manifests = [];
  for (const space of [workspace(), workspace()]) {
    cpSync(join(ROOT, 'fixtures/recorded'), space.corpus, { recursive: true });
    expect(JSON.parse((await space.cli(['extract', '--json'])).stdout)).toMatchObject({ exported: 14, dropped: FATES });
    expect(space.documents().find(({ url }) => url.endsWith('/docs/gauge-files.html')).markdown).toContain('```');
    manifests.push(JSON.parse(readFileSync(join(space.corpus, 'export/manifest.json'))));
  }
  expect(manifests[0].files).toEqual(manifests[1].files);
});
