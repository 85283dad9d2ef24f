import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRow } from '../../pipeline/corpus/parsing/row.ts';

test('columns are found in any letter case, after a BOM and before a CR', () => {
  expect(parseRow('\uFEFF{"Text": "a", "URL": " https://example.com/ ", "TITLE": "b"}\r')).toEqual({
    text: 'a',
    url: 'https://example.com/',
    title: 'b',
    id: null,
    extra: null,
  });
});

test('other columns are kept, large numbers digit for digit', () => {
  const row = parseRow(
    '{"id": 9007199254740993, "text": "a\\\\", "m": {"n": [18446744073709551615, 1e400, "\\u00e9"]}}',
  );
  expect(row).toMatchObject({
    id: '9007199254740993',
    extra: '{"id":9007199254740993,"m":{"n":[18446744073709551615,1e400,"é"]}}',
  });
});

test('a second spelling of a column, or a title that is no string, is not lost', () => {
  expect(parseRow('{"Text":"b","text":"a","title":["c"],"url":null,"id":0}')).toEqual({
    text: 'a',
    url: null,
    title: null,
    id: '0',
    extra: '{"Text":"b","title":["c"],"id":0}',
  });
});

test.each([
  ['{"text": "a"', 'not valid JSON'],
  ['["text"]', 'not a JSON object'],
  ['null', 'not a JSON object'],
  ['{"body": "a"}', 'no "text" column'],
  ['{"text": 1}', 'the "text" column is not a string'],
])('%s is refused', (line, error) => {
  expect(parseRow(line)).toEqual({ error: expect.stringContaining(error) });
});

test('any other columns come back as they were', () => {
  const key = fc.string().map((name) => `x${name}`);
  const property = fc.property(fc.string(), fc.dictionary(key, fc.jsonValue(), { minKeys: 1 }), (text, others) => {
    const row = parseRow(JSON.stringify({ ...others, text }, null, 1).replaceAll('\n', ''));
    expect(row).toMatchObject({ text, extra: JSON.stringify(others) });
  });
  fc.assert(property, { seed: 1 });
});
