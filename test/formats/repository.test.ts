import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DATA_SET, tableIn } from '../../pipeline/rows/csv-table.ts';
import { workspace } from '../support/corpus.ts';

const byName = (space) => Object.fromEntries(space.documents().map((own) => [own.url.split('/').at(-1), own]));
const NOTEBOOK = JSON.stringify({ nbformat: 4, cells: [{ cell_type: 'markdown', source: '# Yields' }] });
const PRICES = 'sku,name,price\nA1,"Sack, large",9.50\nA2,Café,1.00\n';
const TABLE = '| sku | name | price |\n| --- | --- | --- |\n| A1 | Sack, large | 9.50 |\n| A2 | Café | 1.00 |';

test('a repository gives its documents, and its source files while --source-code holds', async () => {
  const space = workspace();
  const program = Array.from({ length: 40 }, (_, n) => `x${n} = grind(${n})  # ...`).join('\n');
  const files = {
    README: 'Read me first.',
    'LICENSE-MIT': 'Permission is granted.',
    'a.mdx': '<Note>Dry it.</Note>',
    'b.rst': 'Oats\n====',
    'c.adoc': '= Rye',
    'd.ipynb': NOTEBOOK,
    'git-mill.txt': 'git-mill(1)\n===========\n\nNAME\n----\nSee linkgit:git-log[1].',
    saved: '<!doctype html><title>A</title><p>A saved page.',
    'license.py': program,
    'App.vue': '<script setup>let a</script>',
    'package.json': '{"name": "mill"}',
    'a.min.js': 'a()',
    NEWS: '\0\x01',
  };
  for (const [name, content] of Object.entries(files)) space.write(`repo/${name}`, content);
  const repo = join(space.folder, 'repo');
  await space.ingest(repo, { minLength: 0 });
  const documents = Object.keys(files).slice(0, 8).sort();
  expect(Object.keys(byName(space)).sort()).toEqual(documents);
  expect(byName(space)['git-mill.txt'].markdown).toBe('# git-mill(1)\n\n## NAME\n\nSee git-log(1).');

  await space.ingest(repo, { sourceCode: true });
  await space.ingest(repo);
  expect(Object.keys(byName(space)).sort()).toEqual(Object.keys(files).slice(0, 11).sort());
  expect(byName(space)['license.py']).toMatchObject({
    title: 'license.py',
    text: program,
    markdown: `\`\`\`python\n${program}\n\`\`\``,
    language: null,
    quality_flags: [],
  });

  await space.cli(['ingest', repo, '--unset', 'source-code']);
  expect(Object.keys(byName(space)).sort()).toEqual(documents);
});

test('a plug-in that knows only the extension outranks a built-in format', async () => {
  const space = workspace();
  const format =
    "{ name: 'own', extensions: ['.ipynb'], mediaTypes: [], isText: true, read: () => ({ text: 'Mine' }) }";
  const plugin = space.write('own.mjs', `export default { name: 'own', version: '1', formats: [${format}] };`);
  await space.ingest(space.write('a.ipynb', NOTEBOOK), { minLength: 0, plugin: [plugin] });
  expect(space.documents()).toMatchObject([{ text: 'Mine' }]);
});

test('a CSV file without a text column is a table, until --column names one', async () => {
  const space = workspace();
  space.write('prices.csv', PRICES);
  const { stderr } = await space.cli(['ingest', 'prices.csv', '--min-length', '0']);
  expect(stderr).toContain('--column text=NAME');
  expect(space.documents()).toMatchObject([{ markdown: TABLE, content_type: 'text/csv', title: 'prices.csv' }]);
  expect((await space.cli(['read', join(space.folder, 'prices.csv')])).stdout).toContain(TABLE);
  await space.cli(['ingest', 'prices.csv', '--column', 'text=name']);
  expect(
    space
      .documents()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(['Café', 'Sack, large']);
});

test.each([
  ['many rows', `id,body\n${'1,rye\n'.repeat(1001)}`],
  ['long cells', `id,body\n1,${'word '.repeat(50)}\n`],
])('one with %s is refused as a data set', async (_, content) => {
  const space = workspace();
  const path = space.write('set.csv', content);
  expect(tableIn(content)).toBe(DATA_SET);
  await space.cli(['ingest', path]);
  expect(space.drops()).toMatchObject([{ detail: expect.stringContaining('--column text=body') }]);
  expect((await space.cli(['read', path])).stderr).toContain('--column');
});

test.each([
  ['a.csv', Buffer.from(`\ufeff${PRICES}`), null, TABLE],
  ['a.csv', Buffer.from(`\ufeff${PRICES}`, 'utf16le'), null, TABLE],
  ['a.csv', Buffer.from(PRICES, 'latin1'), 'windows-1252', TABLE],
  ['a.txt', Buffer.from('All is plain. It\x92s done.', 'latin1'), 'windows-1252', 'All is plain. It’s done.'],
  ['a.txt', Buffer.from('Мы мелем рожь и овёс', 'utf16le'), 'utf-16le', 'Мы мелем рожь и овёс'],
  ['a.txt', Buffer.from('\x1b[32mPassed\x1b[0m'), null, 'Passed'],
])('%s is read rightly, or refused until its encoding is named (%#)', async (name, bytes, encoding, markdown) => {
  const space = workspace();
  const path = space.write(name, bytes);
  await space.cli(['ingest', path, '--min-length', '0']);
  if (encoding) {
    expect(space.drops()).toMatchObject([{ detail: expect.stringContaining('--encoding') }]);
    await space.ingest(path, { encoding });
  }
  expect(space.documents()).toMatchObject([{ markdown }]);
});

test.each([
  [
    'Prices;;\n\na;b\n1,5;2,5',
    {
      above: ['Prices'],
      rows: [
        ['a', 'b'],
        ['1,5', '2,5'],
      ],
    },
  ],
  ['name\nMiller, A.\nBaker\nCook', { rows: [['name'], ['Miller, A.'], ['Baker'], ['Cook']] }],
  [
    'a\tb\n"1\t2\n3\t4',
    {
      rows: [
        ['a', 'b'],
        ['"1', '2'],
        ['3', '4'],
      ],
    },
  ],
  ['a,b\n"1,2\n3,4', { detail: expect.stringContaining('quote') }],
])('the table in %j', (source, table) => {
  expect(tableIn(source)).toMatchObject(table);
});

test('quoted cells come back, whatever the separator', () => {
  const cell = fc.stringMatching(/^[a-z][a-z,;|" \n]{0,6}[a-z]$/);
  const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 2, maxLength: 6 });
  const property = fc.property(rows, fc.constantFrom(',', ';', '\t', '|'), (body, separator) => {
    const all = [['a', 'b', 'c'], ...body];
    const source = all.map((row) => row.map((own) => `"${own.replaceAll('"', '""')}"`).join(separator)).join('\r\n');
    expect(tableIn(source).rows).toEqual(all);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
