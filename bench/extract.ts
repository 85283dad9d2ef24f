// The CPU time of the whole extract stage, beside that of Readability on jsdom for the same pages.
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Readability } from '@mozilla/readability';
import { JSDOM, VirtualConsole } from 'jsdom';
import { type Layout, layoutOf } from '../pipeline/corpus/files/layout.ts';
import { decodeText } from '../pipeline/corpus/records/raw-page.ts';
import { listSegments, readSegment, rewriteSegment } from '../pipeline/corpus/warc/segments.ts';
import { runPipeline } from '../pipeline/run.ts';

const TARGET = 15;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' } },
});
const folder = positionals[0] ?? fileURLToPath(new URL('../../shared/eval', import.meta.url));
const every = Number(values.every);
const paths = (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
  .filter((name) => /\.(warc|warc\.gz|html)$/.test(name))
  .sort()
  .map((name) => join(folder, name));
if (paths.length === 0 || !Number.isInteger(every) || every < 1) {
  console.error(paths.length === 0 ? `No .warc, .warc.gz or .html files in ${folder}.` : '--every needs 1 or more.');
  console.error('usage: npm run bench:extract -- [FOLDER] [--every N]');
  process.exit(2);
}

/** Of all threads, the compiler's and the garbage collector's among them. */
async function cpuMilliseconds(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Leaves every nth HTML page in `raw/`, and counts them. */
async function keepSample(layout: Layout): Promise<number> {
  let seen = 0;
  for (const { id } of listSegments(layout)) {
    const kept = new Set<number>();
    let position = 0;
    for await (const { kind } of readSegment(layout, id)) {
      if (kind === 'html' && seen++ % every === 0) kept.add(position);
      position++;
    }
    if (kept.size < position) await rewriteSegment(layout, id, kept);
  }
  return Math.ceil(seen / every);
}

/** Readability is spared loading, reading, decoding and writing, and gives neither Markdown nor a language. */
async function readabilityMilliseconds(layout: Layout): Promise<number> {
  let total = 0;
  for (const { id } of listSegments(layout)) {
    for await (const { url, body, headers } of readSegment(layout, id)) {
      const html = decodeText(body, headers['content-type']);
      total += await cpuMilliseconds(() => {
        try {
          const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
          new Readability(window.document).parse();
          window.close();
        } catch (error) {
          console.error(`Readability on jsdom failed on ${url}: ${(error as Error).message}`);
        }
      });
    }
  }
  return total;
}

const corpus = mkdtempSync(join(tmpdir(), 'corpusmill-bench-'));
try {
  await runPipeline({ command: 'ingest', corpus, paths, options: { until: 'crawl' } });
  const pages = await keepSample(layoutOf(corpus));
  const report = (name: string, total: number) =>
    console.log(`${name.padEnd(22)}${(total / pages).toFixed(1).padStart(8)} ms of CPU a page`);
  console.log(`${pages} pages, Node ${process.version}`);
  // From cold: the threads' start, their modules and their warming up all count.
  const ours = await cpuMilliseconds(() => runPipeline({ command: 'replay', corpus, options: { until: 'extract' } }));
  report('The extract stage', ours);
  const theirs = await readabilityMilliseconds(layoutOf(corpus));
  report('Readability on jsdom', theirs);
  console.log(`The extract stage costs 1/${(theirs / ours).toFixed(1)} as much. The target is 1/${TARGET} or less.`);
  if (theirs / ours < TARGET) process.exitCode = 1;
} finally {
  rmSync(corpus, { recursive: true, force: true });
}
