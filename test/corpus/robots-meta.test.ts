import { expect, test } from 'vitest';
import { robotsDirectives } from '../../pipeline/corpus/parsing/robots-meta.ts';

test.each([
  ['ROBOTS', 'NoIndex, FOLLOW', ['noindex', 'follow']],
  ['robots', 'none', ['noindex', 'nofollow']],
  ['corpusmill', 'noindex nofollow', ['noindex', 'nofollow']],
  ['robots', 'max-image-preview: none', ['max-image-preview:none']],
  ['googlebot', 'noindex', []],
])('<meta name="%s" content="%s">', (name, content, expected) => {
  expect([...robotsDirectives([{ name, content }], undefined)]).toEqual(expected);
});

test.each([
  ['noindex, noai', ['noindex', 'noai']],
  ['googlebot: noindex, nofollow', []],
  ['noarchive, otherbot: noindex, Corpusmill: nofollow', ['noarchive', 'nofollow']],
  ['max-snippet: 20, noindex', ['max-snippet:20', 'noindex']],
])('X-Robots-Tag: %s', (header, expected) => {
  expect([...robotsDirectives([], header)]).toEqual(expected);
});

test('the time in a date is not the name of a crawler', () => {
  expect(robotsDirectives([], 'unavailable_after: Friday, 25-Jun-10 15:00:00 PST, noindex')).toContain('noindex');
});
