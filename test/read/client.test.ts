import { lookup } from 'node:dns';
import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { withDefaults } from '../../pipeline/options/resolve.ts';
import { Client } from '../../pipeline/web/client/index.ts';
import { LOCAL } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';

test('requests of every method share a connection, and leave nothing on a signal that outlives them', async () => {
  const site = await serveSite({ '/': (request, response) => request.pipe(response) });
  const client = new Client(withDefaults(LOCAL), new Map(), lookup);
  const { signal } = new AbortController();
  for (const [method, body] of [['GET'], ['HEAD'], ['OPTIONS'], ['POST'], ['POST', Buffer.from('query')]]) {
    const response = await client.send({ url: site.url(), method, body, maxBytes: 100 }, signal);
    expect([response.status, String(response.body)]).toEqual([200, String(body ?? '')]);
  }
  await client.close();
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  expect(site.connections).toBeLessThan(3);
});
