import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandNamed, parseArguments } from '../../pipeline/cli/parse.ts';
import { REASONS } from '../../pipeline/corpus/records/reasons.ts';
import { systemClock } from '../../pipeline/corpus/run/clock.ts';
import { startOf, TopK } from '../../pipeline/export/report/bounds.ts';
import { wholeCommand } from '../../pipeline/export/report/page/commands.ts';
import { flagOf, OPTION_NAMES } from '../../pipeline/options/declarations.ts';
import { forget } from '../../pipeline/upkeep/forget.ts';
import { inProcess, workspace } from '../support/corpus.ts';
import { corpusOf, replacePages, rowUrl } from '../support/rows.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const htmlOf = ({ corpus }) => readFileSync(join(corpus, 'report.html'), 'utf8');
const dataOf = (space) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(htmlOf(space))[1]);

test("it counts a host's pages, failures and opt-outs, and gives examples of each loss", async () => {
  const site = await serveSite({
    '/robots.txt': 'User-agent: *\nDisallow: /private\nContent-Signal: ai-input=no',
    '/': page('home', ['/private', '/broken', '/noai', '/copy']),
    '/broken': { status: 500 },
    '/noai': page('noai', [], { head: '<meta name="robots" content="noai">' }),
    '/copy': page('home'),
  });
  const space = workspace();
  await space.crawl(site.url(), { format: ['jsonl'] });
  const { hosts, losses, optedOut } = dataOf(space);
  const host = { host: `127.0.0.1:${site.port}`, urls: 5, failed: 1, disallowed: 1 };
  const optOuts = ['content-signal:ai-input', 'noai'];
  expect(hosts.rows).toMatchObject([{ ...host, exported: 2, optOuts }]);
  expect(optedOut).toEqual({ train: 1, rag: 2 });
  expect(losses).toMatchObject({
    unfetched: [
      { reason: 'robots', count: 1, examples: [{ url: { text: site.url('/private') } }] },
      { reason: 'http-error', examples: [{ detail: 'HTTP 500 Internal Server Error' }] },
    ],
    unexported: [{ reason: 'duplicate', examples: [{ kept: { text: site.url() } }] }],
  });

  await space.run('replay', { purpose: 'train' });
  expect(dataOf(space).hosts.rows).toMatchObject([{ ...host, exported: 1, optOuts }]);
  expect(htmlOf(space)).not.toContain(prose('noai', 12));

  // Two requests at once, a pause of half a second between the rest, and one from the night before.
  const times = [0, 86_400_000, 86_400_000, 86_400_500, 86_401_000, 86_401_500];
  const failures = times.map((time, n) => ({
    url: site.url(`/${n}`),
    status: 'failed',
    reason: 'timeout',
    attempted_at: time,
  }));
  await replacePages(space, failures);
  await space.run('replay');
  expect(dataOf(space).hosts.rows[0].gapMs).toBe(500);
});

test('masked addresses and forgotten pages are nowhere in it, and a replay gives the same bytes', async () => {
  const [long, secret] = [prose('long', 4000), prose('secret', 200)];
  const space = await corpusOf(
    {
      a: `${long} Write to ann@tern.org.`,
      b: `${long} Or to bob@tern.org at once.`,
      'secret-1': secret,
      'secret-2': `${secret} Reprinted.`,
    },
    { maskPii: true, dedup: 'near' },
  );
  expect(htmlOf(space)).not.toContain('@tern.org');
  expect(htmlOf(space)).toContain(secret);
  const [short, late] = dataOf(space).pairs;
  expect([short.similarity, late.similarity]).toEqual(
    space
      .drops()
      .map(({ similarity }) => similarity)
      .sort(),
  );
  expect(late).toMatchObject({ startsLate: true, kept: { url: { text: rowUrl('a') }, cut: false } });
  expect(late.dropped.text).toMatch(/^\w.{100,160} Or to EMAIL_REDACTED at once\.$/);

  await forget({ corpus: space.corpus, urls: [rowUrl('secret-1'), rowUrl('secret-2')], executor: inProcess });
  const html = htmlOf(space);
  expect(html).not.toContain(secret.slice(-60));
  expect(html).not.toContain(secret.slice(0, 60));
  expect(html).not.toContain('secret-');
  expect(dataOf(space).changes).toMatchObject([
    { file: '00001.jsonl', upserts: 1, deletes: 0 },
    { file: '00002.jsonl', upserts: 0, deletes: 1 },
  ]);

  // Only what it says of the run itself is not made from the corpus's files.
  const replayed = html.replace('"changed":true', '"changed":false');
  for (const name of ['report.html', 'cache/shards', 'extracted', 'cache/visit', 'cache/sign', 'export', 'state.db'])
    rmSync(join(space.corpus, name), { recursive: true });
  await space.run('replay');
  expect(htmlOf(space) === replayed).toBe(true);
});

