import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stalled } from '../serve/service.ts';
import { workspace } from '../support/corpus.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose, titleOf } from '../support/text.ts';

const LOCAL = ['--allow-net', '127.0.0.0/8', '--fast', '--retries', '0'];
const SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';

test('read prints the Markdown alone, or the page as JSON, and keeps nothing', async () => {
  const site = await serveSite({ '/': page('home'), '/app': SHELL, '/codes.txt': 'a\u001b[2Jb \u202bc\u202c' });
  const space = workspace();
  const read = (path, ...flags) => space.cli(['read', site.url(path), ...LOCAL, ...flags]);
  expect(await read('/')).toEqual({ status: 0, stdout: `${prose('home')}\n`, stderr: '' });
  expect(JSON.parse((await read('/', '--json')).stdout)).toMatchObject({
    title: titleOf('home'),
    markdown: prose('home'),
  });
  expect((await read('/app')).stderr).toContain('--render');
  expect((await read('/codes.txt')).stdout).toMatch(/^a[^\p{Cc}]*b c\n$/u);
  expect(readdirSync(space.folder)).toEqual([]);
});

test('with nothing to read it exits 1, and with a wrong call 2', async () => {
  const site = await serveSite();
  const { cli } = workspace();
  expect(await cli(['read', site.url()])).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/--allow-net 127\.0\.0\.1\/32 \[blocked-address\]\n$/),
  });
  expect(JSON.parse((await cli(['read', site.url(), '--json', ...LOCAL])).stdout).error.reason).toBe('gone');
  for (const [args, message] of [
    [['read', 'ftp://files.example/notes.txt'], /no http or https URL/],
    [['read', 'missing.docx'], /Cannot read missing\.docx: .*no such file/],
    [['read', './'], /ingest reads folders/],
    [['read', site.url(), '--max-age', 'soon'], /--max-age needs a number of seconds/],
    [['serve', '--port', '70000'], /--port needs a whole number/],
  ])
    expect(await cli(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('without a browser, --render says what to install before anything is fetched', async () => {
  const site = await serveSite({ '/': SHELL });
  const { spawn, folder } = workspace();
  for (const command of ['read', 'crawl']) {
    const env = { PATH: folder, CORPUSMILL_BROWSER: 'no-such-browser' };
    const { status, stderr } = await spawn([command, site.url(), '--render', '**', ...LOCAL], { env });
    expect([status, stderr]).toEqual([2, expect.stringContaining('apt install chromium')]);
  }
  expect(site.connections).toBe(0);
});

test("with --corpus it works beside a crawl and by the corpus's options, and what is forgotten stays out", async () => {
  const route = stalled(page('home', ['/secret']));
  const site = await serveSite({ '/': route, '/old': redirect('/secret'), '/secret': page('secret') });
  const space = workspace();
  const read = async () =>
    JSON.parse((await space.cli(['read', site.url('/old'), '--corpus', 'corpus', '--json', ...LOCAL])).stdout);
  const crawling = space.crawl(site.url(), { userAgent: 'mill/1', fast: false, rate: 1000, timeout: 170 });
  await expect.poll(site.pages, { timeout: 60_000 }).toEqual(['/']);
  const config = readFileSync(join(space.corpus, 'corpus.json'), 'utf8');
  expect([(await read()).cached, (await read()).cached]).toEqual([false, true]);
  expect(site.requests.at(-1).headers['user-agent']).toBe('mill/1');
  expect(readFileSync(join(space.corpus, 'corpus.json'), 'utf8')).toBe(config);
  route.release();
  expect((await crawling).exported).toBe(2);

  expect((await space.cli(['forget', site.url('/secret')])).status).toBe(0);
  expect(await read()).toMatchObject({ markdown: prose('secret'), cached: false });
  expect(readdirSync(join(space.corpus, 'archive/local'))).toEqual([]);
});
