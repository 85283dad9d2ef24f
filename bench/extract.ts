// The CPU time of the whole extract stage from cold, beside Readability on jsdom and the first release. Also the pace of
// ingesting the same pages.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Readability } from '@mozilla/readability';
import { JSDOM, VirtualConsole } from 'jsdom';
import { writeAtomic } from '../pipeline/corpus/files/atomic.ts';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { decodeText, type RawPage } from '../pipeline/corpus/records/raw-page.ts';
import { listSegments, readSegment } from '../pipeline/corpus/warc/segments.ts';
import { pageRecord } from '../pipeline/corpus/warc/write.ts';
import { corpusmill, median, requireEqual, scratch } from './support/measure.ts';
import { FIRST_RELEASE, firstRelease } from './support/peers.ts';

const ROUNDS = 3;
const READABILITY_EVERY = 8;

const source = process.argv[2] ?? fileURLToPath(new URL('../../shared/eval', import.meta.url));
const paths = (existsSync(source) ? readdirSync(source, { recursive: true, encoding: 'utf8' }) : [])
  .filter((name) => /\.warc(\.gz)?$/.test(name))
  .sort()
  .map((name) => join(source, name));
if (paths.length === 0) throw new Error(`No WARC files in ${source}. Usage: npm run bench:extract -- FOLDER`);

/** A folder with a corpus of these files, before its extraction. */
async function ingested(files: string[], release?: string) {
  const folder = scratch();
  const { seconds, result } = await corpusmill(['ingest', ...files, '--until', 'crawl'], folder, release);
  return { folder, release, seconds, pages: result.crawl?.stored ?? 0 };
}

/** The CPU seconds of each corpus's extraction: the whole process, with its start, its compiler and its collector. */
async function extracting(...corpora: Awaited<ReturnType<typeof ingested>>[]): Promise<number[]> {
  const runs = corpora.map((): { seconds: number }[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { folder, release }] of corpora.entries()) {
      rmSync(join(folder, 'corpus/extracted'), { recursive: true, force: true });
      runs[at].push({ seconds: (await corpusmill(['extract', '--until', 'extract'], folder, release)).cpuSeconds });
    }
  }
  return runs.map((own) => median(own).seconds);
}

async function* everyNth(folder: string, every: number): AsyncGenerator<RawPage> {
  const layout = layoutOf(join(folder, 'corpus'));
  let seen = 0;
  for (const { id } of listSegments(layout))
    for await (const page of readSegment(layout, id)) if (seen++ % every === 0) yield page;
}

/** Readability is spared loading, reading, decoding and writing, and gives neither Markdown nor a language. */
function readabilitySeconds({ url, body, headers }: RawPage): number {
  const html = decodeText(body, headers['content-type']);
  const before = process.cpuUsage();
  try {
    const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
    new Readability(window.document).parse();
    window.close();
  } catch (error) {
    console.error(`Readability on jsdom failed on ${url}: ${(error as Error).message}`);
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const report = (name: string, seconds: number, pages: number): void =>
  console.log(`${name.padEnd(36)}${((1000 * seconds) / pages).toFixed(1).padStart(8)} ms of CPU a page`);

const all = await ingested(paths);
const whole = await corpusmill(['ingest', ...paths], scratch());
const pace = (seconds: number): string => (all.pages / seconds / availableParallelism()).toFixed(0);
console.log(
  `${all.pages} pages. Pages a second for each core: ${pace(all.seconds)} stored, ${pace(whole.seconds)} exported.`,
);
const [ours] = await extracting(all);
report('The extract stage', ours, all.pages);

const halfFile = join(scratch(), 'half.warc.gz');
await writeAtomic(
  halfFile,
  async (output) => {
    for await (const page of everyNth(all.folder, 2)) output.write(await pageRecord(page, 200));
  },
  { compress: false },
);
const halves = [await ingested([halfFile]), await ingested([halfFile], firstRelease())];
requireEqual('Pages in the baseline', halves[1].pages, halves[0].pages);
const [ourHalf, theirHalf] = await extracting(...halves);
report('On half of the pages', ourHalf, halves[0].pages);
report(`${FIRST_RELEASE} on those`, theirHalf, halves[0].pages);

// Last, since jsdom leaves a large heap behind, whose collector would run beside the others.
const theirs = { seconds: 0, pages: 0 };
for await (const page of everyNth(all.folder, READABILITY_EVERY)) {
  theirs.seconds += readabilitySeconds(page);
  theirs.pages++;
}
report(`Readability, on ${theirs.pages} pages`, theirs.seconds, theirs.pages);
const times = theirs.seconds / theirs.pages / (ours / all.pages);
console.log(
  `The stage costs 1/${times.toFixed(0)} of Readability, and ${(ourHalf / theirHalf).toFixed(2)} of the baseline.`,
);
