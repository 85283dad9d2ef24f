import { codeAt } from '../../../corpus/parsing/text.ts';
import type { Block } from '../block.ts';
import type { Element } from '../tree.ts';
import { isHidden } from '../tree.ts';

/** Lists of hashed tokens in one array: list n runs from `hashes[starts[n]]` to just before `hashes[starts[n + 1]]`. */
export interface TokenLists {
  hashes: Int32Array;
  starts: Int32Array;
}

/** Seeds keep the tag `nav`, the class `nav` and the word "nav" apart. */
const TAG = 1;
const NAME = 2;
const WORD = 3;
const PAIR = 4;
const SYMBOL = 5;
const MAX_NAME_LENGTH = 120;
const MAX_WORDS = 16;

/** One step of FNV-1a. */
export function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x01000193);
}

export function hashOf(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0, end = text.length; at < end; at++) hash = mix(hash, codeAt(text, at));
  return hash;
}

/** `postBody post-meta2` gives post, body, post+body, post, meta and post+meta. */
function addNames(names: string | undefined, hashes: HashBuffer): void {
  if (names === undefined) return;
  const end = Math.min(names.length, MAX_NAME_LENGTH);
  let hash = NAME;
  let previous = 0;
  let wasLower = false;
  for (let at = 0; at <= end; at++) {
    const code = at < end ? codeAt(names, at) : 32;
    const isLower = code >= 97 && code <= 122;
    const isUpper = code >= 65 && code <= 90;
    if (hash !== NAME && !isLower && (wasLower || !isUpper)) {
      hashes.push(hash);
      if (previous !== 0) hashes.push(mix(mix(PAIR, previous), hash));
      previous = hash;
      hash = NAME;
    }
    if (isLower || isUpper) hash = mix(hash, code | 32);
    else if (code === 32) previous = 0;
    wasLower = isLower;
  }
}

/** Gathers hashes in one buffer that every page reuses. */
class HashBuffer {
  private buffer = new Int32Array(1 << 15);
  length = 0;

  push(hash: number): void {
    if (this.length === this.buffer.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    this.buffer[this.length++] = hash;
  }

  take(): Int32Array {
    const taken = this.buffer.slice(0, this.length);
    this.length = 0;
    return taken;
  }
}

const sharedBuffer = new HashBuffer();

function collect<T>(items: readonly T[], add: (item: T, hashes: HashBuffer) => void): TokenLists {
  const starts = new Int32Array(items.length + 1);
  for (let at = 0; at < items.length; at++) {
    add(items[at], sharedBuffer);
    starts[at + 1] = sharedBuffer.length;
  }
  return { hashes: sharedBuffer.take(), starts };
}

/** For each element, its tag first, and then the words of the attributes that name it. */
export function markupTokens(elements: readonly Element[]): TokenLists {
  return collect(elements, (element, hashes) => {
    const { attributes } = element;
    hashes.push(hashOf(element.name, TAG));
    addNames(attributes.class, hashes);
    addNames(attributes.id, hashes);
    addNames(attributes.role, hashes);
    addNames(attributes.itemprop, hashes);
    addNames(attributes.other('itemtype'), hashes);
    addNames(attributes.other('data-testid'), hashes);
    if (isHidden(element)) hashes.push(hashOf('[hidden]', TAG));
  });
}

/** For each block, its first words, bigrams of the first four, and the symbols among them. Every digit counts as 0. */
export function wordTokens(blocks: readonly Block[]): TokenLists {
  return collect(blocks, ({ text }, hashes) => {
    const end = Math.min(text.length, 160);
    let hash = WORD;
    let previous = 0;
    for (let at = 0, words = 0; at <= end && words < MAX_WORDS; at++) {
      const code = at < end ? codeAt(text, at) : 32;
      const lower = code | 32;
      if ((lower >= 97 && lower <= 122) || (code >= 0xc0 && code < 0x2000)) hash = mix(hash, lower);
      else if (code >= 48 && code <= 57) hash = mix(hash, 48);
      else {
        if (hash !== WORD) {
          hashes.push(hash);
          if (words++ < 4) hashes.push(mix(mix(PAIR, previous), hash));
          previous = hash;
          hash = WORD;
        }
        if (code !== 32) {
          hashes.push(mix(SYMBOL, code));
          if (code >= 0x3000) words++;
        }
      }
    }
  });
}
