// Other tools that do one part of the work. Each is installed on first use.
import { fileURLToPath } from 'node:url';
import { measure } from '../../support/measure.ts';
import { nodePeer, pythonPeer, withTrafilatura } from '../../support/peers.ts';
import { inFolder } from '../folders.ts';
import { htmlFiles, pdfs } from '../inputs/labelled.ts';
import { crawledBy, IN_FLIGHT } from '../inputs/manual.ts';
import { type Row, type Side, type Size, shared, type Work } from '../row.ts';
import { byCommand, firstRun, library, outcomeOf } from '../ways.ts';
import { crawlStage, wholeManual } from './main.ts';

const READABILITY = fileURLToPath(new URL('../../peers/readability.mjs', import.meta.url));
const hasTrafilatura = shared<void, boolean>(withTrafilatura);

/** A peer that takes files, and prints how many it has converted. */
const converter =
  (command: (size: Size) => Promise<string[]>): Side =>
  (size) =>
    inFolder(async (folder) => {
      const run = await measure<{ documents: number }>(await command(size), folder);
      return { ...run, taken: run.result.documents };
    });

const crawler = (command: (seed: string) => string[]): Side =>
  crawledBy((seed) => inFolder((folder) => measure(command(seed), folder)));

export const PEERS: Row[] = [
  {
    name: 'html-readability',
    way: 'library',
    what: '`extract` of labelled pages',
    ours: (size) =>
      inFolder(async (folder) => outcomeOf(await library<Work>('extract', { paths: await htmlFiles(size) }, folder))),
    beside: [
      'Readability on jsdom',
      converter(async (size) => [process.execPath, READABILITY, ...(await htmlFiles(size))]),
    ],
  },
  // Not by the library's `extract`: its converters outlive it, and only a process that has been waited for is counted.
  {
    name: 'pdf-liteparse',
    way: 'command',
    what: '`ingest --until extract` of the labelled PDF pages',
    ours: firstRun(byCommand, async (size) => ({
      command: 'ingest',
      inputs: pdfs(size),
      options: { until: 'extract' },
    })),
    beside: [
      'LiteParse',
      converter(async (size) => [...nodePeer('liteparse.mjs', '@llamaindex/liteparse'), ...pdfs(size)]),
    ],
  },
  {
    name: 'manual-crawlee',
    way: 'command',
    what: "the manual's crawl stage",
    ours: crawlStage,
    beside: ['Crawlee', crawler((seed) => [...nodePeer('crawlee.mjs', '@crawlee/cheerio'), seed, String(IN_FLIGHT)])],
    byClock: true,
  },
  {
    name: 'manual-python',
    way: 'command',
    what: 'the manual, to the export',
    ours: wholeManual.ours,
    beside: [
      'Scrapy and datasketch',
      async (size) => {
        const scrapy = pythonPeer('scrapy_pipeline.py');
        // Taking all of a page's text costs less than any extractor, so without Trafilatura their time is a floor.
        const extractor = hasTrafilatura() ? 'Trafilatura' : 'all text';
        const outcome = await crawler((seed) => [...scrapy, seed, String(IN_FLIGHT), extractor])(size);
        return { ...outcome, remark: `theirs with ${extractor}` };
      },
    ],
    byClock: true,
  },
];
