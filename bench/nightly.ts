// What a night costs, as a whole command and beside an earlier release. Name the parts to run, or none for all.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { readManifest } from '../pipeline/corpus/records/manifest.ts';
import type { RunResult } from '../pipeline/index.ts';
import { prose, textOf, writeRows } from './support/generate.ts';
import {
  corpusmill,
  LOOPBACK,
  type Measured,
  requireEqual,
  runParts,
  scratch,
  show,
  stagesOf,
} from './support/measure.ts';
import { BASELINE, baseline } from './support/peers.ts';
import { serveWeb } from './support/serve.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    documents: { type: 'string', default: '1000000' },
    pages: { type: 'string', default: '100000' },
    'no-baseline': { type: 'boolean', default: false },
  },
});
const [documents, pages] = [Number(values.documents), Number(values.pages)];

const FILES = 100;
const PAGES_OF_HOST = 1000;
if (documents % FILES !== 0 || pages % PAGES_OF_HOST !== 0)
  throw new Error(`--documents needs a multiple of ${FILES}, and --pages one of ${PAGES_OF_HOST}.`);

/** The commands that one build has run on one corpus. */
class Series {
  readonly folder = scratch();
  readonly runs = new Map<string, Measured<RunResult>>();
  /** The folder of another build than this one. */
  readonly release?: string;

  constructor(release?: string) {
    this.release = release;
  }

  async run(label: string, words: string[], stored: number): Promise<RunResult> {
    const measured = await corpusmill(words, this.folder, this.release);
    requireEqual('Pages stored', measured.result.crawl?.stored, stored);
    show(this.release ? `${label}, ${BASELINE}` : label, measured, stagesOf(measured.result));
    this.runs.set(label, measured);
    return measured.result;
  }
}

/** All of a command's time but its crawl, so also its start. What is extracted during the crawl is left out. */
const afterCrawl = ({ seconds, result }: Measured<RunResult>): number => seconds - (result.seconds.crawl ?? 0);

const against = (ours: number, theirs?: number): string =>
  `${ours.toFixed(2)} s${theirs === undefined ? '' : `, ${(ours / theirs).toFixed(2)} of ${theirs.toFixed(2)} s`}`;

async function compare(title: string, nights: (series: Series) => Promise<void>): Promise<void> {
  console.log(title);
  const both = [new Series(), ...(values['no-baseline'] ? [] : [new Series(baseline())])];
  for (const series of both) {
    await nights(series);
    rmSync(series.folder, { recursive: true });
  }
  for (const [label, ours] of both[0].runs) {
    const theirs = both.at(1)?.runs.get(label);
    const whole = against(ours.seconds, theirs?.seconds);
    console.log(`${label}: ${whole}. After the crawl: ${against(afterCrawl(ours), theirs && afterCrawl(theirs))}.`);
  }
  console.log();
}

const shardsIn = (folder: string) => readManifest(layoutOf(join(folder, 'corpus')))?.files ?? [];

/** No night that rewrites these shards can take less than a copy of them. */
function showCopy(folder: string, before: ReturnType<typeof shardsIn>): void {
  const known = new Set(before.map(({ sha256 }) => sha256));
  const changed = shardsIn(folder).filter(({ sha256 }) => !known.has(sha256));
  if (changed.length === 0) return;
  const copies = join(folder, 'copies');
  mkdirSync(copies);
  const start = performance.now();
  execFileSync('cp', ['--reflink=never', ...changed.map(({ name }) => name), copies], {
    cwd: join(folder, 'corpus', 'export'),
  });
  const seconds = (performance.now() - start) / 1000;
  const mebibytes = changed.reduce((total, { bytes }) => total + bytes, 0) / 2 ** 20;
  console.log(
    `cp takes ${seconds.toFixed(2)} s for the ${changed.length} changed files of ${mebibytes.toFixed(0)} MiB.`,
  );
}

function ingested(flags: string[]): Promise<void> {
  const rows = documents / FILES;
  return compare(`${documents} documents in ${FILES} files, ${flags.join(' ')}`, async (series) => {
    const { folder, release } = series;
    const write = (file: number, text: typeof textOf): Promise<void> =>
      writeRows(join(folder, 'rows', `${file}.jsonl`), rows, (row) => text(file * rows + row));
    mkdirSync(join(folder, 'rows'));
    for (let file = 0; file < FILES; file++) await write(file, textOf);
    // The baseline always writes shards, and JSONL costs it least.
    const own = flags.map((word) => (release && word === 'none' ? 'jsonl' : word));
    await series.run('First run', ['ingest', 'rows', ...own], documents);
    await series.run('Nothing to do', ['recrawl'], 0);

    const before = shardsIn(folder);
    await write(FILES / 2, (number) => prose(documents + number));
    await series.run('1% changed', ['recrawl'], rows);
    if (!release) showCopy(folder, before);
  });
}

/** One page in a hundred changes, so every shard has some. The glob matches just those. */
const CHANGING = { has: (page: number): boolean => page % 100 === 17, glob: '**17' };

async function crawled(): Promise<void> {
  let night = 0;
  const seeds = await serveWeb({
    hosts: pages / PAGES_OF_HOST,
    pages: PAGES_OF_HOST,
    textOf,
    chrome: true,
    versionOf: (page) => (CHANGING.has(page) ? night : 0),
  });
  await compare(`${pages} crawled pages`, async (series) => {
    const recrawl = ['recrawl', ...LOOPBACK, '--fast'];
    night = 0;
    await series.run('First run', ['crawl', ...seeds, '--depth', '10', ...LOOPBACK, '--fast'], pages);
    await series.run('Nothing due', recrawl, 0);
    night = 1;
    const { crawl } = await series.run(
      '1% changed, those asked for',
      [...recrawl, '--refresh', CHANGING.glob],
      pages / 100,
    );
    requireEqual('Pages asked for in vain', crawl?.unchanged, 0);
    night = 2;
    await series.run('1% changed, all asked for', [...recrawl, '--stale-days', '0'], pages / 100);
  });
}

await runParts(
  {
    none: () => ingested(['--format', 'none']),
    chunks: () => ingested(['--format', 'none', '--chunk', '512']),
    shards: () => ingested(['--format', 'jsonl,arrow']),
    crawled,
  },
  positionals,
);
