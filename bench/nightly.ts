// What a night costs after the fetching, when one page in a hundred has changed.
import { textOf } from './support/generate.ts';
import { corpusmill, LOOPBACK, requireEqual, scratch, show, stagesOf } from './support/measure.ts';
import { serveWeb } from './support/serve.ts';

const HOSTS = 100;
const pages = Number(process.argv[2] ?? 100_000);

let night = 0;
const seeds = await serveWeb({
  hosts: HOSTS,
  pages: pages / HOSTS,
  textOf,
  chrome: true,
  versionOf: (page) => (page % 100 === 7 ? night : 0),
});
const folder = scratch();

const STAGES = ['extract', 'filter', 'dedup', 'changes', 'export'] as const;
type Seconds = Record<(typeof STAGES)[number], number>;

/**
 * The later stages run as a command of their own, or part of extraction would hide in the crawl's time. On a night, the
 * gate has already run some of them in the first command, so both count.
 */
async function runNight(label: string, words: string[], stored: number): Promise<Seconds> {
  const crawl = await corpusmill([...words, ...LOOPBACK, '--fast', '--until', 'crawl'], folder);
  requireEqual('Pages stored', crawl.result.crawl?.stored, stored);
  show(`${label}: the crawl`, crawl, stagesOf(crawl.result));
  const rest = await corpusmill(['extract'], folder);
  show(`${label}: the later stages`, rest, stagesOf(rest.result));
  const sums = STAGES.map((stage) => [stage, (crawl.result.seconds[stage] ?? 0) + (rest.result.seconds[stage] ?? 0)]);
  return Object.fromEntries(sums);
}

const first = await runNight('First run', ['crawl', ...seeds, '--depth', '10'], pages);
night++;
const second = await runNight('1% changed', ['recrawl', '--stale-days', '0'], pages / 100);

const [before, after] = [first, second].map(
  ({ extract, filter, dedup, changes }) => extract + filter + dedup + changes,
);
console.log(
  `Extract, filter, dedup and the change file: ${after.toFixed(2)} s of ${before.toFixed(2)} s, ${((100 * after) / before).toFixed(1)}%.`,
);
console.log(`Export: ${second.export} s of ${first.export} s.`);
