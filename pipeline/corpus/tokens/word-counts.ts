// Chunking counts the same words several times over. So a text is cut where no token can cross, and each word's count is kept.
// So is that of each recent line, as a paragraph is counted in its text, by itself, and in its chunk.

import { codeUnitsOf } from './code-units.ts';

const SPACE = 0x20;
const NEWLINE = 0x0a;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const WHITE_SPACE = /\p{White_Space}/u;

/** A longer word, such as a line of Chinese, seldom comes again. */
const LONGEST_WORD = 48;
const SLOT_BITS = 18;
/** When the words or their characters reach these, all are forgotten. */
const MOST = { words: 2 ** (SLOT_BITS - 1), characters: 2 ** 21 };
/** A shorter line is counted sooner than it is looked up. Lines are forgotten after texts of so many characters. */
const LINES = { shortest: 64, characters: 2 ** 18 };

const isVisible = (code: number): boolean =>
  code > SPACE && (code < 0x85 || !WHITE_SPACE.test(String.fromCharCode(code)));

/** Whether the patterns of OpenAI's encodings end a piece between two characters, whatever stands around them. */
function isCut(before: number, code: number): boolean {
  // After a small letter: ASCII below the capitals, which is digits, white space and most punctuation.
  if (before >= 0x61 && before <= 0x7a) return code < 0x41 && code !== APOSTROPHE;
  return code === SPACE ? isVisible(before) : before === NEWLINE && code !== SLASH && isVisible(code);
}

/** Gives the same counts as `count`, which must be of one of those encodings. */
export function byWords(count: (text: string) => number): (text: string) => number {
  /** A slot is two numbers: where its word starts in `characters`, and the word's length and count, 16 bits each. */
  const slots = new Int32Array(2 << SLOT_BITS);
  const characters = new Uint16Array(MOST.characters + LONGEST_WORD);
  let [words, used] = [0, 0];

  function learn(slot: number, word: string): number {
    const tokens = count(word);
    slots[slot] = used;
    slots[slot + 1] = (word.length << 16) | tokens;
    for (let at = 0, { length } = word; at < length; at++) characters[used++] = word.charCodeAt(at);
    if (++words >= MOST.words || used >= MOST.characters) {
      slots.fill(0);
      [words, used] = [0, 0];
    }
    return tokens;
  }

  function countWord(text: string, units: Uint16Array, start: number, length: number, hash: number): number {
    // A look-up gives up after a few slots, so that words with one hash cannot make it slow.
    for (let probe = 0; length <= LONGEST_WORD && probe < 8; probe++) {
      const slot = (((Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS)) + probe) << 1) & (slots.length - 1);
      const entry = slots[slot + 1];
      if (entry === 0) return learn(slot, text.slice(start, start + length));
      if (entry >> 16 !== length) continue;
      let equal = 0;
      for (const from = slots[slot]; equal < length && characters[from + equal] === units[start + equal]; ) equal++;
      if (equal === length) return entry & 0xffff;
    }
    return count(text.slice(start, start + length));
  }

  /** From one cut to another. */
  function countStretch(text: string, units: Uint16Array, from: number, to: number): number {
    let total = 0;
    let start = from;
    let hash = 0;
    let before = SPACE;
    for (let at = from; at < to; at++) {
      const code = units[at];
      if (isCut(before, code)) {
        total += countWord(text, units, start, at - start, hash);
        start = at;
        hash = 0;
      }
      hash = (Math.imul(hash, 31) + code) | 0;
      before = code;
    }
    return from === to ? 0 : total + countWord(text, units, start, to - start, hash);
  }

  /** By a hash of their length and a few characters. */
  const lines = new Map<number, { line: string; tokens: number }>();
  let held = 0;

  function countLine(text: string, units: Uint16Array, from: number, to: number): number {
    const key =
      (((to - from) << 16) ^ (units[from] << 10) ^ (units[(from + to) >> 1] << 5) ^ units[to - 1]) & 0x3fffffff;
    const line = text.slice(from, to);
    const known = lines.get(key);
    if (known?.line === line) return known.tokens;
    const tokens = countStretch(text, units, from, to);
    lines.set(key, { line, tokens });
    return tokens;
  }

  return (text) => {
    const { length } = text;
    const units = codeUnitsOf(text);
    // A line holds on to its whole text.
    if (held > LINES.characters) {
      lines.clear();
      held = 0;
    }
    held += length;
    let total = 0;
    let done = 0;
    for (let start = 0, end = 0; start + LINES.shortest < length; start = end + 1) {
      end = text.indexOf('\n', start);
      if (end < 0) end = length;
      if (start > 0 && !isCut(NEWLINE, units[start])) continue;
      // Its last word may share a token with the line breaks after it.
      let last = end - 1;
      while (last >= start + LINES.shortest && !isCut(units[last - 1], units[last])) last--;
      if (last < start + LINES.shortest) continue;
      total += countStretch(text, units, done, start) + countLine(text, units, start, last);
      done = last;
    }
    return total + countStretch(text, units, done, length);
  };
}
