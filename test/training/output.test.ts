import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { BlobReader, BlobWriter } from '../../pipeline/corpus/files/blobs.ts';
import { LineReader } from '../../pipeline/corpus/files/members.ts';
import { packed } from '../../pipeline/corpus/tokens/token-format.ts';
import { readDocuments } from '../../pipeline/index.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { manifestOf, readTokens, tokenTexts } from './support.ts';

const ALL = { split: ['test=30%', 'empty=0.0000001'], shuffle: 1, format: ['jsonl', 'tokens'] };
const urlOf = (name) => `https://example.com/${name}`;
const many = (count, prefix = 'page') =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${prefix}${at}`, prose(`${prefix}${at}`, 60)]));
const jsonl = (texts, more = {}) =>
  Object.entries(texts)
    .map(([name, text]) => `${JSON.stringify({ url: urlOf(name), text, ...more })}\n`)
    .join('');
const night = (space, texts, options = {}) => space.ingest(space.write('rows.jsonl', jsonl(texts)), options);

const filesIn = ({ corpus }, folder = 'export') =>
  readdirSync(join(corpus, folder), { recursive: true })
    .filter((name) => statSync(join(corpus, folder, name)).isFile())
    .sort();
const rowsIn = ({ corpus }, { name }) =>
  readFileSync(join(corpus, 'export', name), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const rowsOf = (space, split, list = 'files') =>
  manifestOf(space)
    [list].filter((file) => (file.split ?? 'train') === split)
    .flatMap((file) => rowsIn(space, file));
const urlsOf = (space, split = 'train') => rowsOf(space, split).map(({ url }) => url);

function expectTokensOfRows(space, splits = ['train', 'test']) {
  for (const split of splits) expect(tokenTexts(space, split)).toEqual(rowsOf(space, split).map(({ text }) => text));
}

async function expectReplay(space) {
  const copy = workspace();
  for (const name of ['raw', 'corpus.json'])
    cpSync(join(space.corpus, name), join(copy.corpus, name), { recursive: true });
  await copy.run('replay');
  expect(manifestOf(copy)).toEqual(manifestOf(space));
}

test('each split has its shards, chunks and tokens, which the manifest counts and the card offers', async () => {
  const space = workspace();
  const odd = `<|endoftext|> ${prose('odd', 60)} <|endoftext|> naïve 潮汐 🌊`;
  await night(space, { ...many(40), odd }, { ...ALL, chunk: 64 });
  expect(filesIn(space)).toEqual([
    ...['README.md', 'chunks/chunks-00000.jsonl', 'documents-00000.jsonl', 'manifest.json'],
    ...['test/chunks/chunks-00000.jsonl', 'test/documents-00000.jsonl'],
    ...['tokens/test.bin', 'tokens/test.idx', 'tokens/train.bin', 'tokens/train.idx'],
  ]);
  const { splits, token_files, tokenizer } = manifestOf(space);
  expect(tokenizer).toEqual({ name: 'o200k_base', sha256: null, dtype: 'int32', end_of_text: 199_999 });
  expect(splits.empty).toEqual({ documents: 0, tokens: 0 });
  expectTokensOfRows(space);
  for (const split of ['train', 'test']) {
    const [rows, sequences] = [rowsOf(space, split), readTokens(space, split)];
    expect(new Set(rows.map((row) => row.split))).toEqual(new Set([split]));
    expect(rows.map(({ token_count }) => token_count + 1)).toEqual(sequences.map((ids) => ids.length));
    expect(sequences.flat().filter((id) => id === 199_999)).toHaveLength(rows.length);
    const [documents, tokens] = [rows.length, sequences.flat().length];
    expect(splits[split]).toEqual({ documents, tokens: tokens - documents });
    expect(token_files.find(({ name }) => name === `tokens/${split}.bin`)).toMatchObject({ split, documents, tokens });
    expect([...new Set(rowsOf(space, split, 'chunk_files').map(({ url }) => url))]).toEqual(urlsOf(space, split));
  }
  const { configs } = parse(readFileSync(join(space.corpus, 'export/README.md'), 'utf8').split('---\n')[1]);
  expect(configs.map(({ data_files }) => data_files)).toEqual(
    ['documents', 'chunks/chunks'].map((stem) => [
      { split: 'train', path: `${stem}-*.jsonl` },
      { split: 'test', path: `test/${stem}-*.jsonl` },
    ]),
  );
  let read = 0;
  for await (const _ of readDocuments(space.corpus)) read++;
  expect(read).toBe(41);
});

test('ingest and --against read each row of a split export once', async () => {
  const [space, whole, one, other] = [workspace(), workspace(), workspace(), workspace()];
  await night(space, many(20), { ...ALL, format: ['jsonl', 'arrow', 'tokens'], chunk: 64 });
  await whole.ingest(space.corpus);
  expect([whole.documents().length, whole.drops()]).toEqual([20, []]);
  await one.ingest(join(space.corpus, 'export/test'));
  expect([one.documents().length, one.drops()]).toEqual([manifestOf(space).splits.test.documents, []]);
  await night(other, many(21), { against: [space.corpus] });
  expect(other.documents().map(({ url }) => url)).toEqual([urlOf('page20')]);
});

test("other splits and formats leave none of our files behind, and all of the user's", async () => {
  const space = workspace();
  const own = ['backup/documents-00000.jsonl', 'test/notes.txt', 'tokens/mine.bin'];
  await night(space, many(20), { ...ALL, format: ['jsonl', 'tokens', 'markdown'], chunk: 64 });
  for (const name of own) space.write(`corpus/export/${name}`, 'mine');
  await space.run('replay', { split: ['dev=50%'] });
  expect(filesIn(space).filter((name) => name.includes('test'))).toEqual(['test/notes.txt']);
  expect(filesIn(space, 'export/markdown')).toHaveLength(20);
  expectTokensOfRows(space, ['train', 'dev']);
  await space.cli(['export', '--unset', 'split', '--unset', 'chunk', '--format', 'jsonl']);
  expect(filesIn(space)).toEqual(['README.md', 'documents-00000.jsonl', 'manifest.json', ...own].sort());
});

test('a night keeps the order of the others, and an idle one rewrites nothing', async () => {
  const space = workspace();
  await night(space, many(30), ALL);
  const before = urlsOf(space);
  expect(await night(space, many(30))).toMatchObject({ rewritten: false });
  await night(space, many(40));
  expect(urlsOf(space).filter((url) => before.includes(url))).toEqual(before);
  expect(urlsOf(space).slice(0, before.length)).not.toEqual(before);
  expectTokensOfRows(space);
  await expectReplay(space);
  const first = urlsOf(space);
  await space.run('replay', { shuffle: 0 });
  expect(urlsOf(space)).not.toEqual(first);
  expect(urlsOf(space).sort()).toEqual(first.sort());
  expectTokensOfRows(space);
});

test('a shuffle over several shards mixes the sources, and reads each stored row once', async () => {
  const space = workspace();
  // A row's other columns fill shards at little cost.
  const paths = ['a', 'b'].map((name) =>
    space.write(`${name}.jsonl`, jsonl(many(150, name), { pad: '-'.repeat(2e5) })),
  );
  await space.ingest(paths, { format: ['none'], changes: 'off' });
  await space.run('replay', { format: ['tokens'] });
  const reads = vi.spyOn(LineReader.prototype, 'at');
  await space.run('replay', { format: ['jsonl', 'tokens'], shuffle: 7 });
  // Each part is gone through once, from its start to its end, by a reader of its own.
  const stored = filesIn(space, 'extracted').filter((name) => name.endsWith('.members'));
  expect(new Set(reads.mock.contexts).size).toBe(stored.length);
  reads.mockRestore();

  const shards = manifestOf(space).files.map((file) => rowsIn(space, file).map(({ url }) => url));
  expect([shards.length > 1, new Set(shards.flat()).size]).toEqual([true, 300]);
  for (const urls of shards.filter(({ length }) => length > 100))
    expect(Math.abs(urls.filter((url) => url.startsWith(urlOf('a'))).length / urls.length - 0.5)).toBeLessThan(0.15);
  expectTokensOfRows(space, ['train']);
  expect(existsSync(join(space.corpus, 'cache/shuffle'))).toBe(false);
  expect(await space.run('replay')).toMatchObject({ rewritten: false });
}, 120_000);

test('a text is tokenised once, whatever is changed after it', async () => {
  const space = workspace();
  const { BytePairEncodingCore } = await import('gpt-tokenizer/BytePairEncodingCore');
  const spies = ['encodeNative', 'countNative'].map((name) => vi.spyOn(BytePairEncodingCore.prototype, name));
  const calls = () => spies.reduce((total, spy) => total + spy.mock.calls.length, 0);
  await night(space, many(10), ALL);
  expect(calls()).toBe(10);
  await night(space, many(12), { shuffle: 2, minLength: 10 });
  await space.cli(['forget', urlOf('page3')]);
  expect(calls()).toBe(12);
  vi.restoreAllMocks();
  expectTokensOfRows(space);
});

test('forget and --mask reach the token files and the cache', async () => {
  const space = workspace();
  await night(space, { ...many(20), mail: `${prose('mail', 60)} Write to miller@mill.org today.` }, ALL);
  const holders = (text) =>
    filesIn(space, '.').filter((name) =>
      readFileSync(join(space.corpus, name)).includes(packed(encode(text), 'int32')),
    );
  const secrets = [' miller@mill.org', prose('page3', 60)];
  expect(secrets.map((text) => holders(text).length)).toEqual([2, 2]);
  space.write('corpus/cache/shuffle/00001-killed', packed(encode(secrets[1]), 'int32'));
  expect(await space.cli(['forget', urlOf('page3')])).toMatchObject({ status: 0 });
  expect(holders(secrets[1])).toEqual([]);
  await space.run('replay', { mask: ['email'] });
  expect(secrets.flatMap(holders)).toEqual([]);
  expectTokensOfRows(space);
});

test('damage to the new files is found and mended', async () => {
  const space = workspace();
  await night(space, many(20), ALL);
  const manifest = manifestOf(space);
  const cached = `cache/tokens/${filesIn(space, 'cache/tokens')[0]}`;
  for (const name of ['export/tokens/test.bin', 'export/test/documents-00000.jsonl', cached])
    writeFileSync(join(space.corpus, name), readFileSync(join(space.corpus, name)).fill(1, 8, 16));
  rmSync(join(space.corpus, 'export/tokens/train.idx'));
  const { status, stdout, stderr } = await space.cli(['verify']);
  expect(status).toBe(1);
  for (const name of ['test.bin', 'train.idx', 'test/documents', cached]) expect(stdout + stderr).toContain(name);
  await space.run('replay');
  rmSync(join(space.corpus, 'export/manifest.json'));
  await space.run('replay');
  expect([manifestOf(space), (await space.cli(['verify'])).status]).toEqual([manifest, 0]);
});

const LETTERS = [...Array(95).keys()].map((at) => String.fromCharCode(32 + at));

/** A tokenizer of single letters, whose model can also spell its special tokens. `size` pads its vocabulary. */
function tokenizerJson(type, specials, size = 0) {
  const pieces = [...LETTERS, '</', 's>', ...specials];
  while (pieces.length < size) pieces.push(`é${pieces.length}`);
  const merges = ['< /', 's >', ...(specials.includes('</s>') ? ['</ s>'] : [])];
  const model =
    type === 'BPE'
      ? { type, vocab: Object.fromEntries(pieces.map((piece, id) => [piece, id])), merges }
      : { type, vocab: pieces.map((piece) => [piece, -1]), unk_id: 94 };
  const added_tokens = specials.map((content) => ({ id: pieces.indexOf(content), content, special: true }));
  const json = { added_tokens, normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null, model };
  return { pieces, json: JSON.stringify(json) };
}

test.each([
  ['BPE', ['</s>'], null, 65_499, '</s>', 'uint16'],
  ['BPE', ['</s>', '<stop>'], { eos_token: { content: '<stop>' } }, 65_500, '<stop>', 'int32'],
  ['Unigram', ['<eos>', '</s>'], { eos_token: '</s>' }, 0, '</s>', 'uint16'],
])('a %s tokenizer with %j and the config %j', async (type, specials, config, size, end, dtype) => {
  const space = workspace();
  const { pieces, json } = tokenizerJson(type, specials, size);
  if (config) space.write('model/tokenizer_config.json', JSON.stringify(config));
  const text = `${prose('a', 60)} </s> and <stop> or <eos>`;
  await night(space, { text }, { format: ['tokens'], tokenizer: space.write('model/tokenizer.json', json) });
  const [ids] = readTokens(space);
  expect(ids.map((id) => pieces[id]).join('')).toBe(text + end);
  expect(ids.map((id) => pieces[id]).filter((piece) => specials.includes(piece))).toEqual([end]);
  expect(manifestOf(space)).toMatchObject({
    tokenizer: { dtype, end_of_text: pieces.indexOf(end) },
    counts: { tokens: ids.length - 1 },
  });
});

test.each([
  [['<stop>'], null, /has none that we know.*eos_token/],
  [['</s>', '<eos>'], null, /has several: <\/s>, <eos>/],
  [['</s>'], '{"eos_token": "<gone>"}', /lacks the eos_token "<gone>"/],
  [['</s>'], '{"eos_token": "a"}', /of ordinary text too/],
  [['</s>'], '{', /Cannot read the end-of-text token from/],
])('%j with the config %s is refused before any work', async (specials, config, message) => {
  const space = workspace();
  if (config) space.write('tokenizer_config.json', config);
  const flags = ['--format', 'tokens', '--tokenizer', space.write('t.json', tokenizerJson('BPE', specials).json)];
  const { status, stderr } = await space.cli(['ingest', space.write('a.txt', prose('a')), ...flags]);
  expect([status, stderr, existsSync(space.corpus)]).toEqual([2, expect.stringMatching(message), false]);
});

test('blobs come back in any order, and a changed byte is never passed on', async () => {
  const path = join(workspace().folder, 'blobs');
  const blobs = new Map([5, 0, 9, 2].map((number) => [number, Buffer.from(prose('b', 9).slice(0, number * 3))]));
  const [writer, reader] = [new BlobWriter(path), new BlobReader()];
  for (const [number, blob] of blobs) writer.add(number, blob);
  await writer.commit();
  for (const number of [9, 2, 0, 5]) expect(reader.at(path, number)).toEqual(blobs.get(number));
  reader.close();
  writeFileSync(path, readFileSync(path).fill(0, 3, 4));
  expect(() => reader.at(path, 5)).toThrow(path);
  reader.close();
});
