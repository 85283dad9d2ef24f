import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { closestFolder } from '../../pipeline/corpus/urls/folders.ts';
import { workspace } from '../support/corpus.ts';
import { page, prose } from '../support/text.ts';
import { response } from '../support/warc.ts';

const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const sourcesOf = (space) => Object.fromEntries(space.documents().map(({ url, source }) => [url, source]));
const exported = (space, name) => readFileSync(join(space.corpus, 'export', name), 'utf8');
const SUM = { url: 'https://example.com/sum', problem: 'What is 2 + 2? It is 4.' };
const SET = `sites:
  - { path: web.jsonl, name: web }
  - { path: maths/, name: maths, column: text=problem, min-length: 0 }
  - { path: repo, name: code, source-code: true, min-length: 0, prune: ["**/vendor"] }
`;

function mixed() {
  const space = workspace();
  const pages = [
    { url: 'https://example.com/long', text: prose('long') },
    { url: 'https://example.com/short', text: 'Too little.' },
  ];
  space.write('set/web.jsonl', jsonl(pages));
  space.write('set/maths/a.jsonl', jsonl([SUM]));
  space.write('set/maths/tool.py', 'def tool():\n    return 1\n');
  space.write('set/repo/main.py', 'def main():\n    return 0\n');
  space.write('set/repo/vendor/other.py', 'def other():\n    return 2\n');
  return { space, config: space.write('set/set.yaml', SET) };
}

