import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { normalizeUrl, parseTypedUrl } from '../../pipeline/corpus/urls/normalize.ts';

describe('normalizeUrl', () => {
  test.each([
    ['HTTP://Example.COM:80', 'http://example.com/'],
    ['https://example.com/a/', 'https://example.com/a/'],
    ['https://example.com/a', 'https://example.com/a'],
    ['https://example.com\\a\\..\\b c', 'https://example.com/b%20c'],
    ['https://bücher.example/é', 'https://xn--bcher-kva.example/%C3%A9'],
    ['http://0x7f.1/', 'http://127.0.0.1/'],
    ['https://user:secret@example.com/#top?utm_a', 'https://example.com/'],
    ['https://example.com/p?b=2&utm_source=x&a=%7e+1&gclid=1&&c&fbclid', 'https://example.com/p?b=2&a=%7e+1&&c'],
    ['https://example.com/p?utm_source=x#a', 'https://example.com/p'],
    ['https://example.com/p?#a', 'https://example.com/p?'],
    ['https://example.com/p?gclids=1&q=utm_x&xutm_a', 'https://example.com/p?gclids=1&q=utm_x&xutm_a'],
    ['https://example.com/a^b|c?d^e', 'https://example.com/a%5Eb|c?d^e'],
  ])('%s is %s', (input, expected) => expect(normalizeUrl(input)).toBe(expected));

  test.each(['file:///a', 'mailto:a@example.com', 'javascript:void 0', 'ftp://example.com', 'http://', '/a', ''])(
    'refuses "%s"',
    (input) => expect(normalizeUrl(input)).toBeNull(),
  );

  test('resolves against a base, and decodes no entities', () => {
    expect(normalizeUrl('page.php', 'https://example.com/')).toBe('https://example.com/page.php');
    expect(normalizeUrl('?a&amp;b', 'https://example.com/foo/bar')).toBe('https://example.com/foo/bar?a&amp;b');
    expect(normalizeUrl('//example.org', 'http://example.com/')).toBe('http://example.org/');
  });

  test('is idempotent', () => {
    const piece = fc.constantFrom(...'?&#=/\\ %^.@:é\t', 'utm_a', 'gclid', '%2e', 'x');
    const property = fc.property(fc.string({ unit: piece }), (rest) => {
      const url = normalizeUrl(`https://example.com/${rest}`);
      expect(url).not.toBeNull();
      expect(normalizeUrl(url)).toBe(url);
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test('tracking parameters make no difference wherever they stand', () => {
    const parameters = fc.array(fc.stringMatching(/^[a-e%+[\]=]{1,6}$/), { minLength: 1 });
    const property = fc.property(parameters, fc.nat(10), (kept, at) => {
      const tracked = kept.toSpliced(at, 0, 'utm_medium=mail').join('&');
      expect(normalizeUrl(`https://example.com/?${tracked}`)).toBe(`https://example.com/?${kept.join('&')}`);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('parseTypedUrl', () => {
  test.each([
    ['example.com/docs', 'https://example.com/docs'],
    ['localhost:8080/x', 'https://localhost:8080/x'],
    ['127.0.0.1:3000', 'https://127.0.0.1:3000/'],
    ['[::1]:3000', 'https://[::1]:3000/'],
    ['wiki.internal', 'https://wiki.internal/'],
    ['gov.uk', 'https://gov.uk/'],
    ['Bücher.de', 'https://xn--bcher-kva.de/'],
    ['\u00a0 HTTP://Example.COM\u200b ', 'http://example.com/'],
    ['http://intranet/a b', 'http://intranet/a%20b'],
    ['"example.com"', 'https://example.com/'],
    ['“https://example.com/a”', 'https://example.com/a'],
    ['< https://example.com/a >', 'https://example.com/a'],
    ['example.com/?to=http://example.org', 'https://example.com/?to=http://example.org'],
  ])('%s is %s', (text, expected) => expect(parseTypedUrl(text)).toBe(expected));

  test.each([
    ...['', 'docs', 'two words', 'see example.com', 'urls.txt', '3.14', '2024', 'e.g.', '/docs', './a.com'],
    ...['a@example.com', 'mailto:a@example.com', 'tel:12345', 'ftp://example.com', 'file:a.com', 'C:\\a.com'],
    ...['https://example.com,https://example.org', 'https://example.com/a\tb'],
  ])('refuses "%s"', (text) => expect(parseTypedUrl(text)).toBeNull());

  test('agrees with normalizeUrl on whole URLs', () => {
    const property = fc.property(fc.webUrl({ withQueryParameters: true, withFragments: true }), (url) => {
      expect(parseTypedUrl(` <${url}> `)).toBe(normalizeUrl(url));
    });
    fc.assert(property, { seed: 1 });
  });
});
