import { cachePath, readCached, writeCached } from '../../corpus/files/cache.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readExtracted } from '../../corpus/records/documents-file.ts';
import type { Unit } from '../../corpus/run/units.ts';
import type { Excluded } from '../outside.ts';
import { benchmarkPaths, type StoredText } from './benchmark.ts';
import { KINDS, Matcher } from './matcher.ts';
import { RUN_WORDS } from './phrases.ts';

export interface SearchInput {
  /** Their name in `extracted/`. */
  documents: string;
  benchmarks: string;
}

const HOLDS: Record<number, string> = {
  [KINDS.run]: `holds ${RUN_WORDS} words in a row of`,
  [KINDS.changed]: 'holds all but a word of',
  [KINDS.part]: 'holds the main part of',
  [KINDS.whole]: 'holds',
};

export function leaksPath(layout: Layout, { documents, benchmarks }: SearchInput): string {
  return cachePath(layout, 'benchmarks', `${documents}-${benchmarks}`);
}

/** A thread goes through many parts with one set of benchmarks. */
let loaded: { key: string; matcher: Matcher; names: string[] } | undefined;

/** Finds the Documents of a part that hold an item. */
export const searchPart: Unit<SearchInput> = async (input, { layout }) => {
  const key = input.benchmarks;
  if (loaded?.key !== key) {
    const texts = readCached<StoredText[]>(benchmarkPaths(layout, key).texts);
    loaded = {
      key,
      matcher: new Matcher(texts.map(({ sentences }) => sentences)),
      names: texts.map(({ name }) => name),
    };
  }
  const { matcher, names } = loaded;
  const leaks = readExtracted(layout, input.documents).flatMap(({ document }, line): Excluded[] => {
    const match = matcher.search(document().text);
    return match ? [{ line, reason: 'contaminated', detail: `${HOLDS[match.kind]} ${names[match.text]}` }] : [];
  });
  await writeCached(leaksPath(layout, input), leaks);
};
