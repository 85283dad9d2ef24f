import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readDocuments } from '../../pipeline/index.ts';
import { appliedChunks, byId, count, exportedChunks } from '../chunks/support.ts';
import { ROOT, readJsonl } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { applied, asked, expectEqualToReplay, lastChanges, nights, serveProxy, timeless } from './support.ts';

const FIXTURE = join(ROOT, 'fixtures/stored-format-1');
const url = (path) => `http://stored.test${path}`;
const KEPT = ['/', '/down', '/edited', '/moved-here', '/same'].map(url);

function stored(fixture = FIXTURE) {
  const space = nights();
  cpSync(fixture, space.folder, { recursive: true });
  return space;
}

test('a corpus of format 1 opens and replays', async () => {
  const space = stored();
  expect(JSON.parse((await space.cli(['status', '--json'])).stdout)).toMatchObject({
    runs: 2,
    pages: { fetched: 7, failed: 1, gone: 1, forgotten: 1, pending: 1, rejected: 3 },
  });
  expect(await space.why(url('/down'))).toMatchObject({ exported: true, attempts: [{ status: 200 }, { status: 500 }] });

  const { dropped, changes } = await space.run('replay');
  expect(space.urls()).toEqual(['file:notes/tides.txt', ...KEPT]);
  const reasons = ['robots', 'redirect', 'feed', 'gone', 'forgotten', 'not-reached', 'excluded', 'duplicate'];
  expect(dropped).toMatchObject(Object.fromEntries(reasons.map((reason) => [reason, expect.any(Number)])));
  // A better extractor may word a document otherwise, but none leaves, and none gets another id or record.
  expect(changes.deletes).toBe(0);
  const announced = ['00001', '00002', '00003'].flatMap((name) =>
    readJsonl(join(FIXTURE, `corpus/changes/${name}.jsonl`)),
  );
  for (const { url, id, warc_record_id, fetched_at } of space.documents()) {
    expect(announced.findLast((change) => change.url === url)).toMatchObject({ id, warc_record_id, fetched_at });
  }
});

test('a corpus of format 1 is re-crawled with its schedule, validators and options', async () => {
  const space = stored();
  const site = await serveSite(JSON.parse(readFileSync(join(FIXTURE, 'site.json'), 'utf8')), { etags: true });
  const proxy = await serveProxy(site);
  const lookup = (_host, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]);
  const night = (date) => {
    const clock = { ...space.clock, now: () => Date.parse(date) };
    return asked(site, () => space.recrawl({ proxy: proxy.origin }, { clock, lookup }));
  };
  // The page that it had lost is asked for again.
  expect(await night('2025-02-06')).toEqual(['/removed', '/sitemap.xml']);

  Object.assign(site.routes, {
    '/edited': page('third', ['/new', '/secret']),
    '/new': page('/new'),
    '/same': { status: 410 },
  });
  const due = ['/', '/copy', '/down', '/edited', '/excluded', '/moved-here', '/new', '/same', '/sitemap.xml'];
  expect(await night('2025-04-01')).toEqual([...due, '/llms.txt', '/removed'].sort());
  const unchanged = site.requests.filter(({ status }) => status === 304).map(({ path }) => path);
  expect(unchanged.sort()).toEqual(['/', '/copy', '/excluded', '/moved-here']);
  expect(new Set(site.requests.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['storedbot/1']));
  expect(lastChanges(space)).toEqual(['delete /same', 'upsert /copy', 'upsert /edited', 'upsert /new']);
  expect(applied(space)).toEqual(timeless(space.documents()));
  await expectEqualToReplay(space);
});

test.each([1, 2])('the page that a release of format %i lost is back after the first night', async (format) => {
  const space = stored(join(ROOT, `fixtures/stored-format-${format}`));
  const { pathname } = new URL(space.pages().find((page) => page.status === 'gone' && page.first_run).url);
  const site = await serveSite(JSON.parse(readFileSync(join(space.folder, 'site.json'), 'utf8')), { etags: true });
  site.routes[pathname] = page('back');
  const lookup = (_host, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]);
  const lastAsked = Math.max(...space.pages().map(({ attempted_at = 0 }) => attempted_at));
  const clock = { ...space.clock, now: () => lastAsked + 86_400_000 };
  await space.recrawl({ proxy: (await serveProxy(site)).origin }, { clock, lookup });
  expect(timeless(space.documents())[url(pathname)].text).toBe(prose('back'));
});

