// The PostgreSQL manual on loopback, whole or in part.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Measured } from '../../support/measure.ts';
import { HTML, listen } from '../../support/serve.ts';
import { MissingInput, type Side, type Size, shared, shareOf } from '../row.ts';
import type { Job, Options } from '../ways.ts';

const FOLDER = '/usr/share/doc/postgresql-doc-15/html';
const LINK = /href="([\w.-]+\.html)(?:#[^"]*)?"/g;
export const IN_FLIGHT = 6;

/** By name, and nearest to the first page first. So every start of the list can be reached from there. */
function readPages(): Map<string, string> {
  if (!existsSync(FOLDER)) throw new MissingInput("needs Debian's `postgresql-doc-15`");
  const pages = new Map<string, string>();
  const add = (name: string): void => {
    if (!pages.has(name) && existsSync(join(FOLDER, name))) pages.set(name, readFileSync(join(FOLDER, name), 'utf8'));
  };
  add('index.html');
  for (const html of pages.values()) for (const [, name] of html.matchAll(LINK)) add(name);
  return pages;
}

export const manual = shared(async (size: Size) => {
  const all = [...readPages()];
  const part = new Map(all.slice(0, shareOf(size, all).length));
  const bodyOf = (html: string): Buffer =>
    Buffer.from(html.replace(LINK, (link, name) => (part.has(name) ? link : 'href="index.html"')));
  const bodies = new Map([...part].map(([name, html]) => [`/${name}`, bodyOf(html)]));
  const served = new Set<string>();
  const origin = await listen(({ url = '' }, response) => {
    if (bodies.has(url)) served.add(url);
    response.writeHead(bodies.has(url) ? 200 : 404, HTML).end(bodies.get(url));
  });
  return { seed: `${origin}/index.html`, served };
});

export const crawlOfManual =
  (options: Options = {}) =>
  async (size: Size): Promise<Job> => ({
    command: 'crawl',
    inputs: [(await manual(size)).seed],
    options: { allowNet: ['127.0.0.0/8'], fast: true, depth: 10, concurrency: IN_FLIGHT, ...options },
  });

/** The side of another crawler, whose work is what the server has seen of it. */
export function crawledBy(run: (seed: string) => Promise<Measured<unknown>>): Side {
  return async (size) => {
    const { seed, served } = await manual(size);
    served.clear();
    return { ...(await run(seed)), taken: served.size };
  };
}
