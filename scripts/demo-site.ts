import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import send from 'send';

export interface DemoSite {
  origin: string;
  close(): Promise<void>;
}

const SITE_FOLDER = fileURLToPath(new URL('../fixtures/site', import.meta.url));
const REDIRECTS = new Map([['/gauge.html', '/notes/stilling-well.html']]);

/** These formats need absolute URLs, and the port is known only once the server listens. */
const PLACEHOLDER_ORIGIN = 'http://demo.invalid';
const TEMPLATE_TYPES = new Map([
  ['/robots.txt', 'text/plain; charset=utf-8'],
  ['/sitemap.xml', 'application/xml'],
  ['/feed.xml', 'application/rss+xml'],
]);

/** Serves the demo site, or an edited copy of it, on loopback. Without a port it takes a free one. */
export async function serveDemoSite(options: { folder?: string; port?: number } = {}): Promise<DemoSite> {
  const { folder = SITE_FOLDER, port = 0 } = options;
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  server.on('request', (request, response) => answer(request, response, folder, origin));
  return {
    origin,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function answer(request: IncomingMessage, response: ServerResponse, folder: string, origin: string): void {
  const [path] = (request.url ?? '/').split('?');
  const location = REDIRECTS.get(path);
  const type = TEMPLATE_TYPES.get(path);
  if (location) {
    response.writeHead(301, { location }).end();
  } else if (type) {
    readFile(join(folder, path), 'utf8').then(
      (text) => response.writeHead(200, { 'content-type': type }).end(text.replaceAll(PLACEHOLDER_ORIGIN, origin)),
      () => response.writeHead(404).end(),
    );
  } else {
    send(request, path, { root: folder }).pipe(response);
  }
}
