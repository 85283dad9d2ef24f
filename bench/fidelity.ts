// Crawls real manuals on loopback, and compares each page's text with the content element of its generator.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { readJsonLines } from '../pipeline/corpus/files/lines.ts';
import { decodeText } from '../pipeline/corpus/records/raw-page.ts';
import type { Document } from '../pipeline/index.ts';
import { compare, type Differences, type Reference, referenceOf } from './support/fidelity.ts';
import { MANUALS, type Manual } from './support/manuals.ts';
import { corpusmill, LOOPBACK, scratch } from './support/measure.ts';
import { listen } from './support/serve.ts';

const DOCS = '/usr/share/doc';
const MAX_PAGES = 300;
const MAX_LOSS = 0.005;
const MAX_MEAN_LEAK = 0.015;
const MAX_STRIPPED_LEAK = 0.005;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { worst: { type: 'string', default: '0' }, 'strip-repeats': { type: 'boolean' } },
});
const manuals = MANUALS.filter(
  ({ generator }) => positionals.length === 0 || positionals.some((name) => generator.includes(name)),
);
const missing = manuals.filter(({ folder }) => !existsSync(join(DOCS, folder))).map((manual) => manual.debianPackage);
if (missing.length > 0 || manuals.length === 0) {
  console.error(
    missing.length > 0 ? `First run: apt-get install ${[...new Set(missing)].join(' ')}` : 'No such generator.',
  );
  console.error('usage: npm run bench:fidelity -- [GENERATOR...] [--strip-repeats] [--worst N]');
  process.exit(2);
}

const cwd = scratch();

/** Pages at even steps through the manual, without those that are only links. */
function sampleOf(manual: Manual): Map<string, Reference> {
  const paths = readdirSync(join(DOCS, manual.folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.html') && !manual.skip?.test(path) && existsSync(join(DOCS, manual.folder, path)))
    .sort()
    .filter((_, at, { length }) => at % Math.ceil(length / MAX_PAGES) === 0);
  const read = (path: string) =>
    referenceOf(decodeText(readFileSync(join(DOCS, manual.folder, path)), undefined), manual);
  return new Map(paths.map((path) => [path, read(path)] as const).filter(([, { isText }]) => isText));
}

/** The text of each path. */
async function crawl({ folder }: Manual, paths: string[]): Promise<string[]> {
  const origin = await listen((request, response) => {
    const path = decodeURIComponent(request.url?.slice(1) ?? '');
    if (!paths.includes(path)) response.writeHead(404).end();
    else response.writeHead(200, { 'content-type': 'text/html' }).end(readFileSync(join(DOCS, folder, path)));
  });
  const urls = paths.map((path) => new URL(path, origin).href);
  const corpus = encodeURIComponent(folder);
  const stripping = values['strip-repeats'] ? ['--strip-repeats'] : [];
  await corpusmill(
    [
      'crawl',
      ...urls,
      ...stripping,
      '--corpus',
      corpus,
      '--depth',
      '0',
      '--rate',
      '1000',
      '--until',
      'extract',
      ...LOOPBACK,
    ],
    cwd,
  );
  const layout = layoutOf(join(cwd, corpus));
  const texts = new Map<string, string>();
  for (const name of readdirSync(layout.extracted).filter((file) => file.endsWith('.jsonl.gz'))) {
    for await (const documents of readJsonLines<Document>(join(layout.extracted, name)))
      for (const { url, text } of documents) texts.set(url, text);
  }
  return urls.map((url) => texts.get(url) ?? '');
}

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
const lengthOf = (words: string[]): number => words.join('').length;
const row = (name: string, ...cells: (string | number)[]): void =>
  console.log(name.padEnd(20) + cells.map((cell) => String(cell).padStart(17)).join(''));

function showWorst(pages: (Differences & { path: string })[]): void {
  for (const kind of ['lost', 'leaked', 'listings', 'numbers'] as const) {
    const worst = pages.filter((page) => page[kind].length > 0).sort((a, b) => lengthOf(b[kind]) - lengthOf(a[kind]));
    for (const page of worst.slice(0, Number(values.worst)))
      console.log(`  ${kind} in ${page.path}: ${JSON.stringify(page[kind].join(' ').slice(0, 200))}`);
  }
}

row('', 'pages', 'lost', 'leaked', 'listings differ', 'numbers differ');
let meanLeak = 0;
for (const manual of manuals) {
  const sample = sampleOf(manual);
  const texts = await crawl(manual, [...sample.keys()]);
  const pages = [...sample].map(([path, reference], at) => ({ path, ...compare(texts[at], reference) }));
  const total = (of: (page: Differences) => number) => pages.reduce((sum, page) => sum + of(page), 0);
  const loss = total(({ lost }) => lengthOf(lost)) / total(({ wanted }) => wanted);
  const leak = total(({ leaked }) => lengthOf(leaked)) / total(({ got }) => got);
  const numbers = total((page) => page.numbers.length);
  const listings = `${total((page) => page.listings.length)} of ${[...sample.values()].flatMap((page) => page.listings).length}`;
  row(manual.generator, pages.length, percent(loss), percent(leak), listings, numbers);
  showWorst(pages);
  meanLeak += leak / manuals.length;
  if (!(loss < MAX_LOSS) || numbers > 0 || (values['strip-repeats'] && !(leak < MAX_STRIPPED_LEAK)))
    process.exitCode = 1;
}
console.log(`The mean leak is ${percent(meanLeak)}.`);
console.log(
  `The targets: a mean leak under ${percent(MAX_MEAN_LEAK)}; for each, a loss under ${percent(MAX_LOSS)} and no number that differs.`,
);
if (values['strip-repeats']) console.log(`With --strip-repeats, also each leak under ${percent(MAX_STRIPPED_LEAK)}.`);
if (!(meanLeak < MAX_MEAN_LEAK)) process.exitCode = 1;
