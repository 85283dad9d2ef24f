import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { openLog } from '../../pipeline/catalog/log.ts';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { push } from '../../pipeline/search/push/index.ts';
import { textHash } from '../../pipeline/search/schema.ts';
import { PASSWORD } from '../../scripts/postgres.ts';
import { byId, exportedChunks } from '../chunks/support.ts';
import { examplesIn, startExample } from '../library/docs.ts';
import { liveNights } from '../nightly/model.ts';
import { letters, nights } from '../nightly/support.ts';
import { corpusOf, indexedChunks, searchOf } from '../search/support.ts';
import { eventually, usePostgres } from '../support/cluster.ts';
import { inProcess, startCli } from '../support/corpus.ts';
import { serveEmbeddings, storedVectors, vectorOf } from '../support/embeddings.ts';
import { jsonl } from '../support/rows.ts';
import { prose } from '../support/text.ts';

const postgres = usePostgres({ pgvector: true });

const TABLE = 'corpusmill_chunks';
const MILL = {
  sluice: `---\ndate: 2024-05-01\n---\n# The "sluice", {and} \\ more\n\nIt's opened by a wheel: 水門 𠮷.`,
  heron: 'A heron waits in the shallows.',
  long: `# Long\n\n${prose('a', 200)}\n\n## More\n\n${prose('b', 200)}`,
};
const CHUNKED = { chunk: 128 };
const NOTHING = { upserts: 0, deletes: 0, vectors: 0, notices: [] };

async function connectTo(url) {
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  return async (text, ...values) => (await client.query(text, values)).rows;
}

/** A new database. `push` also gives the codes of its notices. */
async function newDatabase() {
  const url = await postgres.createDatabase();
  const sql = await connectTo(url);
  const rows = async (table = TABLE) =>
    (await sql(`select to_jsonb(own) as row from ${table} own`)).map(({ row }) => row);
  return {
    url,
    sql,
    rows,
    async push({ corpus }, table = TABLE) {
      const notices = [];
      const emit = ({ type, code }) => type === 'notice' && notices.push(code);
      const request = { corpus, database: url, table, emit, signal: new AbortController().signal, executor: inProcess };
      const { table: _, ...result } = await push(request);
      return { ...result, notices };
    },
    /** The table has these chunks and no others, each with the vector that the corpus has for it. */
    async expectInStep(space, chunks = exportedChunks(space)) {
      const vectors = storedVectors(space);
      const held = (await rows()).map(({ embedding, ...row }) => ({
        ...row,
        embedding: embedding ? JSON.parse(embedding).map(Math.fround) : undefined,
      }));
      expect(byId(held)).toEqual(byId(chunks.map((chunk) => ({ ...chunk, embedding: vectors[textHash(chunk.text)] }))));
    },
  };
}

async function embedded(files = MILL) {
  const endpoint = await serveEmbeddings();
  return { endpoint, space: await corpusOf(files, { ...CHUNKED, embed: endpoint.url, embedModel: 'small' }) };
}

test('each night sends what changed, and forget and masks reach the table', async () => {
  const [space, database] = await Promise.all([corpusOf(MILL, CHUNKED), newDatabase()]);
  const pushed = async () => {
    const result = await database.push(space);
    await database.expectInStep(space);
    return result;
  };
  expect(await pushed()).toEqual({ ...NOTHING, upserts: exportedChunks(space).length });
  await space.recrawl();
  expect(await pushed()).toEqual(NOTHING);

  space.write('in/long.md', MILL.long.replace(/\.$/, ' again.'));
  space.write('in/mail.md', 'Write to miller@example.org.');
  await space.recrawl();
  rmSync(join(space.folder, 'in/sluice.md'));
  await space.recrawl();
  expect(await pushed()).toEqual({ ...NOTHING, upserts: 2, deletes: 2 });

  await space.forget(join(space.folder, 'in/heron.md'));
  await space.run('replay', { maskPii: true });
  await space.compact();
  expect(await pushed()).toEqual({ ...NOTHING, upserts: 1, deletes: 2 });
  expect(JSON.stringify(await database.rows())).not.toMatch(/heron|miller@/);

  await space.ingest(join(space.folder, 'in'), { source: 'mill' });
  expect(await pushed()).toEqual({ ...NOTHING, upserts: exportedChunks(space).length });
});

