import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { articles, asked, FLAGS, nights } from '../nightly/support.ts';
import { workspace } from '../support/corpus.ts';
import { crawlSpace, inTurn } from '../support/crawling.ts';
import { selfSigned, serveTunnel } from '../support/proxy.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';

const PAGES = 26;

/** A site behind a proxy's tunnel. Its commands are processes, since Node reads the certificates to trust at its start. */
async function tunnelled(routes) {
  const [site, space] = [await serveSite(routes, { etags: true }), workspace()];
  const proxy = await serveTunnel(site);
  const env = { NODE_EXTRA_CA_CERTS: space.write('proxy.pem', proxy.certificate) };
  const flags = [...FLAGS, '--allow-net', '::1/128', '--proxy', proxy.origin.replace('//', '//user:hunter2@')];
  return { site, space, proxy, run: (...words) => space.spawn([...words, ...flags], { env }) };
}

test.each([404, 407])('a night on which the proxy answers CONNECT with %i changes nothing', async (status) => {
  const { site, space, proxy, run } = await tunnelled(articles(PAGES - 1));
  await run('crawl', 'https://localhost/');
  const [exported, changes] = [space.documents(), space.changes().flat()];
  expect(exported).toHaveLength(PAGES);

  proxy.connectStatus = status;
  const night = await run('recrawl', '--stale-days', '0');
  expect(night.status).toBe(1);
  expect(night.stderr).toContain(`robots.txt could not be read: the proxy refused CONNECT: HTTP ${status}`);
  expect(JSON.stringify([night, space.pages()])).not.toContain('hunter2');
  expect([space.documents(), space.changes().flat()]).toEqual([exported, changes]);

  proxy.connectStatus = 200;
  expect(await asked(site, async () => expect((await run('recrawl')).status).toBe(0))).toHaveLength(PAGES);
  expect([space.documents(), space.changes().flat()]).toEqual([exported, changes]);
});

test("any 2xx opens a tunnel, and what comes through it is the site's answer", async () => {
  const gone = { status: 404, headers: { 'proxy-status': 'cdn; error=destination_not_found' } };
  const { space, proxy, run } = await tunnelled({ '/': page('home', ['/gone']), '/gone': gone });
  proxy.connectStatus = 204;
  await run('crawl', 'https://localhost/');
  expect(space.pages().map(({ status }) => status)).toEqual(['fetched', 'gone']);
});

test.each([302, 403, 410, 502])('CONNECT answered with %i is a network error', async (status) => {
  const [proxy, space] = [await serveTunnel(await serveSite()), crawlSpace()];
  proxy.connectStatus = status;
  await space.crawl('https://127.0.0.1/', { proxy: proxy.origin });
  const detail = expect.stringContaining(`the proxy refused CONNECT: HTTP ${status}`);
  expect(space.pages()).toMatchObject([{ status: 'failed', reason: 'network-error', detail }]);
});

const viaProxy = (status, proxyStatus, headers = {}) => ({
  status,
  headers: { 'proxy-status': proxyStatus, ...headers },
  body: page('notice'),
});

/** Crawls one page over plain HTTP, through a proxy that gives these answers for the page and for robots.txt. */
async function answeredWith(answer, robots = { status: 404 }, options = {}) {
  const url = 'http://127.0.0.1/';
  const [proxy, space] = [await serveSite({ [url]: answer, [`${url}robots.txt`]: robots }), crawlSpace()];
  await space.crawl(url, { proxy: proxy.origin, ...options });
  return { proxy, space };
}

