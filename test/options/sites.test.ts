import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sites, siteTable } from '../../pipeline/options/sites.ts';
import { check } from '../support/property.ts';

const siteAt = (url, scope, options = {}, landings = []) => ({ url, scope, options, landings });

const LIST = [
  siteAt('https://www.example.com/', 'domain'),
  siteAt('https://docs.example.com/', 'host'),
  siteAt('https://docs.example.com/v2/intro', 'prefix'),
  siteAt('https://docs.example.com:8443/', 'host'),
  siteAt('https://example.org/blog', 'prefix'),
  siteAt('https://example.org/shop', 'prefix'),
  siteAt('https://old.example.net/', 'host', {}, ['https://new.example.net/home']),
  siteAt('https://example.edu/blog/', 'host'),
  siteAt('https://example.edu/docs/v2/', 'host'),
  siteAt('https://example.info/docs', 'prefix', {}, ['https://example.info/docs/']),
];

test.each([
  ['http://example.com/a', 0],
  ['https://deep.shop.example.com/', 0],
  ['https://docs.example.com/v1/a', 1],
  ['https://docs.example.com/v2/a', 2],
  ['https://docs.example.com:8443/v2/a', 3],
  ['https://example.org/shop/hats', 5],
  ['https://example.org/about', 4],
  ['https://new.example.net/a', 6],
  ['https://example.edu/docs/v1/a', 8],
  ['https://example.info/docs/a', 9],
  ['https://example.info/blog/', undefined],
  ['https://notexample.com/', undefined],
  ['https://www.example.org/', undefined],
  ['file:notes/a.txt', undefined],
])('%s belongs to site %s', (url, index) => {
  expect(new Sites({ sites: LIST }).siteOf(url)).toBe(LIST[index]);
});

test('a table that is cut down to one option gives every URL the same value of it', () => {
  const url = fc
    .tuple(
      fc.constantFrom('a.test', 'www.a.test', 'x.a.test', 'a.test:81', 'b.test'),
      fc.constantFrom('/', '/d/', '/d/e', '/f'),
    )
    .map(([host, path]) => `http://${host}${path}`);
  const options = fc.record({ depth: fc.nat(9), rate: fc.nat(9) }, { requiredKeys: [] });
  const site = fc.tuple(url, fc.constantFrom('host', 'domain', 'prefix'), options, fc.array(url, { maxLength: 1 }));
  const sites = fc.uniqueArray(
    site.map((parts) => siteAt(...parts)),
    { selector: ({ url }) => url, maxLength: 5 },
  );
  const property = fc.property(sites, url, (list, page) => {
    const settings = { depth: 10, rate: 10, sites: list };
    const depthUnder = (table) => new Sites(table).optionsAt(page).depth;
    expect(depthUnder(siteTable(settings, ['depth']))).toBe(depthUnder(settings));
  });
  check(property, 3000);
});