test('a corpus without --chunk gives the chunks of its index, and the table follows each change of size', async () => {
  const [space, database] = await Promise.all([corpusOf({ ...MILL, longer: prose('c', 900) }), newDatabase()]);
  const expectIndexed = async () => {
    await database.push(space);
    await searchOf(space).hits('heron');
    await database.expectInStep(space, indexedChunks(space));
  };
  await expectIndexed();
  expect(exportedChunks(space)).toEqual([]);
  await space.ingest(join(space.folder, 'in'), { source: 'mill' });
  await expectIndexed();
  await space.run('replay', { chunk: 64 });
  await expectIndexed();
  await space.run('replay', {}, { unset: ['chunk'] });
  await expectIndexed();
});

test('a release that cuts otherwise has all rows compared', async () => {
  const [space, database] = await Promise.all([corpusOf(MILL), newDatabase()]);
  await database.push(space);
  const before = await database.rows();
  const [{ comment }] = await database.sql(`select obj_description('${TABLE}'::regclass) as comment`);
  await database.sql(`comment on table ${TABLE} is ${pg.escapeLiteral(comment.replace(/"cut":"\w+"/, '"cut":"old"'))}`);
  await database.sql(`update ${TABLE} set id = 'old' where text = $1`, MILL.heron);
  expect(await database.push(space)).toEqual({ ...NOTHING, upserts: 1, deletes: 1 });
  expect(byId(await database.rows())).toEqual(byId(before));
});

test('vectors that come late are added to their rows, and pgvector finds by them', async () => {
  const [space, database, endpoint] = await Promise.all([corpusOf(MILL, CHUNKED), newDatabase(), serveEmbeddings()]);
  const { upserts } = await database.push(space);
  expect(await database.sql("select from pg_extension where extname = 'vector'")).toEqual([]);
  await space.recrawl({ embed: endpoint.url, embedModel: 'small' });
  expect(await database.push(space)).toEqual({ ...NOTHING, vectors: upserts });
  await database.sql(`create index on ${TABLE} using hnsw (embedding vector_cosine_ops)`);

  space.write('in/swan.md', 'A swan drifts by.');
  await space.recrawl();
  expect(await database.push(space)).toEqual({ ...NOTHING, upserts: 1 });
  await database.expectInStep(space);
  await space.recrawl({ embed: endpoint.url });
  expect(await database.push(space)).toEqual({ ...NOTHING, vectors: 1 });
  await database.expectInStep(space);
  const nearest = `select text from ${TABLE} order by embedding <=> $1 limit 1`;
  expect(await database.sql(nearest, JSON.stringify(vectorOf('bird')))).toEqual([{ text: MILL.heron }]);
});

test('another model replaces every vector, a dropped column comes back, and a corpus without vectors says so', async () => {
  const [{ space, endpoint }, database] = await Promise.all([embedded(), newDatabase()]);
  const { upserts } = await database.push(space);
  await database.expectInStep(space);
  for (const embedModel of ['other', 'large']) {
    await space.recrawl({ embed: endpoint.url, embedModel });
    expect(await database.push(space)).toEqual({ ...NOTHING, vectors: upserts });
    await database.expectInStep(space);
  }
  await database.sql(`alter table ${TABLE} drop column embedding`);
  expect(await database.push(space)).toEqual({ ...NOTHING, vectors: upserts });

  space.write('in/swan.md', 'A swan drifts by.');
  await space.recrawl({}, { unset: ['embedModel'] });
  expect(await database.push(space)).toEqual({ ...NOTHING, upserts: 1, notices: ['embed-skipped'] });
  await database.sql(`alter table ${TABLE} drop column embedding`);
  space.write('in/swan.md', 'A swan drifts away.');
  await space.recrawl();
  expect(await database.push(space)).toEqual({ ...NOTHING, upserts: 1, deletes: 1 });
});