test('a redirect does not give away the forgotten page that it leads to', async () => {
  const site = await serveSite({ '/': page('home', ['/alias']), '/alias': redirect('/hidden'), '/hidden': page('h') });
  const space = workspace();
  await space.crawl(site.url(), { format: ['jsonl'] });
  expect(htmlOf(space)).toContain(`redirects to ${site.url('/hidden')}`);
  await forget({ corpus: space.corpus, urls: [site.url('/hidden')], executor: inProcess });
  expect(htmlOf(space)).not.toContain('/hidden');
  expect(dataOf(space).urls).toEqual({
    total: 2,
    rows: [{ url: site.url('/alias'), reason: 'redirect' }, { url: site.url() }],
  });
});

test('it warns of a small host that has lost its pages, though the whole corpus has lost few', async () => {
  const paths = (name, count) => Array.from({ length: count }, (_, n) => `/${name}${n}`);
  const large = await serveSite({
    '/': page('large', [...paths('p', 120), '/dead']),
    ...Object.fromEntries(paths('p', 120).map((path) => [path, page(path)])),
  });
  const small = await serveSite({
    '/': page('small', [...paths('dead', 7), ...paths('huge', 6)]),
    ...Object.fromEntries(paths('huge', 6).map((path) => [path, page(path, [], { text: prose(path, 4000) })])),
  });
  const space = workspace();
  await space.crawl([large.url(), small.url()], { format: ['jsonl'], maxBytes: 10_000 });
  const host = `127.0.0.1:${small.port}`;
  const { warnings, hosts } = dataOf(space);
  expect(warnings).toMatchObject([
    { trouble: 'gone', count: 8, hosts: [{ host, count: 7, tried: 14 }] },
    { trouble: 'refused', count: 6, reasons: [['too-large', 6]], hosts: [{ host, count: 6 }] },
  ]);
  expect(hosts.rows).toMatchObject([{ gone: 1 }, { host, exported: 1, gone: 7, refused: 6 }]);
});

test('pages that stand in their last good version are warned of and listed, by the page list alone', async () => {
  const space = await corpusOf({ a: prose('a'), b: prose('b'), c: prose('c'), d: prose('d'), e: prose('c') });
  const wall = { status: 'failed', reason: 'blocked-page', detail: 'a login form' };
  const tonight = {
    [rowUrl('a')]: { reason: 'gone', detail: 'HTTP 404' },
    [rowUrl('b')]: wall,
    [rowUrl('e')]: wall,
  };
  await replacePages(
    space,
    space.pages().map((entry) => ({ ...entry, ...tonight[entry.url] })),
  );
  await space.run('replay');
  const { warnings, hosts, urls } = dataOf(space);
  expect(warnings).toMatchObject([
    { trouble: 'withheld', count: 1, exported: 1 },
    { trouble: 'walled', count: 2, exported: 1 },
  ]);
  expect(hosts.rows).toMatchObject([{ exported: 4, withheld: 1, walled: 2 }]);
  expect(urls.rows).toMatchObject([
    { url: rowUrl('e'), reason: 'duplicate', kept: rowUrl('c'), latest: { reason: 'blocked-page' } },
    { url: rowUrl('a'), latest: { reason: 'gone', withheld: true } },
    { url: rowUrl('b'), latest: { reason: 'blocked-page', withheld: false } },
    { url: rowUrl('c') },
    { url: rowUrl('d') },
  ]);
});

