import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRobots, rulesFor } from '../../../pipeline/web/robots/index.ts';

const rules = (text, agent = 'corpusmill/0.1.0') => rulesFor(parseRobots(text), agent);
const allows = (text, path, agent?) => rules(text, agent).allows(`https://example.com${path}`);

test.each([
  ['/private', '/%70rivate', '/public'],
  ['/~joe', '/%7Ejoe', '/joe'],
  ['/%7ejoe', '/~joe', '/joe'],
  ['/a|b', '/a|b', '/ab'],
  ['/a^b', '/a%5Eb', '/ab'],
  ['/a%5eb', '/a^b', '/ab'],
  ['/*?a^', '/p?a%5E', '/p?a'],
  ['/*?a%5E', '/p?a^', '/p?a'],
  ['/*?f[x]=', '/p?f[x]=1', '/p?f=1'],
  ['/*?f[x]=', '/p?f%5Bx%5D=1', '/p?f=1'],
  ['/*?', '/p?', '/page'],
  ['/*?', '/p?q', '/p%3Fq!'],
  ['/ツ', '/%e3%83%84', '/%E3%83%85'],
  ['/*.pdf$', '/a.pdf#top', '/a.pdf?x'],
  ['/a%2Ab', '/a*b', '/axb'],
  ['/a$b', '/a$b', '/a'],
  ['/a%2Fb', '/a%2fb', '/a/b'],
  ['/go?to=https://a', '/go?to=https%3A%2F%2Fa', '/go?to=https://b'],
  ['/*to=%2F', '/go?to=%2F', '/go?to=a'],
  ['/*x', '//x', '//y'],
  ['/*/private', '/a/private?up=/../../b', '/a?up=/../b'],
  ['/a=b', '/a%3Db', '/a'],
  ['private', '/private', '/Private'],
  ['/', '/', '/robots.txt'],
])('Disallow: %s blocks %s and not %s', (pattern, blocked, free) => {
  const text = `User-agent: *\nDisallow: ${pattern} # why`;
  expect([allows(text, blocked), allows(text, free)]).toEqual([false, true]);
});

test.each([
  '\uFEFFUser-agent: *\r\nDisallow: /a',
  'USER-AGENT : CorpusMill\rDISALLOW:/a',
  'User-agent: corpusmill/2.0\nDisallow: /a\nUser-agent: *\nDisallow: /b',
  'User-agent: corpusmill\nDisallow: /c\nUser-agent: other\nDisallow: /b\nUser-agent: corpusmill\nDisallow: /a',
  'User-agent: corpusmill\nCrawl-delay: 1\nSitemap: /s.xml\n\nUser-agent: other\nDisallow: /a',
  'Disallow: /b\nUser-agent: corpus\nDisallow: /b\nUser-agent: *\nDisallow: /a',
])('the group is found in %j', (text) => {
  expect([allows(text, '/a'), allows(text, '/b')]).toEqual([false, true]);
});

test('an empty group of our own overrides the one for all', () => {
  expect(allows('User-agent: corpusmill\nDisallow:\nUser-agent: *\nDisallow: /', '/a')).toBe(true);
});

test.each([
  'MyBot',
  'mybot/1.0 (+https://example.com/bot)',
  'Mozilla/5.0 (compatible; mybot/1.0)',
  'Mozilla/5.0 (X11; Linux) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120 Safari/537.36 mybot/1.0',
])('%s is mybot', (agent) => {
  expect(allows('User-agent: mybot\nDisallow: /', '/a', agent)).toBe(false);
});

test('the longest rule wins, and Allow on a tie', () => {
  const text = 'User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /a/b/c\nDisallow: /%74ie\nAllow: /tie';
  expect(['/a', '/a/b', '/a/b/c', '/tie'].map((path) => allows(text, path))).toEqual([false, true, false, true]);
});

test('a rule outside ASCII is as long as its escapes', () => {
  expect(allows('User-agent: *\nDisallow: /новости\nAllow: /*/public/*.html', '/новости/public/a.html')).toBe(false);
});

test.each([
  ['0.5', 0.5],
  ['3600', 3600],
  ['-1', null],
  ['Infinity', null],
  ['', null],
])('Crawl-delay: %s', (value, seconds) => {
  expect(rules(`User-agent: *\nCrawl-delay: ${value}`).crawlDelay).toBe(seconds);
});

test("an agent has its own delay, or else its group's", () => {
  const text = 'User-agent: a\nCrawl-delay: 60\nUser-agent: b\nCrawl-delay: 2\nUser-agent: c\nDisallow: /x';
  expect(['a', 'b', 'c', 'd'].map((agent) => rules(text, agent).crawlDelay)).toEqual([60, 2, 60, null]);
});

test('sitemaps are listed once, wherever they stand', () => {
  const text = 'Sitemap: https://example.com/a\nUser-agent: x\nsitemap: /b\nSitemap: https://example.com/a';
  expect(parseRobots(text).sitemaps).toEqual(['https://example.com/a', '/b']);
});

test('a large file of ordinary wildcards is matched exactly', () => {
  const text = `User-agent: *\n${Array.from({ length: 15_000 }, (_, n) => `Disallow: /*/item-${n}/*`).join('\n')}`;
  expect([allows(text, '/a/item-14999/b'), allows(text, '/a/item-15000/b')]).toEqual([false, true]);
});

test('a file too costly to match still blocks what it disallows, and only where its rules could apply', () => {
  const costly = Array.from({ length: 3000 }, () => `Allow: /${'*a'.repeat(70)}*b`).join('\n');
  const text = `User-agent: *\n${costly}\nDisallow: /*z$`;
  const long = `/${'a'.repeat(4000)}`;
  expect([allows(text, `${long}z`), allows(text, long)]).toEqual([false, true]);
});

test('a file whose refusals are too costly to match refuses', () => {
  const text = `User-agent: *\n${`Disallow: /${'*a'.repeat(70)}*b\n`.repeat(3000)}`;
  expect([allows(text, `/${'a'.repeat(4000)}`), allows(text, '/a')]).toEqual([false, true]);
});

test('patterns match as the regular expressions that they stand for', () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const property = fc.property(word('ab/?=*'), fc.boolean(), word('ab/?='), (pattern, anchored, path) => {
    const end = anchored ? '$' : '';
    const expression = new RegExp(`^/${pattern.replaceAll('?', '\\?').replaceAll('*', '.*')}${end}`);
    expect(allows(`User-agent: *\nDisallow: /${pattern}${end}`, `/${path}`)).toBe(!expression.test(`/${path}`));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
