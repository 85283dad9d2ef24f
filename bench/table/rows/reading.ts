// Single pages in each way, and the start of the command.
import { CHROME, htmlOf } from '../../support/generate.ts';
import { commandOf, corpusmill, LOOPBACK, start } from '../../support/measure.ts';
import { BASELINE, baseline } from '../../support/peers.ts';
import { HTML, listen } from '../../support/serve.ts';
import { inFolder } from '../folders.ts';
import { english } from '../inputs/english.ts';
import { countOf, type Outcome, type Row, type Side, type Size, shared, type Work } from '../row.ts';
import { each, library, outcomeOf, overHttp } from '../ways.ts';

const FLAGS = [...LOOPBACK, '--fast'];
const OPTIONS = { allowNet: ['127.0.0.0/8'], fast: true };

interface Page {
  markdown: string;
}

/** `/7/20` is page 7, with 20 paragraphs. */
const origin = shared<void, Promise<string>>(() =>
  listen(({ url = '' }, response) => {
    const [, page, paragraphs] = url.split('/').map(Number);
    if (!(paragraphs > 0)) return void response.writeHead(404).end();
    const text = english(page, paragraphs).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    response.writeHead(200, HTML).end(htmlOf(text, ['/'], CHROME));
  }),
);

const onePage = async (size: Size): Promise<string> => `${await origin()}/0/${countOf(size, 200)}`;

/** Each page is asked for twice, so the archive answers half of the requests. */
async function manyPages(size: Size): Promise<string[]> {
  const site = await origin();
  const urls = Array.from({ length: countOf(size, 200) }, (_, page) => `${site}/${page}/8`);
  return [...urls, ...urls];
}

async function read(size: Size, release?: string): Promise<Outcome> {
  const words = ['read', await onePage(size), ...FLAGS];
  const run = await inFolder((folder) => corpusmill<Page>(words, folder, release));
  return { ...run, taken: 1, given: run.result.markdown.length };
}

async function serve(size: Size, release?: string): Promise<Outcome> {
  const urls = await manyPages(size);
  return overHttp(
    FLAGS,
    (post) => each(urls, async (url) => (await post<Page>('/v1/crawl', { url })).markdown.length),
    release,
  );
}

async function help(release?: string): Promise<Outcome> {
  const run = await inFolder((folder) => start([...commandOf(release), '--help'], folder).ended);
  return { ...run, taken: run.result.includes('crawl') ? 1 : 0 };
}

const byLibrary = async (task: string, urls: string[], options: object): Promise<Outcome> =>
  outcomeOf(await inFolder((folder) => library<Work>(task, { urls, options }, folder)));

const ourRead: Side = shared((size) => read(size));
const ourServe: Side = shared((size) => serve(size));

export const READING: Row[] = [
  {
    name: 'read',
    way: 'command',
    what: '`read` of one page, of 100 KB if large',
    ours: ourRead,
    beside: [BASELINE, (size) => read(size, baseline())],
  },
  {
    name: 'read-library',
    way: 'library',
    what: 'the same by `fetchPage`',
    ours: async (size) => byLibrary('fetchPage', [await onePage(size)], OPTIONS),
    beside: ['the command', ourRead],
  },
  {
    name: 'pages-http',
    way: 'HTTP',
    what: 'pages from `serve`, half of them archived',
    ours: ourServe,
    beside: [BASELINE, (size) => serve(size, baseline())],
  },
  {
    name: 'pages-library',
    way: 'library',
    what: 'the same by `readPage`',
    ours: async (size) => byLibrary('readPage', await manyPages(size), { ...OPTIONS, archive: 'archive' }),
    beside: ['`serve`', ourServe],
  },
  {
    name: 'help',
    way: 'command',
    what: '`--help`, which has no input',
    ours: () => help(),
    beside: [BASELINE, () => help(baseline())],
  },
];
