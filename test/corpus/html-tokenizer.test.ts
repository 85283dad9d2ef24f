import fc from 'fast-check';
import { Tokenizer } from 'htmlparser2';
import { expect, test } from 'vitest';
import { createTokenizer } from '../../pipeline/corpus/parsing/html-tokenizer.ts';

function eventsOf(html, create) {
  const events = [];
  const record = (_, name) =>
    name.startsWith('on') ? (...values) => void events.push(`${name} ${values}`) : undefined;
  const tokenizer = create(new Proxy({}, { get: record }));
  tokenizer.write(html);
  tokenizer.end();
  return events;
}

// biome-ignore format: one list
const PIECES = [
  '<', '>', '</', '/', '/>', '=', '"', "'", ' ', '\n', '\0', 'é', '字', 'a', 'B', 'x-y', '<a', '<p ', '<DIV', '</a>', '</p >',
  ' id="a>b"', " c='\"'", ' d=e/f', ' hidden', '<script', '</script>', '<STYLE>', '<title>', '<strong>', '<xmp ', '<plaintext>',
  '<!--', '-->', '<!', '<?', '&amp;', ' a=b'.repeat(70),
];

test.each([false, true])("the tokenizer reports what the library's does (self-closing: %s)", (recognizeSelfClosing) => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 16, size: 'max' }), (html) => {
    expect(eventsOf(html, (callbacks) => createTokenizer(callbacks, { recognizeSelfClosing }))).toEqual(
      eventsOf(html, (callbacks) => new Tokenizer({ decodeEntities: false, recognizeSelfClosing }, callbacks)),
    );
  });
  fc.assert(property, { seed: 18, numRuns: 20_000 });
});
