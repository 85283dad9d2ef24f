// What verifies a pair of texts: their tokens and facts. Most texts have no neighbour, so these are found on demand.

import { FACT, markFacts } from './facts.ts';
import type { Key } from './key-index.ts';
import { keyOf, MARK_BITS, tokenize } from './tokens.ts';

export interface Wording {
  /** The hash of each token, with the marks of `markFacts`. */
  marked: Int32Array;
  /** Equal for texts with the same facts in the same order. */
  facts: Key;
}

export function wordingOf(text: string, fetchedAt: string | null, tokens = tokenize(text)): Wording {
  markFacts(text, tokens, fetchedAt);
  return { marked: tokens.hashes.slice(0, tokens.count), facts: keyOf(tokens, FACT) };
}

export function withoutMarks(marked: Int32Array): Int32Array {
  const words = marked.slice();
  for (let at = 0; at < words.length; at++) words[at] &= ~MARK_BITS;
  return words;
}

export const isSameKey = (a: Key, b: Key): boolean => a[0] === b[0] && a[1] === b[1];
