import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, readJsonl } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';
import { applied, asked, expectEqualToReplay, lastChanges, nights, serveProxy, timeless } from './support.ts';

const FIXTURE = join(ROOT, 'fixtures/stored-format-1');
const url = (path) => `http://stored.test${path}`;
const KEPT = ['/', '/down', '/edited', '/moved-here', '/same'].map(url);

function stored() {
  const space = nights();
  cpSync(FIXTURE, space.folder, { recursive: true });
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
  expect(await night('2025-02-06')).toEqual(['/sitemap.xml']);

  Object.assign(site.routes, {
    '/edited': page('third', ['/new', '/secret']),
    '/new': page('/new'),
    '/same': { status: 410 },
  });
  const due = ['/', '/copy', '/down', '/edited', '/excluded', '/moved-here', '/new', '/same', '/sitemap.xml'];
  expect(await night('2025-04-01')).toEqual([...due, '/llms.txt'].sort());
  const unchanged = site.requests.filter(({ status }) => status === 304).map(({ path }) => path);
  expect(unchanged.sort()).toEqual(['/', '/copy', '/excluded', '/moved-here']);
  expect(new Set(site.requests.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['storedbot/1']));
  expect(lastChanges(space)).toEqual(['delete /same', 'upsert /copy', 'upsert /edited', 'upsert /new']);
  expect(applied(space)).toEqual(timeless(space.documents()));
  await expectEqualToReplay(space);
});