test('a change file keeps the date of its crawl through later runs and forget', async () => {
  const site = await serveSite({ '/': page('home', ['/a', '/b']), '/a': page('a'), '/b': page('b') });
  const space = workspace();
  const on = (day) => {
    const shift = Date.parse(`${day}T03:00Z`) - systemClock.now();
    return { clock: { ...systemClock, now: () => systemClock.now() + shift } };
  };
  const days = () => dataOf(space).changes.map(({ asOf }) => asOf?.slice(0, 10) ?? null);
  await space.crawl(site.url(), { format: ['jsonl'] }, on('2031-03-01'));
  delete site.routes['/a'];
  await space.recrawl({ staleDays: 0 }, on('2031-03-02'));
  expect(dataOf(space).run.changed).toBe(true);
  await space.recrawl({ staleDays: 0 }, on('2031-03-05'));
  expect([dataOf(space).run.changed, days()]).toEqual([false, ['2031-03-01', '2031-03-02']]);
  await forget({ corpus: space.corpus, urls: [site.url('/b')], executor: inProcess });
  expect(days()).toEqual(['2031-03-01', '2031-03-02', '2031-03-05']);

  rmSync(join(space.corpus, 'catalog.db'));
  await space.run('replay');
  expect(days()).toEqual(['2031-03-01', null, null]);
});

test('when the URLs do not fit, exported ones give way first, and then the commonest drop', async () => {
  const space = await corpusOf({ kept: prose('kept'), copy: prose('kept') });
  const entries = (count, status, reason) =>
    Array.from({ length: count }, (_, n) => ({
      url: rowUrl(`${reason}/${n}`),
      status,
      reason,
      detail: 'é'.repeat(20),
    }));
  await replacePages(space, [
    ...entries(60_000, 'pending', 'not-reached'),
    ...space.pages(),
    ...entries(10, 'gone', 'gone'),
  ]);
  await space.run('replay');
  const bytes = Buffer.byteLength(htmlOf(space));
  expect([bytes > 4_900_000, bytes < 5_000_000]).toEqual([true, true]);
  const { rows, total } = dataOf(space).urls;
  const listed = (reason) => rows.filter((row) => row.reason === reason).length;
  expect([total, listed('gone'), listed('duplicate'), listed(undefined)]).toEqual([60_012, 10, 1, 0]);
});

test('it stays under 5 MB when every list is full of what takes most room', async () => {
  const filler = (count) => '<'.repeat(count);
  const texts = {};
  for (let n = 0; n < 160; n++) texts[`k${n}`] = `${filler(3000)} ${prose(n)} ${filler(n < 14 ? 9000 : 0)}`;
  for (let n = 0; n < 14; n++) texts[`near${n}`] = `Again ${texts[`k${n}`]}`;
  const space = await corpusOf(texts, { dedup: 'near' });
  const strays = Array.from({ length: 12_000 }, (_, n) => ({
    url: `https://${n}.${'sub.'.repeat(50)}example/${'x'.repeat(400)}`,
    status: 'rejected',
    reason: Object.keys(REASONS)[n % 15],
    detail: filler(300),
  }));
  await replacePages(space, [...space.pages(), ...strays]);
  await space.run('replay');
  expect(Buffer.byteLength(htmlOf(space))).toBeLessThan(5_000_000);
  const { hosts, sample, shortest, pairs, losses } = dataOf(space);
  expect(hosts.total).toBe(12_001);
  expect(hosts.rows[0]).toMatchObject({ host: 'rows.example', exported: 160 });
  for (const list of [sample, shortest, pairs, losses.unfetched[0].examples]) expect(list.length).toBeGreaterThan(2);
});

