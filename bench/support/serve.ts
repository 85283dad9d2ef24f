import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CHROME, htmlOf, prose } from './generate.ts';

export const HTML = { 'content-type': 'text/html; charset=utf-8' };

/** Gives the origin. The server does not keep the benchmark from ending. */
export async function listen(handle: RequestListener, host = '127.0.0.1'): Promise<string> {
  const server = createServer(handle).listen(0, host).unref();
  await once(server, 'listening');
  return `http://${host}:${(server.address() as AddressInfo).port}`;
}

export interface Web {
  hosts: number;
  /** For each host. They form a tree under `/0`. */
  pages: number;
  links?: number;
  latencyMs?: number;
  /** Whether a page has a site's menus and footer around its text, which make it about 10 KB. */
  chrome?: boolean;
  /** A page's text and ETag change with its version. Pages are numbered over all hosts. */
  versionOf?(page: number): number;
  textOf?(page: number): string;
}

/** Generated sites, each on a loopback address of its own. Gives their seeds. */
export function serveWeb({
  hosts,
  pages,
  links = 8,
  latencyMs = 0,
  chrome = false,
  versionOf = () => 0,
  textOf = prose,
}: Web): Promise<string[]> {
  const siteOf =
    (host: number): RequestListener =>
    (request, response) => {
      const answer = (): unknown => {
        const page = Number(request.url?.slice(1));
        if (!(page < pages)) return response.writeHead(404).end();
        const number = host * pages + page;
        const version = versionOf(number);
        const etag = `"${version}"`;
        if (request.headers['if-none-match'] === etag) return response.writeHead(304, { etag }).end();
        const children = Array.from({ length: links }, (_, child) => page * links + child + 1).filter(
          (child) => child < pages,
        );
        const text = version === 0 ? textOf(number) : prose(-number - version * hosts * pages);
        return response.writeHead(200, { ...HTML, etag }).end(
          htmlOf(
            text,
            [0, ...children].map((target) => `/${target}`),
            chrome ? CHROME : '',
          ),
        );
      };
      if (latencyMs > 0) setTimeout(answer, latencyMs);
      else answer();
    };
  const addressOf = (host: number): string => `127.1.${Math.floor(host / 250)}.${(host % 250) + 1}`;
  return Promise.all(
    Array.from({ length: hosts }, async (_, host) => `${await listen(siteOf(host), addressOf(host))}/0`),
  );
}
