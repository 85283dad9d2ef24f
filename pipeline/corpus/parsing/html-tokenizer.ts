import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';

/** The private members of htmlparser2's Tokenizer that its search for one character uses. */
interface Cursor {
  buffer: string;
  index: number;
}

/** Whatever ends a name has a lower code than this. */
const GREATER_THAN = 0x3e;
const HYPHEN = 0x2d;

class SingleWriteTokenizer extends Tokenizer {}

// Most of a page is text and attribute values, which the library crosses in a loop and `indexOf` crosses natively.
Object.assign(SingleWriteTokenizer.prototype, {
  fastForwardTo(this: Cursor, code: number): boolean {
    const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1);
    this.index = found < 0 ? this.buffer.length - 1 : found;
    return found >= 0;
  },
});

// The library goes through its whole state machine for each letter of a name. This crosses the letters first.
for (const name of ['stateInTagName', 'stateInClosingTagName', 'stateInAttributeName']) {
  const step: (this: Cursor, code: number) => void = Reflect.get(Tokenizer.prototype, name);
  Reflect.set(SingleWriteTokenizer.prototype, name, function (this: Cursor, first: number): void {
    const { buffer } = this;
    let { index } = this;
    let code = first;
    while ((code > GREATER_THAN || code === HYPHEN) && index + 1 < buffer.length) code = buffer.charCodeAt(++index);
    this.index = index;
    step.call(this, code);
  });
}

/** A tokenizer that takes one `write` after each `reset`, and leaves entities as they are. */
export function createTokenizer(callbacks: TokenizerCallbacks, { recognizeSelfClosing = false } = {}): Tokenizer {
  return new SingleWriteTokenizer({ decodeEntities: false, recognizeSelfClosing }, callbacks);
}

const MAX_CACHED_LENGTH = 32;
const names: string[] = new Array(4096).fill('');

/** A tag's or attribute's name in lower case. Pages use few, and a string seen before is far cheaper as a key. */
export function nameAt(source: string, start: number, end: number): string {
  const length = end - start;
  const slot =
    (source.charCodeAt(start) * 961 +
      source.charCodeAt(end - 1) * 31 +
      source.charCodeAt(start + (length >> 1)) * 7 +
      length * 131) &
    4095;
  const known = names[slot];
  let same = known.length === length;
  for (let at = 0; same && at < length; at++) same = known.charCodeAt(at) === source.charCodeAt(start + at);
  if (same) return known;
  const name = source.slice(start, end).toLowerCase();
  // In V8 a slice keeps the page that it was cut from in memory. Using it as a property key makes a copy.
  if (length <= MAX_CACHED_LENGTH) names[slot] = Object.keys({ [name]: true })[0];
  return name;
}
