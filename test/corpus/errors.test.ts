import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import {
  codeOf,
  damagedFile,
  errorAsText,
  errorInText,
  isDamage,
  isReadOnly,
  writeFailure,
} from '../../pipeline/corpus/errors.ts';
import { blankPage } from '../../pipeline/crawl/state/lifecycle.ts';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { status } from '../../pipeline/upkeep/inspect.ts';
import { verify } from '../../pipeline/upkeep/verify.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}

test('the words of a message decide nothing', () => {
  for (const message of ['ENOSPC', 'disk I/O error', 'EROFS readonly', 'a malformed URL', 'the parcel is damaged']) {
    const error = new Error(message);
    expect([writeFailure(error), isDamage(error), isReadOnly(error)]).toEqual([null, false, false]);
  }
});

test("SQLite's errors are told by their codes, also as the cause of another", () => {
  const database = new DatabaseSync(':memory:');
  database.exec('create table t (a); pragma max_page_count = 2');
  const full = thrownBy(() => database.exec('insert into t values (zeroblob(100000))'));
  database.close();
  expect(writeFailure(new Error('Cannot go on', { cause: full }))).toBe('there is no space left');
});

test('an error keeps its code on the way from a thread', async () => {
  const space = workspace();
  space.write('corpus/extracted/part.facts', 'no facts');
  for (const extension of ['jsonl.gz', 'members']) space.write(`corpus/extracted/part.${extension}`, '');
  const executor = new ThreadExecutor(space.corpus, {}, new AbortController().signal);
  const failureOf = (name) => executor.run('learn', [[name, []]]).catch((error) => error);
  const [damaged, missing] = [await failureOf('part'), await failureOf('absent')];
  await executor.close();
  expect([damaged instanceof Error, isDamage(damaged), missing.code]).toEqual([true, true, 'ENOENT']);
});

test("and as text, while a queue's own text stays a message", () => {
  const error = errorInText(errorAsText(damagedFile('a "file"'), 'on b, '), 'Failed: ');
  expect([error.message, isDamage(error)]).toEqual(['Failed: on b, a "file" is damaged', true]);
  const own = errorInText('job stalled', 'Failed: ');
  expect([own.message, codeOf(own)]).toEqual(['Failed: job stalled', undefined]);
});

test('damage that a query meets after its first row is damage', async () => {
  const path = join(workspace().folder, 'state.db');
  const writer = await openSqliteState(path, 'write');
  const pages = Array.from({ length: 2000 }, (_, at) => blankPage(`https://a.example/${at}`, 'a.example', 'seed'));
  await writer.put('pages', pages);
  await writer.close();
  const bytes = readFileSync(path);
  const start = 4096 * Math.floor(bytes.length / 2 / 4096);
  writeFileSync(path, bytes.fill(7, start, start + 10 * 4096));
  const state = await openSqliteState(path, 'read');
  const query = state.db.selectFrom('pages').selectAll();
  const stream = async () => {
    for await (const _ of query.stream());
  };
  const errors = [await query.execute().catch((error) => error), await stream().catch((error) => error)];
  await state.close();
  expect(errors.map(isDamage)).toEqual([true, true]);
});

test('a state whose format number is damaged, for which SQLite has no code of its own, is no database', async () => {
  const space = workspace();
  await space.ingest(space.write('note.txt', prose('note')));
  const path = join(space.folder, 'copy', 'state.db');
  cpSync(space.corpus, join(space.folder, 'copy'), { recursive: true });
  writeFileSync(path, readFileSync(path).fill(9, 47, 48));
  expect((await verify(join(space.folder, 'copy'))).damaged).toMatchObject([{ path }]);
  expect((await status(join(space.folder, 'copy'))).pages.fetched).toBe(1);
});