test('a corpus of format 2 opens whole, and is re-crawled with its config file, columns, repeats and chunks', async () => {
  const space = stored(join(ROOT, 'fixtures/stored-format-2'));
  const announced = applied(space);
  const { dropped, changes } = await space.run('replay');
  expect(dropped).toEqual({ robots: 1, redirect: 1, gone: 1, forgotten: 1, superseded: 1, excluded: 1 });
  expect([changes.deletes, space.urls()]).toEqual([0, Object.keys(announced).sort()]);
  for (const { url, id, text, opt_outs, token_count } of space.documents())
    expect({ id, text, opt_outs, token_count }).toEqual({
      id: announced[url].id,
      text: announced[url].text,
      opt_outs: announced[url].opt_outs,
      token_count: count(text),
    });
  expect(await space.why(url('/walled'))).toMatchObject({
    exported: true,
    attempts: [{ status: 200 }, { status: 200 }],
  });

  const site = await serveSite(JSON.parse(readFileSync(join(space.folder, 'site.json'), 'utf8')), { etags: true });
  site.routes['/notes/c'] = page('new', ['/secret']);
  const proxy = await serveProxy(site);
  const lookup = (_host, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]);
  await space.recrawl(
    { proxy: proxy.origin },
    { clock: { ...space.clock, now: () => Date.parse('2026-04-01') }, lookup },
  );
  expect(site.requests.filter(({ status }) => status === 304)).toHaveLength(14);
  expect(new Set(site.requests.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['storedbot/2']));
  expect([lastChanges(space), site.pages().includes('/secret')]).toEqual([['upsert /notes/c'], false]);
  expect(applied(space)).toEqual(timeless(space.documents()));
  expect(appliedChunks(space)).toEqual(byId(exportedChunks(space)));
  await expectEqualToReplay(space);
});

test('a corpus of format 3 opens whole, with its splits, lines, members, moves and change log', async () => {
  const space = stored(join(ROOT, 'fixtures/stored-format-3'));
  const announced = applied(space);
  const { dropped, changes } = await space.run('replay');
  expect(dropped).toMatchObject({ 'blocked-domain': 1, 'over-budget': 2, forgotten: 2 });
  expect(changes.deletes).toBe(0);
  const exported = async () => {
    const documents = {};
    for await (const { url, id, text, source, split } of readDocuments(space.corpus))
      documents[url] = { id, text, source, split };
    return documents;
  };
  const opened = await exported();
  expect(Object.keys(opened).sort()).toEqual(Object.keys(announced).sort());
  expect(announced).toMatchObject(opened);
  expect(opened['file:drive/notes.zip/kept.txt'].text).toContain('EMAIL_REDACTED');
  expect(opened['https://archived.test/'].text).toContain(prose('archived'));

  const site = await serveSite(JSON.parse(readFileSync(join(space.folder, 'site.json'), 'utf8')), { etags: true });
  site.routes['/notes/c'] = page('new');
  const lookup = (_host, _options, callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]);
  const clock = { ...space.clock, now: () => Date.parse('2026-09-01') };
  await space.recrawl({ proxy: (await serveProxy(site)).origin }, { clock, lookup });
  expect(lastChanges(space)).toEqual(['upsert /notes/c']);
  expect(await exported()).toEqual({
    ...opened,
    [url('/notes/c')]: { ...opened[url('/notes/c')], text: prose('new') },
  });
  const last = await exported();
  for (const name of ['catalog.db', 'cache', 'extracted', 'export'])
    rmSync(join(space.corpus, name), { recursive: true });
  await space.run('replay');
  expect(await exported()).toEqual(last);
});
