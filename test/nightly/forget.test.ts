import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findArchived, keepArchived } from '../../pipeline/read/archive.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import {
  ALL,
  applied,
  articles,
  asked,
  checksums,
  expectEqualToReplay,
  filesWith,
  lastChanges,
  nights,
  sitemap,
  timeless,
} from './support.ts';

async function archive({ corpus }, url, markdown) {
  const shelf = { folder: join(corpus, 'archive'), scope: 'default' };
  const kept = { url, requested_url: url, title: null, markdown, metadata: {} };
  await keepArchived(shelf, { recipe: '', fetched_at: 0, page: kept });
  return () => findArchived(shelf, url);
}

test('forget erases every version and copy from every file, and the page does not come back', async () => {
  const [old, now] = ['Zanzibar', 'Quixotic'].map((word) => `${word} ${prose(word, 300)}`);
  const secret = (text) => page('', [], { text, title: `${text.slice(0, 8)} title` });
  const site = await serveSite({ ...articles(4), '/a': secret(old), '/sitemap.xml': sitemap([]) }, { etags: true });
  const space = nights();
  await space.crawl(site.url(), { format: 'jsonl,arrow,parquet', sitemaps: true, dedup: 'near' });
  const near = page('', [], { text: now.replace('Quixotic', 'Plain') });
  Object.assign(site.routes, { '/a': secret(now), '/b': secret(now), '/c': near });
  await space.recrawl({ ...ALL, allowMassDelete: true });
  await archive(space, site.url('/b'), now);
  const other = await archive(space, site.url('/d'), prose('/d'));
  const folders = (word) => [...new Set(filesWith(space.corpus, word).map((name) => name.split('/')[0]))];
  expect(folders('Quixotic')).toEqual(
    expect.arrayContaining(['archive', 'changes', 'export', 'extracted', 'raw', 'report.html']),
  );

  const { status, stdout } = await space.cli(['forget', `${site.url('/a')}?utm_source=mail#top`, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { forgotten: ['/a', '/b'].map(site.url), near_duplicates: [site.url('/c')] },
  ]);
  expect([folders('Zanzibar'), folders('Quixotic')]).toEqual([[], []]);
  expect(folders(site.url('/d'))).toContain('report.html');
  expect(await other()).not.toBe(null);
  expect(lastChanges(space)).toEqual(['delete /a', 'upsert /c']);
  expect(applied(space)).toEqual(timeless(space.documents()));
  await expectEqualToReplay(space);

  Object.assign(site.routes, {
    '/': page('news', ['/a', '/b', '/alias', '/copy']),
    '/alias': redirect('/a'),
    '/copy': secret(now),
  });
  site.routes['/sitemap.xml'] = sitemap([[site.url('/a'), '2999-01-01']]);
  rmSync(join(space.corpus, 'state.db'));
  const paths = await asked(site, async () => {
    await space.recrawl({ ...ALL, refresh: ['/**'] });
    await space.crawl(site.url('/a'));
    await space.check();
  });
  expect(paths.filter((path) => path === '/a' || path === '/b')).toEqual([]);
  expect(space.urls()).toEqual(['/', '/c', '/d'].map(site.url));
  expect(await space.why(site.url('/copy'))).toMatchObject({ reason: 'forgotten', exported: false });

  // The later copy was fetched, and goes with a second forget.
  await space.forget(site.url('/a'));
  expect(folders('Quixotic')).toEqual([]);
});

test('forget follows a mere alias, but not a former page that now redirects to the front page', async () => {
  const site = await serveSite({ ...articles(2), '/a': redirect('/real'), '/real': page('/real') });
  const space = nights();
  await space.crawl(site.url());
  site.routes['/b'] = redirect('/');
  await space.recrawl(ALL);
  expect((await space.forget(site.url('/a'), site.url('/b'))).forgotten).toEqual(['/a', '/real', '/b'].map(site.url));
  expect([space.urls(), filesWith(space.corpus, prose('/b'))]).toEqual([[site.url()], []]);
});

test('a forgotten file stays out, though it is still on disk and changes', async () => {
  const space = nights();
  for (const name of ['secret', 'other']) space.write(`in/${name}.txt`, prose(name));
  await space.ingest(join(space.folder, 'in'));
  rmSync(join(space.corpus, 'cache'), { recursive: true });
  expect((await space.cli(['forget', 'in/secret.txt'])).status).toBe(0);
  expect(lastChanges(space)).toEqual(['delete file:in/secret.txt']);
  space.write('in/secret.txt', `${prose('secret')} More.`);
  await space.recrawl();
  expect([space.urls(), filesWith(space.corpus, prose('secret'))]).toEqual([['file:in/other.txt'], []]);
});

test('a mistyped name erases nothing, and an unknown URL is barred in advance', async () => {
  const site = await serveSite(articles(1));
  const space = nights();
  await space.crawl(site.url());
  const files = () => ['raw', 'export', 'changes'].map((name) => checksums(join(space.corpus, name)));
  const before = files();
  await expect(space.forget(site.url('/a'), 'notes.txt')).rejects.toThrow('no page notes.txt');
  expect([files(), (await space.why(site.url('/a'))).status]).toEqual([before, 'fetched']);

  expect((await space.forget(site.url('/b'))).notices).toEqual([expect.stringContaining('never be fetched')]);
  site.routes = articles(2);
  expect(await asked(site, () => space.recrawl(ALL))).toEqual(['/', '/a']);
});

test('forget works on a folder that only has an archive, and makes no corpus elsewhere', async () => {
  const space = nights();
  await expect(space.forget('https://notes.example/a')).rejects.toThrow('There is no corpus');
  const find = await archive(space, 'https://notes.example/a', 'Quixotic');
  await space.forget('https://notes.example/a');
  expect([await find(), filesWith(space.corpus, 'Quixotic')]).toEqual([null, []]);
});

test('forget erases the earlier address of a page that moved, and lists a print copy of its earlier version', async () => {
  const first = `Zanzibar ${prose('first', 300)}`;
  const saying = (text) => page('moved', [], { text });
  const site = await serveSite({ '/': page('/', ['/old', '/print']), '/old': saying(first) });
  site.routes['/print'] = saying(`${first} Printed.`);
  const space = nights();
  await space.crawl(site.url());
  Object.assign(site.routes, { '/old': redirect('/new'), '/new': saying(`${first} Indeed.`) });
  await space.recrawl(ALL);
  site.routes['/new'] = saying(prose('rewritten'));
  await space.recrawl(ALL);

  expect(await space.forget(site.url('/new'))).toMatchObject({
    forgotten: ['/new', '/old'].map(site.url),
    near_duplicates: [site.url('/print')],
  });
  await space.forget(site.url('/print'));
  expect([filesWith(space.corpus, 'Zanzibar'), space.urls()]).toEqual([[], [site.url()]]);
  expect(applied(space)).toEqual(timeless(space.documents()));
});

test("another page's old chunks with the text are erased, though the documents' change file that had it is gone", async () => {
  const space = nights();
  await space.ingest(space.write('earlier.txt', prose('secret')), { chunk: 512 });
  space.write('earlier.txt', prose('public'));
  await space.recrawl();
  const later = space.write('later.txt', prose('secret'));
  await space.ingest(later);
  rmSync(join(space.corpus, 'changes/00001.jsonl'));
  await space.forget(later);
  expect(filesWith(space.corpus, prose('secret'))).toEqual([]);
});
