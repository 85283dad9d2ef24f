import { type Output, writeAtomic } from './atomic.ts';
import { readChecked } from './checksum.ts';
import { type Outline, outlineOf, PIECES, type Piece, PieceFile, pieceIn, writePiece } from './pieces.ts';

const NO_TEXTS = Buffer.alloc(0);

export type AddRow = (words: ArrayLike<number>, text?: string) => void;

/**
 * Rows of 32-bit words, each with one string. The steps that look at the whole corpus use these in place of objects.
 * A table of one part may be in memory. One of the whole corpus is written by `writeTable`, and read by `open`.
 */
export class Table {
  length = 0;
  /** The caller's columns, and one for where the row's text ends. */
  readonly #stride: number;
  /** A piece has room for 2 ** `#bits` rows. */
  #bits = Math.log2(PIECES.rows);
  #pieces: (Piece | undefined)[] = [];
  #file: PieceFile | undefined;

  constructor(columns: number) {
    this.#stride = columns + 1;
  }

  /** Into memory. */
  static read(path: string): Table {
    return Table.of(readChecked(path));
  }

  static of(read: Buffer): Table {
    const file = read.byteOffset % 4 === 0 ? read : Buffer.from(new Uint8Array(read).buffer);
    const outline = outlineOf(file.length, (offset) => file.readUInt32LE(offset));
    const pieces = outline.offsets.slice(0, -1).map((offset) => pieceIn(file.subarray(offset)));
    return Table.#from(outline, pieces);
  }

  /** It stays on disk, and its pieces are read as they are needed. */
  static open(path: string): Table {
    const file = PieceFile.at(path);
    const table = Table.#from(file.outline, file.pieces);
    table.#file = file;
    return table;
  }

  static #from({ length, stride, pieceRows }: Outline, pieces: (Piece | undefined)[]): Table {
    const table = new Table(stride - 1);
    table.length = length;
    table.#bits = Math.ceil(Math.log2(pieceRows));
    table.#pieces = pieces;
    return table;
  }

  /** Only for a table that was made by its constructor. */
  add(words: ArrayLike<number>, text = ''): void {
    const at = this.#start(this.length);
    if (at === 0) this.#pieces.push({ words: new Uint32Array(this.#stride << this.#bits), texts: NO_TEXTS });
    const piece = this.#pieceOf(this.length++);
    let end = at === 0 ? 0 : piece.words[at - 1];
    if (text !== '') {
      const most = end + text.length * 3;
      if (most > piece.texts.length) piece.texts = Buffer.concat([piece.texts.subarray(0, end)], 2 * most);
      end += piece.texts.write(text, end);
    }
    piece.words.set(words, at);
    piece.words[at + this.#stride - 1] = end;
  }

  get(row: number, column: number): number {
    return this.#pieceOf(row).words[this.#start(row) + column];
  }

  /** A copy of a row's words. */
  words(row: number): Uint32Array {
    return this.#pieceOf(row).words.slice(this.#start(row), this.#start(row) + this.#stride - 1);
  }

  text(row: number): string {
    const { words, texts } = this.#pieceOf(row);
    const at = this.#start(row);
    return texts.toString('utf8', at === 0 ? 0 : words[at - 1], words[at + this.#stride - 1]);
  }

  write(path: string): Promise<void> {
    return writeAtomic(path, (output) => this.writeTo(output), { trailer: true });
  }

  /** An empty table is one empty piece. */
  writeTo(output: Output): void {
    if (this.length === 0) writePiece(output, { words: new Uint32Array(), texts: NO_TEXTS }, 0, this.#stride);
    const pieceRows = 2 ** this.#bits;
    for (let row = 0; row < this.length; row += pieceRows)
      writePiece(output, this.#pieceOf(row), Math.min(pieceRows, this.length - row), this.#stride);
  }

  #pieceOf(row: number): Piece {
    const index = row >>> this.#bits;
    return this.#pieces[index] ?? (this.#file as PieceFile).load(index);
  }

  #start(row: number): number {
    return (row & ((1 << this.#bits) - 1)) * this.#stride;
  }
}

/** Writes the rows that `fill` hands in, and holds only one piece of them. */
export function writeTable<T>(path: string, columns: number, fill: (add: AddRow) => T | Promise<T>): Promise<T> {
  const write = async (output: Output): Promise<T> => {
    let piece = new Table(columns);
    const result = await fill((words, text) => {
      if (piece.length === PIECES.rows) {
        piece.writeTo(output);
        piece = new Table(columns);
      }
      piece.add(words, text);
    });
    piece.writeTo(output);
    return result;
  };
  return writeAtomic(path, write, { trailer: true });
}

/** The numbers below `count` that pass a test. Unlike a typed array's `filter`, it puts no list of them on the heap. */
export function rowsWhere(count: number, test: (row: number) => boolean): Uint32Array {
  const rows = new Uint32Array(count);
  let length = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[length++] = row;
  return rows.subarray(0, length);
}

export function filterRows(rows: Uint32Array, test: (row: number) => boolean): Uint32Array {
  return rowsWhere(rows.length, (at) => test(rows[at])).map((at) => rows[at]);
}