test('the samples are the lowest ids and the shortest documents of the whole corpus', async () => {
  const space = await corpusOf(Object.fromEntries(Array.from({ length: 400 }, (_, n) => [n, prose(n, 460 - n)])));
  const { sample, shortest } = dataOf(space);
  const firstOf = (name, count) =>
    space
      .documents()
      .map((document) => document[name])
      .sort((a, b) => (a < b ? -1 : 1))
      .slice(0, count);
  expect(sample.map(({ id }) => id)).toEqual(firstOf('id', 150));
  expect(shortest.map(({ word_count }) => word_count)).toEqual(firstOf('word_count', 25));
});

test('TopK holds the start of the sorted list', () => {
  const property = fc.property(fc.array(fc.nat(20)), fc.nat(6), (numbers, capacity) => {
    const top = new TopK(capacity, (a, b) => a - b);
    for (const number of numbers) top.offer(number);
    expect(top.items).toEqual(numbers.toSorted((a, b) => a - b).slice(0, capacity));
  });
  fc.assert(property, { seed: 1 });
});

test('a text is not cut inside a character', () => {
  expect([1, 2, 3, 4].map((length) => startOf('a😀b', length))).toEqual(['a', 'a', 'a😀', 'a😀b']);
});

test('its advice names only flags that exist', () => {
  const named = Object.values(REASONS).flatMap(
    ({ advice }) => advice.match(/(?<=--(?:unset )?)(?!unset)[a-z-]+/g) ?? [],
  );
  expect(OPTION_NAMES.map(flagOf)).toEqual(expect.arrayContaining(named));
  expect(named).toContain('threshold');
});

test('the command line takes each command of its advice, with all that a corpus may need', () => {
  const flags = { folder: '/srv/notes', access: ['--allow-net CIDR', '--proxy URL'], plugins: 1, database: true };
  const values = { N: '3', SECONDS: '60', J: '0.9', CIDR: '10.0.0.0/8', URL: 'https://rows.example/' };
  const commands = Object.values(REASONS).flatMap(({ advice }) => advice.match(/(?<=`)corpusmill [^`]+/g) ?? []);
  expect(commands.length).toBeGreaterThan(20);
  for (const command of commands) {
    const whole = wholeCommand(command, flags).replace('--database URL', '--database postgres://db.example/notes');
    const [, name, ...words] = whole.match(/'[^']*'|\S+/g).map((word) => values[word] ?? word.replaceAll("'", ''));
    expect(parseArguments(commandNamed(name), words, {}).flags.corpus, whole).toBe('/srv/notes');
  }
  expect(wholeCommand('corpusmill recrawl --allow-net CIDR', flags)).toBe(
    'corpusmill recrawl --allow-net CIDR --corpus /srv/notes --proxy URL --plugin FILE --database URL',
  );
  expect(wholeCommand('corpusmill filter --unset plugin', { ...flags, folder: null })).toBe(
    'corpusmill filter --unset plugin',
  );
});

test('its commands name the corpus folder unless it is the default', async () => {
  const space = workspace();
  space.write('note.txt', prose('note'));
  await space.cli(['ingest', 'note.txt', '--format', 'jsonl']);
  expect(dataOf(space).corpusFlags.folder).toBe(null);
  await space.run('replay');
  expect(dataOf(space).corpusFlags.folder).toBe(space.corpus);
});

test('every copy is listed as dropped, also where canonical links put dedup in another order than the pages', async () => {
  const alias = { head: '<link rel="canonical" href="/a">' };
  const site = await serveSite({
    '/a': page('first'),
    '/b': page('first', [], alias),
    '/c': page('second'),
    '/d': page('second'),
    '/e': page('second', [], { head: '<link rel="canonical" href="/e">' }),
  });
  const space = workspace();
  await space.crawl(['/a', '/b', '/c', '/d', '/e'].map((path) => site.url(path)));
  const { hosts, urls, losses } = dataOf(space);
  expect(urls.rows.map(({ url, kept }) => `${url} ${kept}`.replaceAll(site.origin, '')).sort()).toEqual([
    '/a undefined',
    '/b /a',
    '/c /e',
    '/d /e',
    '/e undefined',
  ]);
  expect([hosts.rows[0].exported, losses.unexported[0].examples.length]).toEqual([2, 3]);
});
