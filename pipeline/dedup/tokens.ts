// Cuts a text into tokens: its words, numbers and signs, without its spacing, punctuation and letter case.

import { codeAt } from '../corpus/parsing/text.ts';
import { codeUnitsOf } from '../corpus/tokens/code-units.ts';
import type { Key } from './key-index.ts';
import { IS, kindOfWord, NEGATING_PREFIXES } from './lexicon.ts';

const SEPARATOR = 1;
const LETTER = 2;
const CAPITAL = 3;
/** In scripts written without spaces, each character stands for a word. */
const WORD = 4;
const SIGN = 5;
/** Punctuation that is a sign in some places, as in `1.5`, `6"` or `a != b`. */
const MARK = 6;

const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
/** A backtick marks code, and U+FFFD a byte that was lost. */
const SIGNS = /(?![`´\ufffd])[\p{S}%‰#&*/\\@§′″()[\]{}\-‐‑–]/u;
const VARIANTS: Record<string, string> = { '‐': '-', '‑': '-', '–': '-', '−': '-', '’': "'", '”': '"', ς: 'σ' };
const PUNCTUATING = /[-*()[\]{}]/;
const QUOTES = `'"’”`;
const FNV_OFFSET = 0x811c9dc5 | 0;
const PRIMES = [0x01000193, 0x2c1b3c6d] as const;

/** A token's hash leaves these bits at 0, for `markFacts`. */
export const MARK_BITS = 7;

/** A cache by UTF-16 code unit: its class in the high 16 bits, and the form that is compared in the low 16. */
const CHARACTERS = new Uint32Array(0x10000);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  const plain = VARIANTS[character] ?? character.toLowerCase();
  let kind = SEPARATOR;
  // A surrogate pair (a rare ideograph or an emoji) is a word.
  if (code >= 0xd800 && code < 0xe000) kind = WORD;
  else if (/[\p{Lu}\p{Lt}]/u.test(character)) kind = CAPITAL;
  else if (/[\p{L}\p{N}\p{M}_]/u.test(character)) kind = UNSPACED.test(character) ? WORD : LETTER;
  else if (SIGNS.test(character)) kind = SIGN;
  else if (/[.,:!'"’”]/.test(character)) kind = MARK;
  CHARACTERS[code] = (kind << 16) | plain.charCodeAt(0);
  return CHARACTERS[code];
}

/** MurmurHash3's finaliser: every bit of the input reaches every bit of the result. */
export function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function hashOfLetters(letters: string): number {
  let hash = FNV_OFFSET;
  for (let at = 0; at < letters.length; at++) hash = Math.imul(hash ^ letters.charCodeAt(at), PRIMES[0]);
  return mix(hash) & ~MARK_BITS;
}

/** What each negating prefix does to a hash. So the hashes of "valid" and "invalid" still show how the two are related. */
export const NEGATING_HASHES: readonly number[] = NEGATING_PREFIXES.map(hashOfLetters);
const PREFIXED = new RegExp(`^(?:${NEGATING_PREFIXES.join('|')})(?=...)`);

export function hashOfWord(word: string): number {
  const prefix = PREFIXED.exec(word)?.[0];
  const stem = prefix && word.slice(prefix.length);
  // Twice the same prefix would cancel out.
  if (!prefix || !stem || stem.startsWith(prefix) || word.length > 40) return hashOfLetters(word);
  return hashOfLetters(prefix) ^ hashOfWord(stem);
}

/** A text's tokens, as columns. The next call of `tokenize` overwrites them. */
export class Tokens {
  count = 0;
  /** 29 bits for each. */
  readonly hashes: Int32Array;
  /** Another hash, by which a key of many tokens has 64 bits. */
  readonly checks: Int32Array;
  /** Bits of `IS`. */
  readonly kinds: Uint16Array;
  /** Where each lies in the text. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;

  constructor(room: number) {
    this.hashes = new Int32Array(room);
    this.checks = new Int32Array(room);
    this.kinds = new Uint16Array(room);
    this.starts = new Int32Array(room);
    this.ends = new Int32Array(room);
  }
}

const USUAL_ROOM = 1 << 16;
const usual = new Tokens(USUAL_ROOM);

/** The words that were last seen. A slot is four numbers: two hashes that name the word, its token's hash and its kind. */
const SEEN_BITS = 18;
const seen = new Int32Array(4 << SEEN_BITS);

const isHighSurrogate = (code: number): boolean => code >= 0xd800 && code < 0xdc00;
const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const classAt = (text: string, at: number): number =>
  at < 0 || at >= text.length ? SEPARATOR : (CHARACTERS[codeAt(text, at)] || classify(codeAt(text, at))) >>> 16;

function isSignHere(text: string, at: number): boolean {
  const mark = text[at];
  if (QUOTES.includes(mark)) return isDigit(codeAt(text, at - 1));
  if (mark === '!') return isDigit(codeAt(text, at - 1)) || /[=(\p{L}]/u.test(text[at + 1] ?? '');
  if (!isDigit(codeAt(text, at + 1))) return false;
  return isDigit(codeAt(text, at - 1)) || (mark === '.' && [SEPARATOR, SIGN].includes(classAt(text, at - 1)));
}

function learn(text: string, start: number, end: number, slot: number): void {
  let word = '';
  for (let at = start; at < end; at++) word += String.fromCharCode(CHARACTERS[codeAt(text, at)] & 0xffff);
  const isSign = classAt(text, start) >= SIGN;
  seen[slot + 2] = hashOfWord(word);
  seen[slot + 3] = !isSign ? kindOfWord(word) : IS.sign | (PUNCTUATING.test(word) ? IS.punctuating : IS.fact);
}

export function tokenize(text: string): Tokens {
  const tokens = text.length <= USUAL_ROOM ? usual : new Tokens(text.length);
  const { hashes, checks, kinds, starts, ends } = tokens;
  const units = codeUnitsOf(text);
  let count = 0;
  for (let at = 0, { length } = text; at < length; ) {
    const start = at;
    let entry = CHARACTERS[units[at]] || classify(units[at]);
    const first = entry >>> 16;
    at++;
    if (first === SEPARATOR || (first === MARK && !isSignHere(text, start))) continue;
    let name = Math.imul(FNV_OFFSET ^ (entry & 0xffff), PRIMES[0]);
    let check = Math.imul(entry & 0xffff, PRIMES[1]);
    if (isHighSurrogate(entry & 0xffff) && at < length) {
      const low = (CHARACTERS[units[at]] || classify(units[at])) & 0xffff;
      [name, check] = [Math.imul(name ^ low, PRIMES[0]), Math.imul(check + low, PRIMES[1])];
      at++;
    }
    let capitals = first === CAPITAL ? IS.capital : 0;
    for (; first <= CAPITAL && at < length; at++) {
      entry = CHARACTERS[units[at]] || classify(units[at]);
      if (entry >>> 16 === CAPITAL) capitals |= IS.innerCapital;
      else if (entry >>> 16 !== LETTER) break;
      name = Math.imul(name ^ (entry & 0xffff), PRIMES[0]);
      check = Math.imul((check ^ (check >>> 15)) + (entry & 0xffff), PRIMES[1]);
    }
    const slot = (check >>> (32 - SEEN_BITS)) << 2;
    if (seen[slot] !== name || seen[slot + 1] !== check) {
      seen[slot] = name;
      seen[slot + 1] = check;
      learn(text, start, at, slot);
    }
    hashes[count] = seen[slot + 2];
    checks[count] = check;
    kinds[count] = seen[slot + 3] | capitals;
    starts[count] = start;
    ends[count++] = at;
  }
  tokens.count = count;
  return tokens;
}

/** The hash of each token. The next call overwrites the returned array. */
export function hashTokens(text: string): Int32Array {
  const { hashes, count } = tokenize(text);
  return hashes.subarray(0, count);
}

/** A hash of the tokens whose `MARK_BITS` are `mark`, in their order. Before `markFacts`, 0 takes all. */
export function keyOf({ hashes, checks, count }: Tokens, mark = 0): Key {
  let [high, low] = [FNV_OFFSET, FNV_OFFSET];
  for (let at = 0; at < count; at++) {
    if ((hashes[at] & MARK_BITS) !== mark) continue;
    high = Math.imul(high ^ (high >>> 15) ^ (hashes[at] & ~MARK_BITS), PRIMES[1]) + low;
    low = Math.imul(low ^ (low >>> 13) ^ checks[at], 0x85ebca6b);
  }
  return [mix(high) >>> 0, mix(low) >>> 0];
}
