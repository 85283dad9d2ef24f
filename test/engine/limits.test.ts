import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { articles, expectEqualToReplay, nights } from '../nightly/support.ts';
import { inProcess, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

/** Extracts a monstrous page between two ordinary ones, under lowered limits. */
async function fatesUnder(limits, options) {
  const space = workspace();
  space.write('pages/a.html', page('a'));
  space.write('pages/b.html', `<article>${'<p><b>one</b> more <i>short</i> paragraph.</p>'.repeat(500_000)}</article>`);
  space.write('pages/c.html', page('c'));
  await space.ingest(join(space.folder, 'pages'), { ...options, until: 'crawl' });
  await space.run('replay', {}, { executor: (...args) => new ThreadExecutor(...args, limits) });
  return { kept: space.documents().map(({ url }) => url), drops: space.drops() };
}

test('a page that needs too much heap fails alone', async () => {
  const { kept, drops } = await fatesUnder({ seconds: 120, heapMiB: 128 });
  expect(kept).toEqual(['file:pages/a.html', 'file:pages/c.html']);
  expect(drops).toMatchObject([
    { url: 'file:pages/b.html', reason: 'too-large', detail: expect.stringContaining('MiB') },
  ]);
});

test('a page that takes too long is stopped', async () => {
  const { drops } = await fatesUnder({ seconds: 1, heapMiB: 4096 }, { extractors: 'readability' });
  expect(drops).toContainEqual(expect.objectContaining({ url: 'file:pages/b.html', reason: 'timeout' }));
});

test('a page that a loaded machine runs past the limit keeps its last good text, and a later run tries again', async () => {
  const site = await serveSite(articles(2));
  const space = nights();
  await space.crawl(site.url());
  site.routes['/a'] = page('slow');
  /** Reports that the time ran out on the first page of each segment, as the threads would. */
  const loaded = (...args) => {
    const executor = inProcess(...args);
    const isStopped = (name, { overLimit }) => name === 'extract' && !overLimit[0];
    return {
      ...executor,
      run: async (...unit) => (isStopped(...unit) ? { step: 0, limit: 'time' } : executor.run(...unit)),
    };
  };
  const texts = () => space.documents().map(({ text }) => text);
  const { notices } = await space.recrawl({ refresh: ['/a'] }, { executor: loaded });
  expect(notices).toEqual([expect.stringMatching(/1 page took over .*\/a\. .*keep their last good text/)]);
  expect([texts(), space.changes().length]).toEqual([expect.arrayContaining([prose('/a')]), 1]);
  expect(await space.recrawl()).toMatchObject({ notices: [], changes: { upserts: 1, deletes: 0 } });
  expect(texts()).toContain(prose('slow'));
  await expectEqualToReplay(space);
});
