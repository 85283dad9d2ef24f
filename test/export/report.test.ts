import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REASONS } from '../../pipeline/corpus/records/reasons.ts';
import { startOf, TopK } from '../../pipeline/export/report/bounds.ts';
import { mergeSamples, Sampler } from '../../pipeline/export/report/samples.ts';
import { flagOf, OPTION_NAMES } from '../../pipeline/options/declarations.ts';
import { forget } from '../../pipeline/upkeep/forget.ts';
import { inProcess, workspace } from '../support/corpus.ts';
import { corpusOf, jsonl, rowUrl } from '../support/rows.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const htmlOf = ({ corpus }) => readFileSync(join(corpus, 'report.html'), 'utf8');
const dataOf = (space) => JSON.parse(/id="data">(.*?)<\/script>/s.exec(htmlOf(space))[1]);
const replacePages = ({ corpus }, pages) => writeFileSync(join(corpus, 'raw/pages.jsonl.gz'), gzipSync(jsonl(pages)));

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
  replacePages(space, failures);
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
    { maskPii: true },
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
  expect(dataOf(space).changes).toEqual([
    { file: '00001.jsonl', upserts: 1, deletes: 0 },
    { file: '00002.jsonl', upserts: 0, deletes: 1 },
  ]);

  for (const name of ['report.html', 'cache', 'extracted', 'filtered', 'dedup', 'export', 'state.db'])
    rmSync(join(space.corpus, name), { recursive: true });
  await space.run('replay');
  expect(htmlOf(space) === html).toBe(true);
});

test('it stays under 5 MB when every list is full of what takes most room', async () => {
  const filler = (count) => '<'.repeat(count);
  const texts = {};
  for (let n = 0; n < 160; n++) texts[`k${n}`] = `${filler(3000)} ${prose(n)} ${filler(n < 14 ? 9000 : 0)}`;
  for (let n = 0; n < 14; n++) texts[`near${n}`] = `Again ${texts[`k${n}`]}`;
  const space = await corpusOf(texts);
  const strays = Array.from({ length: 12_000 }, (_, n) => ({
    url: `https://${n}.${'sub.'.repeat(50)}example/${'x'.repeat(400)}`,
    status: 'rejected',
    reason: Object.keys(REASONS)[n % 15],
    detail: filler(300),
  }));
  replacePages(space, [...space.pages(), ...strays]);
  await space.run('replay');
  expect(Buffer.byteLength(htmlOf(space))).toBeLessThan(5_000_000);
  const { hosts, sample, shortest, pairs, losses } = dataOf(space);
  expect(hosts.total).toBe(12_001);
  expect(hosts.rows[0]).toMatchObject({ host: 'rows.example', exported: 160 });
  for (const list of [sample, shortest, pairs, losses.unfetched[0].examples]) expect(list.length).toBeGreaterThan(2);
});

test('the samples of several shards merge to those of the whole corpus', () => {
  const space = workspace();
  const documents = Array.from({ length: 900 }, (_, n) => ({
    id: String((n * 389) % 900).padStart(3, '0'),
    url: rowUrl(n),
    title: null,
    text: 'text',
    word_count: 900 - n,
  }));
  const drawn = (some) => {
    const sampler = new Sampler();
    for (const document of some) sampler.offer(document);
    return JSON.stringify(sampler.samples());
  };
  const shards = [0, 300, 600].map((start) => space.write(`${start}`, drawn(documents.slice(start, start + 300))));
  const { sample, shortest } = mergeSamples(shards);
  expect(JSON.stringify({ sample, shortest })).toBe(drawn(documents));
  expect(sample.map(({ id }) => Number(id))).toEqual([...Array(150).keys()]);
  expect(shortest.map(({ word_count }) => word_count - 1)).toEqual([...Array(25).keys()]);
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
