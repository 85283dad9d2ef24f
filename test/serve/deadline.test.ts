import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../pipeline/serve/contract.ts';
import { corpusOf } from '../search/support.ts';
import { workspace } from '../support/corpus.ts';
import { serveEmbeddings } from '../support/embeddings.ts';
import { serveSite } from '../support/site.ts';
import { page } from '../support/text.ts';
import { KEY, mount } from './service.ts';

const PATIENCE = { timeout: 20_000 };

function lowerLimits(limits) {
  const before = { ...LIMITS };
  Object.assign(LIMITS, limits);
  onTestFinished(() => void Object.assign(LIMITS, before));
}

/** A service that lists its side of each request's connection. */
async function watchedService(options = {}) {
  const sockets = [];
  const service = await mount(options, (handler) => (request, response) => {
    sockets.push(request.socket);
    handler(request, response);
  });
  return { ...service, sockets };
}

/** Sends requests on one connection, and reads nothing. */
async function sendAndStall(origin, url, count = 1) {
  const body = JSON.stringify({ url });
  const head = `POST /v1/crawl HTTP/1.1\r\nHost: mill\r\nAuthorization: Bearer ${KEY}\r\nContent-Length: ${body.length}`;
  const client = connect(new URL(origin).port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void client.destroy());
  await once(client.pause(), 'connect');
  client.write(`${head}\r\n\r\n${body}`.repeat(count));
  return client;
}

test('a caller that stops reading is disconnected at the limit, and its place is free', async () => {
  // In JSON a control character takes six bytes, so the answer is more than a connection buffers.
  const site = await serveSite({ '/long.txt': `${'a'.repeat(2000)} ${'\u0001'.repeat(3_000_000)}`, '/': page('home') });
  const { origin, post, sockets } = await watchedService({ archive: join(workspace().folder, 'archive') });
  for (const path of ['/long.txt', '/']) expect((await post({ url: site.url(path) })).status).toBe(200);
  lowerLimits({ seconds: 3, waiting: 1 });
  await sendAndStall(origin, site.url('/long.txt'));
  await expect.poll(() => sockets[2]?.writableLength, PATIENCE).toBeGreaterThan(0);
  expect((await post({ url: site.url() })).status).toBe(429);
  await expect.poll(() => sockets[2].closed, PATIENCE).toBe(true);
  expect((await post({ url: site.url() })).status).toBe(200);
});

test('a caller that waits for a slow site is answered at the limit', async () => {
  const site = await serveSite({ '/': () => {} });
  const { post } = await mount();
  lowerLimits({ seconds: 0.3 });
  expect(await post({ url: site.url() })).toMatchObject({ status: 504, body: { error: { reason: 'timeout' } } });
});

test('a caller that leaves with pipelined requests frees the place of each', async () => {
  const site = await serveSite({ '/never': () => {}, '/': page('home') });
  const notices = [];
  const { origin, post, sockets, handler } = await watchedService({ onEvent: (event) => notices.push(event) });
  lowerLimits({ waiting: 3 });
  const client = await sendAndStall(origin, site.url('/never'), 3);
  await expect.poll(site.pages, PATIENCE).toEqual(['/never']);
  expect((await post({ url: site.url() })).status).toBe(429);
  client.destroy();
  await expect.poll(() => sockets[0].closed, PATIENCE).toBe(true);
  lowerLimits({ waiting: 1 });
  expect((await post({ url: site.url() })).status).toBe(200);
  await handler.close();
  expect(notices).toEqual([]);
});

test('a search that takes too long is answered with 504', async () => {
  const endpoint = await serveEmbeddings();
  const { corpus } = await corpusOf({ heron: 'A heron waits.' }, { embed: endpoint.url, embedModel: 'small' });
  const { search } = await mount({ corpus, embed: endpoint.url });
  endpoint.intercept = () => new Promise(() => {});
  lowerLimits({ seconds: 0.2 });
  expect(await search({ query: 'heron' })).toMatchObject({ status: 504, body: { error: { reason: 'timeout' } } });
});
