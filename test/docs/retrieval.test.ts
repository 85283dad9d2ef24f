import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesIn, startExample } from '../library/docs.ts';
import { indexedChunks } from '../search/support.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { expectVectors, serveEmbeddings } from '../support/embeddings.ts';
import { serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';

const MANUAL = `<title>The mill</title><main><h1>The mill</h1><p>${prose('mill', 240)}</p><h2 id="stones">Stones</h2>
  <p>${prose('stones', 240)}</p><h2 id="sluice">Sluice</h2><p>Turn the wheel left to open it.</p></main>`;

async function setUp() {
  const [site, space] = [await serveSite({ '/docs/': MANUAL }), workspace()];
  const run = async (example) => (await startExample(example, site, 0, space).ended).trim().split('\n');
  return { site, space, run, cited: site.url('/docs/#sluice') };
}

test('docs/retrieval.md goes from a site to a cited answer, by the command and in a program', async () => {
  const { site, space, run, cited } = await setUp();
  mkdirSync(join(space.folder, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/@langchain'), join(space.folder, 'node_modules/@langchain'));
  const [first, sources, embeddings, push, program, retriever, changes, ...others] = examplesIn('retrieval.md');
  // test/services/push.test.ts runs that one.
  expect([push.code, others]).toEqual([expect.stringMatching(/^corpusmill push/), []]);

  const shown = /```text\n(.*?)\n```/s.exec(readFileSync(join(ROOT, 'docs/retrieval.md'), 'utf8'))[1];
  expect((await run(first)).join('\n')).toContain(shown.replace('https://example.com', site.origin));
  expect((await run(sources)).slice(-3, -1)).toEqual(['1. The mill > Sluice', `   ${cited}`]);
  expect(await run(program)).toEqual([`${cited} ## Sluice`, '', 'Turn the wheel left to open it.']);
  expect(await run(retriever)).toEqual([cited]);

  const endpoint = await serveEmbeddings();
  const code = embeddings.code.replace('http://localhost:11434/v1', endpoint.url).replace('nomic-embed-text', 'small');
  expect(await run({ ...embeddings, code })).toContain(`   ${cited}`);
  expect(endpoint.take().at(-1)).toBe('How do I let the water in?');
  expectVectors(space, indexedChunks(space));
  expect(await run(changes)).toEqual(['3']);
});

test('docs/chunks.md writes chunks, and reads them in a program', async () => {
  const { run, cited } = await setUp();
  const [crawl, program, ...others] = examplesIn('chunks.md');
  expect(others).toEqual([]);
  await run(crawl);
  expect((await run(program)).slice(-2)).toEqual([`${cited} [ 'The mill', 'Sluice' ]`, '3']);
});
