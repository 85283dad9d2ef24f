import { appendFileSync, copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { AppendableFile } from '../../pipeline/corpus/files/appendable.ts';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import {
  isListIntact,
  listCursor,
  readListSince,
  readPageList,
  readProposal,
} from '../../pipeline/corpus/records/page-list.ts';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { proposePageList, publishPageList } from '../../pipeline/crawl/store/publish-page-list.ts';
import { folded, readJsonl, workspace } from '../support/corpus.ts';
import { collected, expectListToFollow, pageAt, sitesOf } from '../support/page-list.ts';
import { replacePages } from '../support/rows.ts';

async function emptyState() {
  const space = workspace();
  const layout = layoutOf(space.corpus);
  mkdirSync(layout.raw, { recursive: true });
  const state = await openSqliteState(layout.state, 'write');
  onTestFinished(() => state.close());
  return { space, layout, state };
}

/** A published list of 100 pages. */
async function published() {
  const { space, layout, state } = await emptyState();
  const publish = () => publishPageList(layout, state, sitesOf(2));
  const change = (number, run) => state.put('pages', [pageAt(number, { run })]);
  await state.put(
    'pages',
    Array.from({ length: 100 }, (_, number) => pageAt(number)),
  );
  await publish();
  const since = async (cursor) => {
    const { isWhole, lines } = readListSince(layout, cursor);
    return { isWhole, lines: await collected(lines) };
  };
  return { space, layout, state, publish, change, since };
}

test('whatever happens to the state, the list and the proposal say what a whole write does', async () => {
  const { layout, state } = await emptyState();
  await expectListToFollow(layout, state);
});

test('a change that no line shows leaves the file alone', async () => {
  const { layout, state, publish } = await published();
  const before = statSync(layout.pages);
  await state.put('pages', [pageAt(1, { queued: 5, etag: 'new' })]);
  await publish();
  expect(statSync(layout.pages)).toMatchObject({ ino: before.ino, ctimeMs: before.ctimeMs });
});

test('changes and deletes are appended, until they pass a quarter of the list', async () => {
  const { layout, state, publish, change, since } = await published();
  const cursor = listCursor(layout);
  await change(1, 7);
  await state.db.deleteFrom('pages').where('url', '=', pageAt(2).url).execute();
  await proposePageList(layout, state, sitesOf(2));
  await publish();
  const lines = [expect.objectContaining({ url: pageAt(1).url, run: 7 }), { url: pageAt(2).url, removed: true }];
  expect(await since(cursor)).toEqual({ isWhole: false, lines });
  expect(await collected(readProposal(layout))).toEqual(lines);
  expect(await since(listCursor(layout))).toEqual({ isWhole: false, lines: [] });
  expect(await since(null)).toEqual({ isWhole: true, lines: readJsonl(layout.pages) });

  for (let number = 10; number < 34; number++) await change(number, 8);
  await publish();
  expect([(await since(cursor)).isWhole, readJsonl(layout.pages).length]).toEqual([true, 99]);
});

test('a list from a backup continues no later cursor, and is written whole', async () => {
  const { space, layout, state, publish, change, since } = await published();
  const backup = join(space.folder, 'backup');
  copyFileSync(layout.pages, backup);
  await state.db.deleteFrom('pages').where('url', '=', pageAt(2).url).execute();
  await change(1, 7);
  await publish();
  const [cursor, pages] = [listCursor(layout), space.pages()];
  copyFileSync(backup, layout.pages);
  await new AppendableFile(layout.pages, 'r+').append(async (output) => {
    for (const { url } of pages) output.line(JSON.stringify({ url, removed: true }));
  });
  expect((await since(cursor)).isWhole).toBe(true);

  copyFileSync(backup, layout.pages);
  await proposePageList(layout, state, sitesOf(2));
  expect(folded(await collected(readPageList(layout, { proposed: true })))).toEqual(pages);
  await publish();
  expect(folded(readJsonl(layout.pages))).toEqual(pages);
  rmSync(layout.pages);
  expect(() => listCursor(layout)).toThrow('is missing');
  await publish();
  expect(space.pages()).toEqual(pages);
});

test('an append that is cut off at any byte does not count, and is made again', async () => {
  const { space, layout, publish, change, since } = await published();
  await change(1, 7);
  await publish();
  const [before, cursor, pages] = [readFileSync(layout.pages), listCursor(layout), space.pages()];
  await new AppendableFile(layout.pages, 'r+').append(async (output) => {
    for (const page of pages.slice(0, 9)) output.line(JSON.stringify({ ...page, run: 9 }));
  });
  const appended = readFileSync(layout.pages).subarray(before.length);
  writeFileSync(layout.pages, before);
  for (const byte of appended) {
    appendFileSync(layout.pages, Buffer.of(byte));
    expect([isListIntact(layout), listCursor(layout)]).toEqual([true, cursor]);
  }
  expect(folded(await collected(readPageList(layout)))).toEqual(pages);
  await change(3, 8);
  await publish();
  expect(await since(cursor)).toMatchObject({ isWhole: false, lines: [{ run: 8 }] });
  expect([isListIntact(layout), readJsonl(layout.pages).length]).toEqual([true, 102]);
});

test('a first append that fails leaves a list that any tool reads', async () => {
  const { space, layout } = await published();
  const [cursor, pages] = [listCursor(layout), space.pages()];
  const failing = new AppendableFile(layout.pages, 'r+').append(async (output) => {
    output.line('{"url":');
    output.flush();
    throw new Error('no space left');
  });
  await expect(failing).rejects.toThrow('no space left');
  expect([isListIntact(layout), listCursor(layout), space.pages()]).toEqual([true, cursor, pages]);
});

test.each([0, 2])('a list with %i appends is damaged by any cut and any flipped byte', async (appends) => {
  const { layout, publish, change } = await published();
  for (let run = 0; run < appends; run++) await change(run, 7).then(publish);
  const whole = readFileSync(layout.pages);
  const unnoticed = [...whole.keys()].filter((at) =>
    [whole.subarray(0, at), whole.map((byte, place) => (place === at ? byte ^ 1 : byte))].some((damaged) => {
      writeFileSync(layout.pages, damaged);
      return isListIntact(layout);
    }),
  );
  expect(unnoticed).toEqual([]);
  writeFileSync(layout.pages, whole.subarray(0, whole.length >> 1));
  await expect(collected(readPageList(layout))).rejects.toThrow('pages.jsonl.gz');
});

test('the lists of formats 1 and 2 are read', async () => {
  const { space, layout, since } = await published();
  const pages = space.pages().slice(0, 1);
  for (const write of [
    () => writeFileSync(layout.pages, gzipSync(JSON.stringify(pages[0]))),
    () => replacePages(space, pages),
  ]) {
    const cursor = listCursor(layout);
    await write();
    expect(await since(cursor)).toEqual({ isWhole: true, lines: pages });
    expect(await collected(readPageList(layout))).toEqual(pages);
  }
});
