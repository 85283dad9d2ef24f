import { describe, expect, test, vi } from 'vitest';
import { systemClock } from '../../pipeline/corpus/run/clock.ts';
import { crawlSpace, hangUp, inTurn, neverAnswer, numbered, pageFor } from '../support/crawling.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const POLITE = { fast: false };
const wide = (count, more = {}) => ({
  '/': page('home', numbered(count)),
  '/robots.txt': '',
  '*': pageFor(page),
  ...more,
});

/** The most by which any stretch of requests went over the rate: a bucket of two allows two. */
function largestBurst(times, rate) {
  return Math.max(
    ...times.flatMap((from, first) => times.slice(first).map((to, more) => more + 1 - ((to - from) * rate) / 1000)),
  );
}

describe('polite mode', () => {
  test.each([2, 0.25])('keeps to a bucket of %d a second, with robots.txt, redirects and retries', async (rate) => {
    const routes = wide(8, {
      '/robots.txt': redirect('/r.txt'),
      '/r.txt': inTurn({ status: 500 }, ''),
      '/p1': redirect('/moved'),
      '/p2': inTurn({ status: 500 }, hangUp, page('third')),
    });
    const site = await serveSite(routes, { latency: 3 });
    const space = crawlSpace();
    await space.crawl(site.url(), { ...POLITE, rate, retries: 2 });
    const times = site.requests.map(space.clock.timeOf);
    expect(space.fetched()).toHaveLength(9);
    expect(site.mostInFlight).toBe(1);
    expect(largestBurst(times, rate)).toBe(2);
    expect(times.at(-1)).toBeLessThanOrEqual((times.length * 1000) / rate);
  });

  test('keeps to it on the real clock', async () => {
    const site = await serveSite(wide(12));
    await crawlSpace().crawl(site.url(), { ...POLITE, rate: 40 }, { clock: systemClock });
    expect(site.pages()).toHaveLength(13);
    expect(
      largestBurst(
        site.requests.map(({ at }) => at),
        40,
      ),
    ).toBeLessThan(2.1);
  });

  test('gives the subdomains of --scope domain one bucket', async () => {
    const site = await serveSite(wide(0), { latency: 3 });
    site.routes['/'] = page(
      'home',
      numbered(4, 's').map((name) => `http://${name}.site.test:${site.port}/x`),
    );
    const space = crawlSpace();
    await space.crawl(`http://site.test:${site.port}/`, { ...POLITE, scope: 'domain' });
    expect(site.pages()).toHaveLength(5);
    expect(site.mostInFlight).toBe(1);
    expect(largestBurst(site.requests.map(space.clock.timeOf), 2)).toBe(2);
  });
});

describe('requests in flight', () => {
  test('--fast has several, and waits for no Crawl-delay, but obeys Disallow', async () => {
    const robots = 'User-agent: *\nCrawl-delay: 9\nDisallow: /p3';
    const site = await serveSite(wide(10, { '/robots.txt': robots }), { latency: 30 });
    const space = crawlSpace();
    await space.crawl(site.url());
    expect(site.mostInFlight).toBeGreaterThanOrEqual(3);
    expect(space.clock.timeOf(site.requests.at(-1))).toBe(0);
    expect(space.fates(site)['/p3']).toBe('robots');
  });

  test('--concurrency caps them over all hosts', async () => {
    const site = await serveSite(wide(0), { latency: 20 });
    const seeds = numbered(8, 'h').map((name) => `http://${name}.test:${site.port}/`);
    await crawlSpace().crawl(seeds, { ...POLITE, concurrency: 3 });
    expect(site.mostInFlight).toBe(3);
  });
});

describe('Crawl-delay', () => {
  test.each([
    ['3', 2, 3000],
    ['0.5', 100, 500],
    ['0.1', 1, 1000],
    ['-1', 2, 500],
    ['Infinity', 2, 500],
  ])('%s at --rate %d leaves %i ms between pages', async (delay, rate, gap) => {
    const site = await serveSite(wide(4, { '/robots.txt': `User-agent: *\nCrawl-delay: ${delay}` }));
    const space = crawlSpace();
    await space.crawl(site.url(), { ...POLITE, rate });
    const times = site.requests.map(space.clock.timeOf);
    const gaps = times.slice(1).map((time, at) => time - times[at]);
    expect(gaps.slice(-4)).toEqual(Array(4).fill(gap));
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(Number.isFinite(Number(delay)) ? delay * 1000 : 0);
  });

  test('of an hour is reported, and waited out only under a long --max-time', async () => {
    const site = await serveSite(wide(1, { '/robots.txt': 'User-agent: *\nCrawl-delay: 3600' }));
    const space = crawlSpace();
    const { notices } = await space.crawl(site.url(), POLITE);
    expect(notices.join()).toMatch(/Crawl-delay of 3600 s.*--max-time/);
    expect(site.pages()).toEqual([]);
    await space.crawl([], { ...POLITE, maxTime: 600 });
    expect(space.fetched(site)).toEqual(['/', '/p0']);
  });
});

