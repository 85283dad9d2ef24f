import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqliteState } from '../../pipeline/crawl/state/sqlite.ts';
import { status } from '../../pipeline/upkeep/inspect.ts';
import { serveSite } from '../support/site.ts';
import { articles, CRAWL_ONLY, nights } from './support.ts';

test('status and why go by raw/ while the state has its tables but nothing in them', async () => {
  const site = await serveSite(articles(2));
  const space = nights();
  await space.crawl(site.url(), CRAWL_ONLY);
  for (const ending of ['', '-wal', '-shm']) rmSync(join(space.corpus, `state.db${ending}`), { force: true });
  await (await openSqliteState(join(space.corpus, 'state.db'), 'write')).close();

  expect(await status(space.corpus)).toMatchObject({ runs: 1, pages: { fetched: 3 } });
  expect((await space.why(site.url('/a'))).status).toBe('fetched');
});
