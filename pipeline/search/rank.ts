import { groupBy } from '../corpus/group.ts';
import type { Chunk } from '../corpus/records/chunk.ts';
import { impactOf, worthOf } from './impacts.ts';
import type { Query } from './query.ts';
import { matcherOf } from './query.ts';
import { fold } from './words/languages.ts';
import type { Plain } from './words/plain.ts';
import { WORD_WIDTH } from './words/split.ts';
import { eachTerm } from './words/terms.ts';

// The second round of a search: the best candidates are read, and scored by what only their text can tell.

/** What each kind of evidence counts for. docs/adr/0019-search.md has how they were chosen. */
export const WEIGHTS = {
  /** BM25 over the text and its headings. */
  words: 1,
  /** The words that lie within about one sentence. */
  window: 0.5,
  /** Words that follow one another as they do in the query. */
  pairs: 0.2,
  /** Words in the very form that was typed. */
  exact: 0.3,
  /** Words that are missing, as far as their letters are there: in a compound, or with an ending that the stemmer kept. */
  similar: 0.6,
  /** A heading that consists of the query's words. */
  heading: 0.5,
  /** BM25 over the whole document. */
  document: 0.2,
};

export type Evidence = Record<keyof typeof WEIGHTS, number>;

/** A page's second, third and later hits each keep this much less, so that other pages get their turn. */
const CROWDING = [1, 0.9, 0.8, 0.75];

/** What is left of a listing's score. It repeats the titles and first lines of the pages that have the answer. */
export const LISTING_SHARE = 0.6;

const WINDOW = 20 * WORD_WIDTH;
const GRAM = 4;

export interface Match {
  place: number;
  position: number;
  start: number;
  end: number;
}

/** Where the words of a query are in a text. */
export function matchesIn(
  text: string,
  language: string | null,
  query: Query,
): { matches: Match[]; words: number; exact: Set<number> } {
  const placeOf = matcherOf(query);
  const matches: Match[] = [];
  const exact = new Set<number>();
  const words = eachTerm(text, language, (term, position, start) => {
    const place = placeOf(term);
    if (place === undefined) return;
    matches.push({ place, position: position + term.offset, start: start + term.start, end: start + term.end });
    if (term.text === query.words[place].text) exact.add(place);
  });
  return { matches, words, exact };
}

/** The stretch of a text in which the words that match weigh most, and the first match in it. */
export function bestWindow(matches: Match[], { words }: Query, width = WINDOW): { weight: number; first?: Match } {
  const counts = new Int32Array(words.length);
  let best: { weight: number; first?: Match } = { weight: 0 };
  let [weight, from] = [0, 0];
  for (const { place, position } of matches) {
    if (counts[place]++ === 0) weight += words[place].weight;
    for (; matches[from].position < position - width; from++)
      if (--counts[matches[from].place] === 0) weight -= words[matches[from].place].weight;
    if (weight > best.weight + 1e-9) best = { weight, first: matches[from] };
  }
  return best;
}

function pairsIn(matches: Match[], { words, pairs }: Query): number {
  const follows = ({ first, second, distance }: Query['pairs'][number]): boolean => {
    let last = -Infinity;
    for (const { place, position } of matches) {
      if (place === second && position > last && position - last <= distance + WORD_WIDTH) return true;
      if (place === first) last = position;
    }
    return false;
  };
  return pairs
    .filter(follows)
    .reduce((total, { first, second }) => total + (words[first].weight + words[second].weight) / 2, 0);
}

/** The share of a word's n-grams that a text has, if that is most of them. */
function likeness(word: string, text: () => string): number {
  const grams = word.length - GRAM + 1;
  if (grams < 1) return 0;
  let found = 0;
  for (let at = 0; at < grams; at++) if (text().includes(word.slice(at, at + GRAM))) found++;
  return (found / grams) ** 2;
}

/** The best of the headings, by the weight of its words that match and by how little else it says. */
function headingScore({ title, headings, language }: Chunk, query: Query, inHead: Set<number>): number {
  const scores = [title ?? '', ...headings].map((heading, at) => {
    const { matches, words } = matchesIn(heading, language, query);
    const places = new Set(matches.map(({ place }) => place));
    for (const place of places) inHead.add(place);
    const weight = [...places].reduce((total, place) => total + query.words[place].weight, 0);
    const covered = new Set(matches.map(({ position }) => position)).size / Math.max(1, words);
    return weight * Math.min(1, covered) * (at === headings.length ? 1 : 0.5);
  });
  return Math.max(...scores);
}

export function evidenceOf(chunk: Chunk, plain: Plain, query: Query, document: number): Evidence {
  const { matches, words, exact } = matchesIn(plain.text, chunk.language, query);
  const inHead = new Set<number>();
  const heading = headingScore(chunk, query, inHead);
  const counts = new Int32Array(query.words.length);
  for (const { place } of matches) counts[place]++;
  let folded: string | undefined;
  const foldedText = (): string => (folded ??= fold(plain.text.toLowerCase()));

  const window = bestWindow(matches, query).weight;
  const pairs = pairsIn(matches, query);
  const evidence = { words: 0, window, pairs, exact: 0, similar: 0, heading, document };
  for (const [place, { text, weight, isStop }] of query.words.entries()) {
    evidence.words += weight * impactOf(counts[place], words, inHead.has(place));
    if (exact.has(place)) evidence.exact += weight;
    if (counts[place] === 0 && !inHead.has(place) && !isStop)
      evidence.similar += weight * likeness(fold(text), foldedText);
  }
  return evidence;
}

/** Takes the candidates in their order, and changes their scores. */
export function spread(candidates: { chunk: Chunk; score: number }[]): void {
  for (const own of groupBy(candidates, ({ chunk }) => chunk.document_id).values())
    for (const [at, candidate] of own.entries()) candidate.score *= CROWDING[Math.min(at, CROWDING.length - 1)];
}

export function scoreOf(evidence: Evidence, plain: Plain): number {
  const names = Object.keys(WEIGHTS) as (keyof Evidence)[];
  return worthOf(plain) * names.reduce((total, name) => total + WEIGHTS[name] * evidence[name], 0);
}
