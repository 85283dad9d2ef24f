import type { Description } from './describe.ts';
import type { TokenLists } from './tokens.ts';
import { FIRST_ROW, rowOf, type Vocabulary } from './vocabulary.ts';

/** The kinds of page that the lexicon tells apart, because the same markup means different things in them. */
export const KINDS = ['article', 'forum', 'product', 'listing', 'service', 'documentation'] as const;

/**
 * The columns of a token's weights. A markup token uses `WIDE` on an element that contains most of the page's prose and
 * `NARROW` on any other. A word of the text uses `WORDING`. From `KIND` on, there is one column per page kind.
 */
export const NARROW = 0;
export const WIDE = 1;
export const WORDING = 2;
export const KIND = 3;
export const WEIGHTS = KIND + KINDS.length;

/**
 * Logistic regression models over hashed tokens. `weights` has a row of `WEIGHTS` columns per token. Row 0 is for
 * unknown tokens, and row 1 contains the biases.
 */
export interface Lexicon {
  vocabulary: Vocabulary;
  weights: Float32Array;
}

/** The lexicon's predictions, as logits. The forests take them as features. */
export interface Hints {
  /** For each node, the logit that it is content, from its own markup and that of its ancestors. */
  markup: Float32Array;
  /** For each block, the logit that it is content, from its words. */
  wording: Float32Array;
  /** For each of `KINDS`, the logit that the page is of that kind. */
  kinds: Float32Array;
}

/** For each of a page's tokens, its row number in the lexicon's weights. */
export interface Rows {
  markup: Int32Array;
  words: Int32Array;
  /** The rows of the known tokens in `markup` and `words`, without duplicates. */
  distinct: number[];
}

export function rowsOf(page: Description, vocabulary: Vocabulary): Rows {
  const lookUp = ({ hashes }: TokenLists) => {
    const rows = new Int32Array(hashes.length);
    for (let at = 0; at < rows.length; at++) rows[at] = rowOf(vocabulary, hashes[at] >> 1);
    return rows;
  };
  const markup = lookUp(page.markup);
  const words = lookUp(page.words);
  const seen = new Uint8Array(vocabulary.tokens.length + FIRST_ROW);
  const distinct: number[] = [];
  for (const rows of [markup, words]) {
    for (let at = 0; at < rows.length; at++) {
      if (rows[at] !== 0 && !seen[rows[at]]) distinct.push(rows[at]);
      seen[rows[at]] = 1;
    }
  }
  return { markup, words, distinct };
}

/** Keeps a long list of tokens from outweighing a short one. */
export function scaleOf(count: number): number {
  return 1 / Math.sqrt(count + 1);
}

function sum(weights: Float32Array, rows: Int32Array, start: number, end: number, column: number): number {
  let total = 0;
  for (let at = start; at < end; at++) total += weights[rows[at] * WEIGHTS + column];
  return total * scaleOf(end - start);
}

export function hintsOf(page: Description, rows: Rows, weights: Float32Array): Hints {
  const { parent } = page.outline;
  const markup = new Float32Array(parent.length);
  markup[0] = weights[WEIGHTS + NARROW];
  for (let node = 1, { starts } = page.markup; node < parent.length; node++) {
    const column = page.isWide[node] ? WIDE : NARROW;
    markup[node] = markup[parent[node]] + sum(weights, rows.markup, starts[node], starts[node + 1], column);
  }
  const wording = new Float32Array(page.count);
  for (let at = 0, { starts } = page.words; at < page.count; at++) {
    wording[at] = weights[WEIGHTS + WORDING] + sum(weights, rows.words, starts[at], starts[at + 1], WORDING);
  }
  const kinds = weights.slice(WEIGHTS + KIND, 2 * WEIGHTS);
  const scale = scaleOf(rows.distinct.length);
  for (const row of rows.distinct) {
    for (let kind = 0; kind < kinds.length; kind++) kinds[kind] += weights[row * WEIGHTS + KIND + kind] * scale;
  }
  return { markup, wording, kinds };
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