test('a push that is killed within a transaction keeps the earlier ones, and the next goes on from there', async () => {
  const [space, database] = [nights(), await newDatabase()];
  const write = (count) =>
    space.write(
      'notes.jsonl',
      jsonl(Array.from({ length: count }, (_, at) => ({ text: `Note ${letters(at)} of the mill.` }))),
    );
  await space.ingest(write(1), { ...CHUNKED, purpose: 'rag', format: 'jsonl' });
  await database.push(space);
  await space.ingest(write(1600));
  // An insert that is not committed holds up the push in its second batch, after the first statement of that.
  const blocker = await connectTo(database.url);
  await blocker('begin');
  const catalog = openLog(layoutOf(space.corpus));
  const lastId = catalog.value('select id from documents_log order by position desc limit 1');
  catalog.close();
  const last = JSON.stringify(exportedChunks(space).find(({ document_id }) => document_id === lastId));
  await blocker(`insert into ${TABLE} select * from json_populate_record(null::${TABLE}, $1)`, last);
  const { child, ended } = startCli(['push', database.url], { cwd: space.folder });
  const locks = (condition) => database.sql(`select from pg_locks where ${condition}`);
  await eventually(async () => expect(await locks("locktype = 'transactionid' and not granted")).toHaveLength(1));
  await expect(database.push(space)).rejects.toThrow('Another push is writing');
  await expect(database.push(space, `public.${TABLE}`)).rejects.toThrow('Another push is writing');
  child.kill('SIGKILL');
  await ended;
  await blocker('rollback');
  await eventually(async () => expect(await locks("locktype = 'advisory'")).toEqual([]));
  expect(await database.rows()).toHaveLength(1001);

  const { stdout, stderr } = await space.spawn(['push', database.url, '--log', 'json']);
  expect([stdout, stderr]).toEqual([`${TABLE}: 599 upserts, 0 deletes.\n`, expect.stringContaining('"total":599')]);
  await database.expectInStep(space);
});

test('after a lost catalog, a backup or an emptied table, all rows are compared', async () => {
  const [{ space }, database] = await Promise.all([embedded(), newDatabase()]);
  await database.push(space);
  for (const name of ['corpus/catalog.db', 'corpus/changes', 'corpus/export', 'in/heron.md'])
    rmSync(join(space.folder, name), { recursive: true });
  await space.recrawl();
  expect(await database.push(space)).toEqual({ ...NOTHING, deletes: 1, notices: ['push-restarted'] });
  await database.expectInStep(space);

  const backup = nights();
  cpSync(space.corpus, backup.corpus, { recursive: true });
  space.write('in/swan.md', 'A swan drifts by.');
  await space.recrawl();
  await database.push(space);
  expect(await database.push(backup)).toEqual({ ...NOTHING, deletes: 1, notices: ['push-restarted'] });
  await database.expectInStep(backup);

  await database.sql(`truncate ${TABLE}`);
  await database.push(space);
  await database.expectInStep(space);
});

test('what was forgotten leaves the table though the catalog is lost before the next push', async () => {
  const [space, database] = await Promise.all([corpusOf(MILL, CHUNKED), newDatabase()]);
  await database.push(space);
  await space.forget(...['heron', 'sluice'].map((name) => join(space.folder, `in/${name}.md`)));
  rmSync(join(space.corpus, 'catalog.db'));
  await space.recrawl();
  expect(await database.push(space)).toMatchObject({ deletes: 2 });
  await database.expectInStep(space);
});

