import { codeAt } from '../../corpus/parsing/text.ts';

const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
/** A passage ends with its line, or past this many characters at the next word with a certain hash. */
const PASSAGE_LETTERS = 40;

export function hashString(text: string, seed: number = FNV_OFFSET): number {
  let hash = seed;
  for (let at = 0, end = text.length; at < end; at++) hash = Math.imul(hash ^ codeAt(text, at), FNV_PRIME);
  return hash;
}

/** A line or a part of one. The same text is cut into the same passages, wherever it stands. */
export interface Passage {
  /** Of every word. */
  exact: number;
  /** Without the words that hold a digit or a slash: dates, counters, request ids, paths. */
  gist: number;
  /** The length of the words in `gist`. */
  letters: number;
  /** The length of the others, but for those that look like a year, a date or an id. */
  figures: number;
  isFurniture: boolean;
}

/** Hashes of a page's visible text, by which the crawl tells what is new in it without extracting it. */
export class TextFingerprint {
  readonly passages: Passage[] = [];
  /** Equal for pages whose text differs only in its numbers. */
  gist = FNV_OFFSET;
  #open: Passage | null = null;

  add(text: string, start: number, end: number, isFurniture: boolean): void {
    let word = 0;
    let length = 0;
    let digits = 0;
    for (let at = start; at <= end; at++) {
      const code = at < end ? codeAt(text, at) : 0x20;
      // Chinese has no spaces. Each character is a word, or one digit would void a whole paragraph.
      const isOwnWord = code >= 0x2e80;
      if (code > 0x20 && !isOwnWord) {
        word = Math.imul(word ^ code, FNV_PRIME);
        length++;
        if (code >= 0x2f && code <= 0x39) digits++;
        continue;
      }
      if (length > 0) this.#addWord(word, length + 1, digits, isFurniture);
      if (isOwnWord) this.#addWord(Math.imul(code, FNV_OFFSET), 1, 0, isFurniture);
      word = length = digits = 0;
    }
  }

  endLine(): void {
    this.#open = null;
  }

  #addWord(word: number, length: number, digits: number, isFurniture: boolean): void {
    if (this.#open?.isFurniture !== isFurniture) {
      this.#open = { exact: FNV_OFFSET, gist: FNV_OFFSET, letters: 0, figures: 0, isFurniture };
      this.passages.push(this.#open);
    }
    const passage = this.#open;
    passage.exact = Math.imul(passage.exact ^ word, FNV_PRIME);
    if (digits > 0) {
      if (digits !== 4 && length <= 8) passage.figures += length;
      return;
    }
    passage.gist = Math.imul(passage.gist ^ word, FNV_PRIME);
    this.gist = Math.imul(this.gist ^ word, FNV_PRIME);
    passage.letters += length;
    if (passage.letters >= PASSAGE_LETTERS && (word & 0x3000) === 0) this.endLine();
  }
}
