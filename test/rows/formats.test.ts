import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { columnMap } from '../../pipeline/rows/columns.ts';
import { readTexts } from '../../pipeline/rows/index.ts';
import { ROOT, workspace } from '../support/corpus.ts';

const fixture = (name) => join(ROOT, 'fixtures/rows', name);

/** Each row's values, or its failure's detail. */
async function rowsOf(path, columns = [], maxBytes = 1 << 20) {
  const rows = [];
  for await (const batch of readTexts(path, { maxBytes, columns: columnMap(columns) }))
    rows.push(...batch.map((found) => found.failure?.detail ?? found.row.values));
  return rows;
}

const read = (name, content, ...rest) => rowsOf(workspace().write(name, content), ...rest);

async function documentsOf(path) {
  const space = workspace();
  await space.ingest(path, { minLength: 0, format: ['jsonl'] });
  expect(space.drops()).toEqual([]);
  return space.documents().map(({ fetched_at, warc_record_id, source, ...document }) => document);
}

test('what pyarrow, DuckDB and datasets write gives the documents of the same rows in JSONL', async () => {
  const expected = await documentsOf(fixture('rows.jsonl'));
  expect(expected).toHaveLength(24);
  expect(expected[1].extra).toContain('"id":9007199254740993,');
  const parquet = ['pyarrow-snappy', 'pyarrow-gzip', 'pyarrow-zstd', 'duckdb'].map((name) => `${name}.parquet`);
  for (const name of [...parquet, 'pyarrow-lz4.arrow', 'pyarrow-zstd.arrow', 'two-frames.jsonl.zst', 'saved'])
    expect(await documentsOf(fixture(name)), name).toEqual(expected);
}, 60_000);

test.each(['typed.parquet', 'typed.arrow'])('%s keeps every digit of its typed values', async (name) => {
  const space = workspace();
  await space.ingest(fixture(name), { minLength: 0 });
  expect(space.documents()).toMatchObject([
    {
      published: '1851-10-18',
      fetched_at: '2020-03-29T09:04:10.123Z',
      extra:
        '{"price":-12345678901234567890.1200,"wide":[-1.50],"date":"1851-10-18","timestamp":"2020-03-29T09:04:10.123456789Z",' +
        '"bytes":{"base64":"/wA="},"counts":{"a":18446744073709551615},"ratio":null}',
    },
  ]);
});

const ROWS = [
  { id: '1', text: 'One, "two";\nthree ] } \\' },
  { id: '2', text: 'Café' },
];
const COLUMNS = { id: ROWS.map(({ id }) => id), text: ROWS.map(({ text }) => text) };
const CSV = 'id,text\n1,"One, ""two"";\nthree ] } \\"\n2,Café\n';

test.each([
  ['a.json', JSON.stringify(ROWS)],
  ['a.jsonl', `\ufeff${JSON.stringify(ROWS, null, 2)}`],
  ['a.json', ROWS.map((row) => JSON.stringify(row, null, 1)).join('\r\n')],
  ['a.json.gz', gzipSync(ROWS.map((row) => JSON.stringify(row)).join('\n'))],
  ['a.json', JSON.stringify({ version: 1, tags: [{ a: 1 }], data: ROWS })],
  ['a.json', JSON.stringify(COLUMNS)],
  ['a.json', JSON.stringify({ version: 1, data: COLUMNS }, null, 2)],
  ['a.csv', CSV],
  ['a.CSV.gz', gzipSync(CSV)],
  ['a.csv', `\ufeffNotes, 2024\r\n\r\n${CSV.replace('"\n2', '"\r\n,\r\nid,text\r\n2')}`],
  ['a.csv', `sep=;\n${CSV.replace(/^(id|\d),/gm, '$1;')}`],
  ['a.tsv', Buffer.from(`\ufeff${CSV.replace(/^(id|\d),/gm, '$1\t')}`, 'utf16le')],
])('%s gives its rows (%#)', async (name, content) => {
  expect(await read(name, content)).toEqual(ROWS);
});

test.each(['columns', 'index', 'split', 'records', 'table'])("pandas' orient=%s gives its rows", async (orient) => {
  const documents = await documentsOf(fixture(`pandas/${orient}.json`));
  expect(documents.map(({ text, extra }) => [text, extra]).sort()).toEqual([
    ['Café', '{"id":2}'],
    ['One, "two" ] }', '{"id":9007199254740993}'],
    ['Three', '{"id":3}'],
  ]);
});

test("pandas' labels are kept, and --column may lead into a table by column", async () => {
  expect(await read('a.json', '{"text": {"x": "a", "y": "b"}}')).toEqual([
    { index: 'x', text: 'a' },
    { index: 'y', text: 'b' },
  ]);
  expect(await read('a.json', JSON.stringify(COLUMNS), ['text=text'])).toEqual(ROWS);
  expect(await read('a.json', JSON.stringify({ data: COLUMNS }), ['text=data.text'])).toEqual(
    ROWS.map((data) => ({ data })),
  );
});

test.each([
  ['a.json', { id: 1, parts: ['a', 'b'] }, 'parts'],
  ['a.json', { parts: ['a', 'b'] }, 'parts'],
  ['a.jsonl', { parts: ['a', 'b'], scores: [1, 2] }, 'parts'],
  ['a.json', { en: { body: 'a' }, de: { body: 'b' } }, 'en.body'],
])('%s with one row of lists or objects stays one row (%#)', async (name, row, path) => {
  expect(await read(name, JSON.stringify(row), [`text=${path}`])).toEqual([row]);
});

