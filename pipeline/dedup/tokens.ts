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
const SPACE = 0x20;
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

// `tokenize` reads the small letters of ASCII without a look at the cache.
for (let code = 0x61; code <= 0x7a; code++) classify(code);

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
  /** Bits of `IS`. Until `addKinds`, only those for capitals. */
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

/** By a word's two hashes, a number that is slow to work out. It remembers the words that were last seen. */
class WordCache {
  readonly #slots: Int32Array;
  readonly #shift: number;
  readonly #find: (word: string, first: number) => number;

  /** `find` is given the word as it is compared, and the class of its first character. */
  constructor(bits: number, find: (word: string, first: number) => number) {
    this.#slots = new Int32Array(3 << bits);
    this.#shift = 32 - bits;
    this.#find = find;
  }

  get(name: number, check: number, text: string, start: number, end: number): number {
    const slots = this.#slots;
    const slot = 3 * (check >>> this.#shift);
    if (slots[slot] !== name || slots[slot + 1] !== check) {
      let word = '';
      for (let at = start; at < end; at++) word += String.fromCharCode(CHARACTERS[codeAt(text, at)] & 0xffff);
      slots[slot] = name;
      slots[slot + 1] = check;
      slots[slot + 2] = this.#find(word, classAt(text, start));
    }
    return slots[slot + 2];
  }
}

const prefixedHashes = new WordCache(14, hashOfWord);
const wordKinds = new WordCache(18, (word, first) =>
  first < SIGN ? kindOfWord(word) : IS.sign | (PUNCTUATING.test(word) ? IS.punctuating : IS.fact),
);

/** A prefix has two letters or more, and its stem three. */
const SHORTEST_PREFIXED = 5;
/** Whether a word may have a negating prefix, by the low bits of its first two letters. */
const mayBePrefixed = new Uint8Array(2 ** 10);
const startOf = (first: number, second: number): number => ((first & 31) << 5) | (second & 31);
for (const prefix of NEGATING_PREFIXES) mayBePrefixed[startOf(prefix.charCodeAt(0), prefix.charCodeAt(1))] = 1;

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

export function tokenize(text: string): Tokens {
  const tokens = text.length <= USUAL_ROOM ? usual : new Tokens(text.length);
  const { hashes, checks, kinds, starts, ends } = tokens;
  const units = codeUnitsOf(text);
  // Locals are quicker to read than a module's constants.
  const characters = CHARACTERS;
  const [namePrime, checkPrime] = PRIMES;
  let count = 0;
  for (let at = 0, { length } = text; at < length; ) {
    const start = at;
    let entry = characters[units[at]] || classify(units[at]);
    const first = entry >>> 16;
    at++;
    if (first === SEPARATOR || (first === MARK && !isSignHere(text, start))) continue;
    const initial = entry & 0xffff;
    let name = Math.imul(FNV_OFFSET ^ initial, namePrime);
    let check = Math.imul(initial, checkPrime);
    let capitals = first === CAPITAL ? IS.capital : 0;
    if (first <= CAPITAL) {
      for (; at < length; at++) {
        let code = units[at];
        if ((code - 0x61) >>> 0 >= 26) {
          if (code === SPACE) break;
          entry = characters[code] || classify(code);
          if (entry >>> 16 === CAPITAL) capitals |= IS.innerCapital;
          else if (entry >>> 16 !== LETTER) break;
          code = entry & 0xffff;
        }
        name = Math.imul(name ^ code, namePrime);
        check = Math.imul((check ^ (check >>> 15)) + code, checkPrime);
      }
    } else if (isHighSurrogate(initial) && at < length) {
      const low = (characters[units[at]] || classify(units[at])) & 0xffff;
      name = Math.imul(name ^ low, namePrime);
      check = Math.imul(check + low, checkPrime);
      at++;
    }
    // `name` is on its way to `hashOfLetters`, so most words need no string.
    const isPlain =
      at - start < SHORTEST_PREFIXED || mayBePrefixed[startOf(initial, characters[units[start + 1]])] === 0;
    hashes[count] = isPlain ? mix(name) & ~MARK_BITS : prefixedHashes.get(name, check, text, start, at);
    checks[count] = check;
    kinds[count] = capitals;
    starts[count] = start;
    ends[count++] = at;
    if (at < length && units[at] === SPACE) at++;
  }
  tokens.count = count;
  return tokens;
}

/** Adds to `kinds` what each word or sign is. Only facts need that. */
export function addKinds(text: string, { hashes, checks, kinds, starts, ends, count }: Tokens): void {
  for (let at = 0; at < count; at++) kinds[at] |= wordKinds.get(hashes[at], checks[at], text, starts[at], ends[at]);
}

/** The hash of each token. The next call overwrites the returned array. */
export function hashTokens(text: string): Int32Array {
  const { hashes, count } = tokenize(text);
  return hashes.subarray(0, count);
}

/** A hash of the tokens whose `MARK_BITS` are `mark`, in their order. Before `markFacts`, 0 takes all. */
export function keyOf({ hashes, checks, count }: Tokens, mark = 0): Key {
  let high = FNV_OFFSET;
  let low = FNV_OFFSET;
  for (let at = 0; at < count; at++) {
    if ((hashes[at] & MARK_BITS) !== mark) continue;
    high = (Math.imul(high ^ (high >>> 15) ^ (hashes[at] & ~MARK_BITS), PRIMES[1]) + low) | 0;
    low = Math.imul(low ^ (low >>> 13) ^ checks[at], 0x85ebca6b);
  }
  return [mix(high) >>> 0, mix(low) >>> 0];
}
