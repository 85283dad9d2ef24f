import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../pipeline/corpus/records/document.ts';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { movedSignposts } from '../../pipeline/extract/move-signposts.ts';
import { workspace } from '../support/corpus.ts';
import { prose } from '../support/text.ts';

const pluginIn = (space, ...bodies) =>
  space.write(
    'p.mjs',
    `export default { name: 'acme', transforms: [${bodies.map((body, at) => `{ name: 't${at}', async apply(document) { ${body} } }`)}] };`,
  );
const adding = (words) => `return { markdown: document.markdown + '\\n\\n${words}' }`;

function notes() {
  const space = workspace();
  space.write('in/a.md', `# Title\n\n${prose('a')} ann@tern.org`);
  space.write('in/b.html', `<h1>Page</h1><p>${prose('b')}</p>`);
  space.write('in/c.jsonl', JSON.stringify({ url: 'https://example.com/c', text: prose('c') }));
  return { space, ingest: (options) => space.ingest(join(space.folder, 'in'), { format: 'jsonl', ...options }) };
}

test('transforms run in order and before masks, all else follows, and a changed one is run anew', async () => {
  const { space, ingest } = notes();
  const sees = "return { markdown: document.markdown + (document.text.includes('ann@') ? ' seen' : '') }";
  await ingest({ plugin: pluginIn(space, adding('**Ask** bob@tern.org'), sees), maskPii: true, chunk: 500 });
  expect(
    space
      .documents()
      .map(({ text }) => text.split('\n').at(-1))
      .sort(),
  ).toEqual(['Ask EMAIL_REDACTED', 'Ask EMAIL_REDACTED', 'Ask EMAIL_REDACTED seen']);
  for (const { text, content_hash } of space.documents()) expect(content_hash).toBe(sha256(text));

  const german = 'Das ist ein kurzer Satz, und er steht nun an der Stelle des alten Textes.';
  await space.run('replay', { plugin: pluginIn(space, `return { text: '${german}' }`), minLength: 0 });
  expect(space.documents()).toMatchObject([{ text: german, markdown: german, language: 'de', word_count: 15 }]);
});

test('a row of an export is transformed, and so is what read prints', async () => {
  const { space, ingest } = notes();
  await ingest();
  const [other, plugin] = [workspace(), pluginIn(space, adding('The end'))];
  await other.ingest(join(space.corpus, 'export'), { plugin, format: 'jsonl' });
  const counts = (own) =>
    own
      .documents()
      .map(({ word_count }) => word_count)
      .sort();
  expect(counts(other)).toEqual(counts(space).map((count) => count + 2));
  expect((await space.spawn(['read', 'in/b.html', '--plugin', plugin])).stdout).toMatch(/The end\n*$/);
});

test.each([
  ['throw new Error("no ann@tern.org")', 'no EMAIL_REDACTED'],
  ['return { title: "x" }', 'Unrecognized key'],
  ['document.text = ""', 'read only'],
])('a transform that fails costs that document: %s', async (body, cause) => {
  const { space, ingest } = notes();
  const { notices } = await ingest({
    plugin: pluginIn(space, `if (document.url.endsWith('.md')) { ${body} }`),
    maskPii: true,
  });
  expect(space.drops()).toMatchObject([{ reason: 'unreadable', detail: expect.stringContaining(cause) }]);
  expect(notices).toContainEqual(expect.stringContaining('The transform t0 of the plug-in acme failed on 1 of 3'));
  await expect(space.run('replay', { plugin: pluginIn(space, body) })).rejects.toThrow('failed on 3 of 3');
});

test('a transform that hangs is named, and its document is not exported as it was', async () => {
  const { space, ingest } = notes();
  rmSync(join(space.folder, 'in/b.html'));
  await ingest();
  const executor = (root, files, signal) => new ThreadExecutor(root, files, signal, { seconds: 1.5, heapMiB: 1024 });
  await space.run('replay', { plugin: pluginIn(space, '', "while (document.url.endsWith('/c'));") }, { executor });
  expect(space.drops()).toMatchObject([{ detail: expect.stringContaining('the transform t1 failed: it took over') }]);
});

test('signposts move with their lines', () => {
  const posts = [0, 1, 2].map((line) => ({ line, anchor: `a${line}` }));
  expect(movedSignposts(posts, 'a\nb\nc', 'new\nnew\na\nc')).toEqual([
    { line: 2, anchor: 'a0' },
    { line: 3, anchor: 'a2' },
  ]);
});
