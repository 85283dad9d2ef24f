import { afterAll, beforeAll, expect, vi } from 'vitest';
import { startPostgres } from '../../scripts/postgres.ts';
import { startCli } from './corpus.ts';
import { redirect, serveSite } from './site.ts';
import { page, prose } from './text.ts';

export const LOOPBACK = ['--allow-net', '127.0.0.0/8'];

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 10 });

/** One server for a test file. */
export function usePostgres(options) {
  const postgres = {};
  beforeAll(async () => Object.assign(postgres, await startPostgres(options)));
  afterAll(() => postgres.stop());
  return postgres;
}

export async function startWorker(url, flags = LOOPBACK, settings = {}) {
  const worker = startCli(['worker', '--database', url, '--lock-seconds', '4', ...flags], settings);
  await eventually(() => expect(worker.output.stderr).toContain('Ready for jobs'));
  return worker;
}

/**
 * Hosts whose pages form a tree, each page with a link to a page of the next host that only such a link leads to.
 * Every host also has a copy of a shared text, a redirect to its neighbour, a dead link and a disallowed page.
 */
export async function linkedSites(count, pages, network = '127.0.0.') {
  const sites = await Promise.all(
    Array.from({ length: count }, (_, n) => serveSite({}, { host: `${network}${n + 2}`, etags: true })),
  );
  for (const [n, site] of sites.entries()) {
    const next = sites[(n + 1) % count];
    Object.assign(site.routes, {
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/': page(`home ${n}`, ['/p0', '/copy', '/moved', '/dead', '/private']),
      '/copy': page('', [], { text: `${prose('shared', 300)} ${n % 2 ? 'It is odd.' : ''}` }),
      '/moved': redirect(next.url('/arrival')),
      '/arrival': page(`arrival ${n}`),
    });
    for (let p = 0; p < pages; p++) {
      const children = [2 * p + 1, 2 * p + 2].filter((child) => child < pages).map((child) => `/p${child}`);
      site.routes[`/p${p}`] = page(`page ${n} ${p}`, [...children, next.url(`/from${p}`)]);
      site.routes[`/from${p}`] = page(`from ${n} ${p}`);
    }
  }
  return sites;
}

export const timeless = (rows) => rows.map(({ fetched_at, warc_record_id, ...rest }) => rest);
export const byUrl = (rows) => rows.toSorted((a, b) => (a.url < b.url ? -1 : 1));

export function expectSameCorpus(space, alone) {
  expect(timeless(space.documents())).toEqual(timeless(alone.documents()));
  expect(space.drops()).toEqual(alone.drops());
}

/** No stretch of a server's log holds more requests than the bucket of two and what the rate adds to it. */
export function expectPolite(sites, rate) {
  for (const { requests, mostInFlight } of sites) {
    const excess = requests.flatMap((first, from) =>
      requests.slice(from).map((last, more) => more + 1 - 2 - ((last.at - first.at + 5) / 1000) * rate),
    );
    expect(Math.max(...excess)).toBeLessThanOrEqual(0);
    expect(mostInFlight).toBe(1);
  }
}
