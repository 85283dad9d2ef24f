import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { stemOf } from '../../pipeline/export/markdown/names.ts';
import { workspace } from '../support/corpus.ts';
import { prose, random } from '../support/text.ts';

const OPTIONS = { format: ['markdown', 'jsonl'] };

function filesOf({ corpus }) {
  const folder = join(corpus, 'export/markdown');
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

const rows = (texts) =>
  Object.entries(texts)
    .map(([path, seed]) => `${JSON.stringify({ url: `https://example.com${path}`, text: prose(seed) })}\n`)
    .join('');

test.each([
  ['https://example.com/', 'example.com/index'],
  ['https://example.com:8080/a/b.html?page=2', 'example.com_8080/a/b_page=2'],
  ['https://example.com/app#/guide/start', 'example.com/app/guide/start'],
  ['https://example.com/caf%C3%A9/%2e%2e%2f%2e%2e/con.txt', 'example.com/café/_._._/_con.txt'],
  ['https://example.com/a.md/.git/x', 'example.com/a_md/_git/x'],
  ['file:../../drive/Report.pdf', 'drive/Report.pdf'],
])('%s lies at %s', (url, stem) => expect(stemOf(url)).toBe(stem));

test('any URL gives a path that every system takes', () => {
  const piece = fc.oneof(
    fc.constantFrom('/', '..', '.', '%2f', '%00', '%', '\\', 'NUL', 'com1', ' ', '?', '#', '.md', 'é'.repeat(70)),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const holds = (pieces) => {
    const path = `${stemOf(`file:${pieces.join('')}`)}.md`;
    expect(Buffer.byteLength(path)).toBeLessThan(170);
    for (const name of path.split('/'))
      expect(name).not.toMatch(/^$|^[. ]|[. ]$|[<>:"\\|?*\p{Cc}]|^(nul|com1) *(\.|$)/iu);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), holds), { seed: 1, numRuns: 2000 });
});

test('a file has its metadata as front matter, and keeps its own', async () => {
  const space = workspace();
  space.write('notes/Tides.md', `---\ntitle: 'No: "tides"'\ntags: [sea]\n---\n\n${prose('tides')}\n`);
  await space.ingest(join(space.folder, 'notes'), OPTIONS);
  const [, head, body] = /^---\n(.*?)\n---\n\n(.*)$/s.exec(filesOf(space)['notes/Tides.md']);
  expect(parse(head)).toMatchObject({ id: space.documents()[0].id, url: 'file:notes/Tides.md', title: 'No: "tides"' });
  expect(parse(head).front_matter).toContain('tags: [sea]');
  expect(body).toBe(`${prose('tides')}\n`);
});

test('after random nights the folder equals a new one, and only changed files were touched', async () => {
  const next = random(7);
  const paths = ['/a', '/A', '/a.html', '/a/', '/a/index', '/b', '/c/d', '/a.md/e'];
  const space = workspace();
  const texts = { '/steady': 'steady' };
  let steady = null;
  for (let night = 0; night < 10; night++) {
    for (const path of paths) {
      const lot = next();
      if (lot < 0.3) delete texts[path];
      else if (lot < 0.6) texts[path] = `${path} ${night}`;
    }
    await space.ingest(space.write('rows.jsonl', rows(texts)), OPTIONS);
    const fresh = workspace();
    await fresh.ingest(fresh.write('rows.jsonl', rows(texts)), OPTIONS);
    expect(filesOf(space)).toEqual(filesOf(fresh));
    expect(new Set(Object.keys(filesOf(space)).map((name) => name.toLowerCase())).size).toBe(Object.keys(texts).length);
    const { ino, mtimeMs } = statSync(join(space.corpus, 'export/markdown/example.com/steady.md'));
    steady ??= [ino, mtimeMs];
    expect([ino, mtimeMs]).toEqual(steady);
  }
});

test("forget, a mask, a lost catalog and another format each reach the files, and the user's own stay", async () => {
  const space = workspace();
  const folder = join(space.corpus, 'export/markdown');
  for (const name of ['a', 'b', 'c']) space.write(`in/${name}.txt`, `${prose(name)} Write to ${name}@mill.org today.`);
  await space.ingest(join(space.folder, 'in'), { format: ['markdown'] });
  mkdirSync(join(folder, '.git'));
  writeFileSync(join(folder, 'in/mine.md'), 'Mine.');

  const { stderr } = await space.cli(['forget', 'in/a.txt']);
  expect(stderr).toContain('markdown/.git');
  await space.run('replay', { mask: ['email'] });
  expect(Object.keys(filesOf(space))).toEqual(['in/b.txt.md', 'in/c.txt.md', 'in/mine.md']);
  expect(Object.values(filesOf(space)).join()).not.toContain('@mill.org');

  rmSync(join(space.corpus, 'catalog.db'));
  await space.run('replay', { exclude: ['*b.txt'] });
  expect(Object.keys(filesOf(space))).toEqual(['in/c.txt.md', 'in/mine.md']);

  await space.run('replay', { format: ['jsonl'] });
  expect(filesOf(space)).toEqual({ 'in/mine.md': 'Mine.' });
  expect(existsSync(join(folder, '.git'))).toBe(true);
});

test("a user's file is never overwritten", async () => {
  const space = workspace();
  await space.ingest(space.write('a.md', prose('a')));
  const own = space.write('corpus/export/markdown/a.md', 'Mine.');
  await expect(space.run('replay', OPTIONS)).rejects.toThrow('lies where a document belongs');
  expect(readFileSync(own, 'utf8')).toBe('Mine.');
  rmSync(own);
  await space.run('replay');
  expect(readFileSync(own, 'utf8')).toContain(prose('a'));
});
