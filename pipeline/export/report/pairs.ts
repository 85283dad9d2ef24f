import type { Catalog } from '../../catalog/catalog.ts';
import type { Document } from '../../corpus/records/document.ts';
import type { Reason } from '../../corpus/records/reasons.ts';
import { startOf } from './bounds.ts';
import type { Pair, Passage } from './data.ts';
import { passageOf } from './samples.ts';

const PAIRS = 12;
const PASSAGE_CHARACTERS = 12_000;
const LEAD_CHARACTERS = 160;
/** So much is shown of each end of a long insertion. */
const INSERTION_END = 1500;
/** Where a text goes on after an insertion is found by a few stretches of it, as one of them may differ too. */
const PROBE = { characters: 100, offsets: [0, 200, 400, 600, 800] };

type DocumentPair = Record<'kept' | 'dropped', Document>;

/** A hash is as good as a draw, and gives the same pairs on every replay. */
const DRAW = `select compared, original, similarity from pages where reason = ? and original is not null
  and (select count(distinct content_hash) from versions where id in (compared, original)) = 2 order by lot, url limit ?`;

/** Some copies, each with the document that it was dropped for, the least similar first. Their texts differ. */
export function pairsOf(catalog: Catalog): Pair[] {
  const reader = catalog.reader();
  const draw = (reason: Reason, count: number) =>
    catalog.all<Record<'compared' | 'original' | 'similarity', number>>(DRAW, reason, count);
  const near = draw('near-duplicate', PAIRS);
  return [...near, ...draw('duplicate', PAIRS - near.length)]
    .map(({ compared, original, similarity }) =>
      pairOf({ kept: reader.document(original), dropped: reader.document(compared) }, similarity),
    )
    .sort((a, b) => a.similarity - b.similarity);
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
