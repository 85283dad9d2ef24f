// Finds a benchmark's phrases in a document, by the hashes of their letters.
//
// A phrase with one word changed still has one of its halves. Where a document has such a half, the words beside it are
// looked up with each left out in turn, among the phrases with each word left out. So the work does not grow with the
// number of items that share a half.

import { KeyIndex } from '../key-index.ts';
import { Letters, WORD } from './letters.ts';
import { type Phrases, phrasesOf, type Sentence, SHORTEST, type Span } from './phrases.ts';

/** A phrase is looked up by the longest of these numbers of letters that it starts with. */
const ANCHORS = [32, SHORTEST.letters];
/** By this many letters, a new word may be longer than the one that it replaces. */
const LONGEST_WORD = 30;

/** What a document holds of a text. The greater names the item better, and a half alone is no match. */
export const KINDS = { half: 0, run: 1, changed: 2, part: 3, whole: 4 } as const;

export interface Match {
  kind: number;
  /** The number of the benchmark's text. */
  text: number;
}

/** The end of the one word that begins at `start`. "Don't" is one, and so are two Chinese characters. */
function wordEnd({ weights }: Letters, start: number, limit: number): number {
  let end = start;
  while (end < limit && weights[end + 1] - weights[start] <= WORD) end++;
  return end;
}

/** Phrases are numbered in the order of the texts. One that several texts have belongs to the first that has it best. */
export class Matcher {
  readonly #letters = new Letters();
  readonly #numbers: KeyIndex;
  #count = 0;
  /** For each phrase, its text and one of `KINDS`. */
  readonly #texts: Uint32Array;
  readonly #kinds: Uint8Array;
  /** For a phrase that is a first or a second half, the most letters that the rest has. */
  readonly #after: Uint32Array;
  readonly #before: Uint32Array;
  /** The text of each changeable phrase, by its letters with any one word left out, or none. */
  readonly #shortened: KeyIndex;
  /** For each anchor, the number of its first phrase. There lie the least and most letters of its phrases. */
  readonly #anchors: KeyIndex;
  readonly #least: Uint32Array;
  readonly #most: Uint32Array;
  /** A bit for each anchor. It spares most words of a document the look into the far larger index. */
  readonly #sieve: Uint32Array;

  constructor(texts: Sentence[][]) {
    let capacity = 0;
    let shortened = 0;
    for (const text of texts) {
      const { runs, parts, changeable } = phrasesOf(text, this.#letters);
      capacity += runs.length + 1 + parts.length + 2 * changeable.length;
      for (const [start, end] of changeable) shortened += end - start + 1;
    }
    this.#texts = new Uint32Array(capacity);
    this.#kinds = new Uint8Array(capacity);
    this.#after = new Uint32Array(capacity);
    this.#before = new Uint32Array(capacity);
    this.#numbers = new KeyIndex(capacity);
    this.#shortened = new KeyIndex(shortened);
    this.#anchors = new KeyIndex(capacity);
    this.#least = new Uint32Array(capacity).fill(-1);
    this.#most = new Uint32Array(capacity);
    this.#sieve = new Uint32Array(2 ** (32 - Math.clz32(capacity)));
    for (const [number, text] of texts.entries()) this.#addText(number, phrasesOf(text, this.#letters));
  }

  /** The best match in a document, and of equal ones the first. A match begins and ends with a word. */
  search(document: string): Match | undefined {
    const letters = this.#letters.read(document);
    const { words, starts } = letters;
    const sieve = this.#sieve;
    let best: Match = { kind: KINDS.half, text: -1 };
    for (let word = 0; word < words && best.kind < KINDS.whole; word++) {
      const start = starts[word];
      for (const length of ANCHORS) {
        if (start + length > starts[words]) continue;
        const hash = letters.hash(0, start, start + length);
        if ((sieve[(hash >>> 5) & (sieve.length - 1)] & (1 << hash)) === 0) continue;
        const anchor = this.#find(this.#anchors, start, start + length);
        for (let end = word + 1; anchor >= 0 && end <= words && starts[end] - start <= this.#most[anchor]; end++) {
          const phrase = starts[end] - start < this.#least[anchor] ? -1 : this.#find(this.#numbers, start, starts[end]);
          if (phrase < 0) continue;
          if (this.#kinds[phrase] > best.kind) best = { kind: this.#kinds[phrase], text: this.#texts[phrase] };
          const text = best.kind < KINDS.changed ? this.#completeHalf(phrase, word, end) : -1;
          if (text >= 0) best = { kind: KINDS.changed, text };
        }
      }
    }
    return best.kind === KINDS.half ? undefined : best;
  }

  /** The text that the document has with a word changed, if the phrase at these words is a half of it; or -1. */
  #completeHalf(phrase: number, start: number, end: number): number {
    const { words, starts } = this.#letters;
    const [after, before] = [this.#after[phrase], this.#before[phrase]];
    let text = -1;
    for (let last = end + 1; after > 0 && text < 0 && last <= words; last++) {
      if (starts[last] - starts[end] > after + LONGEST_WORD) break;
      text = this.#findShortened([start, last], [end, last]);
    }
    for (let first = start - 1; before > 0 && text < 0 && first >= 0; first--) {
      if (starts[start] - starts[first] > before + LONGEST_WORD) break;
      text = this.#findShortened([first, end], [first, start]);
    }
    return text;
  }

  /** Looks up a span of the document as it is, and without each word from `first` to `limit`. */
  #findShortened([start, end]: Span, [first, limit]: Span): number {
    const letters = this.#letters;
    let text = this.#find(this.#shortened, letters.starts[start], letters.starts[end]);
    for (let gap = first; gap < limit && text < 0; gap++)
      for (let gapEnd = wordEnd(letters, gap, limit); gapEnd > gap && text < 0; gapEnd--)
        text = this.#shortened.get(
          letters.hashWithout(0, start, end, gap, gapEnd),
          letters.hashWithout(1, start, end, gap, gapEnd),
        );
    return text;
  }

