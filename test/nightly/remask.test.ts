import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCached } from '../../pipeline/corpus/files/cache.ts';
import { keepArchived } from '../../pipeline/read/archive.ts';
import { readJsonl, workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { filesWith } from './support.ts';

const row = (name, version) => ({
  url: `https://mill.example/${name}`,
  title: name === 'plain' ? 'Plain' : `Ask ${name}@private.example`,
  text: name === 'plain' ? prose(name) : `${prose(name)}\n\nWrite to ${name}${version}@private.example.`,
  owner: name === 'plain' ? 'nobody' : 'owner@private.example',
});

/** Three nights: a page changes, and another leaves. */
async function withHistory() {
  const space = workspace();
  const night = (rows, options) =>
    space.ingest(space.write('rows.jsonl', rows.map((own) => JSON.stringify(own)).join('\n')), options);
  await night([row('plain'), row('ada', 1), row('bo', 1), row('cy', 1)], { chunk: 64 });
  await night([row('plain'), row('ada', 2), row('bo', 1), row('cy', 1)]);
  await night([row('plain'), row('ada', 2), row('bo', 1)]);
  return space;
}

/** The files outside raw/ that hold an address. */
function holders({ corpus }) {
  return filesWith(corpus, '@private').filter((name) => !name.startsWith('raw'));
}

async function expectSound(space) {
  for (const folder of ['', 'chunks']) {
    const linesIn = (top) =>
      readdirSync(join(space.corpus, top, folder))
        .filter((name) => name.endsWith('.jsonl'))
        .flatMap((name) => readJsonl(join(space.corpus, top, folder, name)));
    const index = new Map();
    for (const { op, ...item } of linesIn('changes')) {
      if (op === 'delete') index.delete(item.id);
      else index.set(item.id, item);
    }
    expect(index).toEqual(new Map(linesIn('export').map((item) => [item.id, item])));
  }
  expect(await space.cli(['verify'])).toMatchObject({ status: 0 });
}

test('a new mask reaches every file outside raw/, and the change files still give the export', async () => {
  const space = await withHistory();
  const shelf = { folder: join(space.corpus, 'archive'), scope: 'default' };
  for (const { url, text } of [row('plain'), row('ada', 1)]) {
    const page = { url, requested_url: url, title: null, markdown: text, metadata: {} };
    await keepArchived(shelf, { recipe: '', fetched_at: 0, page });
  }
  const before = space.changes();
  expect(holders(space)).toEqual(expect.arrayContaining(['changes/00001.jsonl', 'changes/chunks/00001.jsonl']));

  await space.run('replay', { mask: 'email' });
  expect(holders(space)).toEqual([]);
  await expectSound(space);
  const ids = (files) => files.map((changes) => changes.map(({ id }) => id));
  expect(ids(space.changes().slice(0, 3))).toEqual(ids(before));
  expect(space.changes()[3]).toHaveLength(2);
  expect(readdirSync(join(shelf.folder, 'default'))).toHaveLength(1);

  rmSync(join(space.corpus, 'cache'), { recursive: true });
  expect(await space.run('replay')).toMatchObject({ changes: { file: null }, chunks: { file: null }, notices: [] });
});

test('a mask that is lifted and given again reaches what was written between', async () => {
  const space = await withHistory();
  await space.run('replay', { maskPii: true });
  await space.run('replay', {}, { unset: ['mask-pii', 'chunk'] });
  expect(holders(space)).toContain('changes/00005.jsonl');
  await space.run('replay', { maskPii: true });
  expect(holders(space)).toEqual([]);
});

test.each([[['00001.jsonl', '00002.jsonl', 'chunks/00001.jsonl', 'chunks/00002.jsonl']], [['00002.jsonl']]])(
  'the next run finishes what a kill left unmasked: %j',
  async (unreached) => {
    const space = await withHistory();
    const [changes, saved] = [join(space.corpus, 'changes'), join(space.folder, 'saved')];
    cpSync(changes, saved, { recursive: true });
    await space.run('replay', { mask: 'email' });
    for (const name of unreached) cpSync(join(saved, name), join(changes, name));
    for (const name of ['masked', 'checkpoint']) rmSync(join(space.corpus, 'cache', name));
    await expectSound(space);

    expect(await space.run('replay')).toMatchObject({ changes: { file: null }, notices: [] });
    expect(holders(space)).toEqual([]);
    await expectSound(space);
  },
);

test('of what OCR has read, the pages that hold an address go, also on later nights', async () => {
  const space = await withHistory();
  await space.run('replay', { mask: 'email' });
  const pages = ['ada@private.example', 'nothing'].map((word) => [join(space.corpus, 'cache/ocr', word), word]);
  for (const [path, word] of pages) await writeCached(path, `<span title='bbox 1 2 3 4'>${word}</span>`);
  await space.run('replay');
  expect(pages.map(([path]) => existsSync(path))).toEqual([false, true]);
});
