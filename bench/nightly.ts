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
  versionOf: (page) => (page % 100 === 7 ? night : 0),
});
const folder = scratch();
const first = await corpusmill(['crawl', ...seeds, ...LOOPBACK, '--fast', '--depth', '10'], folder);
requireEqual('Pages stored', first.result.crawl?.stored, pages);
show('First run', first, stagesOf(first.result));

night++;
const second = await corpusmill(['recrawl', ...LOOPBACK, '--fast', '--stale-days', '0'], folder);
requireEqual('Pages stored', second.result.crawl?.stored, pages / 100);
show('A night with 1% changed', second, stagesOf(second.result));

const [before, after] = [first, second].map(({ result }) =>
  (['extract', 'filter', 'dedup', 'changes'] as const).reduce(
    (sum, stage) => sum + (result.seconds[stage] as number),
    0,
  ),
);
console.log(
  `Extract, filter, dedup and the change file: ${after.toFixed(2)} s of ${before.toFixed(2)} s, ${((100 * after) / before).toFixed(1)}%.`,
);
console.log(`Export: ${second.result.seconds.export} s of ${first.result.seconds.export} s.`);
