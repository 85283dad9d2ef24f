import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { findArchived, forgetArchived, keepArchived } from '../../pipeline/read/archive.ts';
import { workspace } from '../support/corpus.ts';

const at = (path) => `https://site.example/${path}`;
const entry = (requested, url, markdown) => ({
  recipe: 'plain',
  fetched_at: 1,
  page: { url: at(url), requested_url: at(requested), title: null, markdown, metadata: {} },
});

test('any text is a scope with one folder of its own', async () => {
  const space = workspace();
  const folder = join(space.folder, 'archive');
  const awkward = ['', '.', '..', '../out', '.forgotten', 'a/b', 'a-b', 'Alice', 'alice', '\0', '\ud800', '\ud801'];
  const scopes = [...new Set([...awkward, 'x'.repeat(999), ...fc.sample(fc.string(), { seed: 1, numRuns: 50 })])];
  for (const [index, scope] of scopes.entries()) await keepArchived({ folder, scope }, entry('a', 'a', `${index}`));
  for (const [index, scope] of scopes.entries())
    expect((await findArchived({ folder, scope }, at('a'))).page.markdown).toBe(`${index}`);
  expect(readdirSync(space.folder)).toEqual(['archive']);
  expect(new Set(readdirSync(folder).map((name) => name.toLowerCase())).size).toBe(scopes.length);
});

test('forgetting erases by either URL, from every scope and from broken files, and lasts', async () => {
  const space = workspace();
  const layout = layoutOf(space.corpus);
  const shelves = ['one', 'two'].map((scope) => ({ folder: layout.archive, scope }));
  const entries = [entry('old', 'secret', 'erase me'), entry('named', 'new', 'erase me'), entry('b', 'b', 'stays')];
  const keepAll = () => Promise.all(shelves.flatMap((shelf) => entries.map((one) => keepArchived(shelf, one))));
  const left = () =>
    shelves.flatMap(({ folder, scope }) =>
      readdirSync(join(folder, scope)).map((name) => JSON.parse(readFileSync(join(folder, scope, name))).page.markdown),
    );
  await keepAll();
  space.write('corpus/archive/one/cut.json.tmp-0123456789ab', '{"page":{"markdown":"erase me');
  space.write('corpus/archive/notes.txt', 'no scope');

  await forgetArchived(layout, [at('secret'), at('named')]);
  expect(left()).toEqual(['stays', 'stays']);
  await keepAll();
  expect(left()).toEqual(['stays', 'stays']);
});
