import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { workspace } from '../support/corpus.ts';
import { corpusOf, jsonl, rowUrl } from '../support/rows.ts';
import { prose } from '../support/text.ts';

const ALL = { format: ['jsonl', 'arrow', 'parquet'] };
const FIELDS = `id url requested_url title author published description language license text markdown word_count
  content_type extractor fetched_at content_hash opt_outs quality_flags warc_record_id extra canonical_url
  language_score token_count scores source split`.split(/\s+/);

const fileOf = (corpus, name) => readFileSync(join(corpus.corpus, 'export', name));
const arrowOf = (corpus, shard = 0) => tableFromIPC(fileOf(corpus, `documents-0000${shard}.arrow`));
const parquetOf = (corpus, shard = 0) => new Uint8Array(fileOf(corpus, `documents-0000${shard}.parquet`)).buffer;
const rowsOf = (table) => JSON.parse(JSON.stringify(table.toArray()));

test('every format holds the same rows, whatever characters they contain', async () => {
  const odd = {
    a: 'lone \ud800 surrogate',
    b: 'a NUL \0 inside',
    c: 'line\u2028and\u2029paragraph\u0085ends',
    d: '😀 lorem ipsum '.repeat(30),
  };
  const corpus = await corpusOf(odd, ALL);
  const documents = corpus.documents();
  expect(documents.map(({ text }) => text).slice(0, 2)).toEqual(['lone \ufffd surrogate', 'a NUL  inside']);
  expect(documents[3].quality_flags).not.toEqual([]);
  expect(Object.keys(documents[0])).toEqual(FIELDS);
  expect(documents[0].id).toBe(createHash('sha256').update(rowUrl('a')).digest('hex').slice(0, 32));
  expect(fileOf(corpus, 'documents-00000.jsonl').toString()).not.toMatch(/[\u2028\u2029\u0085]/);
  expect(rowsOf(arrowOf(corpus))).toEqual(documents);
  expect(await parquetReadObjects({ file: parquetOf(corpus) })).toEqual(documents);
});

test('an empty corpus gives valid empty files', async () => {
  const corpus = await corpusOf({ a: 'short' }, { ...ALL, minLength: 200 });
  expect(fileOf(corpus, 'documents-00000.jsonl')).toHaveLength(0);
  expect([arrowOf(corpus).numRows, arrowOf(corpus).schema.names]).toEqual([0, FIELDS]);
  expect(parquetMetadata(parquetOf(corpus)).num_rows).toBe(0n);
});

test('a field that is null throughout the first shard has the same type in the second', async () => {
  const corpus = workspace();
  const rows = Array.from({ length: 40 }, (_, at) => ({
    url: rowUrl(at),
    text: prose(at),
    title: at === 39 ? 'Last' : undefined,
    filler: 'x'.repeat(1e6),
  }));
  await corpus.ingest(corpus.write('rows.jsonl', jsonl(rows)), ALL);
  const [first, second] = [arrowOf(corpus, 0), arrowOf(corpus, 1)];
  expect(first.batches.length).toBeGreaterThan(1);
  expect([first.numRows + second.numRows, first.getChild('title').nullCount]).toEqual([40, first.numRows]);
  expect([...second.getChild('title')].at(-1)).toBe('Last');
  expect(String(first.schema)).toBe(String(second.schema));
  expect(parquetMetadata(parquetOf(corpus, 0)).schema).toEqual(parquetMetadata(parquetOf(corpus, 1)).schema);
});

test('the manifest and the dataset card describe the export', async () => {
  const corpus = await corpusOf({ a: prose(1), b: prose(2), c: prose(1) }, { ...ALL, threshold: 0.9 });
  const manifest = JSON.parse(fileOf(corpus, 'manifest.json'));
  expect(manifest.counts).toEqual({
    urls: 3,
    fetched: 3,
    exported: 2,
    words: 240,
    dropped: { duplicate: 1 },
    unfetched: {},
  });
  expect(manifest.options.threshold).toBe(0.9);
  expect(manifest.files.map(({ format }) => format)).toEqual(ALL.format);
  for (const { name, sha256 } of manifest.files)
    expect(createHash('sha256').update(fileOf(corpus, name)).digest('hex')).toBe(sha256);
  const card = fileOf(corpus, 'README.md').toString();
  expect(card).toMatch(/^---\nlanguage: \["en"\]\n/);
  for (const part of [
    'documents-*.parquet',
    '| `rows.example` | 2 |',
    '| `duplicate` | 1 |',
    '| `--threshold` | `0.9` |',
  ])
    expect(card).toContain(part);
});

test('a night rewrites the shard that lost a document and the last, and leaves those between', async () => {
  const corpus = workspace();
  const night = async (changed) => {
    const rows = Array.from({ length: 110 }, (_, at) => ({
      url: rowUrl(at),
      text: prose(at === changed ? 'changed' : at),
      filler: 'x'.repeat(1e6),
    }));
    await corpus.ingest(corpus.write('rows.jsonl', jsonl(rows)), { format: 'jsonl' });
    return JSON.parse(fileOf(corpus, 'manifest.json')).files;
  };
  const [before, after] = [await night(-1), await night(2)];
  expect(after.map(({ sha256 }, at) => sha256 === before[at].sha256)).toEqual([false, true, true, false]);
  for (const { bytes } of after.slice(0, -1)) expect(Math.abs(bytes / 2 ** 20 - 28)).toBeLessThanOrEqual(4);
});

test('shards are written again only when they would differ or are missing', async () => {
  const corpus = await corpusOf({ a: prose(1) });
  const shard = join(corpus.corpus, 'export/documents-00000.jsonl');
  const { ino } = statSync(shard);
  expect((await corpus.run('replay', { threshold: 0.7 })).rewritten).toBe(false);
  expect(statSync(shard).ino).toBe(ino);
  rmSync(shard);
  await corpus.run('replay');
  expect(corpus.kept()).toEqual(['a']);
  await corpus.run('replay', { format: 'arrow' });
  expect(readdirSync(join(corpus.corpus, 'export'))).toEqual(['README.md', 'documents-00000.arrow', 'manifest.json']);
});

test("the card's front matter differs whenever the documents do", async () => {
  const frontMatter = async (text) =>
    fileOf(await corpusOf({ a: text }), 'README.md')
      .toString()
      .split('---')[1];
  expect(await frontMatter(prose('one'))).not.toBe(await frontMatter(prose('two')));
});
