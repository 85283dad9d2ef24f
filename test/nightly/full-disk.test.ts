import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { applied, articles, expectWholeExport, FLAGS, nights, timeless } from './support.ts';

/** The system fails any write that would take a file past the limit, which needs no privilege, as a small disk would. */
function runWithin(space, kibibytes, args) {
  const command = [
    '-c',
    `ulimit -f ${kibibytes * 2} && exec "$@"`,
    'sh',
    process.execPath,
    join(ROOT, 'dist/cli/main.js'),
  ];
  return new Promise((resolve) => {
    execFile('sh', [...command, ...args], { cwd: space.folder }, (error, _, stderr) =>
      resolve({ status: error?.code ?? 0, stderr }),
    );
  });
}

test('a write that finds no space gives a clear error in any stage, and the same command resumes', async () => {
  const site = await serveSite(articles(40), { etags: true });
  for (const path of Object.keys(site.routes).slice(1)) site.routes[path] = page('', [], { text: prose(path, 4000) });
  const [space, undisturbed] = [nights(), nights()];
  await undisturbed.crawl(site.url());

  const failedIn = [];
  const fail = async (kibibytes, args = ['crawl', site.url(), ...FLAGS]) => {
    const { status, stderr } = await runWithin(space, kibibytes, args);
    expect(status, stderr).toBe(1);
    expect(stderr).toMatch(/^corpusmill: Cannot write in .*no space left.* run the same command again\.\n$/m);
    expect(existsSync(join(space.corpus, 'export'))).toBe(false);
    failedIn.push([...stderr.matchAll(/(\w+): started/g)].at(-1)?.[1]);
  };
  for (const kibibytes of [0, 16, 100, 300]) await fail(kibibytes);
  // These two write less than the stages before them, so those must be done.
  await space.crawl(site.url(), { until: 'crawl' });
  await fail(33, ['extract']);
  await space.crawl(site.url(), { until: 'filter' });
  await fail(33, ['dedup']);
  for (const kibibytes of [600, 1000]) await fail(kibibytes);
  expect(failedIn).toEqual(expect.arrayContaining([undefined, 'crawl', 'extract', 'dedup', 'export']));
  expect((await space.crawl(site.url())).crawl.requests).toBe(0);
  expect(timeless(space.documents())).toEqual(timeless(undisturbed.documents()));

  // A failed night, and a failed forget, leave the last export as it was.
  site.routes['/a'] = page('edited', [], { text: prose('edited', 2000) });
  for (const args of [
    ['recrawl', '--stale-days', '0', ...FLAGS],
    ['forget', site.url('/b')],
  ]) {
    const before = space.documents();
    expect(await runWithin(space, 1000, args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no space left'),
    });
    expectWholeExport(space);
    expect(space.documents()).toEqual(before);
    expect((await space.cli(args)).status).toBe(0);
    expect(space.documents()).not.toEqual(before);
    expect(applied(space)).toEqual(timeless(space.documents()));
  }
});
