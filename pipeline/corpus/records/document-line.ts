// A Document's line of JSON is nearly all `text` and `markdown`. So those two are encoded and decoded no more than is needed.

import { jsonLine } from '../files/lines.ts';
import type { Document } from './document.ts';

// A quote in a string has a backslash before it, so these stand only between the fields.
const BEFORE_TEXT = ',"text":"';
const BEFORE_MARKDOWN = '","markdown":"';
const AFTER_MARKDOWN = '","word_count":';
const MARKS = [BEFORE_TEXT, BEFORE_MARKDOWN, AFTER_MARKDOWN].map((mark) => Buffer.from(mark));

const BACKSLASH = 0x5c;
const BACKSLASHES = 0x5c5c5c5c;
/** What follows a backslash, and the byte that it stands for. A `u` has none. */
const ESCAPES = new Uint8Array(128);
for (const letter of '"\\/bfnrt') ESCAPES[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);

/** The bytes of `jsonLine(document)`. */
export function lineOf(document: Document): Buffer {
  if (document.text !== document.markdown) return Buffer.from(jsonLine(document));
  const text = Buffer.from(jsonLine(document.text)).subarray(1, -1);
  const [head, tail] = jsonLine({ ...document, text: '', markdown: '' }).split(BEFORE_MARKDOWN);
  return Buffer.concat([Buffer.from(head), text, MARKS[1], text, Buffer.from(tail)]);
}

/** A line of `lineOf` with other values in some fields but the texts. */
export function overlaid(line: Buffer, fields: Partial<Document>): Buffer {
  const { requested_url, ...later } = fields;
  if (requested_url) return Buffer.from(jsonLine({ ...JSON.parse(line.toString()), ...fields }));
  const tail = line.lastIndexOf(MARKS[2]) + '",'.length;
  const rest = jsonLine(Object.assign(JSON.parse(`{${line.toString('utf8', tail)}`), later));
  return Buffer.concat([line.subarray(0, tail), Buffer.from(rest.slice(1))]);
}

const viewOf = ({ buffer, byteOffset, length }: Buffer): DataView => new DataView(buffer, byteOffset, length);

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
