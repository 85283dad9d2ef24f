import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../pipeline/corpus/version.ts';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { ROOT } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { checksums, nights } from './support.ts';

const url = (path) => `http://stored.test${path}`;

function formatOne() {
  const space = nights();
  cpSync(join(ROOT, 'fixtures/stored-format-1'), space.folder, { recursive: true });
  return { ...space, state: join(space.corpus, 'state.db'), config: join(space.corpus, 'corpus.json') };
}

function query(path, sql) {
  const database = new DatabaseSync(path);
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

const COLUMNS = `select m.name as owner, c.name, c.type from sqlite_master m, pragma_table_info(m.name) c
  union all select m.name, c.name, c.seqno from sqlite_master m, pragma_index_info(m.name) c order by 1, 2`;
const migrate = async (path) => (await openSqliteState(path, 'write')).close();

test('a migrated state has the tables and indexes of a new one, and columns in place of the sentinels', async () => {
  const { state, folder } = formatOne();
  query(state, `update pages set queued = 0, expanded = 1073741824 where url = '${url('/same')}'`);
  const before = query(state, 'select url, lane as host_queue, status, record, etag from pages');
  for (const path of [state, state, join(folder, 'new.db')]) await migrate(path);
  expect(query(state, COLUMNS)).toEqual(query(join(folder, 'new.db'), COLUMNS));
  expect(query(state, 'select url, host_queue, status, record, etag from pages')).toEqual(before);
  expect(query(state, 'select url, links_depth from pages where priority = 0')).toEqual([
    { url: url('/same'), links_depth: 1 },
  ]);
  // Format 2 finds links that format 1 passed over, so every page's are read again.
  expect(query(state, 'select distinct links_stale from pages where links_depth is not null')).toEqual([
    { links_stale: 1 },
  ]);
});

test('a page that has shrunk under an earlier release is due, and a seed that it followed on a 302 is on a detour', async () => {
  const { state } = formatOne();
  const last = (path) => `number = (select max(number) from attempts where url = '${url(path)}')`;
  query(state, `update attempts set bytes = 90 where ${last('/edited')}`);
  query(state, `update attempts set status = 302 where ${last('/')}`);
  query(
    state,
    `update pages set status = 'rejected', record = null, target = 'http://other.test/' where url = '${url('/')}'`,
  );
  await migrate(state);
  expect(query(state, 'select url from pages where changed = 1')).toEqual([{ url: url('/edited') }]);
  expect(query(state, 'select url from pages where detour = 1')).toEqual([{ url: url('/') }]);
});

test.each([1, 4, 8, 11])('a kill after statement %i of the migration leaves the state as it was', async (count) => {
  const { state } = formatOne();
  const before = [COLUMNS, 'select * from pages', 'select * from meta'].map((sql) => query(state, sql));
  const program = `
    import { SqliteQueryCompiler } from 'kysely';
    import { openSqliteState } from './pipeline/crawl/state/sqlite.ts';
    const { compileQuery } = SqliteQueryCompiler.prototype;
    let left = ${count};
    SqliteQueryCompiler.prototype.compileQuery = function (...args) {
      const compiled = compileQuery.apply(this, args);
      if (/^(drop|alter|update|create)/.test(compiled.sql) && left-- === 0) process.kill(process.pid, 'SIGKILL');
      return compiled;
    };
    await openSqliteState(process.argv[1], 'write');`;
  const args = ['--import=tsx', '--input-type=module', '-e', program, state];
  expect(spawnSync(process.execPath, args, { cwd: ROOT }).signal).toBe('SIGKILL');
  expect([COLUMNS, 'select * from pages', 'select * from meta'].map((sql) => query(state, sql))).toEqual(before);
  await migrate(state);
  expect(query(state, "select value from meta where name = 'format'")).toEqual([{ value: String(FORMAT_VERSION) }]);
});

test('status and why leave an older corpus as it is, and the first writer says that it moves on', async () => {
  const space = formatOne();
  const stored = () => Object.entries(checksums(space.corpus)).filter(([name]) => !/-(wal|shm)$/.test(name));
  const before = stored();
  for (const args of [['status'], ['why', url('/down')]]) expect((await space.cli(args)).status).toBe(0);
  expect(stored()).toEqual(before);

  const old = readFileSync(space.config);
  const moves = `The corpus moves from format 1 to ${FORMAT_VERSION}, which earlier releases cannot open.`;
  expect((await space.compact()).notices).toContain(moves);
  const pages = space.pages();
  // As after a kill just before corpus.json was written.
  writeFileSync(space.config, old);
  await space.run('replay');
  expect([space.pages(), JSON.parse(readFileSync(space.config)).format]).toEqual([pages, FORMAT_VERSION]);
  expect((await space.run('replay')).notices).not.toContain(moves);
});

test('a page that format 1 listed as pruned stays out when the state is rebuilt, until the prune is lifted', async () => {
  const space = formatOne();
  const pruned = { status: 'rejected', reason: 'pruned', detail: 'matches --prune' };
  const pages = space.pages().map((page) => (page.url === url('/edited') ? { ...page, ...pruned } : page));
  writeFileSync(join(space.corpus, 'raw/pages.jsonl.gz'), gzipSync(jsonl(pages)));
  rmSync(space.state);
  await space.compact();
  expect(space.urls()).not.toContain(url('/edited'));
  await space.ingest(join(space.folder, 'notes'));
  expect(space.urls()).toContain(url('/edited'));
});

test('a state of a later format is refused', async () => {
  const space = formatOne();
  query(space.state, "insert into meta values ('format', '99')");
  expect(await space.cli(['compact'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('format 99, newer'),
  });
});
