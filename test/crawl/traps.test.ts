import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { globMatcher } from '../../pipeline/corpus/urls/globs.ts';
import { normalizeUrl } from '../../pipeline/corpus/urls/normalize.ts';
import { shapesOf } from '../../pipeline/corpus/urls/shapes.ts';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { crawlSpace, numbered, pageFor } from '../support/crawling.ts';
import { check, soup } from '../support/property.ts';
import { serveSite } from '../support/site.ts';
import { page, prose, random } from '../support/text.ts';

const CAP = 4000;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

async function crawlEndless(make, options = {}) {
  const site = await serveSite({ '/robots.txt': '', '*': pageFor(make) });
  const space = crawlSpace();
  const { notices } = await space.crawl(site.url(), { depth: 100_000, maxPages: CAP, ...options });
  return { site, space, notices, fates: space.fates(site) };
}

function rewrite(path, statement) {
  const database = new DatabaseSync(path);
  database.exec(statement);
  database.close();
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
    const paths = [
      '/img/img/logo',
      '/2011/11/11/11/',
      '/docs/api/docs/api',
      '/?sid=12',
      '/?session=opening-keynote-2024',
    ];
    const { fates } = await crawlEndless((path) => page(path, paths));
    expect(Object.values(fates)).toEqual(Array(6).fill('fetched'));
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

describe('the budget goes to content', () => {
  const ARTICLES = numbered(60, '/wiki/a');
  const NOINDEX = '<meta name="robots" content="noindex">';
  const got = (space, site, paths) => paths.filter((path) => !space.fetched(site).includes(path));

  const calendar = (box) => (path) => {
    const month = Number(path.split('=')[1] ?? 24_000);
    const days = `<table><tr>${numbered(30, '')
      .map((day) => `<td>${Math.floor(month / 12)}-${month % 12}-${day}`)
      .join('')}</table>`;
    const links = `<a href="/?m=${month - 1}">Back</a> <a href="/?m=${month + 1}">On</a>`;
    return `<h1>${MONTHS[month % 12]} ${Math.floor(month / 12)}</h1>${days}${links}${box(path)}`;
  };
  const facets = (path) => {
    if (path.startsWith('/item')) return page(path);
    const query = new URLSearchParams(path.split('?')[1]);
    const narrower = ['colour', 'size', 'brand', 'price', 'sort', 'stock'].flatMap((name) =>
      ['a', 'b', 'c', 'd'].map((value) => `/?${new URLSearchParams({ ...Object.fromEntries(query), [name]: value })}`),
    );
    const next = random(path);
    const items = numbered(40, '/item/').filter(() => path === '/' || next() < 0.3);
    const list = items.map((item) => `<li><a href="${item}">${prose(`name ${item}`, 8)}</a>`).join('');
    return page('shop', narrower, {
      text: `${items.length} results for ${[...query.values()].join(', ')}<ul>${list}</ul>`,
    });
  };
  const wiki = (path) => {
    const [article, query] = path.split('?');
    if (!query)
      return page(article, [
        ...ARTICLES,
        ...['do=history', 'do=backlinks', 'print=yes'].map((action) => `${article}?${action}`),
      ]);
    if (query === 'print=yes') return page(article, [], { title: `Print ${article}` });
    return page(path, numbered(5, `${article}?do=diff&rev=${counter++}`), { head: NOINDEX });
  };

  test.each([
    ['a calendar with a random box at the side', 150, [], calendar((path) => `<aside>${prose(path, 90)}</aside>`)],
    [
      'a calendar with a random box that is so named',
      150,
      [],
      calendar((path) => `<div class="random-tip"><div>${prose(path, 90)}</div></div>`),
    ],
    ['a calendar with a random line', 150, [], calendar((path) => `<p>${prose(path, 20)}</p>`)],
    [
      'a calendar with one of twenty quotations',
      250,
      [],
      calendar((path) => `<p>${prose(Math.floor(random(path)() * 20), 60)}</p>`),
    ],
    ['facets', 500, numbered(40, '/item/'), facets],
    ['the actions of a wiki', 170, ARTICLES, wiki],
    [
      'copies under another folder',
      100,
      ARTICLES,
      (path) =>
        page(
          path.replace('/print', '/wiki'),
          path.startsWith('/print') ? [] : [...ARTICLES, path.replace('/wiki', '/print')],
        ),
    ],
  ])('it ends by itself on %s, and announces a glob for each cut', async (_, most, wanted, make) => {
    const { site, space, fates, notices } = await crawlEndless(make);
    expect(new Set(Object.values(fates))).toEqual(new Set(['fetched', 'trap']));
    expect(site.pages().length).toBeLessThanOrEqual(most);
    expect(got(space, site, wanted)).toEqual([]);
    const announced = globMatcher(notices.map((notice) => /--always-follow '(.*)'/.exec(notice)[1]));
    expect(Object.keys(fates).filter((path) => fates[path] === 'trap' && !announced(site.url(path)))).toEqual([]);
  });

  const documents = (number) => [0, 1].map((at) => `/doc/${20_240_000 + number * 2 + at}`);
  const ALL_DOCUMENTS = numbered(180, '').flatMap((number) => documents(Number(number)));
  const archive = (linksOf, head) => (path) => {
    if (path.startsWith('/doc')) return page(path);
    const number = Number(path.split('=')[1] ?? 0);
    return page('archive', [...linksOf(number), ...documents(number)], { text: `Page ${number}`, head });
  };
  const onward = (number) => (number < 179 ? [`/?page=${number + 1}`] : []);

  test.each([
    ['a paged archive whose links differ only in numbers', ALL_DOCUMENTS, archive(onward)],
    ...['widget Blog', 'sidebar-right'].map((name) => [
      `one whose documents lie in an element of the class "${name}"`,
      ALL_DOCUMENTS,
      (path) =>
        path.startsWith('/doc') ? `<h1>Blog</h1><div class="${name}">${prose(path, 250)}</div>` : archive(onward)(path),
    ]),
    ['one whose pages are noindex', ALL_DOCUMENTS, archive(onward, NOINDEX)],
    ['one whose pages are all linked from the first', ALL_DOCUMENTS, archive(() => numbered(180, '/?part='), NOINDEX)],
    [
      'chapters that a page with the whole book has shown before',
      ARTICLES,
      (path) => {
        const text = path === '/' ? ARTICLES.map((chapter) => prose(chapter)).join('<p>') : prose(path);
        return page(path, [ARTICLES[ARTICLES.indexOf(path) + 1] ?? '/'], { text });
      },
    ],
    [
      'a run of tables that hold nothing but numbers',
      numbered(90, '/?day='),
      (path) => {
        const [next, day] = [random(path), Number(path.split('=')[1] ?? -1)];
        const rows = numbered(24, '').map(
          (hour) => `<tr><td>${hour}<td>${(next() * 30).toFixed(1)}<td>${(next() * 99).toFixed(0)}`,
        );
        return page('readings', [`/?day=${Math.min(89, day + 1)}`], { text: `<table>${rows.join('')}</table>` });
      },
    ],
    [
      'a run of pages in Russian',
      numbered(90, '/?day='),
      (path) => {
        const text = prose(path).replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 975));
        return page('', [`/?day=${Math.min(89, Number(path.split('=')[1] ?? -1) + 1)}`], { text });
      },
    ],
    [
      'the canonical pages of aliases that came first',
      ARTICLES,
      (path) => {
        const head = `<link rel="canonical" href="${path.replace('/alias', '/wiki')}">`;
        return page(path.replace('/alias', '/wiki'), numbered(60, '/alias/a'), { head });
      },
    ],
    [
      'a shape whose first pages are noindex',
      numbered(200, '/view?post=').slice(20),
      (path) => page(path, numbered(200, '/view?post='), { head: Number(path.split('=')[1]) < 20 ? NOINDEX : '' }),
    ],
    [
      'versions of a manual whose front pages are the same',
      numbered(15, '/v').map((version) => `${version}/news`),
      (path) =>
        path.endsWith('/news')
          ? page(path)
          : page(
              path === '/' ? 'home' : 'front',
              path === '/' ? numbered(15, '/v').map((version) => `${version}/`) : ['news'],
            ),
    ],
  ])('it loses nothing of %s', async (_, wanted, make) => {
    const { site, space, notices } = await crawlEndless(make);
    expect([got(space, site, wanted), notices]).toEqual([[], []]);
  });

  test('a second crawl asks for nothing, and --always-follow fetches what was cut', async () => {
    const { site, space } = await crawlEndless(wiki);
    const asked = site.pages().length;
    expect((await space.crawl(site.url())).notices).toEqual([]);
    expect(site.pages()).toHaveLength(asked);
    await space.crawl(site.url(), { alwaysFollow: ['/wiki/*?print=*'] });
    expect(
      got(
        space,
        site,
        ARTICLES.map((article) => `${article}?print=yes`),
      ),
    ).toEqual([]);
  });

  test.each([
    [
      'whatever its message says',
      (path) => rewrite(path, "update pages set detail = 'reworded' where reason = 'trap'"),
    ],
    ['in a state that was rebuilt', (path) => rmSync(path)],
  ])('a cut is known by its shape, %s', async (_, alter) => {
    const { site, space } = await crawlEndless(wiki);
    const cutAtFirst = space.pages().filter(({ shape }) => shape);
    expect(cutAtFirst.length).toBeGreaterThan(0);
    alter(join(space.corpus, 'state.db'));
    // A cut is reconsidered when the options change, even if they do not name it.
    await space.crawl(site.url(), { alwaysFollow: ['/elsewhere'], until: 'crawl' });
    const asked = new Set(site.pages().map(site.url));
    expect(cutAtFirst.some(({ url }) => asked.has(url))).toBe(true);
  });

  test('the cuts of an older format get their shapes', async () => {
    const path = join(workspace().folder, 'state.db');
    cpSync(join(ROOT, 'fixtures/stored-format-1/corpus/state.db'), path);
    const detail = 'URLs of its shape led to no new text: /same?print=*';
    rewrite(
      path,
      `update pages set status = 'rejected', reason = 'trap', detail = '${detail}' where url like '%/same'`,
    );
    const state = await openSqliteState(path, 'write');
    const shapes = await state.db.selectFrom('pages').select('shape').where('shape', 'is not', null).execute();
    await state.close();
    expect(shapes).toEqual([{ shape: '/same?print=*' }]);
  });

  test('every shape of a URL is a glob that matches it, and is safe in quotes', () => {
    const pieces = [
      '/',
      'a',
      'Do:',
      '7',
      '?',
      '&',
      '=',
      'do=x',
      '.php',
      '[',
      ']',
      '{a,b}',
      "'",
      '*',
      '%2F',
      '(',
      '|',
      '\\',
      '$',
      '!',
      '+',
    ];
    check(
      fc.property(soup(pieces, 12), (rest) => {
        const url = normalizeUrl(`http://a.test/${rest}`);
        const { whole, parameters } = shapesOf(url);
        for (const glob of [whole, ...parameters.flatMap(Object.values)]) {
          expect(globMatcher([glob])(url), url).toBe(glob);
          expect(glob).not.toContain("'");
        }
      }),
    );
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
