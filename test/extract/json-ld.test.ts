import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonLd } from '../../pipeline/extract/json-ld.ts';
import { check } from '../support/property.ts';
import { prose } from '../support/text.ts';
import { extract } from './pages.ts';

const [FIRST, SECOND] = [prose('first'), prose('second')];
const ARTICLE = `{"@type": "Article", "author": "The Harbour Office",\n\t"articleBody": "${FIRST}\r\n${SECOND}"}`;

test.each([
  ['alone', ARTICLE],
  ['in a CDATA section', `//<![CDATA[\n${ARTICLE}\n//]]>`],
  ['in a list in a comment', `<!-- [ ${ARTICLE} ]; -->`],
])('JSON-LD with a raw line break, %s, gives both the text and the metadata', async (_, json) => {
  const { document } = await extract(
    'html',
    `<p>Sign in to read.</p><script type="application/ld+json">${json}</script>`,
  );
  expect(document).toMatchObject({ text: `${FIRST}\n\n${SECOND}`, author: 'The Harbour Office' });
});

test('valid JSON-LD is read as JSON is, and broken JSON-LD as nothing', () => {
  const thing = fc.dictionary(fc.string(), fc.jsonValue());
  check(
    fc.property(fc.oneof(thing, fc.array(thing, { minLength: 1 })), (value) => {
      const json = JSON.stringify(value, null, 1);
      expect(parseJsonLd(json)).toEqual(JSON.parse(json));
    }),
  );
  expect(['', '{"a": "b}', '{"a" 1}'].map(parseJsonLd)).toEqual([null, null, null]);
});
