import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withoutCoverage } from '../../pipeline/corpus/records/coverage.ts';
import { QUALITY_FLAGS } from '../../pipeline/corpus/records/quality-flags.ts';
import { HistoryError, readChanges, readChunks, readDocuments, UsageError } from '../../pipeline/index.ts';
import { byId, exportedChunks } from '../chunks/support.ts';
import { inProcess, ROOT, readJsonl } from '../support/corpus.ts';
import { jsonl, rowUrl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { ALL, articles, checksums, DAMAGE, filesWith, NO_CHANGES, nights, timeless } from './support.ts';

const FOLDERS = { documents: 'changes', chunks: 'changes/chunks' };
const LOGS = Object.keys(FOLDERS);

async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

function apply(index, { op, ...record }) {
  if (op === 'upsert') index[record.id] = record;
  else delete index[record.id];
}

const changesOf = (space, log, after) => all(readChanges(space.corpus, { after, chunks: log === 'chunks' }));
const exported = (space, log) => byId(log === 'chunks' ? exportedChunks(space) : space.documents());
/** A new coverage alone is no upsert. */
const announced = (records) =>
  byId(Object.values(records).map((own) => ({ ...own, scores: withoutCoverage(own.scores ?? null) })));
const remove = (space, name) => rmSync(join(space.corpus, name), { recursive: true, force: true });

function changeFiles({ corpus }, log) {
  const folder = join(corpus, FOLDERS[log]);
  return (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => ({ number: Number.parseInt(name, 10), path: join(folder, name) }));
}

function deleteChangeFiles(space) {
  for (const { path } of LOGS.flatMap((log) => changeFiles(space, log))) rmSync(path);
}

/** A user's index, which applies each change file whose number is above the last that it has seen. */
function follower(space) {
  const [index, last] = [
    { documents: {}, chunks: {} },
    { documents: 0, chunks: 0 },
  ];
  /** Expects no gap. Gives the upserts that told the index nothing new. */
  return ({ isInStep = true, notices = [] } = {}) => {
    if (notices.some((notice) => notice.includes('numbers start again'))) last.documents = last.chunks = 0;
    const needless = [];
    for (const log of LOGS) {
      for (const { number, path } of changeFiles(space, log).filter(({ number }) => number > last[log])) {
        expect(number, path).toBe(++last[log]);
        for (const change of readJsonl(path)) {
          if (JSON.stringify({ op: 'upsert', ...index[log][change.id] }) === JSON.stringify(change))
            needless.push(change.url);
          apply(index[log], change);
        }
      }
      if (isInStep) expect(announced(index[log]), log).toEqual(announced(exported(space, log)));
    }
    return needless;
  };
}

/** A corpus of rows with chunks. `night` sets some texts, removes those that are null, and ingests. */
async function rowCorpus(options = {}) {
  const space = nights();
  const texts = {};
  const night = (edits, own = {}) => {
    const rows = Object.entries(Object.assign(texts, edits)).filter(([, text]) => text !== null);
    const path = space.write('rows.jsonl', jsonl(rows.map(([name, text]) => ({ url: rowUrl(name), text }))));
    return space.ingest(path, own);
  };
  const first = Object.fromEntries([...'abcdef'].map((name) => [name, prose(name)]));
  await night(first, { chunk: 64, format: ['jsonl'], ...options });
  return { ...space, night };
}

const SECOND = { a: `${prose('a')} Heron.`, b: null, g: prose('g'), h: prose('h') };
const THIRD = { c: null, d: prose('new d'), g: null, i: prose('i') };

function backUp(space, name = '') {
  const backup = join(space.folder, 'backup');
  cpSync(join(space.corpus, name), backup, { recursive: true });
  return () => {
    remove(space, name);
    cpSync(backup, join(space.corpus, name), { recursive: true });
  };
}

describe('change files', () => {
  test.each(LOGS)('verify names a missing one of the %s, and the next announces again what it held', async (log) => {
    const space = await rowCorpus();
    await space.night(SECOND);
    await space.night(THIRD);
    rmSync(changeFiles(space, log)[1].path);
    const { status, stdout, stderr } = await space.cli(['verify']);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining('00002.jsonl is missing')]);
    await space.run('replay');
    follower(space)();
  });

  test('without cache/ and the applied files, a removed row has its delete under the next number', async () => {
    const space = await rowCorpus();
    const follow = follower(space);
    await space.night(SECOND);
    follow();
    for (const name of ['cache', 'changes']) remove(space, name);
    const { changes } = await space.night({ c: null });
    expect(changes).toEqual({ file: join(space.corpus, 'changes/00003.jsonl'), upserts: 0, deletes: 1 });
    expect(follow()).toEqual([]);
  });

  test('--changes off writes none, and the first file afterwards leaves no gap', async () => {
    const space = await rowCorpus();
    const follow = follower(space);
    follow();
    expect((await space.night(SECOND, { changes: 'off' })).changes).toEqual({ file: null, upserts: 3, deletes: 1 });
    await space.night(THIRD);
    await space.compact();
    expect(LOGS.map((log) => changeFiles(space, log).length)).toEqual([1, 1]);
    await space.run('replay', { changes: 'on' });
    expect(follow()).toEqual([]);
  });
});

