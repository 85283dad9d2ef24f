import { once } from 'node:events';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { get as request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { readListing } from '../../pipeline/web/answer/listing.ts';
import { serveDemoSite } from '../../scripts/demo-site.ts';

const site = await serveDemoSite();
afterAll(() => site.close());

async function get(path, headers = {}) {
  const [response] = await once(request(new URL(path, site.origin), { headers }), 'response');
  const rawBody = await buffer(response);
  return { statusCode: response.statusCode, headers: response.headers, rawBody, body: String(rawBody) };
}

test('every page is within two links of home, with one redirect and one dead link', async () => {
  const statuses = new Map();
  let level = ['/'];
  for (let depth = 0; depth <= 2; depth++) {
    const links = [];
    for (const path of level) {
      if (statuses.has(path)) continue;
      const { statusCode, body } = await get(path);
      statuses.set(path, statusCode);
      links.push(...Array.from(body.matchAll(/<a href="([^"?]+)/g), (match) => match[1]));
    }
    level = links;
  }
  expect(Object.fromEntries([...statuses].filter(([, status]) => status !== 200))).toEqual({
    '/gauge.html': 301,
    '/notes/webcam.html': 404,
  });
  const files = await readdir(new URL('../../fixtures/site', import.meta.url), { recursive: true });
  const pages = files.filter((file) => /\.(html|pdf)$/.test(file));
  expect(pages).toHaveLength(19);
  for (const page of pages) expect(statuses.get(`/${page.replaceAll('\\', '/').replace('index.html', '')}`)).toBe(200);
  expect((await get('/gauge.html')).headers.location).toBe('/notes/stilling-well.html');
});

test('answers 304 to either validator', async () => {
  const { headers } = await get('/about.html');
  expect((await get('/about.html', { 'if-none-match': headers.etag })).statusCode).toBe(304);
  expect((await get('/about.html', { 'if-modified-since': headers['last-modified'] })).statusCode).toBe(304);
});

test.each([
  ['/sitemap.xml', 15],
  ['/feed.xml', 5],
])('%s lists pages of the running server', async (path, count) => {
  const { rawBody, headers } = await get(path);
  const { entries } = await readListing(rawBody, site.origin + path, headers['content-type']);
  expect(entries.map(({ url }) => new URL(url).origin)).toEqual(Array(count).fill(site.origin));
  for (const { url } of entries) expect((await get(url)).statusCode).toBe(200);
});

test('robots.txt names the sitemap', async () => {
  expect((await get('/robots.txt')).body).toContain(`Sitemap: ${site.origin}/sitemap.xml`);
});

test('serves another folder, and notices an edit', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'demo-site-'));
  const copy = await serveDemoSite({ folder });
  onTestFinished(async () => {
    await copy.close();
    await rm(folder, { recursive: true });
  });
  await writeFile(join(folder, 'index.html'), 'before');
  const { headers } = await get(copy.origin);
  await writeFile(join(folder, 'index.html'), 'and after');
  expect((await get(copy.origin, { 'if-none-match': headers.etag })).body).toBe('and after');
  expect((await get(`${copy.origin}/robots.txt`)).statusCode).toBe(404);
});

test('rejects when the port is taken', async () => {
  await expect(serveDemoSite({ port: Number(new URL(site.origin).port) })).rejects.toThrow('EADDRINUSE');
});
