import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extract, fetchPage, readDocuments, UsageError } from '../../pipeline/index.ts';
import {
  applied,
  asked,
  checksums,
  copyOf,
  FLAGS,
  filesWith,
  lastChanges,
  nights,
  timeless,
} from '../nightly/support.ts';
import { LOCAL, ROOT, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { FORMAT, filterOf, pluginOf, subtitles } from './support.ts';

const typed = (type, body) => ({ headers: { 'content-type': type }, body });
const ACME = pluginOf({ formats: [FORMAT], filters: [filterOf('Casino')] });

function serveFilms() {
  const routes = {
    '/by-type': typed('application/x-cues', subtitles('by type')),
    '/vague.CUES': typed('application/octet-stream', subtitles('vague')),
    '/plain.cues?v=2': typed('text/plain', subtitles('plain')),
    '/other.cues': typed('text/x-unheard-of', subtitles('other')),
    '/File:about.cues': page('about'),
    '/spam': page('', [], { text: `Casino. ${prose('spam')}` }),
    '/film.mp4': typed('video/mp4', 'frames'),
  };
  return serveSite({ '/': page('home', Object.keys(routes)), ...routes }, { etags: true });
}

const extractors = (space) =>
  Object.fromEntries(space.documents().map(({ url, extractor }) => [url.replace(/^http:..[^/]*/, ''), extractor]));

test('a format and a filter reach a corpus from before the plug-in, on threads, as if it had always had them', async () => {
  const site = await serveFilms();
  const [space, fresh] = [nights(), nights()];
  for (const { write } of [space, fresh]) {
    write('seeds.txt', `${site.url()}\nfile:films/\n`);
    write('films/local.cues', subtitles('local'));
    write('acme.mjs', ACME);
  }
  await space.cli(['crawl', '--seeds', 'seeds.txt', ...FLAGS]);
  expect(extractors(space)).toEqual({
    '/': 'blocks',
    '/File:about.cues': 'blocks',
    '/plain.cues?v=2': 'text',
    '/spam': 'blocks',
  });

  const night = async () => expect((await space.spawn(['recrawl', '--plugin', 'acme.mjs', ...FLAGS])).status).toBe(0);
  expect(await asked(site, night)).toEqual(['/by-type', '/film.mp4', '/other.cues', '/vague.CUES']);
  const read = ['/by-type', '/vague.CUES', '/plain.cues?v=2', '/other.cues', 'file:films/local.cues'];
  expect(extractors(space)).toEqual({
    '/': 'blocks',
    '/File:about.cues': 'blocks',
    ...Object.fromEntries(read.map((url) => [url, 'subtitles'])),
  });
  expect(space.documents().find(({ url }) => url.endsWith('/by-type'))).toMatchObject({
    title: 'by-type',
    text: prose('by type'),
    content_type: 'application/x-cues',
    language: 'en',
    scores: JSON.stringify({ 'words.length': prose('by type').length }),
  });
  expect(space.drops().map(({ reason, detail }) => [reason, detail])).toEqual([
    ['filtered', 'words: it says Casino'],
    ['unsupported-type', 'video/mp4'],
  ]);
  expect(applied(space)).toEqual(timeless(space.documents()));

  await fresh.cli(['crawl', '--seeds', 'seeds.txt', '--plugin', 'acme.mjs', ...FLAGS]);
  expect(timeless(space.documents())).toEqual(timeless(fresh.documents()));
  const quiet = () => space.recrawl({ plugin: join(space.folder, 'acme.mjs') });
  expect([await asked(site, quiet), space.changes().length]).toEqual([[], 2]);
});

async function withPlugin() {
  const space = nights();
  for (const name of ['a', 'b']) space.write(`films/${name}.cues`, subtitles(name));
  space.write('films/spam.txt', `Casino. ${prose('spam')}`);
  const plugin = space.write('acme.mjs', ACME);
  await space.ingest(join(space.folder, 'films'), { plugin, format: 'jsonl,arrow' });
  return { space, plugin };
}

test('no command writes the export without a plug-in that the corpus needs, and none loads it by itself', async () => {
  const { space } = await withPlugin();
  const before = checksums(space.corpus);
  space.write('other.mjs', pluginOf({ name: 'other', filters: [filterOf('x')] }));
  const commands = [
    ['export'],
    ['recrawl'],
    ['ingest', 'films'],
    ['compact'],
    ['forget', 'films/a.cues'],
    ['export', '--plugin', 'other.mjs'],
  ];
  for (const args of commands)
    expect(await space.cli(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('needs the plug-in acme'),
    });
  expect(checksums(space.corpus)).toEqual(before);
  expect(filesWith(space.corpus, 'acme.mjs')).toEqual([]);
  for (const args of [['status'], ['why', 'films/a.cues', '--blocks'], ['check']])
    expect((await space.cli(args)).status).toBe(0);

  expect((await space.cli(['export', '--unset', 'plugin'])).status).toBe(0);
  expect(space.documents()).toMatchObject([{ url: 'file:films/spam.txt', scores: null }]);
  expect(space.drops().map(({ reason }) => reason)).toEqual(['unsupported-type', 'unsupported-type']);
  expect((await space.cli(['export'])).status).toBe(0);
});

test('a changed plug-in is taken up with a notice, and a change to a filter extracts nothing again', async () => {
  const space = nights();
  space.write('notes/a.txt', `Casino. ${prose('a')}`);
  space.write('notes/b.txt', `Lottery. ${prose('b')}`);
  const plugin = space.write('acme.mjs', pluginOf({ filters: [filterOf('Casino')] }));
  await space.ingest(join(space.folder, 'notes'), { plugin });
  const extracted = readdirSync(join(space.corpus, 'extracted'));
  expect(await space.run('replay', { plugin })).toMatchObject({ notices: [], rewritten: false });

  space.write('acme.mjs', pluginOf({ filters: [filterOf('Lottery')] }));
  expect((await space.run('replay', { plugin })).notices).toEqual([expect.stringContaining('acme has changed')]);
  expect(lastChanges(space)).toEqual(['delete file:notes/b.txt', 'upsert file:notes/a.txt']);
  expect(readdirSync(join(space.corpus, 'extracted'))).toEqual(extracted);
});

test('scores are in every format, a replay gives the same bytes, and forget erases what a plug-in read', async () => {
  const { space, plugin } = await withPlugin();
  const copy = copyOf(space, ['raw', 'corpus.json']);
  await copy.run('replay', { plugin: copy.write('moved.mjs', ACME) });
  expect(checksums(join(copy.corpus, 'export'))).toEqual(checksums(join(space.corpus, 'export')));
  await copy.run('replay', { plugin, format: 'arrow' });
  const fromArrow = [];
  for await (const document of readDocuments(copy.corpus)) fromArrow.push(document);
  expect(fromArrow).toEqual(space.documents());

  rmSync(join(space.corpus, 'cache'), { recursive: true });
  expect((await space.run('replay', { plugin })).changes.file).toBeNull();
  expect((await space.cli(['forget', 'films/a.cues', '--plugin', plugin])).status).toBe(0);
  expect([filesWith(space.corpus, prose('a', 12)), space.urls()]).toEqual([[], ['file:films/b.cues']]);
});

test.each([
  [
    'html',
    `'<title>Tides</title><p>Short.</p><ul><li><a href="b">B</a></li></ul>'`,
    'Tides',
    'Short.\n\n- [B](https://example.com/b)',
  ],
  ['text', `'# Not a heading'`, null, '\\# Not a heading'],
  ['markdown', `'# Heading\\n\\nText.'`, 'Heading', '# Heading\n\nText.'],
])('a format may give %s', async (form, value, title, markdown) => {
  const format = `{ name: 'own', extensions: ['OWN'], read: () => ({ title: undefined, ${form}: ${value} }) }`;
  const plugin = workspace().write('own.mjs', pluginOf({ formats: [format] }));
  expect(await extract(Buffer.from('x'), { url: 'https://example.com/a.own', plugin })).toMatchObject({
    title,
    markdown,
  });
});

test('read and the library use its formats, also in place of a built-in one, and as the file is now', async () => {
  const site = await serveFilms();
  const space = workspace();
  const plugin = space.write('acme.mjs', ACME);
  expect((await space.cli(['read', site.url('/by-type'), '--plugin', plugin, ...FLAGS])).stdout).toBe(
    `${prose('by type')}\n`,
  );
  for (const word of ['first', 'second']) {
    const format = `{ name: 'html', mediaTypes: ['text/html'], read: () => ({ text: '${word}' }) }`;
    const common = space.write(
      'own.cjs',
      pluginOf({ formats: [format] }).replace('export default', 'module.exports ='),
    );
    expect((await fetchPage(site.url(), { ...LOCAL, plugin: [common] })).markdown).toBe(word);
  }
  await expect(fetchPage(site.url(), { ...LOCAL, plugin: ['absent.mjs'] })).rejects.toBeInstanceOf(UsageError);
});

test('one that reads JSONL files in its own way reads again those that were ingested as rows', async () => {
  const space = nights();
  space.write('chats/a.jsonl', `{"text": "${prose('one')}"}\n{"text": "${prose('two')}"}\n`);
  await space.ingest(join(space.folder, 'chats'));
  const format = `{ name: 'chat', extensions: ['.jsonl'], read: (bytes) => ({ text: new TextDecoder().decode(bytes) }) }`;
  await space.recrawl({ plugin: space.write('chat.mjs', pluginOf({ formats: [format] })) });
  expect(space.urls()).toEqual(['file:chats/a.jsonl']);
});

test.each([
  [null, /no such file/],
  ['export default {', /Unexpected end of input\. node --check/],
  ["throw new Error('no licence')", /no licence/],
  ["import 'no-such-package'", /no-such-package/],
  ['process.exit(0)', /ended before it had loaded/],
  ['export const name = "a"', /expected an object with a name/],
  ['export default { name: "a", filter: [] }', /expected formats, transforms or filters/],
  ['export default { name: "a", filters: [{ name: "b" }] }', /at filters\.0\.judge: expected a function/],
  ['export default { name: "a", formats: [{ name: "b", read() {} }] }', /expected extensions or mediaTypes/],
  [pluginOf({ filters: [filterOf('a'), filterOf('b')] }), /Two filters are called words/],
])('one that does not load is status 2, and nothing is written: %s', async (source, message) => {
  const space = workspace();
  if (source) space.write('bad.mjs', source);
  space.write('a.txt', prose('a'));
  expect(await space.cli(['ingest', 'a.txt', '--plugin', 'bad.mjs'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(space.corpus)).toBe(false);
});

test('a timer that a plug-in leaves running does not keep the command from ending', async () => {
  const space = workspace();
  space.write('a.txt', prose('a'));
  space.write('busy.mjs', `setInterval(() => {}, 1000); ${pluginOf({ filters: [filterOf('Casino')] })}`);
  expect((await space.spawn(['ingest', 'a.txt', '--plugin', 'busy.mjs', '--format', 'jsonl'])).status).toBe(0);
});

test('the example reads notebooks and drops a leaked key, as docs/plugins.md shows', async () => {
  const space = workspace();
  const notebook = (code) =>
    JSON.stringify({
      nbformat: 4,
      metadata: { language_info: { name: 'python' } },
      cells: [
        { cell_type: 'markdown', source: ['# Tides\n', '\n', prose(code)] },
        { cell_type: 'code', source: code, outputs: [{ output_type: 'stream', name: 'stdout', text: ['4.2\n'] }] },
        { cell_type: 'code', source: [], outputs: [{ output_type: 'display_data', data: { 'image/png': 'AAAA' } }] },
      ],
    });
  const code = 'for tide in tides:\n    print("```", tide)';
  space.write('notebooks/tides.ipynb', notebook(code));
  space.write('notebooks/leak.ipynb', notebook(`token = "ghp_${'a1'.repeat(18)}"`));
  const [, command] = /^corpusmill (.*notebooks\.mjs)$/m.exec(readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8'));
  const words = command.split(' ').map((word) => (word.startsWith('docs/') ? join(ROOT, word) : word));
  expect((await space.cli(words)).status).toBe(0);
  const markdown = `# Tides\n\n${prose(code)}\n\n\`\`\`\`python\n${code}\n\`\`\`\`\n\n\`\`\`\n4.2\n\`\`\``;
  expect(space.documents()).toMatchObject([{ title: 'Tides', extractor: 'notebook', markdown }]);
  expect(space.drops()).toMatchObject([{ reason: 'filtered', detail: 'credentials: it holds a GitHub token' }]);
});