describe.each(['deleted', ...Object.keys(DAMAGE), 'from an older backup'])('a catalog that is %s', (way) => {
  /** Each site's opt-out and the token counts are overlays: they are in no stored Document. */
  async function mishap(loseMore) {
    const site = await serveSite({ ...articles(4), '/robots.txt': 'User-agent: *\nContent-Signal: ai-train=no' });
    const space = nights();
    await space.crawl(site.url(), { chunk: 64, format: ['jsonl'] });
    const restore = backUp(space, 'catalog.db');
    Object.assign(site.routes, { '/a': page('edited', ['/new']), '/new': page('new'), '/b': { status: 410 } });
    await space.recrawl(ALL);
    const follow = follower(space);
    follow();
    const [{ cursor }] = (await changesOf(space, 'documents')).slice(-1);

    loseMore(space);
    ({ ...DAMAGE, deleted: rmSync, 'from an older backup': restore })[way](join(space.corpus, 'catalog.db'));
    Object.assign(site.routes, { '/c': page('edited too'), '/new': { status: 410 } });
    const { notices } = await space.recrawl(ALL);
    await expect(changesOf(space, 'documents', cursor)).rejects.toThrow(HistoryError);
    return follow({ notices });
  }

  test('costs no gap and no needless upsert', async () => {
    // Only the checksum in cache/ tells that a few bytes are altered.
    expect(await mishap((space) => way === 'overwritten' || remove(space, 'cache'))).toEqual([]);
  });

  test('costs no gap without the change files', () => mishap(deleteChangeFiles));
});

test('a run says so when the catalog, the change files and the export are all lost', async () => {
  const space = await rowCorpus();
  for (const name of ['catalog.db', 'changes', 'export']) remove(space, name);
  expect((await space.run('replay')).notices).toEqual([expect.stringContaining('load your index anew')]);
  follower(space)();
});

