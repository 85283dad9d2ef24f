import { expect, test } from 'vitest';
import { REASONS } from '../../pipeline/corpus/records/reasons.ts';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const QUICK = ['--allow-net', '127.0.0.1', '--fast', '--retries', '0', '--until', 'crawl'];

test('a seed without a scheme, on a server without TLS, is told to try http', async () => {
  const site = await serveSite({ '/': page('home') });
  const { status, stderr } = await workspace().cli(['crawl', `127.0.0.1:${site.port}`, ...QUICK]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('does not speak HTTPS on this port; try http://')]);
});

test('a run with nothing to do says how to fetch again, and why asks for a whole URL', async () => {
  const [site, space] = [await serveSite({ '/': page('home') }), workspace()];
  expect((await space.cli(['crawl', site.url(), ...QUICK])).stdout).toContain('1 pages new or changed');
  expect((await space.cli(['recrawl', ...QUICK])).stdout).toContain('recrawl --stale-days 0');
  expect((await space.cli(['why', '/'])).stdout).toContain('whole URL');
  expect((await space.cli(['why', site.url('/other')])).stdout).toContain('no seed names it');
});

test.each([
  ['blocked-address', [], { CIDR: '127.0.0.1' }],
  ['too-large', ['--allow-net', '127.0.0.1', '--max-bytes', '100'], { N: '100000' }],
  ['pruned', ['--allow-net', '127.0.0.1', '--prune', '**/deep'], {}],
  ['not-reached', ['--allow-net', '127.0.0.1', '--depth', '0'], { N: '1' }],
])("the report's command for %s brings the pages in", async (reason, flags, values) => {
  const [site, space] = [await serveSite({ '/': page('home', ['/deep']), '/deep': page('deep') }), workspace()];
  await space.cli(['crawl', site.url(), '--fast', '--format', 'jsonl', ...flags]);
  expect(space.documents().length).toBeLessThan(2);
  const words = /`corpusmill ([^`]+)/.exec(REASONS[reason].advice)[1].split(' ');
  await space.cli([...words.map((word) => values[word] ?? word), '--fast', ...flags.slice(0, 2)]);
  expect(space.documents()).toHaveLength(2);
});
