import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { checksums, letters, nights } from '../nightly/support.ts';
import { prose } from '../support/text.ts';
import { FORMAT, pluginOf, subtitles } from './support.ts';

const judging = (body) => pluginOf({ filters: [`{ name: 'fussy', async judge(document) { ${body} } }`] });

async function notes(count) {
  const space = nights();
  for (let at = 0; at < count; at++) space.write(`notes/${letters(at)}.txt`, prose(at));
  await space.ingest(join(space.folder, 'notes'), { format: 'jsonl' });
  const published = () => ['export', 'changes'].map((name) => checksums(join(space.corpus, name)));
  return { space, published };
}

test.each([
  ['throw new Error("no model")', 'it failed: no model'],
  ['throw "a string"', 'it failed: a string'],
  ['return { dropped: "yes" }', expect.stringContaining('Unrecognized key: "dropped"')],
  ['return true', expect.stringContaining('expected object')],
  ['return { scores: { p: NaN } }', expect.stringContaining('at scores.p')],
  ['document.text = ""', expect.stringContaining('read only')],
])('a filter that fails on one document costs that document: %s', async (body, cause) => {
  const { space } = await notes(3);
  const plugin = space.write('p.mjs', judging(`if (document.url.endsWith('b.txt')) { ${body} }`));
  const { exported, notices } = await space.run('replay', { plugin });
  const [{ url, reason, detail }] = space.drops();
  expect([exported, url, reason, detail.replace('fussy: ', '')]).toEqual([2, 'file:notes/b.txt', 'filtered', cause]);
  expect(notices).toEqual([expect.stringMatching(/^The filter fussy of the plug-in acme failed on 1 of 3 documents/)]);
});

test('a format that fails on a file costs that file, and its message is masked', async () => {
  const space = nights();
  space.write('films/good.cues', subtitles('good'));
  space.write('films/bad.cues', 'ann@tern.org wrote');
  await space.ingest(join(space.folder, 'films'), {
    plugin: space.write('p.mjs', pluginOf({ formats: [FORMAT] })),
    maskPii: true,
  });
  expect(space.urls()).toEqual(['file:films/good.cues']);
  expect(space.drops()).toMatchObject([
    { reason: 'unreadable', detail: 'the format subtitles failed: no cue in EMAIL_REDACTED wrote' },
  ]);
});

test('a filter that fails on most stops the run before the export changes, and is not needed afterwards', async () => {
  const { space, published } = await notes(5);
  const before = published();
  space.write('p.mjs', judging('if (!/[ab].txt/.test(document.url)) throw new Error("no model")'));
  const { status, stderr } = await space.cli(['export', '--plugin', 'p.mjs']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/failed on 3 of 5 documents.*no model.*--unset plugin/)]);
  expect(published()).toEqual(before);
  expect(await space.run('replay')).toMatchObject({ exported: 5, changes: { file: null } });
});

test('a format that fails on most of its own files stops the run, unless they are excluded', async () => {
  const { space, published } = await notes(10);
  const before = published();
  for (const name of ['bad-1', 'bad-2']) space.write(`notes/${name}.cues`, 'no subtitles');
  space.write('notes/good.cues', subtitles('good'));
  const plugin = space.write('p.mjs', pluginOf({ formats: [FORMAT] }));
  await expect(space.recrawl({ plugin })).rejects.toThrow('The format subtitles of the plug-in acme failed on 2 of 3');
  expect(published()).toEqual(before);
  expect((await space.recrawl({ plugin, exclude: 'bad-*' })).exported).toBe(11);
});

test("a filter whose service is down for one night stops that night, and the next judges the night's pages again", async () => {
  const { space, published } = await notes(50);
  const outage = join(space.folder, 'outage');
  const source = `import { existsSync } from 'node:fs'; ${judging(`const isBad = document.url.endsWith('/z.txt'); if (existsSync(${JSON.stringify(outage)}) ? document.text.startsWith('Edited') || isBad : isBad) throw new Error('down')`)}`;
  const plugin = space.write('p.mjs', source);
  await space.run('replay', { plugin });
  const before = published();
  for (let at = 0; at < 20; at++) space.write(`notes/${letters(at)}.txt`, `Edited. ${prose(`edited ${at}`)}`);
  space.write('outage', '');
  for (const _ of ['night', 'retry']) await expect(space.recrawl({ plugin })).rejects.toThrow('20 of 20 new documents');
  expect((await space.cli(['compact', '--plugin', plugin])).status).toBe(1);
  expect(published()).toEqual(before);
  rmSync(outage);
  expect(await space.recrawl({ plugin })).toMatchObject({ exported: 49, changes: { upserts: 20, deletes: 0 } });
});

const impatient = (root, files, signal) => new ThreadExecutor(root, files, signal, { seconds: 0.5, heapMiB: 1024 });

test('a filter that hangs on one document costs that document', async () => {
  const { space } = await notes(3);
  const plugin = space.write('p.mjs', judging("while (document.url.endsWith('b.txt'));"));
  await space.run('replay', { plugin }, { executor: impatient });
  expect(space.drops()).toMatchObject([
    { url: 'file:notes/b.txt', detail: expect.stringContaining('fussy: filtering took over') },
  ]);
});

test('a filter that never answers is found out after a few documents', async () => {
  const { space, published } = await notes(200);
  const before = published();
  const plugin = space.write('p.mjs', judging('await new Promise(() => {});'));
  await expect(space.run('replay', { plugin }, { executor: impatient })).rejects.toThrow('fails on most documents');
  expect(published()).toEqual(before);
});

test('a plug-in that ends its thread ends the run, and is named', async () => {
  const { space, published } = await notes(3);
  const before = published();
  const plugin = space.write(
    'p.mjs',
    judging("setTimeout(() => { throw new Error('late'); }); await new Promise(() => {});"),
  );
  await expect(space.run('replay', { plugin }, { executor: impatient })).rejects.toThrow(/late.*p\.mjs/);
  expect(published()).toEqual(before);
});

test('a plug-in that is to stay is still needed after a run that dropped another and failed', async () => {
  const { space } = await notes(3);
  const named = (name, body) => space.write(`${name}.mjs`, judging(body).replace('acme', name).replace('fussy', name));
  const [stays, leaves, breaks] = [named('stays', ''), named('leaves', ''), named('breaks', 'throw 1')];
  await space.run('replay', { plugin: [stays, leaves] });
  await expect(space.run('replay', { plugin: [stays, breaks] }, { unset: ['plugin'] })).rejects.toThrow('3 of 3');
  await expect(space.run('replay')).rejects.toThrow('needs the plug-in stays');
});
