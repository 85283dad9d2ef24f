// From ingest to export at two sizes ten times apart: generated documents, copies of one text, and one template.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { prose, textOf, writeRows } from './support/generate.ts';
import { corpusmill, requireEqual, scratch, show, stagesOf } from './support/measure.ts';

const documents = Number(process.argv[2] ?? 1_000_000);
const KINDS = [
  { name: 'documents', count: documents, text: textOf, kept: (count: number) => count * 0.8 },
  { name: 'copies', count: documents / 20, text: () => prose(0), kept: () => 1 },
  // Two thirds shared: crowded buckets, and no pair near enough to drop.
  {
    name: 'of one template',
    count: documents / 20,
    text: (n: number) => `${prose(0).slice(0, 2000)} ${prose(n + 1).slice(0, 1000)}`,
    kept: (count: number) => count,
  },
];

for (const { name, count, text, kept } of KINDS) {
  const seconds: number[] = [];
  for (const size of [count / 10, count]) {
    const folder = scratch();
    await writeRows(join(folder, 'rows.jsonl'), size, text);
    const run = await corpusmill(['ingest', 'rows.jsonl'], folder);
    rmSync(folder, { recursive: true });
    show(`${size} ${name}`, run, stagesOf(run.result));
    requireEqual('Documents exported', run.result.exported, kept(size));
    seconds.push(run.seconds);
  }
  console.log(`Ten times as many take ${(seconds[1] / seconds[0]).toFixed(1)}× the time.\n`);
}
