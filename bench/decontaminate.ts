// Plants a benchmark's items in generated documents, and times the run with --decontaminate beside one without.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../pipeline/index.ts';
import { prose, writeRows } from './support/generate.ts';
import { corpusmill, type Measured, median, requireEqual, scratch, show, stagesOf } from './support/measure.ts';

const documents = Number(process.argv[2] ?? 100_000);
const rounds = Number(process.argv[3] ?? 3);
const planted = documents / 100;
/** As many again as MMLU has are in no document. */
const items = planted + 14_000;
const STOCK = 'Answer the following question as well as you can, and show every step of your reasoning.';

const wordsOf = (item: number): string[] => prose(-item - 1).split(/\s+/);

/** A tenth of the items are short, and a tenth start with a stock phrase. */
function itemOf(item: number): string {
  const own = wordsOf(item).slice(0, item % 10 === 0 ? 9 : 40);
  return `${item % 10 === 1 ? `${STOCK} ` : ''}${own.join(' ')}?`;
}

const DISGUISES = [
  (text: string) => text,
  (text: string) => text.toUpperCase(),
  (text: string) => text.replace(/[.,?]/g, '').replaceAll(' ', '\n  '),
  (text: string) => text.replaceAll(' ', ' - '),
  (text: string) => text.split(' ').slice(-13).join(' '),
  (text: string) => `"${text}"`,
  (text: string) => text.replace(/(\w{3})(\w{3})/g, '$1-$2'),
];

const FORMS: Record<string, (text: string) => string> = {
  verbatim: (text) => text,
  'with a word changed': (text) => text.replace(/(?<=^(?:\S+\s+){7})\S+/, 'zzz'),
  'without its first line': (text) => text.slice(text.indexOf('\n') + 1),
};

/** Further items, one for each form and number of leaks. They have 15 words, so a change in the middle leaves no run. */
const repeated = [1, 10, 100, 1000]
  .flatMap((times) => Object.keys(FORMS).map((form) => ({ times, form })))
  .map((plan, at) => {
    const words = wordsOf(items + at);
    return { ...plan, id: items + at, question: `${words.slice(0, 5).join(' ')}\n${words.slice(5, 15).join(' ')}?` };
  });
/** Their documents come after the others. */
const leaks = repeated.flatMap((item) => Array.from({ length: item.times }, () => item));

/** Each hundredth document holds an item. The next has too little of it, and each twentieth the stock phrase. */
function textOf(id: number): string {
  const leak = leaks[id - documents];
  if (leak) return prose(id).replace('\n\n', `\n\n${FORMS[leak.form](leak.question)}\n\n`);
  const item = Math.floor(id / 100);
  const decoy = wordsOf(item).slice(0, item % 10 === 0 ? 8 : 12);
  const inserts = [DISGUISES[item % DISGUISES.length](itemOf(item)), `${decoy.join(' ')} zzz`];
  return prose(id).replace('\n\n', `\n\n${inserts[id % 100] ?? (id % 20 === 2 ? STOCK : '')}\n\n`);
}

const folder = scratch();
await writeRows(join(folder, 'rows.jsonl'), documents + leaks.length, textOf);
const rows = Array.from({ length: items }, (_, id) => JSON.stringify({ id, question: itemOf(id) }));
rows.push(...repeated.map(({ id, question }) => JSON.stringify({ id, question })));
writeFileSync(join(folder, 'benchmark.jsonl'), rows.join('\n'));

const runs: Record<'without' | 'with', Measured<RunResult>[]> = { without: [], with: [] };
for (let round = 0; round < rounds; round++) {
  const ingest = ['ingest', join(folder, 'rows.jsonl')];
  runs.without.push(await corpusmill([...ingest, '--corpus', `without-${round}`], folder));
  runs.with.push(
    await corpusmill([...ingest, '--corpus', `with-${round}`, '--decontaminate', 'benchmark.jsonl'], folder),
  );
}
const [plain, cleaned] = [median(runs.without), median(runs.with)];
show(`${documents + leaks.length} documents`, plain, stagesOf(plain.result));
show(`with ${rows.length} items`, cleaned, stagesOf(cleaned.result));

const drops = readFileSync(join(folder, 'with-0/dropped.jsonl'), 'utf8').split('\n').filter(Boolean);
const named = new Map<number, number>();
for (const line of drops) {
  const { url, detail } = JSON.parse(line);
  const id = Number(url.split('=')[1]);
  const item = leaks[id - documents]?.id ?? id / 100;
  if (detail.includes(`item ${item} in`)) named.set(item, (named.get(item) ?? 0) + 1);
}
const found = [...named.values()].reduce((total, count) => total + count, 0);
for (const { id, form, times } of repeated) console.log(`${named.get(id) ?? 0} of ${times} found ${form}.`);
console.log(`${found} of ${planted + leaks.length} found and named, ${drops.length - found} dropped wrongly.`);
console.log(`The run takes ${(cleaned.seconds / plain.seconds).toFixed(2)}× the time.`);
requireEqual('Leaks found', found, planted + leaks.length);
requireEqual('Documents dropped', drops.length, planted + leaks.length);
