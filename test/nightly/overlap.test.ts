import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startCli } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';
import { articles, checksums, FLAGS, nights } from './support.ts';

/** A recrawl that has fetched /a, and waits for /b until `release`. */
async function busyCorpus() {
  const site = await serveSite(articles(2));
  const space = nights();
  await space.crawl(site.url());
  const waiting = [];
  Object.assign(site.routes, { '/a': page('edited'), '/b': (_, response) => waiting.push(response) });
  const patient = ['--allow-net', '127.0.0.0/8', '--rate', '1000', '--timeout', '600'];
  const first = startCli(['recrawl', '--stale-days', '0', ...patient], { cwd: space.folder });
  const isReady = async () => waiting.length > 0 && (await space.why(site.url('/a'))).attempts.length === 2;
  await vi.waitUntil(isReady, { timeout: 60_000 });
  const release = () => {
    site.routes['/b'] = page('/b');
    for (const response of waiting) response.writeHead(200, { 'content-type': 'text/html' }).end(page('/b'));
  };
  return { site, space, first, release };
}

test('a second writer exits 3 and names the first, even a frozen one, while status and why answer', async () => {
  const { site, space, first, release } = await busyCorpus();
  const { status, stdout } = await space.cli(['status', '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { runs: 1, queued: 1, export: { exported: 3 } }]);
  const story = JSON.parse((await space.cli(['why', site.url('/a'), '--json'])).stdout);
  expect(story).toMatchObject({ status: 'fetched', attempts: [{ run: 1 }, { run: 2 }] });

  first.child.kill('SIGSTOP');
  const before = checksums(space.corpus);
  const holder = `recrawl, pid ${first.child.pid} on`;
  expect(await space.spawn(['recrawl', ...FLAGS, '--depth', '9'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining(holder),
  });
  const writers = [space.check, space.compact, () => space.forget(site.url('/a')), () => space.run('replay')];
  for (const writer of [...writers, () => space.ingest(join(space.folder, 'corpus/corpus.json'))]) {
    await expect(writer()).rejects.toThrow(holder);
  }
  expect(checksums(space.corpus)).toEqual(before);
  first.child.kill('SIGCONT');
  release();
  expect((await first.ended).status).toBe(0);
});

test.each([
  ['SIGKILL', null],
  ['SIGTERM', 143],
])('after %s the next run proceeds at once, with what was committed', async (signal, status) => {
  const { space, first, release } = await busyCorpus();
  first.child.kill(signal);
  expect((await first.ended).status).toBe(status);
  release();
  expect(await space.recrawl()).toMatchObject({ crawl: { run: 2, requests: 1 }, changes: { upserts: 1 } });
});
