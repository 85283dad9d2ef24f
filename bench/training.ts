// Short documents with planted families of near copies are split, shuffled and written as tokens. Then a new --require.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { layoutOf } from '../pipeline/corpus/files/layout.ts';
import { readManifest } from '../pipeline/corpus/records/manifest.ts';
import { readDocuments } from '../pipeline/index.ts';
import { prose, writeRows } from './support/generate.ts';
import { corpusmill, requireEqual, scratch, show, stagesOf } from './support/measure.ts';

const { values } = parseArgs({ options: { documents: { type: 'string', default: '1000000' } } });
const documents = Number(values.documents);
if (!(documents > 0 && documents % 100 === 0)) throw new Error('--documents needs a multiple of 100.');

const SHARES: Record<string, number> = { train: 0.8, validation: 0.1, test: 0.1 };
const ENDINGS = ['', ' again', ' once more'];
/** The first three tenths of the rows are the families, whose members lie a tenth of the file apart. */
const families = documents / 10;
const familyOf = (id: number): number | null => (id < ENDINGS.length * families ? id % families : null);
/** The last twentieth are shorter than the others, and are what --require drops. */
const longOnes = documents - documents / 20;

function textOf(id: number): string {
  const family = familyOf(id);
  if (family !== null) return prose(family, 0, 0, 70) + ENDINGS[Math.floor(id / families)];
  return prose(id, 0, 0, id < longOnes ? 70 : 55);
}

const folder = scratch();
const corpus = join(folder, 'corpus');
await writeRows(join(folder, 'rows.jsonl'), documents, textOf);

// By itself, --purpose train would keep one of each family, and none could cross a split.
const flags = '--purpose train --dedup exact --split validation=10%,test=10% --shuffle 1 --format jsonl,tokens';
const first = await corpusmill(['ingest', 'rows.jsonl', ...flags.split(' ')], folder);
show(`${documents} split, shuffled, as tokens`, first, stagesOf(first.result));
const tokenFiles = readManifest(layoutOf(corpus))?.token_files?.filter(({ format }) => format === 'bin') ?? [];

const counts: Record<string, number> = { train: 0, validation: 0, test: 0 };
const splitOfFamily = new Map<number, string>();
const crossing = new Set<number>();
let [last, ascents] = [-1, 0];
for await (const document of readDocuments(corpus)) {
  const id = Number(document.url.split('=')[1]);
  const [split, family] = [String(document.split), familyOf(id)];
  counts[split]++;
  if (id > last) ascents++;
  last = id;
  if (family === null) continue;
  if ((splitOfFamily.get(family) ?? split) !== split) crossing.add(family);
  splitOfFamily.set(family, split);
}
console.log(`${crossing.size} of ${splitOfFamily.size} families cross a split. Documents: ${JSON.stringify(counts)}`);

await corpusmill(['export', '--format', 'none'], folder);
const required = await corpusmill(['export', '--require', 'quality.words>=63'], folder);
show('A new --require, with --format none', required, stagesOf(required.result));
const share = (part: number, whole: number): string => (part / whole).toFixed(3);
console.log(
  `That is ${share(required.cpuSeconds, first.cpuSeconds)} of the first run's CPU time, and ${share(required.seconds, first.seconds)} by the clock.`,
  `Without the first run's export, it is ${share(required.seconds, first.seconds - (first.result.seconds.export ?? 0))}.`,
);

requireEqual('Documents exported', first.result.exported, documents);
requireEqual('Families', splitOfFamily.size, families);
requireEqual('Families that cross a split', crossing.size, 0);
for (const [split, part] of Object.entries(SHARES)) {
  const expected = part * documents;
  // In a small run, chance alone moves a share by more than 2%.
  const slack = Math.max(0.02 * expected, 5 * Math.sqrt(expected));
  if (Math.abs(counts[split] - expected) > slack) throw new Error(`${split} has ${counts[split]} for ${expected}.`);
  requireEqual(
    `Token sequences of ${split}`,
    tokenFiles.find((file) => file.split === split)?.documents,
    counts[split],
  );
}
// In a random order, every second row comes after the one before it.
if (Math.abs(ascents / documents - 0.5) > 0.1) throw new Error('The rows are not shuffled.');
requireEqual('Documents that meet --require', required.result.exported, longOnes);
