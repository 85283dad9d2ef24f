import { expect, test } from 'vitest';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const naming = (...hrefs) => hrefs.map((href) => `<link rel="canonical" href="${href}">`).join('');
const copy = (head = '', language = '') => page('shared', [], { head }).replace('<html>', `<html lang="${language}">`);

async function crawled(routes) {
  const [site, space] = [await serveSite({ ...routes, '/': page('home', Object.keys(routes)) }), workspace()];
  await space.crawl(site.url());
  const kept = () =>
    space
      .documents()
      .filter(({ text }) => text === prose('shared'))
      .map(({ url }) => url.slice(site.origin.length));
  return { site, space, kept };
}

test('canonical_url comes from an element or a header, and drops no page by itself', async () => {
  const { site, space } = await crawled({
    '/element': page('a', [], { head: `<base href="/docs/">${naming('a?utm_source=x#top')}` }),
    '/header': {
      body: prose('b'),
      headers: { 'content-type': 'text/plain', link: '</a.js>; rel=preload, </>; rel="canonical"' },
    },
    '/elsewhere': page('c', [], { head: naming('https://a.test/c') }),
    '/several': page('d', [], { head: naming('/x', '/y') }),
    '/script': page('e', [], { head: naming('javascript:alert(1)') }),
  });
  expect(
    Object.fromEntries(space.documents().map(({ url, canonical_url }) => [new URL(url).pathname, canonical_url])),
  ).toEqual({
    '/': null,
    '/element': site.url('/docs/a'),
    '/header': site.url('/'),
    '/elsewhere': 'https://a.test/c',
    '/several': null,
    '/script': null,
  });
});

test.each([
  ['the page that all name', { '/a': copy(naming('/the/original')), '/the/original': copy(naming('/the/original')) }],
  ['the page that another names', { '/a': copy(naming('/the/original')), '/b': copy(), '/the/original': copy() }],
  [
    'the page that a mirror names',
    { '/a': copy(naming('https://a.test/the/original')), '/the/original': copy(naming('https://a.test/the/original')) },
  ],
  [
    'the page whose declared language is its real one',
    { '/da': copy('', 'da-DK'), '/the/original': copy('', 'en-US') },
  ],
  [
    'the page whose address names no other language',
    { '/da-DK/a': copy(), '/a?lang=de': copy(), '/the/original': copy() },
  ],
  [
    'the canonical page, whatever its language',
    { '/en': copy(naming('/the/original'), 'en'), '/the/original': copy('', 'da') },
  ],
])('of several copies, %s stays', async (_, routes) => {
  const { site, space, kept } = await crawled(routes);
  expect(kept()).toEqual(['/the/original']);
  for (const drop of space.drops())
    expect(drop).toMatchObject({ reason: 'duplicate', duplicate_of: site.url('/the/original') });
});

test('a later run displaces no indexed page, neither with a canonical page nor with one that names it', async () => {
  const { site, space, kept } = await crawled({ '/a': copy(), '/bb': copy() });
  Object.assign(site.routes, {
    '/': page('home', ['/new', '/alias']),
    '/new': copy(naming('/new')),
    '/alias': copy(naming('/bb')),
  });
  await space.recrawl({ staleDays: 0 });
  expect([kept(), space.drops().length]).toEqual([['/a'], 3]);
});

test('a canonical header that changes is a change of the page', async () => {
  const { site, space } = await crawled({ '/a': page('a') });
  site.routes['/a'] = { body: page('a'), headers: { link: '</a>; rel=canonical' } };
  await space.recrawl({ staleDays: 0 });
  expect(space.changes()[1]).toMatchObject([{ op: 'upsert', canonical_url: site.url('/a') }]);
});
