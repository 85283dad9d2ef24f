// A Document's line of JSON is nearly all `text` and `markdown`. So those two are encoded and decoded no more than is needed.

import { jsonLine } from '../files/lines.ts';
import type { Document } from './document.ts';
import { utf8Of } from './utf8.ts';

// A quote in a string has a backslash before it, so these stand only between the fields.
const BEFORE_TEXT = ',"text":"';
const BEFORE_MARKDOWN = '","markdown":"';
const AFTER_MARKDOWN = '","word_count":';
const MARKS = [BEFORE_TEXT, BEFORE_MARKDOWN, AFTER_MARKDOWN].map((mark) => Buffer.from(mark));
const BEFORE_ENDING = Buffer.from(',"token_count":');

export type OverlaidField = 'requested_url' | 'opt_outs' | 'token_count' | 'scores' | 'source' | 'split';

const BACKSLASH = 0x5c;
const BACKSLASHES = 0x5c5c5c5c;
/** What follows a backslash, and the byte that it stands for. A `u` has none. */
const ESCAPES = new Uint8Array(128);
for (const letter of '"\\/bfnrt') ESCAPES[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);

const viewOf = ({ buffer, byteOffset, length }: Buffer): DataView => new DataView(buffer, byteOffset, length);

/** The letter of a byte's escape, or 0. */
const LETTERS = new Uint8Array(256);
for (const letter of '"\\bfnrt') LETTERS[ESCAPES[letter.charCodeAt(0)]] = letter.charCodeAt(0);

/** Other control characters, U+0085, U+2028 and U+2029 are written as numbers. So is a lone surrogate, which is U+FFFD here. */
function mayNeedNumber(bytes: Buffer, at: number): boolean {
  const byte = bytes[at];
  if (byte === 0xc2) return bytes[at + 1] === 0x85;
  if (byte === 0xe2) return bytes[at + 1] === 0x80 && (bytes[at + 2] | 1) === 0xa9;
  return byte === 0xef ? bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd : byte < 0x20;
}

/** Writes UTF-8 as `jsonLine` does between quotes, and gives its end. Or -1, if it needs one of the rare escapes. */
function writeEscaped(bytes: Buffer, target: Buffer, start: number): number {
  const from = viewOf(bytes);
  const to = viewOf(target);
  let end = start;
  for (let at = 0, { length } = bytes; at < length; at++) {
    // Four bytes at a time, as far as all of them are printable ASCII, and none is a quote or a backslash.
    for (; at + 4 < length; at += 4, end += 4) {
      const four = from.getInt32(at, true);
      const marks = (four - 0x20202020) | ((four ^ 0x22222222) - 0x01010101) | ((four ^ 0x5c5c5c5c) - 0x01010101);
      if ((four | marks) & 0x80808080) break;
      to.setInt32(end, four, true);
    }
    const letter = LETTERS[bytes[at]];
    if (letter !== 0) target[end++] = BACKSLASH;
    else if (mayNeedNumber(bytes, at)) return -1;
    target[end++] = letter || bytes[at];
  }
  return end;
}

const usualRoom = Buffer.allocUnsafeSlow(2 ** 18);

/** The bytes of `jsonLine(document)`. The texts are escaped as bytes, which their hashes need too. */
export function lineOf(document: Document): Buffer {
  const [text, markdown] = [utf8Of(document.text), utf8Of(document.markdown)];
  const others = jsonLine({ ...document, text: '', markdown: '' });
  const cut = others.indexOf(BEFORE_MARKDOWN);
  const most = 3 * others.length + 2 * (text.length + markdown.length);
  const room = most <= usualRoom.length ? usualRoom : Buffer.allocUnsafeSlow(most);
  const middle = writeEscaped(text, room, room.write(others.slice(0, cut)));
  const tail = middle < 0 ? -1 : writeEscaped(markdown, room, middle + MARKS[1].copy(room, middle));
  if (tail < 0) return Buffer.from(jsonLine(document));
  return Buffer.from(room.subarray(0, tail + room.write(others.slice(cut + BEFORE_MARKDOWN.length), tail)));
}

