// The files in which formats 1 and 2 kept their ledgers. Only migrations read them. A file is a run of blocks. A block
// has two words for its number of rows and of words in a row, then the rows' words, then their texts. A row's last word
// says where its text ends.

import { type Output, writeAtomic } from './files/atomic.ts';
import { readChecked } from './files/checksum.ts';

const HEADER_BYTES = 8;
const padded = (bytes: number): number => Math.ceil(bytes / 4) * 4;

export const hexOf = (words: Uint32Array): string =>
  Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');

export class Table {
  /** For each row, where its words start and end, and where its text does. */
  readonly #offsets: number[] = [];
  readonly #file: Buffer;

  static of = (file: Buffer): Table => new Table(file);
  static read = (path: string): Table => new Table(readChecked(path));

  constructor(file: Buffer) {
    this.#file = file;
    for (let block = 0; block < file.length; ) {
      const [rows, rowBytes] = [file.readUInt32LE(block), file.readUInt32LE(block + 4) * 4];
      const texts = block + HEADER_BYTES + rows * rowBytes;
      let end = texts;
      for (let words = block + HEADER_BYTES; words < texts; words += rowBytes) {
        const start = end;
        end = texts + file.readUInt32LE(words + rowBytes - 4);
        this.#offsets.push(words, words + rowBytes - 4, start, end);
      }
      block = padded(end);
    }
  }

  get length(): number {
    return this.#offsets.length / 4;
  }

  words(row: number): Uint32Array {
    return new Uint32Array(
      new Uint8Array(this.#file.subarray(this.#offsets[row * 4], this.#offsets[row * 4 + 1])).buffer,
    );
  }

  text(row: number): string {
    return this.#file.toString('utf8', this.#offsets[row * 4 + 2], this.#offsets[row * 4 + 3]);
  }
}

/** Each row is a block of its own. */
export function writeTable(
  path: string,
  columns: number,
  fill: (add: (words: Uint32Array, text: string) => void) => void,
): Promise<void> {
  const write = (output: Output): void =>
    fill((words, text) => {
      const bytes = Buffer.from(text);
      output.write(new Uint8Array(Uint32Array.of(1, columns + 1, ...words, bytes.length).buffer));
      output.write(Buffer.concat([bytes], padded(bytes.length)));
    });
  return writeAtomic(path, write, { trailer: true });
}
