import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { extractPage } from '../../pipeline/extract/page.ts';
import { FORMATS } from '../../pipeline/formats/index.ts';
import { readItems } from '../../pipeline/ingest/read-items.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const TEXT = 'The café opens at nine, and the naïve come early.';
const ROWS = `{"text": "${TEXT}"}\n{"text": "Two."}\n`;
const RULES = { maxBytes: 1 << 20, formats: FORMATS };
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');

/** A Document for each page of the file, and the detail for each refusal. */
async function read(name, content) {
  const path = workspace().write(name, content);
  const results = [];
  for await (const item of readItems({ path, url: `file:${name}`, size: content.length }, RULES)) {
    const options = { extractors: ['rules'], minLength: 0, maskPii: false };
    results.push(item.failure?.detail ?? (await extractPage(item, options)).document);
  }
  return results;
}

test.each([
  ['a.txt', `\ufeff${TEXT}\r\n`],
  ['a.TXT', utf16(TEXT)],
  ['a.md', utf16(TEXT).swap16()],
  ['a.htm', utf16(`<p>${TEXT}`)],
  ['a.html', latin1(`<meta charset="windows-1252"><p>${TEXT}`)],
  ['a.html', Buffer.concat([Buffer.from(`<p>${TEXT}<!-- `), latin1('© -->')])],
])('%s is read in the encoding that it names (%#)', async (name, content) => {
  expect(await read(name, content)).toMatchObject([{ text: TEXT }]);
});

test.each(['a.txt', 'a.md'])('%s may talk of a <meta charset>', async (name) => {
  const [{ text }] = await read(name, `Write \`<meta charset="iso-8859-1">\` first. ${TEXT}`);
  expect(text).toContain(TEXT);
});

test.each([
  ['a.txt', latin1(TEXT)],
  ['a.md', Buffer.from(TEXT, 'utf16le')],
  ['a.html', latin1(`<p>${TEXT}`)],
])('%s in an encoding that nothing names is refused, not garbled', async (name, content) => {
  expect(await read(name, content)).toEqual([expect.stringContaining('save it as UTF-8')]);
});

test.each([
  '--- \ntitle: Notes \n--- \n\n# Other\n',
  '\ufeff---\r\n\r\ntitle: "Notes"\r\n---\r\n# Other',
  '+++\ntitle = "Notes"\n+++\n# Other',
])('front matter is found in %j', async (content) => {
  expect(await read('a.md', content)).toMatchObject([{ title: 'Notes', text: 'Other' }]);
});

test.each([
  ['a.jsonl', `\ufeff${ROWS.replaceAll('\n', '\r\n\r\n')}`],
  ['a.jsonl', utf16(ROWS.replaceAll('\n', '\r\n'))],
  ['a.ndjson', utf16(ROWS).swap16()],
  ['a.jsonl', gzipSync(ROWS)],
  ['a.jsonl.gz', ROWS.trim()],
])('%s gives its rows (%#)', async (name, content) => {
  expect(await read(name, content)).toMatchObject([{ text: TEXT }, { text: 'Two.' }]);
});

test.each([
  [latin1(`{"text": "${TEXT}"}`), 'save it as UTF-8'],
  ['{"text": "a", "score": NaN}', 'write null for NaN'],
  ['[{"text": "a"}]', 'one object a line'],
  ['  {"text": "a"},', 'one object a line'],
  ['{"text": "a"}\r{"text": "b"}', 'not CR alone'],
  ['{"text": null}', 'not a string'],
  [`{"text": "${'a'.repeat(1 << 22)}"}`, '--max-bytes'],
])('a bad row costs only itself, and its cause is named (%#)', async (row, cause) => {
  const content = Buffer.concat([ROWS, row, '\n{"text": "Last."}'].map((part) => Buffer.from(part)));
  expect((await read('a.jsonl', content)).slice(1)).toMatchObject([
    { text: 'Two.' },
    expect.stringMatching(new RegExp(`^line 3: .*${cause}`)),
    { text: 'Last.' },
  ]);
});

test('a compressed file that is cut short keeps the rows before the cut', async () => {
  const whole = gzipSync(Array.from({ length: 40 }, (_, n) => `{"text": "${prose(n, 24)}"}\n`).join(''));
  const results = await read('a.jsonl.gz', whole.subarray(0, -20));
  expect(results).toHaveLength(40);
  expect(results.at(-1)).toMatch(/broken gzip stream after line 39/);
});

test('paths may have spaces, accents and Windows separators, as operands and in a seeds file', async () => {
  const space = workspace();
  space.write('mes données/été 1/a.txt', prose('a'));
  space.write('mes données/été 2/b.txt', prose('b'));
  const list = space.write('mes données/liste à lire.txt', 'file:.\\été 2\\\r\n');
  await space.ingest(`${space.folder}\\mes données\\été 1\\`, { until: 'crawl' });
  await space.run('crawl', { until: 'crawl' }, { seedFiles: [list] });
  expect(space.pages().map(({ url }) => url)).toEqual(['file:mes données/été 1/a.txt', 'file:mes données/été 2/b.txt']);
});

test('a path that is not there is named, and nothing is written', async () => {
  const space = workspace();
  await expect(space.ingest(join(space.folder, 'absent'))).rejects.toThrow(/no file or folder .*absent/);
  expect(existsSync(space.corpus)).toBe(false);
});
