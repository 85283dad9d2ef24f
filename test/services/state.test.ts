import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { blankPage, PRIORITY } from '../../pipeline/crawl/state/lifecycle.ts';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { resetBudget, sharedBudget } from '../../pipeline/engine/cluster/budget.ts';
import { connect } from '../../pipeline/engine/cluster/connection.ts';
import { createSchema, fence, openPostgresState } from '../../pipeline/engine/cluster/state.ts';
import { usePostgres } from '../support/cluster.ts';
import { workspace } from '../support/corpus.ts';
import { expectListToFollow } from '../support/page-list.ts';

const postgres = usePostgres();
let url = '';
beforeAll(async () => {
  url = await postgres.createDatabase();
});

async function newSchema() {
  const [id, client] = [randomBytes(8).toString('hex'), await connect(url)];
  await createSchema(client, id);
  await client.end();
  return id;
}

function closedLater(state) {
  onTestFinished(() => state.close());
  return state;
}

/** Each gives a state, and the state as a second writer has it. */
const STORES = {
  async SQLite() {
    const state = closedLater(await openSqliteState(join(workspace().folder, 'state.db'), 'write'));
    return [state, state];
  },
  async PostgreSQL() {
    const id = await newSchema();
    return [closedLater(openPostgresState(url, id)), closedLater(openPostgresState(url, id))];
  },
};

const row = (path, change = {}) => ({ ...blankPage(`http://a.test/${path}`, 'a.test', 'http://a.test/'), ...change });
const everything = (eb) => eb.lit(true);

async function scanned(state, filter = everything) {
  const urls = [];
  for await (const pages of state.scanPages(filter)) urls.push(...pages.map((page) => page.url));
  return urls;
}

