// Crawls real manuals and generated sites on loopback, and compares the corpus with what each site says.
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { readJsonLines } from '../pipeline/corpus/files/lines.ts';
import type { Document } from '../pipeline/index.ts';
import type { Differences } from './support/fidelity.ts';
import { GENERATED } from './support/generators/index.ts';
import { MANUALS, siteOf } from './support/manuals.ts';
import { corpusmill, LOOPBACK, scratch } from './support/measure.ts';
import type { OpenSite, Site } from './support/site.ts';

const SITES: Site[] = [...MANUALS.map(siteOf), ...GENERATED];
const MAX_LOSS = 0.005;
const MAX_MEAN_LEAK = 0.015;
const MAX_STRIPPED_LEAK = 0.005;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    worst: { type: 'string', default: '0' },
    'strip-repeats': { type: 'boolean' },
    release: { type: 'string' },
  },
});
const sites = SITES.filter(
  ({ generator }) => positionals.length === 0 || positionals.some((name) => generator.includes(name)),
);
if (sites.length === 0) {
  console.error('No such generator.');
  console.error('usage: npm run bench -- fidelity [GENERATOR...] [--strip-repeats] [--worst N] [--release FOLDER]');
  process.exit(2);
}

const FLAGS = ['--render', 'auto', '--rate', '1000', '--until', 'extract', ...LOOPBACK];
if (values['strip-repeats']) FLAGS.push('--strip-repeats');

const folder = scratch();

/** The text of each URL. */
async function crawl({ seeds, isSample }: OpenSite): Promise<Map<string, string>> {
  const cwd = mkdtempSync(join(folder, 'site-'));
  const words = ['crawl', ...seeds, '--corpus', 'corpus', '--depth', isSample ? '0' : '3', ...FLAGS];
  await corpusmill(words, cwd, values.release);
  const layout = layoutOf(join(cwd, 'corpus'));
  const texts = new Map<string, string>();
  for (const name of readdirSync(layout.extracted).filter((file) => file.endsWith('.jsonl.gz'))) {
    for await (const documents of readJsonLines<Document>(join(layout.extracted, name)))
      for (const { url, text } of documents) texts.set(url, text);
  }
  return texts;
}

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
const lengthOf = (words: string[]): number => words.join('').length;
const row = (name: string, ...cells: (string | number)[]): void =>
  console.log(name.padEnd(20) + cells.map((cell) => String(cell).padStart(17)).join(''));

function showWorst(pages: (Differences & { url: string })[]): void {
  for (const kind of ['lost', 'leaked', 'listings', 'numbers'] as const) {
    const worst = pages.filter((page) => page[kind].length > 0).sort((a, b) => lengthOf(b[kind]) - lengthOf(a[kind]));
    for (const page of worst.slice(0, Number(values.worst)))
      console.log(`  ${kind} in ${page.url}: ${JSON.stringify(page[kind].join(' ').slice(0, 200))}`);
  }
}

row('', 'pages', 'lost', 'leaked', 'listings differ', 'numbers differ');
let meanLeak = 0;
for (const { generator, open } of sites) {
  const site = await open();
  const pages = site.judge(await crawl(site).finally(site.close));
  const total = (of: (page: Differences) => number) => pages.reduce((sum, page) => sum + of(page), 0);
  const loss = total(({ lost }) => lengthOf(lost)) / total(({ wanted }) => wanted);
  const leak = total(({ leaked }) => lengthOf(leaked)) / (total(({ got }) => got) || 1);
  const numbers = total((page) => page.numbers.length);
  const differing = total((page) => page.listings.length);
  const listings = `${differing} of ${total((page) => page.allListings)}`;
  row(generator, pages.length, percent(loss), percent(leak), listings, numbers);
  showWorst(pages);
  if (differing > 0 && !site.isSample) process.exitCode = 1;
  meanLeak += leak / sites.length;
  if (!(loss < MAX_LOSS) || numbers > 0 || (values['strip-repeats'] && !(leak < MAX_STRIPPED_LEAK)))
    process.exitCode = 1;
}
console.log(`The mean leak is ${percent(meanLeak)}.`);
console.log(
  `The targets: a mean leak under ${percent(MAX_MEAN_LEAK)}; for each, a loss under ${percent(MAX_LOSS)} and no number that differs.`,
);
console.log('On a site that is built here, no listing differs either.');
if (values['strip-repeats']) console.log(`With --strip-repeats, also each leak under ${percent(MAX_STRIPPED_LEAK)}.`);
if (!(meanLeak < MAX_MEAN_LEAK)) process.exitCode = 1;
