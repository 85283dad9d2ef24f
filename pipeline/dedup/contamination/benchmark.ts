import { existsSync } from 'node:fs';
import { counted } from '../../corpus/counted.ts';
import { cachePath, stepKey, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import type { Exemptions } from '../../corpus/records/exemptions.ts';
import type { ReferenceFile } from '../../corpus/records/reference.ts';
import type { Run } from '../../corpus/run/context.ts';
import { maskOf } from '../../masks/index.ts';
import { type BenchmarkText, readBenchmark } from '../../rows/benchmark.ts';
import { Letters } from './letters.ts';
import { lengthOf, RUN_WORDS, type Sentence, SHORTEST } from './phrases.ts';
import { Stock } from './stock.ts';

const MAX_ID_LENGTH = 100;

interface Item {
  place: string;
  texts: BenchmarkText[];
}

/** One text of a benchmark, and the name of its item. */
export interface StoredText {
  sentences: Sentence[];
  name: string;
}

/** The texts of the benchmarks, and what is left out. */
export function benchmarkPaths(layout: Layout, key: string): Record<'texts' | 'exemptions', string> {
  const base = cachePath(layout, 'benchmarks', key);
  return { texts: `${base}.texts`, exemptions: `${base}.exemptions` };
}

async function readItems({ options, signal }: Run, file: ReferenceFile): Promise<{ items: Item[]; unread: string[] }> {
  // Our documents are masked, so what they hold of an item is too.
  const mask = maskOf(options) ?? String;
  const items: Item[] = [];
  const unread: string[] = [];
  for await (const batch of readBenchmark(file.path, { maxBytes: options.maxBytes, columns: file.columns })) {
    signal.throwIfAborted();
    for (const item of batch) {
      if ('failure' in item) unread.push(item.failure.detail);
      else items.push({ place: item.place, texts: item.texts.map((own) => ({ ...own, text: mask(own.text) })) });
    }
  }
  return { items, unread };
}

function mention(run: Run, path: string, { stockPhrases, tooShort }: Exemptions, unread: string[]): void {
  const notice = (what: string): void =>
    run.emit({ type: 'notice', code: 'reference-skipped', message: `--decontaminate ${what}` });
  if (unread.length > 0) notice(`could not read ${counted(unread.length, 'place')} in ${path}, such as ${unread[0]}.`);
  if (tooShort.length > 0)
    notice(
      `leaves out ${counted(tooShort.length, 'question')} of under ${SHORTEST.words} words, or all stock, in ${path}, such as ${tooShort[0]}.`,
    );
  if (stockPhrases.length > 0)
    notice(
      `drops no document for ${counted(stockPhrases.length, 'stock phrase')} that many items of ${path} share. The dataset card lists each.`,
    );
}

/** Copies the files' texts into the corpus, where any worker can read them, unless that is done. Gives their key. */
export async function storeBenchmarks(run: Run, files: ReferenceFile[]): Promise<string> {
  const { layout, options } = run;
  const key = stepKey(
    'benchmarks',
    files.map(({ sha256, name, columns }) => [sha256, name, columns]),
    options.maxBytes,
    options.maskPii,
    options.mask,
  );
  const paths = benchmarkPaths(layout, key);
  if (Object.values(paths).every(existsSync)) return key;

  const texts: StoredText[] = [];
  const letters = new Letters();
  const exemptions: Exemptions[] = [];
  for (const file of files) {
    const { items, unread } = await readItems(run, file);
    const stock = new Stock(items.map((item) => item.texts));
    const tooShort: string[] = [];
    const seen = new Set<string>();
    for (const item of items) {
      const searched = item.texts
        .filter(({ text, isQuestion }) => lengthOf(letters.read(text)) >= (isQuestion ? SHORTEST.words : RUN_WORDS))
        .map((own) => ({ ...own, sentences: stock.mark(own.text) }))
        .filter(({ sentences }) => sentences.length > 0);
      if (!searched.some(({ isQuestion }) => isQuestion)) tooShort.push(item.place);
      for (const { text, id, sentences } of searched) {
        if (seen.has(text)) continue;
        seen.add(text);
        const name = `${id ? `item ${id.slice(0, MAX_ID_LENGTH)}` : 'the item'} in ${item.place} of ${file.name}`;
        texts.push({ sentences, name });
      }
    }
    const left: Exemptions = {
      benchmark: file.name,
      stockPhrases: [...stock.phrases],
      tooShort,
      unread: unread.length,
    };
    mention(run, file.path, left, unread);
    exemptions.push(left);
  }
  await writeCached(paths.texts, texts);
  await writeCached(paths.exemptions, exemptions);
  return key;
}
