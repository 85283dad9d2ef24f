import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { readPlainTag } from './plain-tags.ts';
import { codeAt } from './text.ts';

/** The private members of htmlparser2's Tokenizer that the two methods below use. */
interface Cursor {
  buffer: string;
  index: number;
  sectionStart: number;
  state: number;
  running: boolean;
  cbs: TokenizerCallbacks;
}

const LESS_THAN = 0x3c;
/** Its state after a `<`. */
const BEFORE_TAG_NAME = 2;

class SingleWriteTokenizer extends Tokenizer {}

Object.assign(SingleWriteTokenizer.prototype, {
  /** The library crosses scripts and comments in a loop, and `indexOf` crosses them natively. */
  fastForwardTo(this: Cursor, code: number): boolean {
    const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1);
    this.index = found < 0 ? this.buffer.length - 1 : found;
    return found >= 0;
  },

  /** Goes on through text and plain tags, and leaves anything else to the library. */
  stateText(this: Cursor): void {
    const { buffer, cbs } = this;
    for (let at = this.index; at < buffer.length && this.running; at = this.index + 1) {
      const open = codeAt(buffer, at) === LESS_THAN ? at : buffer.indexOf('<', at);
      if (open < 0) {
        this.index = buffer.length - 1;
        return;
      }
      if (open > this.sectionStart) cbs.ontext(this.sectionStart, open);
      const close = this.running ? readPlainTag(buffer, open, cbs) : -1;
      if (close < 0) {
        this.index = this.sectionStart = open;
        this.state = BEFORE_TAG_NAME;
        return;
      }
      this.index = close;
      this.sectionStart = close + 1;
    }
  },
});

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
    (codeAt(source, start) * 961 +
      codeAt(source, end - 1) * 31 +
      codeAt(source, start + (length >> 1)) * 7 +
      length * 131) &
    4095;
  const known = names[slot];
  let same = known.length === length;
  for (let at = 0; same && at < length; at++) same = codeAt(known, at) === codeAt(source, start + at);
  if (same) return known;
  const name = source.slice(start, end).toLowerCase();
  // In V8 a slice keeps the page that it was cut from in memory. Using it as a property key makes a copy.
  if (length <= MAX_CACHED_LENGTH) names[slot] = Object.keys({ [name]: true })[0];
  return name;
}
