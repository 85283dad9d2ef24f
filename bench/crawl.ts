// A folder of HTML files over loopback: corpusmill against Crawlee and Scrapy, with six requests in flight.
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../pipeline/index.ts';
import {
  corpusmill,
  LOOPBACK,
  type Measured,
  measure,
  median,
  requireEqual,
  scratch,
  show,
} from './support/measure.ts';
import { nodePeer, pythonPeer, withTrafilatura } from './support/peers.ts';
import { HTML, listen } from './support/serve.ts';

const IN_FLIGHT = '6';
const ROUNDS = Number(process.argv[3] ?? 3);

/** What each contender says of itself. */
type Reported = Pick<RunResult, 'exported' | 'seconds'>;

const site = process.argv[2] ?? '/usr/share/doc/postgresql-doc-15/html';
const files = new Map(
  readdirSync(site)
    .filter((name) => name.endsWith('.html'))
    .map((name) => [`/${name}`, readFileSync(join(site, name))]),
);
const served = new Set<string>();
const origin = await listen(({ url = '' }, response) => {
  if (files.has(url)) served.add(url);
  response.writeHead(files.has(url) ? 200 : 404, HTML).end(files.get(url));
});
const seed = `${origin}/index.html`;

const ours = ['crawl', seed, ...LOOPBACK, '--fast', '--depth', '10', '--concurrency', IN_FLIGHT];
const [crawlee, scrapy] = [nodePeer('crawlee.mjs', '@crawlee/cheerio'), pythonPeer('scrapy_pipeline.py')];
// Taking all of a page's text costs less than any extractor, so without Trafilatura the last ratio is a floor.
const extractor = withTrafilatura() ? 'Trafilatura' : 'all text';
const contenders: Record<string, (folder: string) => Promise<Measured<Reported>>> = {
  'corpusmill, crawl stage': (folder) => corpusmill([...ours, '--until', 'crawl'], folder),
  'corpusmill, whole pipeline': (folder) => corpusmill(ours, folder),
  Crawlee: (folder) => measure([...crawlee, seed, IN_FLIGHT], folder),
  Scrapy: (folder) => measure([...scrapy, seed, IN_FLIGHT, 'fetch'], folder),
  [`Scrapy, ${extractor}, datasketch`]: (folder) => measure([...scrapy, seed, IN_FLIGHT, extractor], folder),
};

const root = scratch();
const runs = Object.keys(contenders).map((): Measured<Reported>[] => []);
let reachable: number | undefined;
for (let round = 0; round < ROUNDS; round++) {
  for (const [at, [name, run]] of Object.entries(contenders).entries()) {
    served.clear();
    runs[at].push(await run(mkdtempSync(join(root, 'run-'))));
    reachable ??= served.size;
    requireEqual(`Pages served to ${name}`, served.size, reachable);
  }
}

console.log(`${reachable} pages. The median of ${ROUNDS} runs, from the start of the process to its end.`);
const medians = runs.map(median);
for (const [at, name] of Object.keys(contenders).entries()) {
  const { exported, seconds } = medians[at].result;
  show(name, medians[at], exported ? `${exported} documents` : `${seconds.crawl?.toFixed(2)} s without start-up`);
}
const times = (theirs = 0, own = 0): string => `${(theirs / own).toFixed(1)}×`;
const [alone, , crawleeAlone, scrapyAlone] = medians.map(({ result }) => result.seconds.crawl);
const [stage, whole, crawleeFetch, scrapyFetch, scrapyWhole] = medians.map(({ seconds }) => seconds);
console.log(`Crawl stage: ${times(crawleeFetch, stage)} Crawlee, ${times(scrapyFetch, stage)} Scrapy.`);
console.log(`Without start-up: ${times(crawleeAlone, alone)} Crawlee, ${times(scrapyAlone, alone)} Scrapy.`);
console.log(
  `Whole pipeline: ${times(crawleeFetch, whole)} Crawlee's fetching, ${times(scrapyWhole, whole)} the Python pipeline.`,
);
