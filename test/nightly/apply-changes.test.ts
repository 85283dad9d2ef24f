import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { ROOT } from '../support/corpus.ts';
import { prose } from '../support/text.ts';
import { nights } from './support.ts';

test('the example keeps a search index in step, and applies each file once', async () => {
  const space = nights();
  const path = join(space.folder, 'index.db');
  const apply = () =>
    String(execFileSync(process.execPath, [join(ROOT, 'docs/examples/apply-changes.mjs'), space.corpus, path]));
  const [, deleted, secret] = ['edited', 'deleted', 'secret', 'same'].map((name) =>
    space.write(`in/${name}.txt`, prose(name)),
  );
  await space.ingest(join(space.folder, 'in'));
  expect(apply()).toBe('Applied 00001.jsonl\n');

  space.write('in/edited.txt', `${prose('edited')} Heron.`);
  rmSync(deleted);
  await space.recrawl();
  await space.forget(secret);
  expect(apply()).toBe('Applied 00002.jsonl\nApplied 00003.jsonl\n');
  expect(apply()).toBe('');

  const index = new DatabaseSync(path);
  const urls = (where) =>
    index
      .prepare(`SELECT url FROM documents ${where} ORDER BY url`)
      .all()
      .map(({ url }) => url);
  expect([urls(''), urls("WHERE documents MATCH 'heron'")]).toEqual([space.urls(), ['file:in/edited.txt']]);
  index.close();
});
