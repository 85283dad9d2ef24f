// What one option adds to an ingest of rows. Each has something planted to find, and fails if it does not.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../../../pipeline/corpus/files/layout.ts';
import { type Manifest, readManifest } from '../../../pipeline/corpus/records/manifest.ts';
import { readDocuments } from '../../../pipeline/index.ts';
import { prose } from '../../support/generate.ts';
import { filesIn, newFolder } from '../folders.ts';
import { english, englishRows, hostOf, writeEnglish } from '../inputs/english.ts';
import { countOf, faultUnless, type Row, type Size } from '../row.ts';
import { byCommand, firstRun, type Options } from '../ways.ts';

const ROWS = 2000;
const STOCK = 'Subscribe to the letter of the mill, and hear of every flood before your neighbours do.';
const questionOf = (id: number): string => `${prose(id, 0, 0, 15)}?`;

/** Of every ten rows, one each is short, has an address and a number, has a stock line, and has a benchmark's question. */
function textOf(id: number): string {
  if (id % 10 === 0) return `${english(id, 1)} ${prose(id, 0, 0, 15)}.`.split(' ').slice(-60).join(' ');
  const planted = [`Write to keeper${id}@mill-house.org, or call +44 20 7946 0958.`, STOCK, questionOf(id)][
    (id % 10) - 1
  ];
  return planted ? `${english(id)}\n\n${planted}` : english(id);
}

/** How many of `count` rows have this last digit. */
const withDigit = (digit: number, count: number): number => Math.ceil((count - digit) / 10);

const rows = englishRows(ROWS, textOf);
const plain = firstRun(byCommand, async (size) => ({ command: 'ingest', inputs: [rows(size)] }));

interface Done {
  corpus: string;
  manifest: Manifest;
  /** The rows that were ingested. */
  count: number;
}

/** `check` gives what was found, and what should have been. */
function feature(
  name: string,
  what: string,
  optionsOf: (size: Size) => Options,
  check: (done: Done) => [unknown, number] | Promise<[unknown, number]>,
): Row {
  const ours = firstRun(
    byCommand,
    async (size) => ({ command: 'ingest', inputs: [rows(size)], options: optionsOf(size) }),
    async (_, corpus, size) => {
      const manifest = readManifest(layoutOf(corpus)) as Manifest;
      // The option is meant to change what comes out, so that is not compared with the plain run.
      return {
        given: undefined,
        fault: faultUnless(...(await check({ corpus, manifest, count: countOf(size, ROWS) }))),
      };
    },
  );
  return { name, way: 'command', what, ours, beside: ['without it', plain] };
}

function written(name: string, write: (path: string) => void): string {
  const path = join(newFolder(), name);
  write(path);
  return path;
}

async function textsWith(corpus: string, part: string): Promise<number> {
  let found = 0;
  for await (const { text } of readDocuments(corpus)) if (text.includes(part)) found++;
  return found;
}

/** Only the first is the host of any rows: of one in a hundred. */
const listedHost = (at: number): string => (at === 0 ? hostOf(1) : `${(at * 2654435761).toString(36)}.example`);
const listedHosts = (first: number, count: number): string[] =>
  Array.from({ length: count }, (_, at) => listedHost(first + at));
const withoutListed = ({ manifest, count }: Done): [number, number] => [
  manifest.counts.exported,
  count - Math.ceil((count - 1) / 100),
];

function writeHosts(path: string, count: number): void {
  for (let first = 0; first < count; first += 100_000)
    appendFileSync(path, `0.0.0.0 ${listedHosts(first, Math.min(100_000, count - first)).join('\n0.0.0.0 ')}\n`);
}

export const FEATURES: Row[] = [
  feature(
    'markdown',
    '`--format markdown`',
    () => ({ format: ['markdown'] }),
    ({ corpus, count }) => [
      filesIn(join(corpus, 'export/markdown')).filter((path) => path.endsWith('.md')).length,
      count,
    ],
  ),
  feature(
    'splits',
    '`--split`, `--shuffle` and `--format jsonl,tokens`',
    () => ({ split: ['validation=5%', 'test=5%'], shuffle: 1, format: ['jsonl', 'tokens'] }),
    ({ manifest: { token_files = [] }, count }) => [
      token_files.reduce((sum, { format, documents }) => sum + (format === 'bin' ? documents : 0), 0),
      count,
    ],
  ),
  feature(
    'require',
    '`--require quality.words>=100`',
    () => ({ require: ['quality.words>=100'] }),
    ({ manifest, count }) => [manifest.counts.dropped.score, withDigit(0, count)],
  ),
  feature(
    'drop-lines',
    '`--drop-lines 2`',
    () => ({ dropLines: 2 }),
    async ({ corpus, count }) => [await textsWith(corpus, STOCK), withDigit(2, count) > 2 ? 1 : withDigit(2, count)],
  ),
  feature(
    'mask',
    'all six of `--mask`',
    () => ({ mask: ['email', 'ip', 'phone', 'iban', 'card', 'secrets'] }),
    async ({ corpus }) => [(await textsWith(corpus, '@mill-house.org')) + (await textsWith(corpus, '7946 0958')), 0],
  ),
  feature(
    'against',
    '`--against` as many rows, a tenth of them copies',
    (size) => ({
      against: written('reference.jsonl', (path) =>
        writeEnglish(path, 0, countOf(size, ROWS), (id) => (id % 10 === 4 ? textOf(id) : english(-id - 1))),
      ),
    }),
    ({ manifest, count }) => [manifest.counts.exported, count - withDigit(4, count)],
  ),
  feature(
    'benchmarks',
    '`--decontaminate` with five questions for each row',
    (size) => {
      const questions = Array.from({ length: 5 * countOf(size, ROWS) }, (_, at) => questionOf(10 * at + 3));
      return { decontaminate: written('questions.txt', (path) => writeFileSync(path, questions.join('\n'))) };
    },
    ({ manifest, count }) => [manifest.counts.dropped.contaminated ?? 0, withDigit(3, count)],
  ),
  feature(
    'block-domains',
    '`--block-domains` with five million names',
    (size) => ({ blockDomains: written('hosts', (path) => writeHosts(path, countOf(size, 5_000_000))) }),
    withoutListed,
  ),
  feature(
    'exclude',
    '20,000 `--exclude` globs of hosts',
    (size) => {
      const exclude = listedHosts(0, countOf(size, 20_000)).map((host) => `http*://{,*.}${host}/**`);
      return { config: written('globs.yaml', (path) => writeFileSync(path, JSON.stringify({ exclude }))) };
    },
    withoutListed,
  ),
];
