import { readdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { LIMITS } from '../../pipeline/serve/contract.ts';
import { workspace } from '../support/corpus.ts';
import { byRequest, redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { KEY, mount, stalled, startService } from './service.ts';

const PATIENCE = { timeout: 60_000 };

test('every status of the design, each as the OpenAPI description says', async () => {
  const outside = await serveSite({ '*': page('outside') }, { host: '127.0.0.3' });
  const closed = await serveSite({}, { host: '127.0.0.2' });
  const site = await serveSite(
    {
      '/robots.txt': 'User-agent: *\nDisallow: /private',
      '/': page('home', [], { head: '<meta property="og:type" content="article">' }),
      '/away': redirect(outside.url()),
      '/aside': redirect('/private'),
      '/loop': redirect('/loop'),
      '/local': redirect('file:///notes.txt'),
      '/big': 'x'.repeat(20_000),
      '/film': { headers: { 'content-type': 'video/mp4' }, body: 'frames' },
      '/broken.pdf': { headers: { 'content-type': 'application/pdf' }, body: '%PDF-1.7 and no more' },
      '/down': { status: 500 },
      '/silent': () => {},
      '/later': { status: 429, headers: { 'retry-after': '3600' } },
    },
    { host: '127.0.0.2' },
  );
  await closed.close();
  const options = { allowNet: ['127.0.0.2/32'], maxBytes: 10_000, timeout: 2 };
  const { origin, post } = await mount(options);
  const { responses } = (await (await fetch(`${origin}/openapi.json`)).json()).paths['/v1/crawl'].post;
  const seen = new Set();
  const check = async (asked, status, reason) => {
    const answer = await asked;
    expect([answer.status, answer.body.error?.reason]).toEqual([status, reason]);
    z.fromJSONSchema(responses[status].content['application/json'].schema).parse(answer.body);
    seen.add(String(status));
    return answer;
  };
  const at = (path) => post({ url: site.url(path) });

  expect((await check(at('/'), 200)).body).toMatchObject({
    markdown: prose('home'),
    metadata: { 'og:type': 'article' },
  });
  const url = site.url();
  for (const body of ['', '{', '[]', 'null', {}, { url: 7 }, { url: 'file:///notes.txt' }, { url: 'two words' }])
    await check(post(body), 400, 'bad-request');
  for (const body of [
    { url, max_age: -1 },
    { url, max_age: '5' },
    { url, maxAge: 5 },
  ])
    await check(post(body), 400, 'bad-request');
  for (const authorization of ['', 'Bearer', 'Bearer wrong', `Bearer ${KEY}x`, `Basic ${KEY}`])
    await check(post({ url }, { authorization }), 401, 'unauthorized');
  await check(post({ url: outside.url() }), 403, 'blocked-address');
  expect((await check(at('/away'), 403, 'blocked-address')).body.error.message).toContain('--allow-net');
  await check(at('/private'), 403, 'robots');
  await check(at('/aside'), 403, 'robots');
  await check(at('/big'), 413, 'too-large');
  await check(at(`/${'a'.repeat(5000)}`), 413, 'too-large');
  await check(post(' '.repeat(LIMITS.bodyBytes + 1)), 413, 'too-large');
  await check(at('/film'), 415, 'unsupported-type');
  await check(at('/broken.pdf'), 415, 'unreadable');
  await check(at('/down'), 502, 'http-error');
  await check(at('/missing'), 502, 'gone');
  await check(at('/loop'), 502, 'redirect');
  await check(at('/local'), 502, 'out-of-scope');
  await check(post({ url: closed.url() }), 502, 'network-error');
  await check(at('/silent'), 504, 'timeout');
  await check(at('/later'), 502, 'http-error');
  await check(at('/'), 429, 'not-reached');
  await check((await mount({ ...options, apiKey: ' ' })).post({ url }, { authorization: 'Bearer ' }), 503, 'no-key');
  const faulty = await mount({ authorize: () => Promise.reject(new Error('the password is hunter2')) });
  expect(JSON.stringify((await check(faulty.post({ url }, {}), 500, 'internal')).body)).not.toContain('hunter2');

  expect([...seen].sort()).toEqual(Object.keys(responses));
  expect(outside.connections).toBe(0);
  expect(site.pages()).not.toContain('/private');
  expect(await (await fetch(`${origin}/healthz`)).json()).toEqual({ status: 'ok' });
  expect((await (await fetch(`${origin}/v2`)).json()).error.reason).toBe('not-found');
});

test('each principal has its own scope, apart from that of the key', async () => {
  const site = await serveSite({ '/old': redirect('/new'), '/new': page('new') });
  const authorize = async (request) =>
    ({ a: 'alice', b: 'Alice', s: 'service', e: '', t: true })[request.headers.cookie];
  const { post } = await mount({ archive: join(workspace().folder, 'archive'), authorize });
  const body = { url: site.url('/old') };
  const callers = [{ cookie: 'a' }, { cookie: 'b' }, { cookie: 's' }, { authorization: `bearer ${KEY}` }];
  for (const cached of [false, true]) {
    for (const headers of callers)
      expect((await post(body, headers)).body).toMatchObject({
        url: site.url('/new'),
        requested_url: body.url,
        cached,
      });
    expect(site.pages()).toHaveLength(8);
  }
  for (const cookie of ['e', 't', 'unknown']) expect((await post(body, { cookie })).status).toBe(401);
  expect((await post({ ...body, max_age: 600 })).body.cached).toBe(true);
  expect((await post({ ...body, max_age: 0 })).body.cached).toBe(false);

  const keyless = await mount({ apiKey: '', authorize });
  expect((await keyless.post(body, { cookie: 'a' })).status).toBe(200);
  expect((await keyless.post(body, { authorization: 'Bearer ' })).status).toBe(401);
});

test('it works under a prefix, behind a framework that has parsed the body', async () => {
  const site = await serveSite({ '/': page('home') });
  const { origin } = await mount({}, (handler) => async (request, response) => {
    handler(Object.assign(request, { url: request.url.slice('/api'.length), body: await json(request) }), response);
  });
  const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' };
  const body = JSON.stringify({ url: site.url() }, null, 2);
  const response = await fetch(`${origin}/api/v1/crawl`, { method: 'POST', headers, body });
  expect((await response.json()).markdown).toBe(prose('home'));
});

test('a slow host fills only its own share, hits pass a full service, and callers who leave make room', async () => {
  const hosts = Array.from({ length: LIMITS.fetches / LIMITS.fetchesOfHost }, (_, index) => `127.0.0.${index + 2}`);
  const slow = await Promise.all(hosts.map((host) => serveSite({ '/robots.txt': '', '*': () => {} }, { host })));
  const quick = await serveSite({ '*': page('quick') });
  const { post } = await mount({ archive: join(workspace().folder, 'archive'), fast: false });
  const leave = new AbortController();
  // One more than there is room for: the first answer is the refusal.
  const flood = (site) =>
    Promise.race(
      Array.from({ length: LIMITS.fetchesOfHost + 1 }, (_, index) =>
        post({ url: site.url(`/${index}`) }, undefined, leave.signal),
      ),
    );
  const refused = await flood(slow[0]);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect(refused.body.error.message).toContain('16 pages of one host');
  expect((await post({ url: quick.url('/a') })).status).toBe(200);

  for (const site of slow.slice(1)) await flood(site);
  expect((await post({ url: quick.url('/b') })).body.error.message).toContain('64 pages at a time');
  expect((await post({ url: quick.url('/a') })).body.cached).toBe(true);
  leave.abort();
  await expect.poll(async () => (await post({ url: quick.url('/b') })).status, PATIENCE).toBe(200);
});

test('callers who wait for one page share one fetch, up to the cap on waiting requests', async () => {
  const route = stalled(page('one'));
  const site = await serveSite({ '/': route });
  const { post } = await mount({ fast: false, timeout: 100 });
  const asked = Array.from({ length: LIMITS.waiting + 1 }, () => post({ url: site.url() }));
  expect((await Promise.race(asked)).body.error.message).toContain('512 waiting requests');
  route.release();
  expect((await Promise.all(asked)).filter(({ status }) => status === 200)).toHaveLength(LIMITS.waiting);
  expect(site.pages()).toEqual(['/']);
});

test('the command keeps pages in the corpus, answers what it took before SIGTERM, and never prints the key', async () => {
  const route = stalled(page('slow'));
  const site = await serveSite({ '/': page('home'), '/slow': route });
  const space = workspace();
  const { post, child, ended, origin } = await startService(space.folder);
  await post({ url: site.url() });
  const scope = join(space.corpus, 'archive/service');
  writeFileSync(join(scope, readdirSync(scope)[0]), '{"recipe":');
  expect((await post({ url: site.url() })).body).toMatchObject({ markdown: prose('home'), cached: false });
  expect((await post({ url: site.url() })).body.cached).toBe(true);
  await post({ url: site.url() }, { authorization: `Bearer ${KEY}-mistyped` });
  const taken = await space.cli(['serve', '--port', new URL(origin).port]);
  expect([taken.status, taken.stderr]).toEqual([1, expect.stringMatching(/Cannot listen.*--port/)]);

  const mute = connect(new URL(origin).port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void mute.destroy());
  const underWay = post({ url: site.url('/slow') });
  await expect.poll(site.pages, PATIENCE).toContain('/slow');
  child.kill('SIGTERM');
  await expect
    .poll(
      () =>
        post({ url: site.url() }).then(
          ({ status }) => status,
          () => 503,
        ),
      PATIENCE,
    )
    .toBe(503);
  route.release();
  expect((await underWay).body.markdown).toBe(prose('slow'));
  const { status, stdout, stderr } = await ended;
  expect(status).toBe(0);
  expect(stdout + stderr).not.toContain(KEY);
});

test('without a key, the command says so and fetches nothing', async () => {
  const site = await serveSite({ '/': page('home') });
  const { post, origin, output } = await startService(workspace().folder, '');
  for (const headers of [{}, { authorization: 'Bearer undefined' }])
    expect((await post({ url: site.url() }, headers)).status).toBe(503);
  expect((await fetch(`${origin}/healthz`)).status).toBe(200);
  expect(output.stderr).toContain('CORPUSMILL_API_KEY is not set');
  expect(site.connections).toBe(0);
});

test("a cookie lasts for one call, and never reaches the next caller's", async () => {
  let visitors = 0;
  const site = await serveSite({
    '/': byRequest(({ headers: { cookie } }) =>
      cookie
        ? page('', [], { text: `Hello, ${cookie}.` })
        : { status: 302, headers: { location: '/', 'set-cookie': `visitor=${++visitors}` } },
    ),
  });
  const { post } = await mount();
  for (const visitor of [1, 2])
    expect((await post({ url: site.url() })).body.markdown).toBe(`Hello, visitor=${visitor}.`);
});
