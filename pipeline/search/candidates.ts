import type { Store } from '../corpus/files/store.ts';
import { seek } from '../corpus/sorted.ts';
import { impactAt, LEVELS, saturated } from './impacts.ts';
import type { Query, Word } from './query.ts';
import type { DocumentRow } from './schema.ts';
import { keyOf } from './schema.ts';

// The first round of a search: BM25 by the levels in the index, over every chunk that has a word of the query.

/** Once so many rowids are read, for each chunk of the corpus, the commoner words are left to the second round. */
const READ_SHARE = 0.3;
const LEAST_READ = 30_000;
const BANDS = 16;

/** The rowids of a word, in order. See impacts.ts. */
export interface Postings {
  word: Word;
  rowids: Float64Array;
}

const keyAt = (rowid: number): number => Math.floor(rowid / LEVELS);

export function readPostings(index: Store, { words }: Query, chunks: number): Postings[] {
  let left = Math.max(LEAST_READ, chunks * READ_SHARE);
  const postings: Postings[] = [];
  // The required words come first, and then the rare ones.
  for (const word of words) {
    if (word.isStop || (word.frequency > left && postings.length > 0)) continue;
    if (word.frequency === 0 && !word.isPrefix && !word.isRequired) continue;
    left -= word.frequency;
    // A term has no quote in it.
    const match = word.isPrefix ? `"${word.terms[0]}"*` : word.terms.map((term) => `"${term}"`).join(' OR ');
    const rowids = index.value<string>('select json_group_array(rowid) from terms where terms match ?', match);
    postings.push({ word, rowids: new Float64Array(JSON.parse(rowids as string)) });
  }
  return postings;
}

/** Walks all lists side by side. */
function scoreAll(postings: Postings[], needsPhrases: boolean): { keys: Float64Array; scores: Float64Array } {
  const required = needsPhrases ? postings.filter(({ word }) => word.isRequired).length : 0;
  const most = postings.reduce((total, { rowids }) => total + rowids.length, 0);
  const [keys, scores] = [new Float64Array(most), new Float64Array(most)];
  // For each list, the place that it is at and the rowid there.
  const cursors = new Int32Array(postings.length);
  const heads = Float64Array.from(postings, ({ rowids }) => rowids[0] ?? Infinity);
  let count = 0;
  for (let next = Math.min(...heads); next < Infinity; ) {
    const key = keyAt(next);
    const first = key * LEVELS;
    let score = 0;
    let missing = required;
    next = Infinity;
    for (let list = 0; list < heads.length; list++) {
      if (heads[list] < first + LEVELS) {
        const { word, rowids } = postings[list];
        let at = cursors[list];
        while (at < rowids.length && rowids[at] < first + LEVELS) at++;
        score += word.weight * impactAt(rowids[at - 1] - first);
        if (word.isRequired) missing--;
        cursors[list] = at;
        heads[list] = at < rowids.length ? rowids[at] : Infinity;
      }
      if (heads[list] < next) next = heads[list];
    }
    if (missing > 0) continue;
    keys[count] = key;
    scores[count++] = score;
  }
  return { keys, scores: scores.subarray(0, count) };
}

/** The keys of the chunks that match, best first. Few are asked for as a rule, so they are sorted a band at a time. */
export function* bestFirst(postings: Postings[], needsPhrases: boolean): Generator<number> {
  const { keys, scores } = scoreAll(postings, needsPhrases);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  for (let band = BANDS; band > 0; band--) {
    const [low, high] = [(best * (band - 1)) / BANDS, (best * band) / BANDS];
    for (const at of placesWithin(scores, low, high).sort((a, b) => scores[b] - scores[a])) yield keys[at];
  }
}

function placesWithin(scores: Float64Array, low: number, high: number): number[] {
  const places: number[] = [];
  for (let at = 0; at < scores.length; at++) if (scores[at] > low && scores[at] <= high) places.push(at);
  return places;
}

/** BM25 of a whole document, in which a word occurs as often as there are chunks that have it. */
export function documentScore(postings: Postings[], { number, chunks }: DocumentRow, usualChunks: number): number {
  let score = 0;
  for (const { word, rowids } of postings) {
    const count = seek(rowids, keyOf(number + 1, 0) * LEVELS) - seek(rowids, keyOf(number, 0) * LEVELS);
    score += word.weight * saturated(count, chunks / usualChunks);
  }
  return score;
}
