// Knows a forgotten text by its words, whichever lines it had lost when it was announced. After a compaction, that is
// all by which `forget` can tell another page's old copy in the change files.

import type { CatalogRun } from '../catalog/catalog.ts';
import { type Extracted, isExtracted, readExtracted } from '../corpus/records/documents-file.ts';
import { lineInSegment, segmentOf } from '../corpus/records/parts.ts';
import { includes } from '../corpus/sorted.ts';
import { hashTokens, mix } from '../dedup/tokens.ts';
import { planExtraction } from '../visit/plan.ts';

/** In tokens. */
const PHRASE = 3;

const keyOf = (tokens: Int32Array): number => tokens.reduce((key, token) => mix(key + token), 0);

/** A key for each phrase within a line. With `ends` also for a line's first and last words, which a chunk may have alone. */
function* phrasesIn(text: string, ends: boolean): Generator<number> {
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    const tokens = hashTokens(line);
    if (tokens.length === 0) continue;
    for (let at = 0; at === 0 || at + PHRASE <= tokens.length; at++) yield keyOf(tokens.subarray(at, at + PHRASE));
    for (let size = 1; ends && size < PHRASE; size++)
      yield* [keyOf(tokens.subarray(0, size)), keyOf(tokens.subarray(-size))];
  }
}

/** The phrases of these versions with all of their lines, sorted. */
function phrasesOf(run: CatalogRun, versions: number[]): Int32Array {
  const names = new Map(planExtraction(run).map(({ segment, extracted }) => [segment, extracted]));
  const reader = run.catalog.reader();
  let part: { name?: string; whole: Extracted[] } = { whole: [] };
  const lists = versions.map((version) => {
    const name = names.get(segmentOf(version));
    if (name !== part.name)
      part = { name, whole: name && isExtracted(run.layout, name) ? readExtracted(run.layout, name) : [] };
    const { text, markdown } = part.whole[lineInSegment(version)]?.document() ?? reader.document(version);
    return Int32Array.from(new Set(phrasesIn(`${text}\n${markdown}`, true)));
  });
  const all = new Int32Array(lists.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const list of lists) {
    all.set(list, at);
    at += list.length;
  }
  return all.sort();
}

/** Gives a test of whether a text, or a chunk's Markdown, says nothing but what these versions say. */
export function excerptsOf(run: CatalogRun, versions: number[]): (text: string) => boolean {
  let known: Int32Array | undefined;
  return (text) => {
    known ??= phrasesOf(run, versions);
    let hasAny = false;
    for (const key of phrasesIn(text, false)) {
      if (!includes(known, key)) return false;
      hasAny = true;
    }
    return hasAny;
  };
}
