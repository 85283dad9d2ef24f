import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { ROOT } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { nights } from './support.ts';

function runExample(name, { folder, corpus }, ...words) {
  const args = [join(ROOT, 'docs/examples', name), corpus, join(folder, 'index.db'), ...words];
  return spawnSync(process.execPath, args, { encoding: 'utf8' });
}

test('the example keeps a search index in step, and applies each change once', async () => {
  const space = nights();
  const path = join(space.folder, 'index.db');
  const apply = () => runExample('apply-changes.mjs', space).stdout;
  const [, deleted, secret] = ['edited', 'deleted', 'secret', 'same'].map((name) =>
    space.write(`in/${name}.txt`, prose(name)),
  );
  await space.ingest(join(space.folder, 'in'));
  expect(apply()).toBe('Changes applied: 4\n');

  space.write('in/edited.txt', `${prose('edited')} Heron.`);
  rmSync(deleted);
  await space.recrawl();
  await space.forget(secret);
  expect(apply()).toBe('Changes applied: 3\n');
  expect(apply()).toBe('Changes applied: 0\n');

  const index = new DatabaseSync(path);
  const urls = (where) =>
    index
      .prepare(`SELECT url FROM documents ${where} ORDER BY url`)
      .all()
      .map(({ url }) => url);
  expect([urls(''), urls("WHERE documents MATCH 'heron'")]).toEqual([space.urls(), ['file:in/edited.txt']]);
  index.close();
});

test('the example says when the history does not continue its cursor', async () => {
  const name = 'apply-changes.mjs';
  const space = nights();
  await space.ingest(space.write('a.txt', prose('a')), { chunk: 64 });
  expect(runExample(name, space).status).toBe(0);
  rmSync(join(space.corpus, 'catalog.db'));
  await space.run('replay');
  expect(runExample(name, space)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/does not continue.*\nDelete .*index\.db and run this again/),
  });
  rmSync(join(space.folder, 'index.db'));
  expect(runExample(name, space).status).toBe(0);
});
