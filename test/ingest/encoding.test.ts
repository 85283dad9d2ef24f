import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { FORMATS } from '../../pipeline/formats/index.ts';
import { readItems } from '../../pipeline/ingest/read-items.ts';
import { workspace } from '../support/corpus.ts';

const QUOTED = 'The tide’s out.';
const IN_1252 = Buffer.from('The tide\x92s out.', 'latin1');
const CHINESE = '今天的潮水很高';
const IN_GBK = Buffer.from('bdf1ccecb5c4b3b1cbaebadcb8df', 'hex');
/** 正文, as the name of a column. */
const HEADER = Buffer.from('d5fdcec4', 'hex');
const ANY_LENGTH = ['--min-length', '0'];

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const textsOf = (space) =>
  Object.fromEntries(space.documents().map(({ url, text }) => [url.replace(/^file:|\?.*/g, ''), text]));

test('a text file is refused with the flag named, and is right with it, while its neighbours stay as they are', async () => {
  const space = workspace();
  space.write('drive/old.txt', IN_1252);
  space.write('drive/new.md', 'A café.');
  space.write('drive/new.csv', 'text\nA façade.\n');
  space.write('drive/named.html', bytes('<meta charset="gbk"><p>', IN_GBK));
  await space.cli(['ingest', 'drive', ...ANY_LENGTH]);
  expect(space.drops()).toMatchObject([{ url: 'file:drive/old.txt', detail: expect.stringContaining('--encoding') }]);
  const others = { 'drive/new.md': 'A café.', 'drive/new.csv': 'A façade.', 'drive/named.html': CHINESE };

  await space.cli(['ingest', 'drive', '--encoding', 'Latin1']);
  expect(textsOf(space)).toEqual({ ...others, 'drive/old.txt': QUOTED });
  await space.cli(['ingest', 'drive', '--unset', 'encoding']);
  expect(textsOf(space)).toEqual(others);
});

test.each([
  ['a.csv', bytes('id,', HEADER, '\r\n1,', IN_GBK, '\r\n')],
  ['a.tsv.gz', gzipSync(bytes('id\t', HEADER, '\n1\t', IN_GBK))],
  ['a.jsonl', bytes('{"', HEADER, '": "', IN_GBK, '"}\n')],
])('%s gives its rows with --encoding', async (name, content) => {
  const space = workspace();
  space.write(name, content);
  const command = ['ingest', name, '--column', 'text=正文', ...ANY_LENGTH];
  expect(await space.cli(command)).toMatchObject({ status: 1, stderr: expect.stringContaining('--encoding') });
  expect(await space.cli([...command, '--encoding', 'gbk'])).toMatchObject({ status: 0 });
  expect([textsOf(space), space.drops()]).toEqual([{ [name]: CHINESE }, []]);
});

test('a character may lie across two reads of a table', async () => {
  const space = workspace();
  const path = space.write('a.csv', bytes('text\n', Buffer.alloc(IN_GBK.length * 90_000, IN_GBK)));
  const rules = { maxBytes: 2 ** 23, formats: FORMATS, encoding: 'gbk' };
  const { value } = await readItems({ path, url: 'file:a.csv', size: 0 }, rules).next();
  expect(JSON.parse(value.body).text === CHINESE.repeat(90_000)).toBe(true);
});

test('each path keeps its encoding, and the nearest holds', async () => {
  const space = workspace();
  space.write('drive/a.txt', IN_1252);
  space.write('drive/china/b.txt', IN_GBK);
  space.write('other/c.txt', IN_1252);
  await space.cli(['ingest', 'drive/china', '--encoding', 'gbk', ...ANY_LENGTH]);
  await space.cli(['ingest', 'drive', '--encoding', 'windows-1252']);
  await space.cli(['ingest', 'other']);
  space.write('drive/a.txt', bytes(IN_1252, ' Again.'));
  expect(await space.recrawl()).toMatchObject({ crawl: { stored: 1 } });
  expect(textsOf(space)).toEqual({ 'drive/a.txt': `${QUOTED} Again.`, 'drive/china/b.txt': CHINESE });
});

test('bytes that the given encoding lacks are refused', async () => {
  const space = workspace();
  space.write('in/a.txt', bytes(IN_GBK, [0xff]));
  space.write('in/b.csv', bytes('text\n', IN_GBK, '\n', IN_GBK, [0xb5]));
  await space.cli(['ingest', 'in', '--encoding', 'gbk', ...ANY_LENGTH]);
  expect(textsOf(space)).toEqual({ 'in/b.csv': CHINESE });
  expect(space.drops()).toMatchObject(Array(2).fill({ detail: expect.stringContaining('nor gbk') }));
});

test('read takes it too', async () => {
  const space = workspace();
  space.write('a.txt', IN_1252);
  expect(await space.cli(['read', 'a.txt'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--encoding'),
  });
  const { stdout } = await space.cli(['read', 'a.txt', '--encoding', 'cp1252']);
  expect(stdout).toContain(QUOTED);
});

test.each(['klingon', 'iso-2022-kr'])('--encoding %s is a usage error', async (label) => {
  const space = workspace();
  space.write('a.txt', IN_1252);
  const { status, stderr } = await space.cli(['ingest', 'a.txt', '--encoding', label]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('such as windows-1252')]);
});
