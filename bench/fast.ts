// The crawl stage with --fast against the polite default, on 243 pages that each take 100 ms to answer.
import { corpusmill, LOOPBACK, requireEqual, scratch, show } from './support/measure.ts';
import { serveWeb } from './support/serve.ts';

const PAGES = 243;

const [seed] = await serveWeb({ hosts: 1, pages: PAGES, links: 16, latencyMs: 100 });
const stageSeconds: number[] = [];
for (const flags of [['--fast'], []]) {
  const run = await corpusmill(['crawl', seed, ...LOOPBACK, '--until', 'crawl', ...flags], scratch());
  requireEqual('Pages stored', run.result.crawl?.stored, PAGES);
  stageSeconds.push(run.result.seconds.crawl as number);
  show(flags[0] ?? 'polite', run, `the crawl stage alone: ${run.result.seconds.crawl} s`);
}
console.log(`--fast is ${(stageSeconds[1] / stageSeconds[0]).toFixed(1)}× as fast.`);
