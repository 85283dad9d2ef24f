import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withCorpus } from '../../pipeline/engine/session.ts';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { extract } from '../../pipeline/extract/index.ts';
import { workspace } from '../support/corpus.ts';
import { page } from '../support/text.ts';

/** Extracts a monstrous page between two ordinary ones, under lowered limits. */
async function fatesUnder(limits, options) {
  const space = workspace();
  space.write('pages/a.html', page('a'));
  space.write('pages/b.html', `<article>${'<p><b>one</b> more <i>short</i> paragraph.</p>'.repeat(500_000)}</article>`);
  space.write('pages/c.html', page('c'));
  await space.ingest(join(space.folder, 'pages'), { ...options, until: 'crawl' });
  const executor = new ThreadExecutor(space.corpus, {}, new AbortController().signal, limits);
  onTestFinished(() => executor.close());
  await withCorpus({ corpus: space.corpus }, { command: 'test' }, async (run) => ({
    done: await extract({ ...run, executor }),
  }));
  await space.run('replay');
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