describe.each(Object.entries(STORES))('the state on %s', (_name, open) => {
  test('finds the pages that a container holds', async () => {
    const [state] = await open();
    const source = 'file:in/😀.zip';
    const inner = `${source}/b.zip`;
    const held = (url, place = 'file') => row('', { url, source, place });
    await state.put('pages', [
      ...[inner, `${inner}/c.txt`, `${inner}.txt`].map((url) => held(url)),
      held('http://a.test/in', 'line=1&in=/b.zip/rows.jsonl'),
      held('http://a.test/out', 'line=1&in=/b.zip.jsonl'),
    ]);
    expect(await scanned(state, state.heldBy(inner))).toEqual([`${inner}/c.txt`, 'http://a.test/in']);
    expect(await state.countPages(state.heldBy(source))).toBe(5);
  });

  test('gives back every column as it was put, and replaces a row by its key', async () => {
    const [state] = await open();
    const page = row("it's/$1/?/\\x00/é😀", {
      queued: 1_798_000_000_123,
      depth: 2 ** 31 - 1,
      detail: '"; --',
    });
    await state.put('pages', [{ ...page, depth: 7, etag: 'old' }]);
    await state.put('pages', [page]);
    expect([...(await state.get('pages', [page.url, 'http://a.test/none'])).values()]).toEqual([page]);
    expect(await state.countPages(everything)).toBe(1);
  });

  test('knows what the page list lacks', async () => {
    const [state] = await open();
    await expectListToFollow(layoutOf(workspace().corpus), state);
  });

  test('takes URLs of the longest length, also those that differ only at their ends', async () => {
    const [state] = await open();
    const start = randomBytes(3000).toString('base64url');
    const pages = ['b', 'a'].map((end) => row(start + end));
    await state.put('pages', pages);
    await state.put('pages', pages);
    await state.addAttempts([
      {
        url: pages[0].url,
        at: 1,
        run: 1,
        method: 'GET',
        status: 200,
        reason: null,
        detail: null,
        bytes: 1,
        duration_ms: 1,
      },
    ]);
    expect(await scanned(state)).toEqual([pages[1].url, pages[0].url]);
    expect(await state.attemptsOf(pages[0].url)).toHaveLength(1);
    expect(await state.attemptsOf(pages[1].url)).toEqual([]);
  });

  test('takes a NUL in a text', async () => {
    const [state] = await open();
    await state.put('pages', [row('a', { detail: 'before\0after' })]);
    expect((await state.get('pages', [row('a').url])).get(row('a').url).detail).toMatch(/^before/);
  });

  test('scans several batches in the order of the bytes, and revises them', async () => {
    const [state] = await open();
    const pages = Array.from({ length: 4500 }, (_, n) => row(`${'aB_-Z'[n % 5]}${n}`, { depth: n % 2 }));
    await state.put('pages', pages);
    expect(await scanned(state)).toEqual(pages.map((page) => page.url).sort());
    await state.revisePages(everything, (page) => (page.depth === 1 ? { barred: 'pruned' } : null));
    await state.updatePages((eb) => eb('barred', 'is distinct from', 'pruned'), { changed: 1 });
    expect(await state.countPages((eb) => eb('changed', '=', 1))).toBe(2250);
  });

  test('orders host queues by urgency, and a host queue by how long due and then by depth', async () => {
    const [state] = await open();
    await state.put('pages', [
      row('deep', { queued: 5, depth: 2 }),
      row('shallow', { queued: 5, depth: 1 }),
      row('overdue', { queued: 3, depth: 9 }),
      row('done'),
      row('urgent', { host_queue: 'z.test', queued: 7, priority: PRIORITY.urgent }),
      row('idle', { host_queue: 'idle.test' }),
    ]);
    expect(await state.busyHostQueues()).toEqual(['z.test', 'a.test']);
    await state.put('pages', [row('changed', { queued: 8, depth: 9, priority: PRIORITY.urgent })]);
    expect((await state.headOfHostQueue('a.test', 3)).map((page) => page.url)).toEqual([
      row('changed').url,
      row('overdue').url,
      row('shallow').url,
    ]);
  });

  test('undoes a transaction that throws', async () => {
    const [state] = await open();
    const failing = state.transaction(async (transaction) => {
      await transaction.put('pages', [row('a')]);
      await transaction.setMeta('run', '5');
      throw new Error('no');
    });
    await expect(failing).rejects.toThrow('no');
    expect([await state.countPages(everything), await state.runNumber()]).toEqual([0, 1]);
  });

  test("runs two writers' transactions one at a time", async () => {
    const states = await open();
    const advance = (state) =>
      state.transaction(async (transaction) => {
        const number = await transaction.runNumber();
        await setTimeout(2);
        await transaction.setMeta('run', String(number + 1));
      });
    await Promise.all(Array.from({ length: 20 }, (_, n) => advance(states[n % 2])));
    expect(await states[0].runNumber()).toBe(21);
  });
});

test('workers share one page cap', async () => {
  const states = await STORES.PostgreSQL();
  await resetBudget(states[0], 7);
  const budgets = states.map((state) => sharedBudget(state, 7));
  const taken = await Promise.all(Array.from({ length: 20 }, (_, n) => budgets[n % 2].take()));
  expect([taken.filter(Boolean).length, await budgets[1].isSpent()]).toEqual([7, true]);
  await budgets[0].giveBack();
  expect([await budgets[1].take(), await budgets[1].take()]).toEqual([true, false]);
});

test('a job that is fenced off loses its open transaction, and never writes again', async () => {
  const id = await newSchema();
  const [late, successor] = [
    closedLater(openPostgresState(url, id, 'job')),
    closedLater(openPostgresState(url, id, 'job')),
  ];
  const frozen = late.transaction(async (transaction) => {
    await transaction.setMeta('by', 'late');
    await fence(successor, ['job']);
    await successor.transaction((turn) => turn.setMeta('by', 'successor'));
  });
  await expect(frozen).rejects.toThrow();
  await expect(late.setMeta('by', 'late')).rejects.toThrow('Connection terminated');
  expect(await successor.meta('by')).toBe('successor');
});