  #addText(text: number, { runs, whole, parts, changeable }: Phrases): void {
    for (const span of runs) this.#add(span, KINDS.run, text);
    for (const span of parts) this.#add(span, KINDS.part, text);
    this.#add(whole, KINDS.whole, text);
    for (const span of changeable) this.#addChangeable(span, text);
  }

  #addChangeable([start, end]: Span, text: number): void {
    const letters = this.#letters;
    const { starts, weights } = letters;
    for (let gap = start; gap <= end; gap++) {
      const gapEnd = wordEnd(letters, gap, end);
      const high = letters.hashWithout(0, start, end, gap, gapEnd);
      const low = letters.hashWithout(1, start, end, gap, gapEnd);
      if (this.#shortened.get(high, low) < 0) this.#shortened.set(high, low, text);
    }
    // A word lies between the halves, so that no change touches both.
    let firstEnd = start;
    while (2 * (weights[firstEnd + 1] - weights[start]) <= weights[end] - weights[start] - WORD) firstEnd++;
    const secondStart = wordEnd(letters, firstEnd, end);
    if (starts[firstEnd] - starts[start] >= SHORTEST.letters) {
      const half = this.#add([start, firstEnd], KINDS.half, text);
      this.#after[half] = Math.max(this.#after[half], starts[end] - starts[firstEnd]);
    }
    if (starts[end] - starts[secondStart] >= SHORTEST.letters) {
      const half = this.#add([secondStart, end], KINDS.half, text);
      this.#before[half] = Math.max(this.#before[half], starts[secondStart] - starts[start]);
    }
  }

  /** Gives the phrase's number. */
  #add(span: Span, kind: number, text: number): number {
    const letters = this.#letters;
    const [start, end] = [letters.starts[span[0]], letters.starts[span[1]]];
    let phrase = this.#find(this.#numbers, start, end);
    if (phrase < 0) {
      phrase = this.#count++;
      const anchorEnd = start + (ANCHORS.find((length) => length <= end - start) as number);
      this.#put(this.#numbers, start, end, phrase);
      if (this.#find(this.#anchors, start, anchorEnd) < 0) this.#put(this.#anchors, start, anchorEnd, phrase);
      const anchor = this.#find(this.#anchors, start, anchorEnd);
      const hash = letters.hash(0, start, anchorEnd);
      this.#sieve[(hash >>> 5) & (this.#sieve.length - 1)] |= 1 << hash;
      this.#least[anchor] = Math.min(this.#least[anchor], end - start);
      this.#most[anchor] = Math.max(this.#most[anchor], end - start);
    }
    if (kind > this.#kinds[phrase]) {
      this.#kinds[phrase] = kind;
      this.#texts[phrase] = text;
    }
    return phrase;
  }

  #find(index: KeyIndex, start: number, end: number): number {
    return index.get(this.#letters.hash(0, start, end), this.#letters.hash(1, start, end));
  }

  #put(index: KeyIndex, start: number, end: number, phrase: number): void {
    index.set(this.#letters.hash(0, start, end), this.#letters.hash(1, start, end), phrase);
  }
}
