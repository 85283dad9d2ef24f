import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extract } from '../../pipeline/index.ts';
import { mount } from '../serve/service.ts';
import { workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const LOGIN = `<!doctype html><title>Sign in</title><h1>Sign in</h1><form method="post">
  <input name="username"><input type="password" name="password"><button>Sign in</button></form>`;

test('serve answers a wall with a 502 that it describes, and keeps the last good page in its place', async () => {
  const site = await serveSite({ '/': page('home') });
  const { origin, post } = await mount({ archive: join(workspace().folder, 'archive') });
  await post({ url: site.url() });
  site.routes['/'] = LOGIN;
  const walled = await post({ url: site.url(), max_age: 0 });
  expect(walled).toMatchObject({ status: 502, body: { error: { reason: 'blocked-page' } } });
  expect((await post({ url: site.url() })).body).toMatchObject({ markdown: prose('home'), cached: true });
  const { responses } = (await (await fetch(`${origin}/openapi.json`)).json()).paths['/v1/crawl'].post;
  expect(JSON.stringify(responses[502])).toContain('"blocked-page"');
});

test('read fails on a wall, and does not keep it', async () => {
  const site = await serveSite({ '/': LOGIN });
  const { cli } = workspace();
  const read = () => cli(['read', site.url(), '--corpus', 'corpus', '--allow-net', '127.0.0.1', '--fast']);
  expect(await read()).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('[blocked-page]') });
  site.routes['/'] = page('home');
  expect((await read()).stdout).toBe(`${prose('home')}\n`);
});

test('extract converts a wall that the caller brings', async () => {
  expect((await extract(LOGIN, { url: 'https://site.example/' })).title).toBe('Sign in');
});