test("another corpus's table is left alone, and --table names a second", async () => {
  const [space, other, database] = await Promise.all([
    corpusOf(MILL, CHUNKED),
    corpusOf({ swan: 'A swan drifts by.', heron: 'Another heron.' }, CHUNKED),
    newDatabase(),
  ]);
  await database.push(space);
  expect(await other.cli(['push', database.url])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another corpus'),
  });
  await database.sql('create schema birds');
  expect(await other.spawn(['push', database.url, '--table', 'birds.Order'])).toMatchObject({ status: 0 });
  expect(byId(await database.rows('birds."order"'))).toEqual(byId(exportedChunks(other)));
  await database.expectInStep(space);
});

test.each([null, 'Our orders', 'corpusmill fills this', 'corpusmill 2'])(
  'a table that push did not make is left alone, with the comment %s',
  async (comment) => {
    const [space, database] = await Promise.all([corpusOf(MILL), newDatabase()]);
    await database.sql(`create table ${TABLE} as select 'mine' as id`);
    if (comment) await database.sql(`comment on table ${TABLE} is '${comment}'`);
    await expect(database.push(space)).rejects.toThrow('was not made by push');
    expect(await database.rows()).toEqual([{ id: 'mine' }]);
  },
);

test('a failure says what to do, and never shows the password', async () => {
  const [{ space }, database] = await Promise.all([embedded(), newDatabase()]);
  await database.sql(`create role guest login password '${PASSWORD}'`);
  await database.sql('grant create on schema public to guest');
  for (const [args, status, words] of [
    [[database.url.replace(PASSWORD, `${PASSWORD}x`)], 1, 'password authentication failed'],
    [[database.url.replace(PASSWORD, `${PASSWORD}/#`)], 2, 'Percent-encode'],
    [[database.url.replace('postgres:', 'mysql:')], 2, 'push needs a URL such as'],
    [[database.url, '--table', 'a; drop table b'], 2, '--table'],
    [[database.url, '--table', 'nowhere.chunks'], 1, 'schema "nowhere" does not exist'],
    [[database.url.replace('//mill:', '//guest:')], 1, 'create extension vector'],
  ]) {
    const ended = await space.cli(['push', ...args]);
    expect(ended).toMatchObject({ status, stderr: expect.stringContaining(words) });
    expect(ended.stdout + ended.stderr).not.toContain(PASSWORD);
  }
  await database.sql('create extension vector');
  const guest = database.url.replace(`//mill:${PASSWORD}`, '//guest');
  expect(await space.spawn(['push', guest], { env: { PGPASSWORD: PASSWORD } })).toMatchObject({ status: 0 });
  await database.expectInStep(space);
});

test('the example of docs/retrieval.md fills the table', async () => {
  const [space, database] = await Promise.all([corpusOf(MILL, CHUNKED), newDatabase()]);
  const example = examplesIn('retrieval.md').find(({ code }) => code.startsWith('corpusmill push'));
  const code = example.code.replace(/postgres:\S+/, database.url);
  await startExample({ ...example, code }, { origin: '' }, 0, space).ended;
  await database.expectInStep(space);
});

const NIGHTS = Number(process.env.CORPUSMILL_NIGHTS ?? 8);

test(`after each of ${NIGHTS} random nights the table has the chunks of a replay, and nothing forgotten`, {
  timeout: 60_000 * NIGHTS,
}, async () => {
  const database = await newDatabase();
  let forgotten = [];
  async function afterNight({ space, chunks, forgottenEnds }) {
    await database.push(space);
    await database.expectInStep(space, chunks);
    const rows = JSON.stringify(await database.rows());
    expect(forgottenEnds.filter((end) => rows.includes(end))).toEqual([]);
    forgotten = forgottenEnds;
  }
  await liveNights({ dedup: 'near', length: NIGHTS, seed: process.env.CORPUSMILL_SEED ?? 'push', afterNight });
  if (!process.env.CORPUSMILL_SEED) expect(forgotten).not.toEqual([]);
});
