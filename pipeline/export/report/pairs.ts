import { Table } from '../../corpus/files/table.ts';
import { CANDIDATE, inFileOrder, readSelection, selectionsOf } from '../../corpus/records/candidates.ts';
import type { Document } from '../../corpus/records/document.ts';
import { partsOf } from '../../corpus/records/parts.ts';
import type { Run } from '../../corpus/run/context.ts';
import { TopK } from './bounds.ts';
import type { Pair } from './data.ts';
import { passageOf } from './samples.ts';

const PAIRS = 12;
const PASSAGE_CHARACTERS = 12_000;
const LEAD_CHARACTERS = 160;

export type DocumentPair = Record<'kept' | 'dropped', Document>;

/** A hash is as good as a draw, and gives the same pairs on every replay. */
function choose(candidates: Table, matches: Table): { kept: number; dropped: number }[] {
  const chosen = new TopK<{ kept: number; dropped: number; draw: number }>(PAIRS, (a, b) => a.draw - b.draw);
  const { contentHash } = CANDIDATE;
  for (let dropped = 0; dropped < matches.length; dropped++) {
    const kept = matches.get(dropped, 0) - 1;
    if (kept < 0 || candidates.get(kept, contentHash) === candidates.get(dropped, contentHash)) continue;
    chosen.offer({ kept, dropped, draw: candidates.get(dropped, contentHash) });
  }
  return chosen.items;
}

/** Some near-duplicates, each with the document that it was dropped for. Both have passed every filter. */
export async function readPairs({ layout, options, signal }: Run): Promise<DocumentPair[]> {
  const candidates = Table.read(layout.candidates);
  const chosen = choose(candidates, Table.read(layout.matches));
  const rows = Uint32Array.from(new Set(chosen.flatMap(({ kept, dropped }) => [kept, dropped])));
  const documents: Record<number, Document> = {};
  for (const selection of selectionsOf(candidates, inFileOrder(candidates, rows), partsOf(layout, options))) {
    signal.throwIfAborted();
    readSelection(layout, selection, (line, row) => {
      documents[row] = { ...JSON.parse(line.toString()), markdown: '' };
    });
  }
  return chosen.map(({ kept, dropped }) => ({ kept: documents[kept], dropped: documents[dropped] }));
}

/** Leaves out the start that two texts share, so that the passages of long ones still hold a difference. */
export function pairOf({ kept, dropped }: DocumentPair, similarity: number): Pair {
  let shared = 0;
  while (shared < kept.text.length && kept.text[shared] === dropped.text[shared]) shared++;
  const from = Math.max(0, shared - LEAD_CHARACTERS);
  const start = from === 0 ? 0 : from + 1 + kept.text.slice(from, shared).search(/\s/);
  const passage = (document: Document) =>
    passageOf(document, document.text.slice(start).replace(/^\p{Surrogate}/u, ''), PASSAGE_CHARACTERS);
  return { similarity, kept: passage(kept), dropped: passage(dropped), startsLate: start > 0 };
}
