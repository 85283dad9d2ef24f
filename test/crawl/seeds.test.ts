import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crawlSpace } from '../support/crawling.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const QUICK = ['--allow-net', '127.0.0.0/8', '--fast', '--until', 'crawl'];

function withList(space, lines, options = {}) {
  return space.crawl([], options, { seedFiles: [space.write('lists/urls.txt', lines.join('\n'))] });
}

describe('reading seeds', () => {
  test('an untidy list is crawled like a clean one, and a bad line is named', async () => {
    const site = await serveSite({ '/a': page('a'), '/b': page('b') });
    const space = crawlSpace();
    const lines = [`\ufeff${site.url('/a')}`, '', '# note', 'no url here', ` HTTP://127.0.0.1:${site.port}/b `];
    const { notices } = await withList(space, [[...lines, site.url('/a')].join('\r\n')]);
    expect(site.pages().sort()).toEqual(['/a', '/b']);
    expect(notices).toEqual([expect.stringMatching(/urls\.txt, line 4: "no url here"/)]);
  });

  test('- reads standard input, here a CSV', async () => {
    const site = await serveSite({ '/a': page('a') });
    const space = crawlSpace();
    const { status } = await space.spawn(['crawl', '--seeds', '-', ...QUICK], {
      input: `name,url\nA,${site.url('/a')}`,
    });
    expect(status).toBe(0);
    expect(space.fates(site)).toEqual({ '/a': 'fetched' });
  });

  test.each([
    ['urls.txt', /has no usable line \(line 2/],
    ['absent.txt', /Cannot read the seeds file/],
  ])('%s exits 2 with one line, and writes nothing', async (name, message) => {
    const space = crawlSpace();
    space.write('urls.txt', '# only\nwords here\n');
    const { status, stderr } = await space.cli(['crawl', '--seeds', name]);
    expect(status).toBe(2);
    expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(message)]);
    expect(existsSync(space.corpus)).toBe(false);
  });

  test('file: reaches only what lies under the folder of the list', async () => {
    const space = crawlSpace();
    space.write('lists/docs/in.txt', prose('in'));
    const outside = space.write('lists-private/out.txt', prose('out'));
    symlinkSync(join(space.folder, 'lists-private'), join(space.folder, 'lists/door'));
    symlinkSync(outside, join(space.folder, 'lists/docs/link.txt'));
    const lines = ['file:docs/', 'file:../lists-private', `file:${outside}`, `file://${outside}`, 'file:door'];
    const { notices } = await withList(space, lines);
    expect(space.fetched()).toEqual(['file:lists/docs/in.txt']);
    expect(notices.filter((notice) => /outside the folder/.test(notice))).toHaveLength(3);
  });
});

describe('a list that changes', () => {
  const routes = () => ({
    '/a': page('a', ['/a1', '/shared']),
    '/b': page('b', ['/b1', '/step']),
    '/step': page('step', ['/shared']),
    '/shared': page('shared', ['/below']),
    ...Object.fromEntries(['/a1', '/b1', '/below'].map((path) => [path, page(path)])),
  });

  test('a new seed adds to the corpus, and nothing is fetched twice', async () => {
    const site = await serveSite(routes());
    const space = crawlSpace();
    await space.crawl(site.url('/a'));
    await space.crawl(site.url('/b'));
    expect(space.fetched(site)).toEqual(Object.keys(site.routes).sort());
    expect(site.pages().sort()).toEqual(Object.keys(site.routes).sort());
  });

  test("a removed line's pages leave unless another seed leads to them, and come back without a request", async () => {
    const site = await serveSite(routes());
    const space = crawlSpace();
    const exported = () => space.documents().map(({ url }) => new URL(url).pathname);
    await withList(space, [site.url('/a'), site.url('/b')], { depth: 3 });
    site.requests.length = 0;

    space.write('lists/urls.txt', site.url('/b'));
    await space.crawl([], { until: 'export' });
    expect(exported().sort()).toEqual(['/b', '/b1', '/below', '/shared', '/step']);
    expect(space.fates(site)).toMatchObject({ '/a': 'out-of-scope', '/a1': 'out-of-scope' });
    expect(space.entry(site.url('/shared')).depth).toBe(2);

    await withList(space, [site.url('/a'), site.url('/b')], { until: 'export' });
    expect(exported().sort()).toEqual(Object.keys(site.routes).sort());
    expect(space.entry(site.url('/below')).depth).toBe(2);
    expect(site.pages()).toEqual([]);
  });

  test('a removed host leaves, though another seed links to it', async () => {
    const other = await serveSite({ '/': page('other') }, { host: '127.0.0.2' });
    const site = await serveSite({ '/': page('home', [other.url()]) });
    const space = crawlSpace();
    await withList(space, [site.url(), other.url()]);
    await withList(space, [site.url()]);
    expect(space.fates(site)).toEqual({ '/': 'fetched', [other.url()]: 'out-of-scope' });
  });

  test('a list that is missing removes nothing', async () => {
    const site = await serveSite({ '/': page('home') });
    const space = crawlSpace();
    await withList(space, [site.url()]);
    rmSync(join(space.folder, 'lists/urls.txt'));
    expect((await space.crawl([])).notices).toEqual([expect.stringMatching(/is missing/)]);
    expect(space.fetched(site)).toEqual(['/']);
  });
});
