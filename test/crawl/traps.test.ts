import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { crawlSpace, numbered, pageFor } from '../support/crawling.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const CAP = 4000;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

async function crawlEndless(make) {
  const site = await serveSite({ '/robots.txt': '', '*': pageFor(make) });
  const space = crawlSpace();
  await space.crawl(site.url(), { depth: 100_000, maxPages: CAP });
  return { site, space, fates: space.fates(site) };
}

let counter = 0;
const token = () => createHash('md5').update(String(counter++)).digest('hex');
const withIds = (id) => ['/a', '/b', '/c'].map((path) => `${path}?${id()}`);
const bare = (path) => path.split('?')[0];

describe('the crawl ends by itself', () => {
  test.each([
    ['a relative link on every path', 5, () => page('same', ['products/'])],
    ['several relative links on every path', 50, () => page('same', ['products/', 'about/', 'news/'])],
    ['relative links on pages that all differ', 10, (path) => page(path, ['a/b/'])],
    [
      'a known session id',
      5,
      (path) =>
        page(
          bare(path),
          withIds(() => `PHPSESSID=${token()}`),
        ),
    ],
    [
      'a session id of any name',
      150,
      (path) =>
        page(
          bare(path),
          withIds(() => `k=${token()}`),
        ),
    ],
    [
      'a short session id',
      600,
      (path) =>
        page(
          bare(path),
          withIds(() => `s=${counter++}`),
        ),
    ],
    [
      'session ids on pages that also show the time',
      600,
      () =>
        page(
          'same',
          withIds(() => `k=${token()}`),
          { footer: `Made in ${counter++} ms` },
        ),
    ],
    [
      'a calendar',
      200,
      (path) => {
        const month = Number(path.split('=')[1] ?? 24_000);
        const text = `No events in ${MONTHS[month % 12]} ${Math.floor(month / 12)}`;
        return page('calendar', [`/?m=${month - 1}`, `/?m=${month + 1}`], { text });
      },
    ],
  ])('on %s', async (_, most, make) => {
    const { site, fates } = await crawlEndless(make);
    expect(new Set(Object.values(fates))).toEqual(new Set(['fetched', 'trap']));
    expect(site.pages().length).toBeLessThanOrEqual(most);
  });
});

describe('what only looks like a trap survives', () => {
  test('honest repeats in a path', async () => {
    const paths = ['/img/img/logo', '/2011/11/11/11/', '/docs/api/docs/api', '/?sid=12'];
    const { fates } = await crawlEndless((path) => page(path, paths));
    expect(Object.values(fates)).toEqual(Array(5).fill('fetched'));
  });

  test('a catalogue whose entries differ only in their numbers', async () => {
    const entry = (path) => page('entry', [path.replace('?id=', '/')], { text: `Reading ${path}` });
    const { fates } = await crawlEndless((path) => (path === '/' ? page('list', numbered(70, '/e?id=')) : entry(path)));
    expect(Object.values(fates)).toEqual(Array(141).fill('fetched'));
  });

  test('a long run of numbered pages that each say something new', async () => {
    const paths = numbered(120, '/?page=');
    const { space } = await crawlEndless((path) => page(path, [paths[paths.indexOf(path) + 1] ?? '/']));
    expect(space.fetched()).toHaveLength(121);
  });
});

test('a URL may have 4,096 characters', async () => {
  const site = await serveSite({ '*': page('long') });
  const [longest, over] = [4096, 100_000].map((length) => site.url('/').padEnd(length, 'x'));
  site.routes['/'] = page('home', [longest, over]);
  const space = crawlSpace();
  await space.crawl(site.url());
  expect(space.fetched()).toEqual([site.url(), longest]);
  expect(space.entry(over.slice(0, 4097))).toMatchObject({ reason: 'trap', detail: expect.stringContaining('4096') });
});
