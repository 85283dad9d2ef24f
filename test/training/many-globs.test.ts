import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { GlobIndex } from '../../pipeline/corpus/urls/globs.ts';
import { workspace } from '../support/corpus.ts';
import { check, soup } from '../support/property.ts';
import { prose } from '../support/text.ts';

test('the index finds just the globs that match', () => {
  const glob = soup(
    ['a', 'b', 'a', '.', '/', '/', '*', '**', '?', '{,*.}', '{a,b/}', '{,a}', '[ab]', '+', '-', ':'],
    6,
  );
  const url = soup(['a', 'b', '.', '/', '-', '+'], 5);
  let found = 0;
  check(
    fc.property(
      fc.array(glob, { minLength: 20, maxLength: 20 }),
      fc.array(url, { minLength: 20, maxLength: 20 }),
      (ends, rests) => {
        const globs = ends.map((end) => `http*://${end}`);
        const tests = globs.map((own) => picomatch(own, { dot: true, noextglob: true, nonegate: true }));
        const index = new GlobIndex(globs);
        for (const url of rests.map((rest) => `https://${rest}`)) {
          const expected = tests.flatMap((matches, at) => (matches(url) ? at : []));
          expect(index.matches(url)).toEqual(expected);
          found += expected.length;
        }
      },
    ),
  );
  expect(found).toBeGreaterThan(500);
});

test('thousands of globs of hosts drop their pages, with few notices', async () => {
  const space = workspace();
  const urls = ['https://www.site1234.example/a', 'https://site1234x.example/a'];
  const rows = space.write('rows.jsonl', urls.map((url) => JSON.stringify({ url, text: prose(url) })).join('\n'));
  const exclude = Array.from({ length: 2000 }, (_, at) => `http*://{,*.}site${at}.example/**`);
  const { notices } = await space.ingest(rows, { exclude });
  expect(space.drops()).toMatchObject([{ url: urls[0], detail: `matches --exclude ${exclude[1234]}` }]);
  expect(notices).toHaveLength(21);
  expect(notices.at(-1)).toContain('1979 more globs');
});
