import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A real server on loopback, closed when the test ends. `routes` maps a path and query to HTML, to
 * `{status, headers, body}` or to a `(request, response)` handler, and may be changed while it runs. `*` takes the rest.
 */
export async function serveSite(routes = {}, { host = '127.0.0.1', port = 0, etags = false, latency = 0 } = {}) {
  const site = {
    routes,
    origin: '',
    port,
    requests: [],
    connections: 0,
    mostInFlight: 0,
    url: (path = '/') => site.origin + path,
    /** The paths asked for, without the files that a crawler reads of every site. */
    pages: () => site.requests.map(({ path }) => path).filter((path) => !/^\/(robots\.txt|\.well-known\/)/.test(path)),
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  let inFlight = 0;

  function answer(request, response) {
    const route = site.routes[request.url] ?? site.routes['*'] ?? { status: 404, body: 'Not found' };
    if (typeof route === 'function') return route(request, response);
    const { status = 200, headers = {}, body = '' } = typeof route === 'string' ? { body: route } : route;
    const etag = etags && status === 200 ? { etag: `"${createHash('md5').update(body).digest('hex')}"` } : null;
    if (etag && request.headers['if-none-match'] === etag.etag) return response.writeHead(304, etag).end();
    const type = request.url.endsWith('.txt') ? 'text/plain' : 'text/html; charset=utf-8';
    response.writeHead(status, { 'content-type': type, ...etag, ...headers }).end(body);
  }

  const server = createServer((request, response) => {
    const { url: path, method, headers } = request;
    const entry = { path, method, headers, from: request.socket.remoteAddress, at: performance.now(), status: null };
    site.requests.push(entry);
    site.mostInFlight = Math.max(site.mostInFlight, ++inFlight);
    response.once('close', () => {
      inFlight--;
      entry.status = response.statusCode;
    });
    if (latency > 0) setTimeout(answer, latency, request, response);
    else answer(request, response);
  });
  server.on('connection', () => site.connections++);
  await new Promise((resolve, reject) => server.once('error', reject).listen(port, host, resolve));
  site.port = server.address().port;
  site.origin = `http://${host}:${site.port}`;
  onTestFinished(site.close);
  return site;
}

export const redirect = (location, status = 301) => ({ status, headers: { location } });

/** A handler that makes its answer, HTML or `{status, headers, body}`, from the request. */
export const byRequest = (make) => (request, response) => {
  const made = make(request);
  const { status = 200, headers = {}, body = '' } = typeof made === 'string' ? { body: made } : made;
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
};