describe.each(LOGS)('readChanges of %s', (log) => {
  test.each(['on', 'off'])('gives the export from any cursor, under --changes %s', async (changes) => {
    const space = await rowCorpus({ changes });
    /** Every cursor that was ever given, with what an index held that had stopped there. */
    const stops = [{ cursor: null, index: {} }];
    const steps = [
      () => {},
      () => space.night(SECOND),
      () => space.forget(rowUrl('e')),
      () => space.compact(),
      () => space.night(THIRD),
      () => space.run('replay', { chunk: 96 }),
    ];
    for (const step of steps) {
      await step();
      const { cursor: after, index } = structuredClone(stops.at(-1));
      for (const { cursor, change } of await changesOf(space, log, after)) {
        apply(index, change);
        stops.push({ cursor, index: { ...index } });
      }
      expect(index).toEqual(exported(space, log));
    }
    for (const { cursor, index } of stops) {
      for (const { change } of await changesOf(space, log, cursor)) apply(index, change);
      expect(index, cursor).toEqual(exported(space, log));
    }
  });

  test('refuses a cursor that a restored backup has not reached, also once the numbers repeat', async () => {
    const space = await rowCorpus();
    const lastCursor = async () => (await changesOf(space, log)).at(-1).cursor;
    const [restore, early] = [backUp(space), await lastCursor()];
    await space.night(SECOND);
    const late = await lastCursor();
    restore();
    await expect(changesOf(space, log, late)).rejects.toThrow(HistoryError);
    await space.night(THIRD);
    await expect(changesOf(space, log, late)).rejects.toThrow(HistoryError);
    expect(await changesOf(space, log, early)).not.toEqual([]);
    await expect(
      changesOf(
        space,
        LOGS.find((other) => other !== log),
        early,
      ),
    ).rejects.toThrow(UsageError);
  });

  test('gives the corpus as it was when the reading began, beside a run', async () => {
    const space = await rowCorpus();
    const [before, index] = [exported(space, log), {}];
    let last = null;
    for await (const { cursor, change } of readChanges(space.corpus, { chunks: log === 'chunks' })) {
      if (!last) await space.night(SECOND);
      apply(index, change);
      last = cursor;
    }
    expect(index).toEqual(before);
    for (const { change } of await changesOf(space, log, last)) apply(index, change);
    expect(index).toEqual(exported(space, log));
    expect((await space.night({})).notices).toEqual([]);
    expect(await changesOf(space, log, last)).not.toEqual([]);
  });
});

test.runIf(process.platform === 'linux')('readChanges reads a copy on a read-only mount', async () => {
  const space = await rowCorpus();
  const script = `import { readChanges } from 'corpusmill';
    for await (const { cursor } of readChanges(process.argv[1])) console.log(cursor);`;
  const mount = ['--map-root-user', '--mount', 'sh', '-c', 'mount --bind -o ro "$0" "$0" && exec "$@"', space.corpus];
  for (const name of ['catalog.db-wal', 'catalog.db-shm']) remove(space, name);
  const node = [process.execPath, '--input-type=module', '-e', script, space.corpus];
  const printed = execFileSync('unshare', [...mount, ...node], { cwd: ROOT, encoding: 'utf8' });
  expect(printed.trim().split('\n')).toEqual((await changesOf(space, 'documents')).map(({ cursor }) => cursor));
});

describe.each([
  ['--format none', { format: ['none'] }],
  ['--fields', { fields: ['id', 'text'] }],
  ['--changes off', { changes: 'off' }],
])('under %s', (_, options) => {
  const read = async ({ corpus }) => {
    const documents = await all(readDocuments(corpus));
    const chunks = await all(readChunks(corpus));
    return [timeless(documents), chunks.toSorted((a, b) => a.document_id.localeCompare(b.document_id))];
  };

  test('the readers give whole rows, and forget and --mask leave nothing behind', async () => {
    const [space, usual] = [await rowCorpus(), await rowCorpus()];
    const steps = [
      (own) => own.night({ a: `${prose('a')} Heron.`, g: `${prose('g')} Write to ada@mill.example now.` }),
      (own) => own.night({ b: null, h: prose('h') }, own === space ? options : {}),
      (own) => own.forget(rowUrl('a')),
      (own) => own.run('replay', { mask: ['email'] }),
    ];
    for (const step of steps) {
      for (const own of [space, usual]) await step(own);
      expect(await read(space)).toEqual(await read(usual));
    }
    expect(filesWith(space.corpus, 'Heron')).toEqual([]);
    expect(filesWith(space.corpus, 'ada@mill.example').filter((name) => !name.startsWith('raw'))).toEqual([]);
  });
});