/** The last fields as they were and as they became. Most lines of a corpus end alike, and get the same laid over them. */
let lastEnding = { before: '', fields: {}, after: Buffer.alloc(0) };

/** A line of `lineOf` with other values in some fields, in pieces. The first holds on to the line. */
export function overlaid(line: Buffer, fields: Pick<Partial<Document>, OverlaidField>): Buffer[] {
  if (fields.requested_url) return [Buffer.from(jsonLine({ ...JSON.parse(line.toString()), ...fields }))];
  const tail = fields.opt_outs ? line.lastIndexOf(MARKS[2]) + '",'.length : line.lastIndexOf(BEFORE_ENDING) + 1;
  const before = line.toString('utf8', tail);
  if (before !== lastEnding.before || fields !== lastEnding.fields) {
    const after = Buffer.from(jsonLine(Object.assign(JSON.parse(`{${before}`), fields)).slice(1));
    lastEnding = { before, fields, after };
  }
  return [line.subarray(0, tail), lastEnding.after];
}

/** What stands between the quotes of a JSON string. */
export class EscapedText {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  toString(): string {
    return JSON.parse(`"${this.bytes}"`);
  }

  /** Writes the text as UTF-8, which takes no more room than `bytes`. Gives its end. */
  writeTo(target: Buffer, start: number): number {
    const { bytes } = this;
    const [from, to] = [viewOf(bytes), viewOf(target)];
    let end = start;
    for (let at = 0, { length } = bytes; at < length; at++) {
      // Four bytes at a time, as far as none of them is a backslash.
      for (; at + 4 < length; at += 4, end += 4) {
        const four = from.getInt32(at, true);
        const others = four ^ BACKSLASHES;
        if ((others - 0x01010101) & ~others & 0x80808080) break;
        to.setInt32(end, four, true);
      }
      let byte = bytes[at];
      if (byte === BACKSLASH) {
        byte = ESCAPES[bytes[++at]];
        if (byte === 0) return start + target.write(this.toString(), start);
      }
      target[end++] = byte;
    }
    return end;
  }
}

/** A Document whose texts are decoded each time that they are asked for. */
class LazyDocument {
  readonly escaped: Record<'text' | 'markdown', EscapedText>;

  constructor(text: Buffer, markdown: Buffer) {
    this.escaped = { text: new EscapedText(text), markdown: new EscapedText(markdown) };
  }

  get text(): string {
    return this.escaped.text.toString();
  }

  get markdown(): string {
    return this.escaped.markdown.toString();
  }
}

/** Reads a line of `lineOf`. The result holds on to the line, and a spread of it lacks the texts. */
export function documentIn(line: Buffer): Document & LazyDocument {
  const head = line.indexOf(MARKS[0]);
  const middle = line.indexOf(MARKS[1], head);
  const tail = line.lastIndexOf(MARKS[2]);
  const document = new LazyDocument(
    line.subarray(head + BEFORE_TEXT.length, middle),
    line.subarray(middle + BEFORE_MARKDOWN.length, tail),
  );
  return Object.assign(document, JSON.parse(line.toString('utf8', 0, head) + line.toString('utf8', tail + 1)));
}

/** The line of some fields of a Document that was read from its whole line. */
export function lineWith(document: Document & LazyDocument, names: (keyof Document)[]): Buffer {
  const pieces: Buffer[] = [];
  let json = '{';
  for (const [at, name] of names.entries()) {
    json += `${at > 0 ? ',' : ''}"${name}":`;
    if (name === 'text' || name === 'markdown') {
      pieces.push(Buffer.from(`${json}"`), document.escaped[name].bytes);
      json = '"';
    } else json += jsonLine(document[name]);
  }
  return Buffer.concat([...pieces, Buffer.from(`${json}}`)]);
}