test('stray quotes in a table with tabs cost no row, wherever the chunks end', async () => {
  const texts = fc.array(fc.constantFrom('plain', '"opens', 'is 7" wide', 'ends 7"', '"Slow," she said'), {
    minLength: 2,
  });
  const space = workspace();
  const layout = fc.tuple(fc.nat(60), fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '\ufeff'));
  const property = fc.asyncProperty(texts, layout, async (own, [shift, end, mark]) => {
    const rows = ['x'.repeat(2 ** 18 - shift), ...own, 'last'].map((text, at) => ({ id: String(at), text }));
    const lines = [`${mark}id\ttext`, ...rows.map(({ id, text }) => `${id}\t${text}`)];
    expect((await rowsOf(space.write('a.tsv', lines.join(end)))).slice(1)).toEqual(rows.slice(1));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('spaces after a comma are part of the cell, unless the header has them too', async () => {
  expect(await read('a.csv', 'id,text\n1,  return')).toEqual([{ id: '1', text: '  return' }]);
  expect(await read('a.csv', 'id, text\n1, "a, b"')).toEqual([{ id: '1', text: 'a, b' }]);
});

test('any rows come back from a JSON array and from a table, whatever their size', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\,;[]{}\n\té ') }).map((inner) => `x${inner}`);
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const space = workspace();
  const property = fc.asyncProperty(
    fc.array(text, { minLength: 1 }),
    fc.integer({ min: 0, max: 40 }),
    async (texts, shift) => {
      // The first row ends near the end of the first chunk that is read.
      const rows = ['x'.repeat(2 ** 18 - shift), ...texts].map((own, at) => ({ id: String(at), text: own }));
      expect(await rowsOf(space.write('a.json', JSON.stringify(rows)))).toEqual(rows);
      const lines = rows.map(({ id, text: own }) => `${id},${quoted(own)}`);
      expect(await rowsOf(space.write('a.csv', ['id,text', ...lines].join('\r\n')))).toEqual(rows);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test.each([
  ['a.csv', 'id,text\n1,a\n2,b, c\n3,d\n', /^line 3: 3 cells under a header of 2/],
  ['a.csv', Buffer.from('id,text\n1,a\n2,é\n3,d\n', 'latin1'), /^line 3: not UTF-8/],
  ['a.csv', 'id,text\n1,a\n2,"b\n3,d\n', /^line 3: a quote is not closed/],
  ['a.csv', 'id,text\r\n1,a\r\n2,"b\r\n3,"d"\r\n', /^line 3: a quote is not closed/],
  ['a.json', '[{"text": "a"}, 7, {"text": "d"}]', /^row 2: not a JSON object/],
  ['a.json', `[{"text": "a"}, {"text": "${'b'.repeat(1 << 21)}"}, {"text": "d"}]`, /^row 2: .*--max-bytes/],
])('a bad row of %s costs no row after it (%#)', async (name, content, cause) => {
  expect(await read(name, content)).toMatchObject([{ text: 'a' }, expect.stringMatching(cause), { text: 'd' }]);
});

test.each([
  ['a.json', '[{"text": "a"}, {"text": "b', /broken JSON after row 1 .*cut short/],
  ['a.csv', 'id,text\n1,a\n2,"b\nand so, on', /broken table after line 2 .*quote in line 3/],
  ['a.csv', 'text\na\n"b\nc\n', /broken table after line 2 .*quote in line 3/],
])('%s that ends early says so', async (name, content, cause) => {
  expect(await read(name, content)).toMatchObject([{ text: 'a' }, expect.stringMatching(cause)]);
});

const bytesOf = (name) => readFileSync(fixture(name));

test.each([
  [
    'a.csv',
    'id,body\n1,A long text\n',
    'no "text" column; it has "id", "body". Name the text\'s, as in --column text=body',
  ],
  ['a.json', '{"id": {"0": 1, "1": 2}, "body": {"0": "A text", "1": "b"}}', /--column text=body$/],
  ['a.jsonl', '{"id": 1, "doc": {"body": "A text"}}', '--column text=doc.body'],
  ['a.csv', 'id,type,content\n1,image,a\n2,text,b\n3,text,c\n', 'it has "id", "type", "content"'],
  ['a.csv', 'text,Text\na,b\n', 'two columns are named "text"'],
  ['a.parquet', bytesOf('duckdb.parquet').subarray(0, -30), 'not a whole Parquet file'],
  ['a.parquet', bytesOf('pyarrow-zstd.parquet').fill(0x55, 60, 64), /checksum|page/],
  ['a.parquet', 'version https://git-lfs.github.com/spec/v1\n', 'git lfs pull'],
  ['a.arrow', 'no table', 'not an Arrow file'],
  ['a.arrow', bytesOf('pyarrow-lz4.arrow').subarray(0, -30), 'not a whole Arrow file'],
  ['a.jsonl.zst', bytesOf('two-frames.jsonl.zst').subarray(0, 100), 'broken zstd stream'],
])('%s is refused with its cause (%#)', async (name, content, cause) => {
  await expect(read(name, content)).rejects.toThrow(cause);
});
