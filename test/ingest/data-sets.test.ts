import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readDocuments } from '../../pipeline/index.ts';
import { workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const URL = 'https://example.org/a';

async function documentOf(row, options) {
  const space = workspace();
  await space.ingest(space.write('rows.jsonl', jsonl([{ text: prose(1), ...row }])), options);
  return space.documents()[0];
}

test.each([
  [
    'Dolma',
    { id: 'a', created: '2020-03-29T09:04:10Z', added: '2023-04-07T15:24:38+02:00', metadata: { url: URL } },
    { url: URL, published: '2020-03-29', fetched_at: '2023-04-07T13:24:38.000Z' },
  ],
  [
    'FineWeb',
    { url: URL, dump: 'CC-MAIN-2013-20', date: '2013-05-18T05:48:54Z', language: 'sco', language_score: 1.00001 },
    { url: URL, published: null, fetched_at: '2013-05-18T05:48:54.000Z', language: 'sco', language_score: 1 },
  ],
  [
    'datatrove',
    { id: 'a', metadata: { url: URL, date: '2013-05-18T05:48:54Z', file_path: 'a.warc.gz', language: 'eng_Latn' } },
    { url: URL, fetched_at: '2013-05-18T05:48:54.000Z', language: 'en', language_score: expect.any(Number) },
  ],
  [
    'a table',
    { Date: '18 May 2013', Licence: 'MIT', authors: ['A', 'B'], opt_outs: "['noai']", meta: `{"url": "${URL}"}` },
    { url: URL, published: '2013-05-18', license: 'MIT', author: 'A, B', opt_outs: ['noai'] },
  ],
  [
    'other shapes',
    { license: '[{"name": "GPL-3.0"}, "MIT"]', opt_outs: ['GPTBot', 'tdm_reservation'], timestamp: 20190425125754 },
    { license: 'GPL-3.0 AND MIT', opt_outs: ['noai', 'tdm-reservation'], fetched_at: '2019-04-25T12:57:54.000Z' },
  ],
  ['pandas', { date: 1368856134000 }, { published: '2013-05-18' }],
  ['doubtful columns', { date: '03/04/2020', language: 'PHP' }, { published: null, language: 'en' }],
])("a row of %s fills the Document's fields, and keeps its columns", async (_, row, expected) => {
  const { url: _url, ...others } = row;
  expect(await documentOf(row)).toMatchObject({ ...expected, extra: JSON.stringify(others) });
});

test("a row's opt-outs hold under --purpose, and the card counts the rows that state none", async () => {
  const space = workspace();
  const rows = [{ opt_outs: ['noai'] }, { opt_outs: [] }, {}, {}].map((row, id) => ({ id, text: prose(id), ...row }));
  const { notices } = await space.ingest(space.write('rows.jsonl', jsonl(rows)), { purpose: 'train' });
  expect(space.drops()).toMatchObject([{ url: 'file:rows.jsonl?id=0', reason: 'opt-out' }]);
  expect(readFileSync(join(space.corpus, 'export/README.md'), 'utf8')).toContain('unknown for 2 of the 3 documents');
  expect(notices).toEqual([expect.stringContaining('could not judge 2 ingested documents')]);
  // The export's empty lists must not pass for knowledge.
  expect((await workspace().ingest(space.corpus, { purpose: 'train' })).notices).toEqual([
    expect.stringContaining('could not judge 3'),
  ]);
});

test('a row that a corpus holds under its file keeps that URL, and so its id', async () => {
  const space = workspace();
  const rows = [1, 2].map((id) => ({ id, text: prose(id) }));
  await space.ingest(space.write('rows.jsonl', jsonl(rows.slice(0, 1))));
  space.write('rows.jsonl', jsonl(rows.map((row) => ({ ...row, metadata: { url: `${URL}${row.id}` } }))));
  await space.recrawl();
  expect(space.documents().map(({ url }) => url)).toEqual(['file:rows.jsonl?id=1', `${URL}2`]);
});

test('--column is stored with its paths, and a replay needs only raw/', async () => {
  const space = workspace();
  space.write('qa.csv', `q,a\nWhy?,${prose(1)}\n`);
  space.write('plain.jsonl', jsonl([{ text: prose(2), a: 'other' }]));
  const refused = await space.cli(['ingest', 'qa.csv']);
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Nothing could be read.*"q", "a".*--column text=a/),
  });
  const mapped = await space.cli(['ingest', 'qa.csv', '--column', 'text=q,a', '--column', 'title=nome']);
  expect(mapped).toMatchObject({ status: 0, stderr: expect.stringContaining('has "nome"') });
  await space.cli(['ingest', 'plain.jsonl']);
  space.write('qa.csv', `q,a\nHow?,${prose(1)}\n`);
  await space.recrawl();
  const texts = [prose(2), `How?\n\n${prose(1)}`];
  expect(space.documents().map(({ text }) => text)).toEqual(texts);

  const mistyped = await space.cli(['ingest', 'qa.csv', '--column', 'text=answer']);
  expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringContaining('what it last held is kept') });
  for (const name of ['qa.csv', 'corpus/extracted', 'corpus/export'])
    rmSync(join(space.folder, name), { recursive: true });
  await space.run('replay');
  expect(space.documents().map(({ text }) => text)).toEqual(texts);
  expect((await space.cli(['ingest', 'plain.jsonl', '--column', 'body=a'])).status).toBe(2);
});