test.each(['ingest', 'crawl'])('%s reads the paths of a config file, each under its own options', async (command) => {
  const { space } = mixed();
  const ended = await space.cli([command, '--config', 'set/set.yaml', '--tokenizer', 'o200k_base']);
  expect(ended.status, ended.stderr).toBe(0);
  expect(sourcesOf(space)).toEqual({
    'https://example.com/long': 'web',
    [SUM.url]: 'maths',
    'file:set/repo/main.py': 'code',
  });

  const { sources, counts, options } = JSON.parse(exported(space, 'manifest.json'));
  expect(sources.map(({ name, documents, dropped }) => [name, documents, dropped])).toEqual([
    ['code', 1, { pruned: 1 }],
    ['maths', 1, { 'unsupported-type': 1 }],
    ['web', 1, { 'too-short': 1 }],
  ]);
  for (const { name, tokens } of sources)
    expect(tokens).toBe(space.documents().find(({ source }) => source === name).token_count);
  expect(sources.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(counts.tokens);
  expect(options).toMatchObject({ minLength: 200, tokenizer: 'o200k_base' });
  for (const name of ['rate', 'depth', 'exclude', 'chunkOverlap']) expect(options).not.toHaveProperty(name);
  const card = exported(space, 'README.md');
  expect(card).toMatch(/\| `web` \| 1 \| \d+ \| [\d.]+% \| 1 too-short \|/);
  expect(card).not.toContain('--rate');
});

test('a replay applies an edit of a path, and one from raw/ alone agrees', async () => {
  const { space, config } = mixed();
  await space.run('ingest', { config });
  space.write('set/set.yaml', SET.replace('name: web', 'name: prose, exclude: [long], min-length: 0'));
  await space.run('replay');
  expect(space.drops()).toContainEqual(
    expect.objectContaining({ url: 'https://example.com/long', reason: 'excluded' }),
  );
  expect(sourcesOf(space)['https://example.com/short']).toBe('prose');
  const manifest = exported(space, 'manifest.json');
  for (const name of ['cache', 'extracted', 'catalog.db', 'export', '../set'])
    rmSync(join(space.corpus, name), { recursive: true });
  await space.run('replay');
  expect(exported(space, 'manifest.json')).toBe(manifest);
});

test('a row takes the options of the path that has it now', async () => {
  const space = workspace();
  const row = jsonl([{ url: SUM.url, text: SUM.problem }]);
  const other = (name) => jsonl([{ url: `https://example.com/${name}`, text: prose(name) }]);
  await space.ingest(space.write('a.jsonl', row + other('a')));
  expect(sourcesOf(space)).not.toHaveProperty([SUM.url]);

  space.write('b.jsonl', other('b'));
  const config = space.write('set.yaml', 'sites: [{ path: a.jsonl, min-length: 0 }, { path: b.jsonl }]');
  await space.run('ingest', { config });
  expect(sourcesOf(space)[SUM.url]).toBe('a.jsonl');
  expect((await space.run('ingest')).ingest.read).toBe(0);

  space.write('a.jsonl', other('a'));
  space.write('b.jsonl', other('b') + row);
  await space.run('ingest');
  expect(space.drops()).toMatchObject([{ url: SUM.url, reason: 'too-short' }]);
});

test("a path's selectors and encoding hold for its records and files alone", async () => {
  const space = workspace();
  const capture = (name) =>
    response(`https://example.com/${name}`, page(name, [], { text: `${prose(name)} <b class="x">Marker</b>` }));
  space.write('own/a.warc', capture('a'));
  space.write('own/old.txt', Buffer.from(`Café crème. ${prose('old')}`, 'latin1'));
  space.write('b.warc', capture('b'));
  const config = space.write('set.yaml', 'sites: [{ path: own, remove: .x, encoding: latin1 }, { path: b.warc }]');
  await space.run('ingest', { config });
  const having = (word) => space.documents().flatMap(({ url, text }) => (text.includes(word) ? url : []));
  expect(space.documents()).toHaveLength(3);
  expect(having('Marker')).toEqual(['https://example.com/b']);
  expect(having('Café')).toEqual(['file:own/old.txt']);
});

test('a removed path leaves with the next ingest, and can return', async () => {
  const { space, config } = mixed();
  await space.run('ingest', { config });
  space.write('set/set.yaml', SET.replace(/.*maths.*\n/, ''));
  await space.run('replay');
  expect(sourcesOf(space)[SUM.url]).toBe('maths');
  await space.run('ingest');
  expect(space.drops()).toContainEqual(expect.objectContaining({ url: SUM.url, reason: 'out-of-scope' }));
  space.write('set/set.yaml', SET);
  await space.run('ingest');
  expect(sourcesOf(space)[SUM.url]).toBe('maths');
});

test.each(['ingest', 'crawl'])('after a move, %s keeps what was forgotten', async (command) => {
  const space = workspace();
  for (const name of ['a', 'b', 'c', 'secret']) space.write(`old/${name}.txt`, prose(name));
  await space.run(command, { config: space.write('set.yaml', 'sites: [{ path: old }]') });
  expect((await space.cli(['forget', 'file:old/secret.txt'])).status).toBe(0);
  renameSync(join(space.folder, 'old'), join(space.folder, 'new'));
  space.write('new/secret.txt', prose('edited'));
  space.write('set.yaml', 'sites: [{ path: new }]');
  await space.run(command);
  expect(Object.keys(sourcesOf(space)).sort()).toEqual(['file:new/a.txt', 'file:new/b.txt', 'file:new/c.txt']);
});

test.each([
  ['{ path: nowhere }', /line 2: there is no file or folder/],
  ['{ path: ., url: example.com }', /a url or a path, and not both/],
  ['{ path: ., rate: 1 }', /rate is only for a site with a url/],
  ['{ url: example.com, column: text=a }', /column is only for a site with a path/],
  ['{ path: "https://example.com/a.jsonl" }', /Give a web address as "url"/],
  ['{ path: [a, b] }', /path needs one file or folder/],
  ['{ path: . }\n  - { path: ./ }', /line 3: .* is listed twice/],
  ['{ url: example.com }', /Give a file or folder to ingest/],
])('%s is refused', async (entry, message) => {
  const space = workspace();
  await expect(space.run('ingest', { config: space.write('set.yaml', `sites:\n  - ${entry}`) })).rejects.toThrow(
    message,
  );
});

test.each([
  ['file:a/b/c.jsonl?id=x/y', 'a/b'],
  ['file:ab/c', '.'],
  ['file:../x/y', '..'],
  ['file:../../x', undefined],
])('%s lies in %s', (file, folder) => {
  expect(closestFolder(new Map(['a', 'a/b', '.', '..'].map((path) => [`file:${path}`, path])), file)).toBe(folder);
});