describe('the cost of a run', () => {
  const stamps = ({ corpus }, pattern) =>
    Object.keys(checksums(corpus))
      .filter((name) => pattern.test(name))
      .map((name) => [name, statSync(join(corpus, name)).ino, statSync(join(corpus, name)).mtimeMs]);

  test('its seconds add up to its time', async () => {
    const space = await rowCorpus();
    const start = performance.now();
    const { seconds } = await space.night(SECOND);
    const elapsed = (performance.now() - start) / 1000;
    const { total, ...stages } = seconds;
    expect(Object.keys(stages)).toEqual(expect.arrayContaining(['crawl', 'extract', 'filter', 'dedup', 'export']));
    const sum = Object.values(stages).reduce((a, b) => a + b);
    expect(Math.abs(sum - (total ?? elapsed))).toBeLessThan(0.1);
  });

  test.each([
    { chunk: 96 },
    { tokenizer: 'cl100k_base' },
    { dropFlags: [QUALITY_FLAGS[0]] },
    { language: ['de'] },
    { threshold: 0.5 },
  ])('%j extracts nothing again', async (options) => {
    const space = await rowCorpus();
    const before = stamps(space, /^extracted/);
    await space.run('replay', options);
    expect([before.length > 0, stamps(space, /^extracted/)]).toEqual([true, before]);
  });

  test.each(['ingest', 'crawl'])(
    'a quiet night after the first %s writes neither the catalog nor a shard',
    async (command) => {
      const space = command === 'ingest' ? await rowCorpus() : nights();
      if (command === 'crawl') await space.crawl((await serveSite(articles(3))).url(), { chunk: 64 });
      const written = /^(catalog\.db|export\/(documents|chunks))/;
      await space.recrawl();
      const before = stamps(space, written);
      expect((await space.recrawl()).changes).toEqual(NO_CHANGES);
      expect(stamps(space, written)).toEqual(before);
    },
  );

  test('a page that times out keeps its text without a look at the shards or the change files', async () => {
    const site = await serveSite(articles(2));
    const space = nights();
    await space.crawl(site.url());
    for (const name of ['export', 'changes']) remove(space, name);
    site.routes['/a'] = page('slow');
    const loaded = (...args) => {
      const executor = inProcess(...args);
      const isStopped = (name, { overLimit }) => name === 'extract' && !overLimit[0];
      return {
        ...executor,
        run: async (...unit) => (isStopped(...unit) ? { step: 0, limit: 'time' } : executor.run(...unit)),
      };
    };
    const { changes, notices } = await space.recrawl({ refresh: ['/a'] }, { executor: loaded });
    expect([changes, notices]).toEqual([NO_CHANGES, [expect.stringContaining('1 page took over')]]);
    expect(space.documents().map(({ text }) => text)).toContain(prose('/a'));
  });
});

test('a corpus of format 2 goes on from its change files', async () => {
  const space = nights();
  cpSync(join(ROOT, 'fixtures/stored-format-2'), space.folder, { recursive: true });
  const follow = follower(space);
  follow({ isInStep: false });
  await space.run('replay');
  expect(follow()).toEqual([]);
});

test.each([{ format: 'none' }, { fields: 'text' }])(
  'a lost catalog is told of if the first change file is deleted, and shards with %o name no document',
  async (options) => {
    const space = nights();
    await space.ingest(space.write('a.txt', prose('a')), options);
    await space.ingest(space.write('b.txt', prose('b')));
    for (const name of ['changes/00001.jsonl', 'catalog.db']) remove(space, name);
    const { notices } = await space.run('replay');
    expect(notices).toEqual([expect.stringContaining('Deletes may be missing')]);
    expect(
      space
        .changes()
        .flat()
        .map(({ url }) => url),
    ).toEqual(['file:b.txt', 'file:a.txt']);
  },
);

test('what the change files have announced is not counted again after the log is restored', async () => {
  const space = nights();
  await space.ingest(space.write('a.txt', prose('a')));
  remove(space, 'catalog.db');
  expect((await space.run('replay', { changes: 'off' })).changes).toEqual(NO_CHANGES);
});
