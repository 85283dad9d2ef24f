import fc from 'fast-check';
import { expect, test } from 'vitest';
import { globMatcher } from '../../pipeline/corpus/urls/globs.ts';
import { parseTypedUrl } from '../../pipeline/corpus/urls/normalize.ts';
import { routeOf, withoutRoute } from '../../pipeline/corpus/urls/routes.ts';
import { looksLikeAction } from '../../pipeline/web/actions.ts';

const PAGE = 'https://site.example/app/';

test.each([
  ['#/locks', '#/locks'],
  ['#!locks', '#!locks'],
  ['#!/locks?page=2', '#!/locks?page=2'],
  ['#/locks#gates', '#/locks'],
  ['#/écluse', '#/%C3%A9cluse'],
  ['#/./locks', '#/locks'],
  ['#/', ''],
  ['#!/', ''],
  ['#!', ''],
  ['#locks', ''],
  ['#locks#/gates', ''],
])('the route of %s is "%s"', (fragment, route) => {
  expect(parseTypedUrl(PAGE + fragment)).toBe(PAGE + route);
});

test('a typed address has one spelling, which is its page and its route', () => {
  const fragment = fc.tuple(
    fc.constantFrom('#', '#/', '#!', '#!/'),
    fc.string({ unit: fc.constantFrom(...'a/?#=é%"!') }),
  );
  fc.assert(
    fc.property(fragment, (parts) => {
      const url = parseTypedUrl(PAGE + parts.join(''));
      expect([parseTypedUrl(url), withoutRoute(url), PAGE + routeOf(url)]).toEqual([url, PAGE, url]);
    }),
    { seed: 7 },
  );
});

test('globs and the rule for actions see both the page and its route', () => {
  const matching = ['/app/', '**/locks', '/other/**'].map((glob) => globMatcher([glob])(`${PAGE}#/locks`));
  expect(matching).toEqual(['/app/', '**/locks', undefined]);
  expect(['#/logout', '#!/items/3/delete', '#/locks'].map((route) => looksLikeAction(PAGE + route))).toEqual([
    true,
    true,
    false,
  ]);
});
