import { Table } from '../../corpus/files/table.ts';
import { CANDIDATE, inFileOrder, readSelection, selectionsOf } from '../../corpus/records/candidates.ts';
import type { Document } from '../../corpus/records/document.ts';
import { partsOf } from '../../corpus/records/parts.ts';
import type { Run } from '../../corpus/run/context.ts';
import { startOf, TopK } from './bounds.ts';
import type { Pair, Passage } from './data.ts';
import { passageOf } from './samples.ts';

const PAIRS = 12;
const PASSAGE_CHARACTERS = 12_000;
const LEAD_CHARACTERS = 160;
/** So much is shown of each end of a long insertion. */
const INSERTION_END = 1500;
/** Where a text goes on after an insertion is found by a few stretches of it, as one of them may differ too. */
const PROBE = { characters: 100, offsets: [0, 200, 400, 600, 800] };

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
  const candidates = Table.open(layout.candidates);
  const chosen = choose(candidates, Table.open(layout.matches));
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

function endOf(text: string, start: number): string {
  return text.slice(start).replace(/^\p{Surrogate}/u, '');
}

/** How far into `text` the start of `other` comes. Infinite if it never does. */
function insertedBefore(other: string, text: string): number {
  const lengths = PROBE.offsets.map((offset) => {
    const probe = other.slice(offset, offset + PROBE.characters);
    const at = probe.length === PROBE.characters ? text.indexOf(probe) : -1;
    return at < offset ? Number.POSITIVE_INFINITY : at - offset;
  });
  return Math.min(...lengths);
}

/** `text` without the middle of a long insertion at its start, which would leave no room for what the two share. */
function shortened(text: string, other: string): string {
  const length = insertedBefore(other, text);
  // If the other text's own insertion is the shorter explanation, a passage has only moved.
  if (length <= 3 * INSERTION_END || length >= insertedBefore(text, other)) return text;
  const omitted = (length - 2 * INSERTION_END).toLocaleString('en');
  return `${startOf(text, INSERTION_END)} [… ${omitted} more characters …] ${endOf(text, length - INSERTION_END)}`;
}

/** Leaves out the start that two texts share, so that the passages of long ones still hold a difference. */
export function pairOf({ kept, dropped }: DocumentPair, similarity: number): Pair {
  let shared = 0;
  while (shared < kept.text.length && kept.text[shared] === dropped.text[shared]) shared++;
  const from = Math.max(0, shared - LEAD_CHARACTERS);
  const start = from === 0 ? 0 : from + 1 + kept.text.slice(from, shared).search(/\s/);
  const passage = (document: Document, other: Document): Passage => {
    const rest = shortened(document.text.slice(shared), other.text.slice(shared));
    return passageOf(document, endOf(document.text.slice(0, shared) + rest, start), PASSAGE_CHARACTERS);
  };
  return { similarity, kept: passage(kept, dropped), dropped: passage(dropped, kept), startsLate: start > 0 };
}