describe('Retry-After', () => {
  const date = { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:07 GMT' };
  const busy = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });

  test.each([
    [429, false, { 'retry-after': '7' }],
    [503, true, { 'retry-after': '7' }],
    [503, false, date],
  ])('on a %i pauses the whole host (--fast: %s, %j)', async (status, fast, headers) => {
    const site = await serveSite({ '/a': inTurn({ status, headers }, page('a')), '/b': page('b') });
    const space = crawlSpace();
    await space.crawl([site.url('/a'), site.url('/b')], { fast, concurrency: 1, rate: 1000 });
    const [first, second] = site.requests.slice(-2).map(space.clock.timeOf);
    expect(site.pages()).toEqual(['/a', '/b']);
    expect(second - first).toBe(7000);
  });

  test('lets other hosts go on, even with one slot', async () => {
    const paused = await serveSite({ '/': busy(200) }, { host: '127.0.0.2' });
    const site = await serveSite(wide(10), { latency: 5 });
    const stop = new AbortController();
    const request = { clock: systemClock, signal: stop.signal };
    const run = crawlSpace().crawl([paused.url(), site.url()], { retries: 2, concurrency: 1 }, request);
    await vi.waitFor(() => expect(site.pages()).toHaveLength(11), 20_000);
    stop.abort();
    await expect(run).rejects.toThrow(/abort/);
    expect(paused.pages()).toEqual(['/']);
  });

  test('of hours leaves the host alone, in the next run too', async () => {
    const site = await serveSite(wide(3, { '/p0': inTurn(busy(7200), page('p0')) }));
    const space = crawlSpace();
    const { notices } = await space.crawl(site.url(), { ...POLITE, retries: 2 });
    expect(notices.join()).toMatch(/left for a later run: its Retry-After/);
    const asked = site.requests.length;
    await space.crawl([], POLITE);
    expect(site.requests).toHaveLength(asked);
    space.clock.advance(7_200_000);
    await space.crawl([], POLITE);
    expect(space.fates(site)).toEqual({ '/': 'fetched', '/p0': 'http-error', '/p1': 'fetched', '/p2': 'fetched' });
  });
});

describe('failing hosts', () => {
  test('a silent one among a hundred holds up no other', async () => {
    const stalled = [];
    const silent = await serveSite({ '*': (request) => stalled.push(request) }, { host: '127.0.0.2' });
    const site = await serveSite(wide(1));
    const seeds = numbered(99, 'h').map((name) => `http://${name}.test:${site.port}/`);
    const space = crawlSpace();
    const run = space.crawl([silent.url(), ...seeds], { ...POLITE, timeout: 100 });
    await vi.waitFor(() => expect(site.pages()).toHaveLength(198), 60_000);
    stalled.forEach(hangUp);
    expect((await run).problems).toEqual([]);
    expect(space.fates()[silent.url()]).toBe('network-error');
  });

  test('one that keeps failing is given up for this run, and its pages wait for the next', async () => {
    const site = await serveSite(wide(60, { '*': hangUp }));
    const space = crawlSpace();
    const { notices } = await space.crawl(site.url(), { retries: 2 });
    const asked = site.pages().filter((path) => path !== '/');
    expect(asked.length).toBeLessThan(50);
    expect(notices.join()).toMatch(/left for a later run: \d+ requests in a row failed/);
    expect(numbered(60).flatMap((path) => space.attempts(site.url(path)))).toHaveLength(asked.length);
    site.routes['*'] = pageFor(page);
    await space.crawl([]);
    expect(Object.values(space.fates())).not.toContain('not-reached');
  });
});

describe('retries', () => {
  test('back off, and leave one row for each try', async () => {
    const site = await serveSite({ '/': inTurn({ status: 502 }, hangUp, neverAnswer, page('home')) });
    const space = crawlSpace();
    await space.crawl(site.url(), { retries: 3, timeout: 1 });
    expect(space.attempts(site.url())).toMatchObject([
      { status: 502, reason: 'http-error' },
      { status: null, reason: 'network-error' },
      { status: null, reason: 'timeout' },
      { status: 200, reason: null, bytes: page('home').length },
    ]);
    expect(site.requests.slice(-4).map(space.clock.timeOf)).toEqual([0, 500, 1500, 3500]);
  });

  test.each([
    [500, 3, 'http-error'],
    [408, 3, 'http-error'],
    [429, 3, 'http-error'],
    [403, 1, 'http-error'],
    [404, 1, 'gone'],
    [410, 1, 'gone'],
  ])('a %i is asked %i times and is %s', async (status, tries, reason) => {
    const site = await serveSite({ '/': { status } });
    const space = crawlSpace();
    await space.crawl(site.url(), { retries: 2 });
    expect(site.pages()).toHaveLength(tries);
    expect(space.fates(site)).toEqual({ '/': reason });
  });

  test('that Ctrl-C cuts off leave their rows', async () => {
    const stop = new AbortController();
    const site = await serveSite({ '/': inTurn({ status: 500 }, { status: 502 }, () => stop.abort(), page('home')) });
    const space = crawlSpace();
    await expect(space.crawl(site.url(), { retries: 2 }, { signal: stop.signal })).rejects.toThrow(/abort/);
    await space.crawl([]);
    expect(space.attempts(site.url()).map(({ status }) => status)).toEqual([500, 502, 200]);
  });

  test('that a time cap cuts off leave their rows, and the page queued', async () => {
    const site = await serveSite({
      '/': page('home', ['/a']),
      '/a': inTurn(
        { status: 500 },
        (request) => {
          space.clock.advance(120_000);
          neverAnswer(request);
        },
        page('a'),
      ),
    });
    const space = crawlSpace();
    await space.crawl(site.url(), { retries: 2, maxTime: 1 });
    expect(space.fates(site)['/a']).toBe('not-reached');
    expect(space.attempts(site.url('/a'))).toMatchObject([{ status: 500 }]);
    await space.crawl([]);
    expect(space.fetched(site)).toEqual(['/', '/a']);
  });
});