test('an ingest exits 1 only if it could read nothing, also when it is repeated', async () => {
  const space = workspace();
  space.write('junk/a.bin', 'x');
  space.write('junk/b.json', '{"name": "x"}');
  space.write('empty/.keep', '');
  space.write('good/a.txt', prose(1));
  const statusOf = async (...paths) => (await space.cli(['ingest', ...paths])).status;
  expect([await statusOf('junk'), await statusOf('junk'), await statusOf('empty')]).toEqual([1, 1, 1]);
  expect([await statusOf('junk', 'good'), await statusOf('good/a.txt'), await statusOf('junk')]).toEqual([0, 0, 1]);
});

test('a --corpus that is a URL is refused, and no folder is made', async () => {
  const space = workspace();
  space.write('a.txt', prose(1));
  const refused = await space.cli(['ingest', 'a.txt', '--corpus', 's3://bucket/corpus']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('rclone') });
  expect(existsSync(join(space.folder, 's3:'))).toBe(false);
});

test("a data set's card is no document, and another README is", async () => {
  const space = workspace();
  space.write('hub/README.md', `---\nlicense: mit\nconfigs:\n- config_name: default\n---\n${prose('card')}`);
  space.write('hub/data/train.jsonl', jsonl([{ id: 1, text: prose(1) }]));
  space.write('hub/docs/README.md', `---\ntitle: Notes\n---\n${prose('notes')}`);
  await space.ingest(join(space.folder, 'hub'));
  expect(space.documents().map(({ url }) => url)).toEqual([
    'file:hub/docs/README.md',
    'file:hub/data/train.jsonl?id=1',
  ]);
});

async function exported(corpus) {
  const documents = [];
  for await (const document of readDocuments(corpus)) documents.push(document);
  return documents.sort((a, b) => a.id.localeCompare(b.id));
}

test('our own export comes back unchanged, in every format', async () => {
  const license =
    '<link rel="license" href="https://creativecommons.org/licenses/by/4.0/"><meta name="robots" content="noai">';
  const site = await serveSite({
    '/robots.txt': 'User-agent: GPTBot\nDisallow: /\n',
    '/': page('home', ['/old'], { head: license, text: `${prose('home')} <a href="/new">Write</a> to a@example.com.` }),
    '/old': { status: 301, headers: { location: '/moved' } },
    '/moved': page('moved'),
  });
  const first = workspace();
  const formats = ['jsonl', 'jsonl.gz', 'arrow', 'parquet'];
  await first.crawl(site.url(), { format: formats, chunk: 64 });
  await first.ingest([
    first.write('a.md', `# A\n\n${prose('a')}`),
    first.write('b.jsonl', jsonl([{ text: prose('b'), n: 1 }])),
  ]);
  const documents = await exported(first.corpus);
  expect(documents).toHaveLength(4);
  expect(documents).toContainEqual(expect.objectContaining({ opt_outs: ['noai', 'training-crawlers'] }));

  const shards = formats.map((format) => [format, join(first.corpus, `export/documents-00000.${format}`)]);
  for (const [format, path] of [...shards, ['jsonl', join(first.corpus, 'export')], ['jsonl', first.corpus]]) {
    const second = workspace();
    await second.ingest(path, { format: [format], source: 'earlier' });
    expect(await exported(second.corpus), path).toEqual(documents.map((own) => ({ ...own, source: 'earlier' })));
    expect(second.drops()).toEqual([]);
  }

  const masked = workspace();
  await masked.ingest(first.corpus, { maskPii: true, links: 'text', purpose: 'rag' });
  await masked.run('replay', {}, { unset: ['purpose'] });
  expect(masked.documents().find(({ url }) => url === site.url())).toMatchObject({
    markdown: expect.stringContaining('Write to EMAIL_REDACTED.'),
    token_count: null,
  });
}, 60_000);

test('an exported row whose text was edited is read as any other, and keeps its opt-outs', async () => {
  const original = await documentOf({ opt_outs: ['noai'], license: 'MIT' });
  expect(await documentOf({ ...original, label: 1 })).toEqual({
    ...original,
    extra: original.extra.replace('}', ',"label":1}'),
  });
  expect(await documentOf({ ...original, text: prose(2) })).toMatchObject({
    markdown: prose(2),
    opt_outs: ['noai'],
    license: 'MIT',
  });
});

test('a date that could be two is named', async () => {
  const space = workspace();
  const { notices } = await space.ingest(
    space.write('a.csv', `date,text\n13/04/2020,${prose(1)}\n03/04/2020,${prose(2)}`),
  );
  expect(
    space
      .documents()
      .map(({ published }) => published)
      .sort(),
  ).toEqual(['2020-04-13', null]);
  expect(notices).toEqual([expect.stringContaining('"03/04/2020" in line 3')]);
});

test('a file that breaks off keeps the rows that it had', async () => {
  const space = workspace();
  const whole = gzipSync(jsonl([1, 2, 3].map((id) => ({ id, text: prose(id) }))));
  await space.ingest(space.write('rows.jsonl.gz', whole));
  space.write('rows.jsonl.gz', whole.subarray(0, -100));
  expect(await space.recrawl()).toMatchObject({ exported: 3, dropped: { unreadable: 1 } });
  space.write('rows.jsonl.gz', jsonl([{ id: 1, text: prose(1) }]));
  expect((await space.recrawl()).dropped).toEqual({ gone: 2 });
});
