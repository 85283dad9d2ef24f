import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { createHandler } from '../../pipeline/index.ts';
import { LOCAL, startCli } from '../support/corpus.ts';

export const KEY = 'a-long-service-key';

function clientOf(origin) {
  const postTo =
    (route) =>
    async (body, headers = { authorization: `Bearer ${KEY}` }, signal = undefined) => {
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      const response = await fetch(`${origin}/v1/${route}`, { method: 'POST', body: text, headers, signal });
      return { status: response.status, headers: response.headers, body: await response.json() };
    };
  return { origin, post: postTo('crawl'), search: postTo('search') };
}

/** The handler in a server of the test's own. `around` stands for a framework in front of it. */
export async function mount(options = {}, around = (handler) => handler) {
  const handler = await createHandler({ ...LOCAL, apiKey: KEY, ...options });
  const server = createServer(around(handler));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await handler.close();
  });
  return { handler, ...clientOf(`http://127.0.0.1:${server.address().port}`) };
}

/** The built command, on a free port. */
export async function startService(cwd, key = KEY, flags = []) {
  const args = ['serve', '--port', '0', '--allow-net', '127.0.0.0/8', '--fast', ...flags];
  const run = startCli(args, { cwd, env: { CORPUSMILL_API_KEY: key } });
  await expect.poll(() => run.output.stderr, { timeout: 60_000 }).toMatch(/Listening on \S+\n/);
  return { ...run, ...clientOf(/Listening on ([^\s"]+)/.exec(run.output.stderr)[1]) };
}

/** A route that answers only once it is released. */
export function stalled(body) {
  const route = (_request, response) =>
    route.released.then(() => response.writeHead(200, { 'content-type': 'text/html' }).end(body));
  route.released = new Promise((resolve) => {
    route.release = resolve;
  });
  return route;
}
