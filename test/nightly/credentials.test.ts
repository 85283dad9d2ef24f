import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appliedChunks, byId, exportedChunks } from '../chunks/support.ts';
import { ROOT } from '../support/corpus.ts';
import { loopbackLookup } from '../support/crawling.ts';
import { SECRET, SEED_PATH, SIGNERS, signingSite } from '../support/signed.ts';
import { byRequest, redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { capture, response } from '../support/warc.ts';
import {
  ALL,
  applied,
  expectEqualToReplay,
  FLAGS,
  filesWith,
  lastChanges,
  NO_CHANGES,
  nights,
  serveProxy,
  sitemap,
  timeless,
} from './support.ts';

const idOf = (url) => createHash('sha256').update(url).digest('hex').slice(0, 32);
const FRONT = `/?api_key=redacted-${idOf(SECRET).slice(0, 12)}`;
const PATHS = [FRONT, '/self', '/files/report', ...Object.keys(SIGNERS).map((name) => `/files/${name}`)].sort();

/** The files that hold the secret, but for those that the crawl needs it from. */
const leaks = (space) => filesWith(space.corpus, SECRET).filter((name) => !/^(raw.|state\.db|corpus\.json)/.test(name));

async function signing() {
  const state = { night: 1 };
  return { state, site: await serveSite({ '*': byRequest(signingSite(state)) }) };
}

test('a seed’s key and the signatures of links and redirects are sent, and published nowhere', async () => {
  const [space, { site }] = [nights(), await signing()];
  const flags = [...FLAGS, '--chunk', '256', '--json', '--log', 'json'];
  const crawl = await space.cli(['crawl', site.url(SEED_PATH), ...flags]);
  expect(crawl.status).toBe(0);
  expect(site.requests.filter(({ status }) => status === 403)).toEqual([]);
  expect(space.urls()).toEqual(PATHS.map(site.url));
  for (const { id, url } of space.documents()) expect(id).toBe(idOf(url));
  const front = space.documents().find(({ url }) => url === site.url(FRONT));
  expect(front.canonical_url).toBe(front.url);
  expect(front.markdown).toContain(`(${site.url('/files/azure')})`);
  expect(leaks(space)).toEqual([]);

  const answers = [crawl, await space.cli(['status', '--json']), await space.cli(['check', ...FLAGS, '--json'])];
  for (const path of [SEED_PATH, FRONT, `/files/report?${SIGNERS.s3(SECRET, 9)}`]) {
    answers.push(await space.cli(['why', site.url(path), '--json']));
    expect(JSON.parse(answers.at(-1).stdout)).toMatchObject({ exported: true });
  }
  answers.push(await space.cli(['why', site.url(`/unknown?api_key=${SECRET}`)]));
  answers.push(await space.cli(['crawl', `htp://example.com/?api_key=${SECRET}`]));
  expect(JSON.stringify(answers)).not.toContain(SECRET);
});

test('a signature that rotates makes no page, upsert or delete, and an edit behind it is still seen', async () => {
  const [space, { state, site }] = [nights(), await signing()];
  const { urls } = await space.crawl(site.url(SEED_PATH), { chunk: 256 });
  state.night++;
  expect(await space.recrawl(ALL)).toMatchObject({ urls, changes: NO_CHANGES, crawl: { failed: 0 }, problems: [] });

  Object.assign(state, { night: 3, edited: '/files/report' });
  rmSync(join(space.corpus, 'state.db'));
  expect(await space.recrawl(ALL)).toMatchObject({ urls, crawl: { failed: 0 } });
  expect(lastChanges(space)).toEqual(['upsert /files/report']);
  await expectEqualToReplay(space);
});

test('a signed file that is due is renewed from a sitemap that is not', async () => {
  let night = 1;
  const signed = () => `/a?${SIGNERS.cloudfront(SECRET, night)}`;
  const site = await serveSite({
    '/sitemap.xml': byRequest(() => sitemap([site.url(signed()).replaceAll('&', '&amp;')])),
    '*': byRequest(({ url }) => (url === signed() ? page(`night ${night}`) : { status: 403 })),
  });
  const space = nights();
  await space.crawl(site.url('/sitemap.xml'));
  night++;
  expect(await space.recrawl(ALL)).toMatchObject({ crawl: { failed: 0 } });
  expect(space.documents()).toMatchObject([{ url: site.url('/a'), text: prose('night 2') }]);
});

test('pages that differ only in a key, or that a key names, stay apart', async () => {
  const queries = ['key=chapter-2', 'key=chapter-3', `token=${SECRET}1`, `token=${SECRET}2`].map(
    (query) => `/a?${query}`,
  );
  const site = await serveSite({ '*': byRequest(({ url }) => page(url, queries)) });
  const space = nights();
  await space.crawl([`/?api_key=${SECRET}1`, `/?api_key=${SECRET}2`].map(site.url));
  expect(space.urls()).toHaveLength(6);
  expect(space.urls()).toContain(site.url('/a?key=chapter-2'));
  expect(leaks(space)).toEqual([]);

  await space.forget(site.url(`/a?token=${SECRET}1`), space.urls()[0]);
  expect(space.urls()).toHaveLength(4);
  await expect(space.crawl(['/?password=a', '/?password=b'].map(site.url))).rejects.toThrow(
    'differ only in a password',
  );
});

test('links that differ only in a password are told of, but not a new password or signature', async () => {
  const links = ['/share?password=oats', '/share?password=rye', '/new?password=one'];
  const signed = (sig) => `/signed?password=same&expires=1999999999&sig=${sig.repeat(32)}`;
  const site = await serveSite({
    '*': byRequest(({ url }) => page(url, url === '/' ? [...links, signed('a'), signed('b')] : [])),
  });
  const space = nights();
  const { notices } = await space.crawl(site.url());
  expect(notices).toEqual([expect.stringContaining(`${site.url('/share?password=redacted')} different passwords`)]);
  expect(notices[0]).not.toMatch(/oats|rye/);
  links.splice(0, 3, '/new?password=two');
  expect((await space.recrawl(ALL)).notices).toEqual([]);
});

test.each(['operand', 'seeds', 'config'])(
  'a login in a seed, given as %s, goes to its origin and no other',
  async (way) => {
    const login = `Basic ${btoa(`ann:${SECRET}`)}`;
    const other = await serveSite({ '/': page('other') });
    const site = await serveSite({
      '*': byRequest(({ url, headers }) =>
        headers.authorization === login ? page(url, ['/a', '/logout', other.url()]) : { status: 401 },
      ),
    });
    const seed = site.url(SEED_PATH).replace('//', `//ann:${SECRET}@`);
    const space = nights();
    const file = space.write('given.txt', way === 'config' ? `sites:\n  - url: ${seed}\n    min-length: 10\n` : seed);
    const crawl = await space.cli(['crawl', ...(way === 'operand' ? [seed] : [`--${way}`, file]), ...FLAGS]);
    expect(space.urls()).toEqual([site.url(FRONT), site.url('/a'), other.url()].sort());
    expect(site.pages()).not.toContain('/logout');
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    expect(await space.recrawl(ALL)).toMatchObject({ changes: NO_CHANGES, crawl: { failed: 0 } });
    expect(leaks(space)).toEqual([]);
    expect(JSON.stringify(crawl)).not.toContain(SECRET);
  },
);

test('a login in a link or a redirect is sent for that page, and a way back to a key is not published', async () => {
  const guarded = byRequest(({ url, headers }) =>
    headers.authorization === `Basic ${btoa(`ann:${SECRET}`)}` ? page(url) : { status: 401 },
  );
  const site = await serveSite({ '/linked': guarded, '/moved': guarded });
  const withLogin = (path) => site.url(path).replace('//', `//ann:${SECRET}@`);
  Object.assign(site.routes, {
    '/': page('/', [withLogin('/linked'), '/old', '/away', `/gone?token=${SECRET}`, `/s;jsessionid=${SECRET}`]),
    '/old': redirect(withLogin('/moved')),
    '/away': redirect(`https://elsewhere.test/in?next=${encodeURIComponent(site.url(SEED_PATH))}`),
  });
  const space = nights();
  await space.crawl(site.url());
  expect(space.urls()).toEqual(['/', '/linked', '/moved'].map(site.url));
  expect(leaks(space)).toEqual([]);
});

test('rows and WARC records are known by their URLs without credentials', async () => {
  const space = nights();
  const signed = (night) => `https://warc.test/a?${SIGNERS.gcs(SECRET, night)}`;
  const rows = [1, 2].map((number) => ({
    url: `https://ann:${SECRET}@rows.test/a?api_key=${SECRET}${number}`,
    text: prose(`row ${number}`),
    image: signed(1),
  }));
  const records = [
    capture(signed(1), 'earlier', { date: '2024-01-01' }),
    capture(signed(2), 'later', { date: '2024-02-01' }),
    response('https://warc.test/b', '', { status: 302, headers: `Location: ${signed(3)}\r\n` }),
  ];
  await space.ingest([
    space.write('rows.jsonl', rows.map((row) => JSON.stringify(row)).join('\n')),
    space.write('site.warc', Buffer.concat(records.map((record) => Buffer.from(record)))),
    space.write('notes.md', `${prose('notes')}\n\n![chart](chart.png?${SIGNERS.azure(SECRET, 1)})`),
  ]);
  expect(space.urls()).toHaveLength(4);
  expect(timeless(space.documents())['https://warc.test/a'].text).toBe(prose('later'));
  expect(leaks(space)).toEqual([]);
});

test('neither a glob nor a document of --against brings a key into what is published', async () => {
  const space = nights();
  const url = `https://rows.test/a?api_key=${SECRET}`;
  const against = [space.write('theirs.jsonl', JSON.stringify({ url, text: prose('copy') }))];
  const files = ['copy', 'own'].map((name) => space.write(`${name}.txt`, prose(name)));
  await space.ingest(files, { against, exclude: [url] });
  expect(space.drops()).toMatchObject([{ reason: 'duplicate' }]);
  expect(leaks(space)).toEqual([]);
});

/** Release 0.2 crawled `signingSite` for two nights, so it has each file under two signatures. */
function stored() {
  const space = nights();
  cpSync(join(ROOT, 'fixtures/stored-credentials'), space.folder, { recursive: true });
  return space;
}
const storedUrl = (path) => `http://stored.test${path}`;

test.each(['with its ledgers', 'without its ledgers', 'without its state', 'after a kill'])(
  'a corpus that has published credentials loses them and keeps its ids, %s',
  async (condition) => {
    const space = stored();
    const before = Object.values(applied(space));
    expect(leaks(space)).toContain(join('changes', '00001.jsonl'));
    if (condition === 'without its ledgers') rmSync(join(space.corpus, 'cache'), { recursive: true });
    if (condition === 'without its state') rmSync(join(space.corpus, 'state.db'));
    const expectKnown = async () => {
      for (const path of [SEED_PATH, FRONT]) {
        const known = { url: storedUrl(FRONT), id: idOf(storedUrl(SEED_PATH)), exported: true };
        expect(await space.why(storedUrl(path))).toMatchObject(known);
      }
    };
    await expectKnown();
    if (condition === 'after a kill') {
      // The files are migrated, and corpus.json does not say so yet.
      const config = readFileSync(join(space.corpus, 'corpus.json'));
      await space.run('replay', { until: 'extract' });
      writeFileSync(join(space.corpus, 'corpus.json'), config);
    }

    const { notices } = await space.run('replay');
    await expectKnown();
    expect(notices.join()).not.toContain('altered');
    expect(leaks(space)).toEqual([]);
    expect(space.urls()).toEqual([...PATHS.map(storedUrl), expect.stringMatching(/^https:..rows.*redacted/)]);
    expect(before.map(({ id }) => id)).toEqual(expect.arrayContaining(space.documents().map(({ id }) => id)));
    expect(applied(space)).toEqual(timeless(space.documents()));
    expect(appliedChunks(space)).toEqual(byId(exportedChunks(space)));
    expect((await space.cli(['verify'])).status).toBe(0);

    const ids = Object.fromEntries(space.documents().map(({ url, id }) => [url, id]));
    const state = { night: 3, edited: '/files/s3', gone: ['/files/gcs'] };
    const proxy = await serveProxy(await serveSite({ '*': byRequest(signingSite(state)) }));
    const night = await space.recrawl({ ...ALL, proxy: proxy.origin }, { lookup: loopbackLookup() });
    expect(night).toMatchObject({ urls: 11, crawl: { failed: 1 }, problems: [] });
    expect(lastChanges(space)).toEqual(['delete /files/gcs', 'upsert /files/s3']);
    for (const { url, id } of space.changes().at(-1)) expect(id).toBe(ids[url]);

    await space.forget(storedUrl(`/files/report?${SIGNERS.s3(SECRET, 1)}`));
    for (const text of ['/files/report true', '/files/report false'])
      expect(filesWith(space.corpus, prose(text).slice(0, 60))).toEqual([]);
    await space.compact();
    expect(applied(space)).toEqual(timeless(space.documents()));
    expect(appliedChunks(space)).toEqual(byId(exportedChunks(space)));
    expect(leaks(space)).toEqual([]);
    await expectEqualToReplay(space);
  },
);
