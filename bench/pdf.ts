import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure, requireEqual, scratch } from './support/measure.ts';
import { FIRST_RELEASE, firstRelease, nodePeer } from './support/peers.ts';

const REPEATS = 5;
const ROOT = fileURLToPath(new URL('..', import.meta.url));

if (!process.argv[2]) throw new Error('Give a folder of PDFs: npm run bench:pdf -- FOLDER');
const paths = readdirSync(process.argv[2]).flatMap((name) =>
  name.endsWith('.pdf') ? resolve(process.argv[2], name) : [],
);
const folder = scratch();

const release = firstRelease();
const converting = (root: string): string[] => [process.execPath, join(ROOT, 'bench/support/convert-pdfs.mjs'), root];
const liteParse = nodePeer('liteparse.mjs', '@llamaindex/liteparse');

/** The sides take turns, and each gets its median. The last is the one that the others are compared with. */
async function compare(title: string, sides: Record<string, string[]>, documents: number): Promise<void> {
  const seconds = Object.keys(sides).map((): number[] => []);
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    for (const [at, [name, command]] of Object.entries(sides).entries()) {
      rmSync(join(folder, 'corpus'), { recursive: true, force: true });
      const { result, cpuSeconds } = await measure<{ documents?: number; crawl?: { stored: number } }>(command, folder);
      requireEqual(`Documents of ${name}`, result.documents ?? result.crawl?.stored, documents);
      seconds[at].push(cpuSeconds);
    }
  }
  const medians = seconds.map((all) => all.sort((a, b) => a - b)[REPEATS >> 1]);
  console.log(title);
  for (const [at, name] of Object.keys(sides).entries())
    console.log(
      `  ${name.padEnd(12)} ${medians[at].toFixed(2).padStart(6)} s  ${(medians[at] / (medians.at(-1) as number)).toFixed(2)}`,
    );
}

for (const rounds of [1, 10]) {
  const words = [String(rounds), ...paths];
  const sides = {
    corpusmill: [...converting(ROOT), ...words],
    LiteParse: [...liteParse, ...words],
    [FIRST_RELEASE]: [...converting(release), ...words],
  };
  await compare(
    `${rounds} × ${paths.length} PDFs to Markdown, with the start of every process`,
    sides,
    rounds * paths.length,
  );
}
const ingesting = (root: string): string[] => [
  process.execPath,
  join(root, 'dist/cli/main.js'),
  'ingest',
  ...paths,
  '--until',
  'extract',
  '--json',
];
await compare(
  'The whole of ingest --until extract',
  { corpusmill: ingesting(ROOT), [FIRST_RELEASE]: ingesting(release) },
  paths.length,
);
