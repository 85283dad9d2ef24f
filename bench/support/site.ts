// What `bench/fidelity.ts` needs of a site, be it a folder of files or a running server.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { decodeText } from '../../pipeline/corpus/records/raw-page.ts';
import { compare, type Differences, type Markup, type Reference, referenceOf } from './fidelity.ts';
import { listen } from './serve.ts';

export interface Site {
  generator: string;
  /** Builds the site if need be, and serves it on loopback. */
  open(): Promise<OpenSite>;
}

export interface OpenSite {
  seeds: string[];
  /** The seeds are a sample of the pages, and their links are not followed. */
  isSample?: boolean;
  /** `texts` has the text of each URL in the corpus. */
  judge(texts: Map<string, string>): (Differences & { url: string })[];
  close?(): unknown;
}

const MAX_PAGES = 300;
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.md': 'text/markdown',
};

/** Gives the origin. As on most hosts, `/guide/` is `guide/index.html`. */
export function serveFolder(folder: string): Promise<string> {
  return listen((request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? '/', 'http://localhost').pathname);
    const file = join(folder, join('/', path.replace(/\/$/, '/index.html')));
    const type = MEDIA_TYPES[extname(file)];
    if (!type || !statSync(file, { throwIfNoEntry: false })?.isFile()) response.writeHead(404).end();
    else response.writeHead(200, { 'content-type': type }).end(readFileSync(file));
  });
}

/** The references of pages at even steps through a folder, by URL, without the pages that are only links. */
export function referencesIn(folder: string, origin: string, markup: Markup): Map<string, Reference> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.html') && !markup.skip?.test(path) && existsSync(join(folder, path)))
    .sort()
    .filter((_, at, { length }) => at % Math.ceil(length / MAX_PAGES) === 0);
  const read = (path: string) => referenceOf(decodeText(readFileSync(join(folder, path)), undefined), markup);
  return new Map(
    paths.map((path) => [new URL(path, origin).href, read(path)] as const).filter(([, { isText }]) => isText),
  );
}

/** Compares page with page. One that the crawl has not found is lost as a whole. */
export function pageByPage(references: Map<string, Reference>): OpenSite['judge'] {
  return (texts) =>
    [...references].map(([url, reference]) => ({
      url,
      ...compare(texts.get(url) ?? texts.get(url.replace(/index\.html$/, '')) ?? '', reference),
    }));
}
