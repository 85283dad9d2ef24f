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

function doubled(array: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}

export function scanWords(text: string): Words {
  let hashes = new Int32Array((text.length >> 2) + 2);
  let ends = new Int32Array(hashes.length);
  const units = codeUnitsOf(text);
  let count = 0;
  let alphabetic = 0;
  let unspaced = 0;
  let hash = 0;
  let length = 0;
  let hasLetter = 0;
  /** The length at which the current word is cut, or 0 in a script that has spaces. */
  let limit = 0;
  for (let at = 0, end = text.length; at <= end; at++) {
    let code = at < end ? units[at] : 32;
    // Most characters are small letters in the middle of a word.
    if (code >= 0x61 && code <= 0x7a && limit === 0) {
      hash = (Math.imul(hash ^ code, 0x01000193) + 1) | 0;
      length++;
      hasLetter = 1;
      continue;
    }
    if (code >= 0xd800 && code < 0xdc00) code = text.codePointAt(at) as number;
    if (code > 0xffff) at++;
    let kind = classes[code];
    if (kind === UNCLASSIFIED) kind = classes[code] = classify(code);
    if (kind === OTHER) continue;
    if (length > 0 && (kind === SPACE || WORD_LENGTH[kind] !== limit || length === limit)) {
      if (count + 1 === ends.length) {
        hashes = doubled(hashes);
        ends = doubled(ends);
      }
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
export function wordCounter(list: string): (words: Words) => number[] {
  const wanted = scanWords(list);
  const places = new Map(Array.from(wanted.hashes.subarray(0, wanted.count), (hash, place) => [hash, place]));
  // A table of the hashes' low bits rules out most words before the slower `Map` look-up.
  const prefilter = new Uint8Array(1024);
  for (const hash of places.keys()) prefilter[hash & 1023] = 1;
  return ({ hashes, count }) => {
    const counts = new Array<number>(wanted.count).fill(0);
    for (let n = 0; n < count; n++) {
      const place = prefilter[hashes[n] & 1023] ? places.get(hashes[n]) : undefined;
      if (place !== undefined) counts[place]++;
    }
    return counts;
  };
}
