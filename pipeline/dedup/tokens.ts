const SEPARATOR = 1;
const LETTER = 2;
/** In scripts written without spaces, each character stands for a word. */
const WORD = 3;

const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

/** A cache by UTF-16 code unit: its class in the high 16 bits, and its lower-case form in the low 16. */
const CHARACTERS = new Uint32Array(0x10000);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  let kind = SEPARATOR;
  // A surrogate pair (a rare ideograph or an emoji) counts as a word, and its low surrogate ends that word.
  if (code >= 0xd800 && code < 0xe000) kind = code < 0xdc00 ? LETTER : WORD;
  else if (/[\p{L}\p{N}\p{M}_]/u.test(character)) kind = UNSPACED.test(character) ? WORD : LETTER;
  CHARACTERS[code] = (kind << 16) | character.toLowerCase().charCodeAt(0);
  return CHARACTERS[code];
}

/** MurmurHash3's finaliser: every bit of the input reaches every bit of the result. */
export function mix(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

let scratch = new Int32Array(1 << 14);

/** The hash of each word or number, ignoring case and punctuation. The next call overwrites the returned array. */
export function hashTokens(text: string): Int32Array {
  if (scratch.length < text.length) scratch = new Int32Array(text.length);
  const tokens = scratch;
  let count = 0;
  let hash = FNV_OFFSET;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const entry = CHARACTERS[code] || classify(code);
    const kind = entry >>> 16;
    if (kind === LETTER) {
      hash = Math.imul(hash ^ (entry & 0xffff), FNV_PRIME);
      continue;
    }
    const endsPair = code >= 0xdc00 && code < 0xe000;
    if (hash !== FNV_OFFSET && !endsPair) {
      tokens[count++] = mix(hash);
      hash = FNV_OFFSET;
    }
    if (kind === WORD) {
      tokens[count++] = mix(Math.imul(hash ^ code, FNV_PRIME));
      hash = FNV_OFFSET;
    }
  }
  if (hash !== FNV_OFFSET) tokens[count++] = mix(hash);
  return tokens.subarray(0, count);
}