test.each([
  [{ status: 407 }, 'HTTP 407 Proxy Authentication Required; check the user and password in --proxy'],
  [viaProxy(404, 'gate; error=dns_error'), 'HTTP 404 Not Found, dns_error'],
  [viaProxy(200, 'cdn, "the gate";next-hop=a;error=http_request_denied'), 'HTTP 200 OK, http_request_denied'],
  [viaProxy(302, 'gate; error=http_request_denied', { location: '/portal' }), 'HTTP 302 Found, http_request_denied'],
])("the proxy's own answer %# is a network error, for a page and for robots.txt", async (answer, words) => {
  const failure = { status: 'failed', reason: 'network-error', detail: `the proxy refused the request: ${words}` };
  expect((await answeredWith(answer)).space.pages()).toMatchObject([failure]);
  const { space, proxy } = await answeredWith(page('home'), answer);
  expect(space.pages()).toMatchObject([{ ...failure, detail: `robots.txt could not be read: ${failure.detail}` }]);
  expect(proxy.requests).toHaveLength(1);
});

test.each(['gate; received-status=404', 'gate; details="no; error=here"', 'error=gate'])(
  "with Proxy-Status: %s, a 404 is the site's",
  async (header) => {
    const { space } = await answeredWith(viaProxy(404, header));
    expect(space.pages()).toMatchObject([{ status: 'gone' }]);
  },
);

test('a pause that the proxy asks for is kept', async () => {
  const busy = viaProxy(503, 'gate; error=connection_limit_reached', { 'retry-after': '60' });
  const { space, proxy } = await answeredWith(inTurn(busy, page('home')), undefined, { retries: 1 });
  const [first, second] = proxy.requests.slice(-2).map(space.clock.timeOf);
  expect(second - first).toBeGreaterThanOrEqual(60_000);
  expect(space.pages()).toMatchObject([{ status: 'fetched' }]);
});

test('a night on which the proxy refuses the pages but not robots.txt changes nothing', async () => {
  const routes = articles(PAGES - 1);
  const [site, space] = [await serveSite(routes), nights()];
  await space.crawl(site.url());
  const exported = space.documents();
  const changes = space.changes().flat();

  space.pass(31);
  site.routes = { '/robots.txt': '', '*': viaProxy(404, 'gate; error=destination_not_found') };
  expect((await space.recrawl()).problems).toEqual([expect.stringContaining('the proxy refused the request')]);
  expect([space.documents(), space.changes().flat()]).toEqual([exported, changes]);

  space.pass(1);
  site.routes = routes;
  expect(await asked(site, space.recrawl)).toHaveLength(PAGES);
});

test.each([
  ['for that address is accepted', '127.0.0.1', 'fetched'],
  ['for localhost is refused', undefined, 'failed'],
])('through a proxy to https://IP/, a certificate %s', async (_, address, status) => {
  const [proxy, space] = [await serveTunnel(await serveSite({ '/': page('home') }), address), workspace()];
  const env = { NODE_EXTRA_CA_CERTS: space.write('proxy.pem', proxy.certificate) };
  await space.spawn(['crawl', 'https://127.0.0.1/', ...FLAGS, '--proxy', proxy.origin], { env });
  expect(space.pages()).toMatchObject([{ status }]);
});

test('a certificate error names its cause and NODE_EXTRA_CA_CERTS', async () => {
  const server = createServer(selfSigned('127.0.0.1'));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const { problems } = await crawlSpace().crawl(`https://127.0.0.1:${server.address().port}/`);
  expect(problems).toEqual([expect.stringMatching(/self.signed certificate.*NODE_EXTRA_CA_CERTS/)]);
});

test('a proxy that only the environment names is not used, and a run says so once', async () => {
  const [site, proxy, space] = [await serveSite({ '/': page('home', ['/a']) }), await serveSite(), workspace()];
  const env = { HTTPS_PROXY: proxy.origin.replace('//', '//user:hunter2@') };
  const notices = async (...words) =>
    (await space.spawn([...words, ...FLAGS], { env })).stderr.match(/HTTPS_PROXY is set|hunter2/g);
  expect(await notices('crawl', site.url())).toEqual(['HTTPS_PROXY is set']);
  expect(await notices('read', site.url())).toEqual(['HTTPS_PROXY is set']);
  expect(proxy.connections).toBe(0);
  expect(await notices('read', site.url(), '--proxy', proxy.origin)).toBeNull();
});
