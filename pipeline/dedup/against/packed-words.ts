// Most words of a text have been in it before. So a hash is stored whole only the first time, and then as its number
// among the text's different words. The low bits of the first byte tell which: no mark of `markFacts` is above 4.

import { MARK_BITS } from '../tokens.ts';

/** The low bits of a number in one byte are the first two. Those of a number in two bytes are the last. */
const TAGS = { first: 5, second: 6, long: 7 };
/** How many numbers one tag has in one byte, and in two. */
const NUMBERS = { short: 2 ** 5, long: 2 ** 13 };
const SLOT_BITS = 14;

const MOST_BYTES_A_WORD = 4;

const numbered = new Int32Array(NUMBERS.long);
/** By its hash, a word's number. It may be that of another word, or from another text. */
const numbers = new Uint16Array(2 ** SLOT_BITS);

export function packWords(words: Int32Array): Uint8Array {
  const bytes = Buffer.allocUnsafe(words.length * MOST_BYTES_A_WORD);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [end, count] = [0, 0];
  for (let at = 0; at < words.length; at++) {
    const word = words[at];
    const slot = Math.imul(word, 0x9e3779b1) >>> (32 - SLOT_BITS);
    const number = numbers[slot];
    if (number >= count || numbered[number] !== word) {
      view.setInt32(end, word, true);
      end += 4;
      if (count === NUMBERS.long) continue;
      numbers[slot] = count;
      numbered[count++] = word;
    } else if (number < 2 * NUMBERS.short) {
      bytes[end++] = (number << 3) | (number < NUMBERS.short ? TAGS.first : TAGS.second);
    } else {
      view.setUint16(end, (number << 3) | TAGS.long, true);
      end += 2;
    }
  }
  return bytes.subarray(0, end);
}

/** The first `length` words. It throws a `RangeError` if the bytes end before them. */
export function unpackWords(bytes: Uint8Array, length: number): Int32Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const words = new Int32Array(length);
  for (let at = 0, from = 0, count = 0; at < length; at++) {
    const byte = view.getUint8(from);
    const tag = byte & MARK_BITS;
    if (tag < TAGS.first) {
      words[at] = view.getInt32(from, true);
      from += 4;
      if (count < NUMBERS.long) numbered[count++] = words[at];
    } else if (tag < TAGS.long) {
      words[at] = numbered[(byte >> 3) + (tag - TAGS.first) * NUMBERS.short];
      from += 1;
    } else {
      words[at] = numbered[view.getUint16(from, true) >> 3];
      from += 2;
    }
  }
  return words;
}
