import { codeUnitsOf } from '../../corpus/tokens/code-units.ts';

/** The words of a text, from one pass over it. Tokens of punctuation alone are not words. */
export interface Words {
  count: number;
  /** For each word, a hash of its letters and digits, with ASCII letters in lower case. */
  hashes: Int32Array;
  /** `ends[n]` is the number of letters and digits in the first `n` words. */
  ends: Int32Array;
  /** How many have a letter. */
  alphabetic: number;
  /** How many are in a script without spaces. */
  unspaced: number;
}

const UNCLASSIFIED = 0;
const SPACE = 1;
const OTHER = 2;
const DIGIT = 3;
const LETTER = 4;
// Scripts without spaces are cut into pieces of a typical word's length (`WORD_LENGTH`, by character class). A
// dictionary would be slow, and the one in Intl.Segmenter changes between Node versions.
const IDEOGRAPH = 5;
const SOUTHEAST_ASIAN = 6;
const WORD_LENGTH = [0, 0, 0, 0, 0, 2, 4];

const classes = new Uint8Array(0x110000);

function classify(code: number): number {
  const character = String.fromCodePoint(code);
  if (/[\s\u3001\u3002\uFF0C\u0F0B\u1361]/.test(character)) return SPACE;
  if (/\p{N}/u.test(character)) return DIGIT;
  if (!/[\p{L}\p{M}]/u.test(character) || /\p{Variation_Selector}/u.test(character)) return OTHER;
  if (/[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]/u.test(character) && code > 0x2e00) return IDEOGRAPH;
  return /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u.test(character) ? SOUTHEAST_ASIAN : LETTER;
}

/** Arrays of their own for each text would cost the collector more than the scan does. A full pool is left to its users. */
const POOL_LENGTH = 2 ** 16;
let pool = new Int32Array(0);
const usual = [new Int32Array(POOL_LENGTH), new Int32Array(POOL_LENGTH)];

export function scanWords(text: string): Words {
  // No word is shorter than one character.
  const room = text.length + 1;
  const [hashes, ends] = room <= POOL_LENGTH ? usual : [new Int32Array(room), new Int32Array(room)];
  const words = scan(codeUnitsOf(text), text.length, hashes, ends);
  const kept = (values: Int32Array, length: number): Int32Array => {
    if (pool.length < length) pool = new Int32Array(Math.max(length, POOL_LENGTH));
    const own = pool.subarray(0, length);
    own.set(values.subarray(0, length));
    pool = pool.subarray(length);
    return own;
  };
  words.hashes = kept(hashes, words.count);
  words.ends = kept(ends, words.count + 1);
  return words;
}

/** It sees no string, since V8 would compile it anew for each kind of string. */
function scan(units: Uint16Array, end: number, hashes: Int32Array, ends: Int32Array): Words {
  let count = 0;
  let alphabetic = 0;
  let unspaced = 0;
  let hash = 0;
  let length = 0;
  let hasLetter = 0;
  /** The length at which the current word is cut, or 0 in a script that has spaces. */
  let limit = 0;
  for (let at = 0; at <= end; at++) {
    // Most words are small letters and then a space.
    let code = at < end ? units[at] : 32;
    if (limit === 0) {
      const start = at;
      for (; (code - 0x61) >>> 0 < 26; code = ++at < end ? units[at] : 32)
        hash = (Math.imul(hash ^ code, 0x01000193) + 1) | 0;
      length += at - start;
      hasLetter |= (start - at) >>> 31;
    }
    if (code >> 10 === 0x36 && at + 1 < end && units[at + 1] >> 10 === 0x37)
      code = 0x10000 + ((code & 0x3ff) << 10) + (units[++at] & 0x3ff);
    let kind = classes[code];
    if (kind === UNCLASSIFIED) kind = classes[code] = classify(code);
    if (kind === OTHER) continue;
    if (length > 0 && (kind === SPACE || WORD_LENGTH[kind] !== limit || length === limit)) {
      hashes[count] = hash;
      ends[count + 1] = ends[count] + length;
      count++;
      alphabetic += hasLetter;
      if (limit > 0) unspaced++;
      hash = length = hasLetter = 0;
    }
    if (kind === SPACE) continue;
    hash = (Math.imul(hash ^ (code < 128 ? code | 32 : code), 0x01000193) + 1) | 0;
    length++;
    if (kind >= LETTER) hasLetter = 1;
    limit = WORD_LENGTH[kind];
  }
  return { count, hashes, ends, alphabetic, unspaced };
}

/** Makes a function that counts how often each word of a short list occurs. */
export function wordCounter(words: string): (words: Words) => number[] {
  const wanted = scanWords(words);
  const list = wanted.hashes.slice(0, wanted.count);
  // With so many of the hashes' low bits, each word of the list has a slot to itself.
  let mask = 255;
  while (new Set(list.map((hash) => hash & mask)).size < new Set(list).size) mask = 2 * mask + 1;
  const [slots, tallies] = [new Int32Array(mask + 1), new Int32Array(mask + 1)];
  // No hash that leads to an empty slot equals what is in it.
  for (let slot = 0; slot <= mask; slot++) slots[slot] = ~slot;
  for (const hash of list) slots[hash & mask] = hash;
  return ({ hashes, count }) => {
    for (const hash of list) tallies[hash & mask] = 0;
    tally(hashes, count, slots, tallies);
    const counts: number[] = [];
    for (const hash of list) counts.push(tallies[hash & mask]);
    return counts;
  };
}

function tally(hashes: Int32Array, count: number, slots: Int32Array, tallies: Int32Array): void {
  const mask = slots.length - 1;
  for (let n = 0; n < count; n++) tallies[hashes[n] & mask] += +(slots[hashes[n] & mask] === hashes[n]);
}
