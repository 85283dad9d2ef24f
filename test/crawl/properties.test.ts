import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalizeUrl } from '../../pipeline/corpus/urls/normalize.ts';
import { withoutRoute } from '../../pipeline/corpus/urls/routes.ts';
import { readListing } from '../../pipeline/web/answer/listing.ts';
import { scanHtml } from '../../pipeline/web/answer/scan.ts';
import { parseRobots, rulesFor } from '../../pipeline/web/robots/index.ts';
import { check, soup } from '../support/property.ts';

const SITE = 'https://site.test';
const URL_PIECES = [...'/?&#=\\ %^|.@:;é"<\t', '..', '%2e', '%5e', 'utm_a', 'gclid', 'x', 'http:', '//', '\ud800'];
const escaped = (text) => text.replace(/[&<"']/g, (character) => `&#${character.charCodeAt(0)};`);
const scan = (html) => scanHtml({ url: `${SITE}/a/b`, headers: {}, body: Buffer.from(html) }, 'corpusmill', html);
const hrefs = fc.array(soup(URL_PIECES.slice(0, -1), 8).map((rest) => `/p${rest}`));
const normalised = (links) => [...new Set(links.map((link) => normalizeUrl(link, SITE)))];
const isNormal = (url) => /^https?:\/\/[!-"$-~]+$/.test(url) && normalizeUrl(url) === url;

test('a normalised URL is printable ASCII without a fragment, and stays as it is', () => {
  const property = fc.property(soup(URL_PIECES, 12), (input) => {
    const url = normalizeUrl(input, `${SITE}/a/b?c`);
    return url === null || isNormal(url);
  });
  check(property, 2000);
});

test('a robots.txt rule blocks its path, however either of them escapes it', () => {
  const letters = fc.array(fc.tuple(fc.constantFrom(...'a~-^|[]{}`!\'(),;=@:+é"<ツ'), fc.nat(2), fc.nat(2)));
  const spell = (letter, way) => {
    const hex = Buffer.from(letter).toString('hex').replace(/../g, '%$&');
    return [letter, hex, hex.toUpperCase()][way];
  };
  const property = fc.property(fc.constantFrom('/p', '/p?', '/*?q='), letters, (start, spelled) => {
    const [rule, path] = [1, 2].map((side) => spelled.map((entry) => spell(entry[0], entry[side])).join(''));
    const { allows } = rulesFor(parseRobots(`User-agent: *\nDisallow: ${start}${rule}$`), 'corpusmill');
    const url = normalizeUrl(start.replace('*', 'p') + path, SITE);
    expect([allows(url), allows(`${url}z`)]).toEqual([false, true]);
  });
  check(property, 500);
});

test('no robots.txt undoes a rule of our own group but by an Allow', () => {
  const lines = ['User-agent:', 'Disallow:', 'Crawl-delay:', 'Sitemap:', 'corpusmill', '1e999', ...'*$/#%:\n\r -\0é'];
  const property = fc.property(soup(lines), soup(lines), (before, after) => {
    const text = `${before}\nUser-agent: corpusmill\nDisallow: /private\n${after}`;
    const { allows, crawlDelay } = rulesFor(parseRobots(text), 'corpusmill/1');
    return !allows(`${SITE}/private/a`) && (crawlDelay === null || (Number.isFinite(crawlDelay) && crawlDelay >= 0));
  });
  check(property, 1000);
});

test('a sitemap gives the URLs that were written into it', async () => {
  const property = fc.asyncProperty(hrefs, fc.constantFrom('', 's:'), fc.boolean(), async (links, prefix, cdata) => {
    const tag = (name, inner) => `<${prefix}${name}>\n${inner}</${prefix}${name}>`;
    const locs = links.map((link) =>
      tag('url', tag('loc', cdata ? `<![CDATA[${SITE}${link}]]>` : escaped(SITE + link))),
    );
    const { entries } = await readListing(Buffer.from(tag('urlset', locs.join(''))), `${SITE}/map`, undefined);
    expect(entries.map(({ url }) => url)).toEqual(normalised(links));
  });
  await check(property);
});

test('any XML gives normal URLs, a failure or nothing', async () => {
  const names = ['url', 'loc', 'lastmod', 'channel', 'item', 'entry', 'link', 'rss'];
  const pieces = [...names.flatMap((name) => [`<${name}>`, `</${name}>`]), '<![CDATA[', ']]>', '<!--', '&#x110000;'];
  const root = fc.constantFrom('<urlset>', '<sitemapindex>', '<rss version="2.0"><channel>', '<feed>');
  const xml = soup([...pieces, '<link href="/x"/>', '/a b', 'file:///a', '2024-13-45', '9999', '<', '&']);
  const property = fc.asyncProperty(root, xml, async (start, rest) => {
    const listing = await readListing(Buffer.from(start + rest), `${SITE}/map`, undefined);
    return (listing?.entries ?? []).every(({ url }) => isNormal(url));
  });
  await check(property, 500);
});

test('the links of a page are found among what only looks like links', () => {
  const decoy = '<a href="/decoy">';
  const noise = soup(
    [
      `<!-- ${decoy} -->`,
      `<script>'${decoy}'</script>`,
      `<textarea>${decoy}</textarea>`,
      `<img alt='${decoy}'>`,
      '<p>1 < 2',
      '</div>',
      '<a name=x>',
    ],
    3,
  );
  const property = fc.property(
    hrefs,
    noise,
    fc.constantFrom('<a href="§">', "<A\nHREF = '§'/>"),
    (links, between, form) => {
      const html = links.map((link) => between + form.replace('§', () => escaped(link))).join('');
      expect([...new Set(scan(html).links.map(withoutRoute))]).toEqual(normalised(links));
    },
  );
  check(property, 500);
});

test('any markup gives normal links', () => {
  const pieces = [
    '<a href=',
    '<base href=',
    '<iframe src=',
    '<meta http-equiv=refresh content=',
    '0;url=',
    '&#0;',
    '&#x110000;',
  ];
  check(
    fc.property(soup([...pieces, '>', '<script>', '<!--', ...URL_PIECES]), (html) =>
      scan(html).links.map(withoutRoute).every(isNormal),
    ),
    1000,
  );
});
