import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesIn, startExample } from '../library/docs.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { prose } from '../support/text.ts';

const manual = (advice) =>
  `<title>The mill</title><main><h1>The mill</h1><p>${prose('mill', 240)}</p>
  <h2 id="stones">Stones</h2><p>${prose('stones', 240)}</p><h2 id="sluice">Sluice</h2><p>${advice}</p></main>`;

test('docs/retrieval.md goes from a site to a cited answer, and keeps it current', async () => {
  const site = await serveSite({ '/docs/': manual('Turn the wheel left to open it.') });
  const space = workspace();
  symlinkSync(join(ROOT, 'docs'), join(space.folder, 'docs'));
  const [crawl, ask, again, program, ...others] = examplesIn('retrieval.md');
  const run = async (example) => (await startExample(example, site, 0, space).ended).trim().split('\n');
  const answersIn = (lines) => lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  expect(others).toEqual([]);

  await run(crawl);
  const shown = /```text\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/retrieval.md'), 'utf8'))[1];
  expect(answersIn(await run(ask))[0]).toEqual(JSON.parse(shown.replace('https://example.com', site.origin)));

  site.routes['/docs/'] = manual('Lift the lever to open it.');
  const lines = await run(again);
  expect(lines).toContainEqual(expect.stringMatching(/chunks .*\(1 upserts, 1 deletes\)/));
  const cited = answersIn(lines).filter(({ url }) => url.endsWith('#sluice'));
  expect(cited.map(({ text }) => text)).toEqual(['## Sluice\n\nLift the lever to open it.']);
  expect((await run(program)).slice(-2)).toEqual([`${site.url('/docs/')}#sluice [ 'The mill', 'Sluice' ]`, '3']);
});
