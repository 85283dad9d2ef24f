import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesWith } from '../nightly/support.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const urlsOf = (space) =>
  space
    .documents()
    .map(({ url }) => url)
    .sort();

async function ingested(count, options = {}) {
  const space = workspace();
  for (let at = 0; at < count; at++) space.write(`old/${at}.txt`, `${prose(at)} Secret${at}x.`);
  const at = (name) => join(space.folder, name);
  await space.ingest(at('old'), options);
  return { space, at };
}

test('a renamed folder gives its documents under their new paths, and a forgotten file stays forgotten', async () => {
  const { space, at } = await ingested(5);
  await space.cli(['forget', 'old/0.txt']);
  renameSync(at('old'), at('new'));
  space.write('new/0.txt', `${prose('edited')} Secret0x.`);
  rmSync(at('new/4.txt'));
  const { problems, notices } = await space.ingest(at('new'));
  expect(problems).toEqual([]);
  expect(notices.join()).toContain('has moved to');
  expect(urlsOf(space)).toEqual(['file:new/1.txt', 'file:new/2.txt', 'file:new/3.txt']);
  const changes = space.changes().at(-1);
  expect(changes.map(({ op, url }) => `${op} ${url}`).sort()).toEqual([
    ...[1, 2, 3, 4].map((name) => `delete file:old/${name}.txt`),
    ...[1, 2, 3].map((name) => `upsert file:new/${name}.txt`),
  ]);
  expect(filesWith(space.corpus, 'Secret0x')).toEqual([]);
  expect((await space.recrawl()).problems).toEqual([]);

  renameSync(at('new'), at('old'));
  await space.ingest(at('old'));
  expect(urlsOf(space)).toEqual(['file:old/1.txt', 'file:old/2.txt', 'file:old/3.txt']);
});

test.each(['old/0.txt', 'new/0.txt'])('forget %s erases a moved and edited file under both names', async (name) => {
  const { space, at } = await ingested(4);
  renameSync(at('old'), at('new'));
  space.write('new/0.txt', `${prose('edited')} Secret0x.`);
  await space.ingest(at('new'));
  await space.cli(['forget', name]);
  expect(filesWith(space.corpus, 'Secret0x')).toEqual([]);
  expect(urlsOf(space)).toHaveLength(3);
});

test('a forgotten file leaves a copy of its folder once that turns out to be a move', async () => {
  const { space, at } = await ingested(4);
  await space.cli(['forget', 'old/0.txt']);
  cpSync(at('old'), at('new'), { recursive: true });
  space.write('new/0.txt', `${prose('edited')} Secret0x.`);
  await space.ingest(at('new'));
  rmSync(at('old'), { recursive: true });
  expect((await space.ingest(at('new'))).notices.join()).toContain('run forget on it');
  expect(urlsOf(space)).toEqual(['file:new/1.txt', 'file:new/2.txt', 'file:new/3.txt']);
  await space.cli(['forget', 'new/0.txt']);
  expect(filesWith(space.corpus, 'Secret0x')).toEqual([]);
});

test('a folder that moves into another keeps its columns, and its rows their own URLs', async () => {
  const space = workspace();
  space.write('old/rows.jsonl', `${JSON.stringify({ url: 'https://example.com/a', body: prose('a') })}\n`);
  await space.ingest(join(space.folder, 'old'), { column: ['text=body'] });
  mkdirSync(join(space.folder, 'all'));
  renameSync(join(space.folder, 'old'), join(space.folder, 'all/old'));
  expect((await space.ingest(join(space.folder, 'all'))).problems).toEqual([]);
  expect(urlsOf(space)).toEqual(['https://example.com/a']);
});

test('a missing folder whose files are nowhere else keeps its documents', async () => {
  const { space, at } = await ingested(2);
  renameSync(at('old'), at('unmounted'));
  for (const name of [0, 1]) space.write(`other/${name}.txt`, prose(`other ${name}`, 200));
  await space.ingest(at('other'));
  expect(urlsOf(space)).toEqual(['file:old/0.txt', 'file:old/1.txt', 'file:other/0.txt', 'file:other/1.txt']);
});

test('a move that would lose a mass of files needs --allow-mass-delete', async () => {
  const { space, at } = await ingested(50);
  renameSync(at('old'), at('new'));
  for (let name = 0; name < 20; name++) rmSync(at(`new/${name}.txt`));
  expect((await space.ingest(at('new'))).problems.join()).toContain('--allow-mass-delete');
  expect(urlsOf(space)).toHaveLength(50);
  await space.ingest(at('new'), { allowMassDelete: true });
  expect(urlsOf(space).map((url) => url.split('/')[0])).toEqual(Array(30).fill('file:new'));
});
