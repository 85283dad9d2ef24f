import { type Output, writeAtomic } from './atomic.ts';
import { readChecked } from './checksum.ts';

const HEADER_WORDS = 2;

/**
 * Rows of 32-bit words, each with one string. The steps that look at the whole corpus hold these
 * in place of objects: a million rows load in one read and give the garbage collector nothing to do.
 */
export class Table {
  length = 0;
  /** The caller's columns, and one for where the row's text ends. */
  readonly #stride: number;
  #words: Uint32Array;
  #texts: Buffer;

  constructor(columns: number, expectedRows = 256) {
    this.#stride = columns + 1;
    this.#words = new Uint32Array(expectedRows * this.#stride);
    this.#texts = Buffer.alloc(0);
  }

  static read(path: string): Table {
    return Table.of(readChecked(path));
  }

  static of(read: Buffer): Table {
    const file = read.byteOffset % 4 === 0 ? read : Buffer.from(new Uint8Array(read).buffer);
    const [length, stride] = new Uint32Array(file.buffer, file.byteOffset, HEADER_WORDS);
    const table = new Table(stride - 1, 0);
    table.length = length;
    table.#words = new Uint32Array(file.buffer, file.byteOffset + HEADER_WORDS * 4, length * stride);
    table.#texts = file.subarray((HEADER_WORDS + length * stride) * 4);
    return table;
  }

  add(words: ArrayLike<number>, text = ''): void {
    const at = this.length * this.#stride;
    if (at + this.#stride > this.#words.length) {
      const grown = new Uint32Array(Math.ceil((this.length + 1) * 1.5) * this.#stride);
      grown.set(this.#words);
      this.#words = grown;
    }
    let end = this.#textStart(this.length);
    if (text !== '') {
      const most = end + text.length * 3;
      if (most > this.#texts.length) this.#texts = Buffer.concat([this.#texts.subarray(0, end)], Math.ceil(most * 1.5));
      end += this.#texts.write(text, end);
    }
    this.#words.set(words, at);
    this.#words[at + this.#stride - 1] = end;
    this.length++;
  }

  get(row: number, column: number): number {
    return this.#words[row * this.#stride + column];
  }

  /** A copy of a row's words. */
  words(row: number): Uint32Array {
    return this.#words.slice(row * this.#stride, (row + 1) * this.#stride - 1);
  }

  text(row: number): string {
    return this.#texts.toString('utf8', this.#textStart(row), this.#textStart(row + 1));
  }

  write(path: string): Promise<void> {
    const fill = (output: Output): void => {
      output.write(new Uint8Array(Uint32Array.of(this.length, this.#stride).buffer));
      output.write(new Uint8Array(this.#words.buffer, this.#words.byteOffset, this.length * this.#stride * 4));
      output.write(this.#texts.subarray(0, this.#textStart(this.length)));
    };
    return writeAtomic(path, fill, { trailer: true });
  }

  #textStart(row: number): number {
    return row === 0 ? 0 : this.#words[row * this.#stride - 1];
  }
}
