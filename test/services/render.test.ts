import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { fetchPage, readPage } from '../../pipeline/index.ts';
import { findBrowser } from '../../pipeline/web/browser/find.ts';
import { examplesIn, startExample } from '../library/docs.ts';
import { stalled } from '../serve/service.ts';
import { LOCAL, workspace } from '../support/corpus.ts';
import { byRequest, redirect, serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';
import { app, data, failure, RENDER, saidBy, script, typed } from './apps.ts';

const SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>';

function singlePageApp() {
  const code = `fetch('/api' + location.pathname).then((response) => response.json()).then(({ text, links }) => {
    root.innerHTML = '<nav>' + links.map((to) => '<a href="' + to + '">more</a>') + '</nav><main><p>' + text + '</p></main>';
  });`;
  const routes = { '/': SHELL, '/a': SHELL, '/b': SHELL, '/robots.txt': '', '/app.js': script(code) };
  for (const [path, links] of Object.entries({ '/': ['/a'], '/a': ['/b'], '/b': [] }))
    routes[`/api${path}`] = data({ text: prose(path), links });
  return serveSite(routes, { etags: true });
}

test('a site that needs JavaScript is crawled as soon as --render is added, kept current, and replayed with no browser', async () => {
  const site = await singlePageApp();
  const space = workspace();
  const texts = () => space.documents().map((document) => document.text);
  const plain = await space.crawl(site.url());
  expect([plain.exported, plain.notices.join()]).toEqual([0, expect.stringContaining('--render')]);

  await space.crawl([], RENDER);
  expect(texts().sort()).toEqual(['/', '/a', '/b'].map((path) => prose(path)).sort());
  expect(site.pages().filter((path) => path === '/app.js')).toHaveLength(1);
  expect((await space.crawl([])).crawl.requests).toBe(0);

  // The shell and its ETag stay the same.
  site.routes['/api/a'] = data({ text: prose('new'), links: ['/b'] });
  site.routes['/api/b'] = { status: 503 };
  const night = await space.recrawl({ staleDays: 0 });
  expect(night).toMatchObject({ crawl: { stored: 1, unchanged: 1, failed: 1 }, changes: { upserts: 1, deletes: 0 } });
  expect(space.pages().find(({ status }) => status === 'failed').detail).toContain('/api/b: HTTP 503');

  const documents = space.documents();
  const asked = site.requests.length;
  for (const name of ['extracted', 'cache', 'catalog.db', 'export'])
    rmSync(join(space.corpus, name), { recursive: true });
  expect((await space.spawn(['extract'], { env: { PATH: '', CORPUSMILL_BROWSER: '' } })).status).toBe(0);
  expect([space.documents(), site.requests.length]).toEqual([documents, asked]);

  expect((await space.recrawl({}, { unset: ['render'] })).exported).toBe(0);
});

test('read renders a page that the archive holds unrendered', async () => {
  const site = await singlePageApp();
  const space = workspace();
  const shell = await readPage(site.url(), { ...LOCAL, archive: join(space.corpus, 'archive') });
  expect(shell.metadata.needs_javascript).toBe(true);
  const flags = ['--corpus', 'corpus', '--allow-net', '127.0.0.1', '--render', '**'];
  expect(await space.spawn(['read', site.url(), ...flags])).toMatchObject({ status: 0, stdout: `${prose('/')}\n` });
});

test('the example of docs/rendering.md runs', async () => {
  const site = await serveSite({ '/app/': app('') });
  const [example, ...others] = examplesIn('rendering.md');
  expect(others).toEqual([]);
  expect(await startExample(example, site).ended).toMatch(new RegExp(`Exported +1\\n.*\\n${prose('app')}\\n$`, 's'));
});

test('nothing that a page does reaches a server outside --allow-net, or goes round the fetcher to one inside', async () => {
  const outside = await serveSite({ '*': page('outside') }, { host: '127.0.0.3' });
  const inside = await serveSite({ '*': page('inside') }, { host: '127.0.0.2' });
  const udp = createSocket('udp4').bind(0, '127.0.0.3');
  await once(udp, 'listening');
  onTestFinished(() => void udp.close());
  const datagrams = [];
  udp.on('message', (message) => datagrams.push(message));
  const [to, udpAt] = [outside.url(), `127.0.0.3:${udp.address().port}`];
  const hints = ['prefetch', 'preconnect', 'dns-prefetch', 'prerender', 'modulepreload', 'stylesheet', 'icon'];
  const rules = JSON.stringify({ prefetch: [{ urls: [to] }], prerender: [{ urls: [to] }] });
  const markup = `${hints.map((rel) => `<link rel="${rel}" href="${to}">`).join('')}
    <script type="speculationrules">${rules}</script><script src="${to}"></script><script src="/away"></script>
    <iframe src="${to}"></iframe><iframe src="/away"></iframe><object data="${to}"></object><img src="${to}">
    <iframe sandbox="allow-scripts" srcdoc="<script>fetch('${to}')</script>"></iframe>`;
  const code = `
    const failed = (target) => new Promise((_, reject) => { target.onerror = reject; });
    const blob = URL.createObjectURL(new Blob([await (await fetch('/worker.js')).text()], { type: 'text/javascript' }));
    const ways = [
      () => fetch('${to}', { mode: 'no-cors' }),
      () => fetch('/away', { mode: 'no-cors' }),
      () => failed(new WebSocket('${to.replace('http', 'ws')}')),
      () => failed(new WebSocket('${inside.url().replace('http', 'ws')}')),
      () => failed(new EventSource('${to}')),
      () => new Promise((_, reject) => { new Worker(blob).onmessage = reject; }),
      () => new WebTransport('https://${udpAt}/').ready,
      () => { const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${udpAt}' }] });
        peer.createDataChannel('a'); return peer.setLocalDescription(); },
    ];
    navigator.sendBeacon('${to}');
    open('${to}');
    new SharedWorker(blob);
    navigator.serviceWorker.register('/worker.js');
    const results = await Promise.allSettled(ways.map(async (way) => way()));
    return 'Refused: ' + results.filter(({ status }) => status === 'rejected').length + ' of ' + ways.length;`;
  const site = await serveSite(
    {
      '/': app(code, markup),
      '/away': redirect(to),
      '/leaves': `<script>location = '${to}'</script>`,
      '/worker.js': script(`new WebSocket('${to.replace('http', 'ws')}'); fetch('${to}').catch(() => postMessage(0));`),
    },
    { host: '127.0.0.2' },
  );
  const options = { ...RENDER, allowNet: ['127.0.0.2/32'] };
  expect(await saidBy(site.url(), options)).toBe('Refused: 8 of 8');
  for (const path of ['/away', '/leaves'])
    expect((await failure(fetchPage(site.url(path), options))).reason).toBe('blocked-address');
  expect([outside.connections, inside.connections, datagrams.length]).toEqual([0, 0, 0]);
});

test("a page's requests obey robots.txt, the pace and CORS, and images, media and fonts are not loaded", async () => {
  const other = await serveSite({ '/data': data('theirs') });
  const markup = `<img src="/photo.png"><video src="/film.mp4" autoplay></video>
    <style>@font-face { font-family: a; src: url(/font.woff2) } body { font-family: a }</style>`;
  const code = `const urls = ['/1', '/2', '/3', '/private', '${other.url('/data')}'];
    return (await Promise.allSettled(urls.map((url) => fetch(url)))).map(({ status }) => status).join(' ');`;
  const site = await serveSite(
    { '/robots.txt': 'User-agent: *\nDisallow: /private', '/': app(code, markup), '*': data(1) },
    { latency: 20 },
  );
  const notices = [];
  const header = [`${site.origin}=X-Token: ours`, `${other.origin}=X-Token: theirs`];
  const options = { ...RENDER, fast: false, rate: 100, header, onEvent: ({ message }) => notices.push(message) };
  expect(await saidBy(site.url(), options)).toBe('fulfilled fulfilled fulfilled rejected rejected');
  expect([site.pages().sort(), site.mostInFlight]).toEqual([['/', '/1', '/2', '/3'], 1]);
  expect(notices.join()).toContain('disallowed by robots.txt');
  expect(site.requests.at(-1).headers).toMatchObject({
    'x-token': 'ours',
    'user-agent': expect.stringMatching(/^corpusmill/),
  });
  expect(other.requests.at(-1)).toMatchObject({
    path: '/data',
    headers: expect.not.objectContaining({ 'x-token': 'theirs' }),
  });
});

test('POST, cookies, preflights, redirected modules, timers, shadow trees and old encodings work', async () => {
  const cors = { 'access-control-allow-origin': '*', 'access-control-allow-headers': 'content-type' };
  const echo = async (request, response) =>
    response.writeHead(200, cors).end(`${await text(request)} ${request.headers.cookie ?? 'none'}`);
  const api = await serveSite({ '/echo': echo });
  const code = `const post = (url) => fetch(url, { method: 'POST', body: 'asked', headers: { 'content-type': 'application/json' } });
    const said = [(await import('/lib')).word, await (await post('/echo')).text(), await (await post('${api.url('/echo')}')).text()];
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return said.join(', ') + ', café';`;
  const cookies = ['a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT', 'b=2'];
  const site = await serveSite({
    '/': typed('text/html; charset=windows-1252')(Buffer.from(app(code), 'latin1'), { 'set-cookie': cookies }),
    '/lib': redirect('/v2/lib.js'),
    '/v2/lib.js': script("export { word } from './word.js';"),
    '/v2/word.js': script("export const word = 'module';"),
    '/echo': echo,
    '/moved': "<script>location.replace('/shadow')</script>",
    '/shadow': `<body><noscript>Turn on JavaScript.</noscript><div id="host">slotted</div><script>
      host.attachShadow({ mode: 'open' }).innerHTML = '<p>${prose('app')} <slot></slot></p>';</script>`,
  });
  expect(await saidBy(site.url())).toBe('module, asked a=1; b=2, asked none, café');
  expect(await fetchPage(site.url('/moved'), RENDER)).toMatchObject({
    url: site.url('/shadow'),
    markdown: `${prose('app')} slotted`,
  });
});

test('a page that hangs, runs out of memory or passes a limit fails alone', async () => {
  const adverts = await serveSite({ '/ad': data(1) }, { host: '127.0.0.2' });
  const site = await serveSite({
    '/hangs': '<script>for (;;);</script>',
    '/eats': '<script>for (const all = []; ; ) all.push(new Array(1e6).fill(0.5));</script>',
    '/grows': app("return 'word '.repeat(10000);"),
    '/asks': app("for (let n = 0; n < 400; n++) fetch('/n'); await new Promise(() => {});"),
    '/good': app(
      `alert('hello'); await Promise.allSettled(Array.from({ length: 310 }, () => fetch('${adverts.url('/ad')}'))); return 'good';`,
    ),
  });
  const options = { ...RENDER, maxBytes: 20_000 };
  const failures = ['/eats', '/grows', '/asks'].map((path) => failure(fetchPage(site.url(path), options)));
  expect(await saidBy(site.url('/good'), options)).toBe('good');
  expect(adverts.pages()).toHaveLength(300);
  expect((await Promise.all(failures)).map(({ message }) => message)).toEqual(
    [/crashed/, /20000 bytes/, /300 requests/].map((cause) => expect.stringMatching(cause)),
  );
  expect((await failure(fetchPage(site.url('/hangs'), { ...options, timeout: 3 }))).reason).toBe('timeout');
});

test('a page that was open when the browser died is rendered again', async () => {
  const space = workspace();
  const pidFile = join(space.folder, 'pid');
  const browser = space.write('browser', `#!/bin/sh\necho $$ > '${pidFile}'\nexec '${findBrowser(null)}' "$@"\n`);
  chmodSync(browser, 0o755);
  const route = stalled('done');
  const site = await serveSite({ '/': app("return (await fetch('/data')).text();"), '/data': route });
  const options = { ...RENDER, browser, fast: false, rate: 100 };
  const said = saidBy(site.url(), options);
  await expect.poll(site.pages, { timeout: 60_000 }).toContain('/data');
  process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');
  route.release();
  expect([await said, await saidBy(site.url(), options)]).toEqual(['done', 'done']);
});

test('a page has the login of --cookies on its own origin alone, and its scripts cannot log out', async () => {
  const echo = byRequest(({ headers }) => ({
    headers: { 'content-type': 'text/plain', 'access-control-allow-origin': '*' },
    body: headers.cookie ?? 'none',
  }));
  const other = await serveSite({ '/echo': echo });
  const code = `await fetch('/logout').catch(() => {});
    const said = (url) => fetch(url).then((response) => response.text());
    return await said('/echo') + ' ' + await said('${other.url('/echo')}');`;
  const site = await serveSite({ '/': app(code), '/echo': echo });
  const cookies = workspace().write('cookies.txt', '127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tann\n');
  expect(await saidBy(site.url(), { ...RENDER, cookies })).toBe('user=ann none');
  expect(site.pages()).toEqual(['/', '/echo']);
});
