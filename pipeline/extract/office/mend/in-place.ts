// The binary formats point at their text by offsets, so a character can be changed but none added.

import { offTheLine } from '../../pdf/spelling.ts';
import type { Aside } from '../anydoc.ts';

/** A binary file, made ready for anydoc. */
export interface Mended {
  /** Those that have changed, by their names. */
  streams: Record<string, Buffer>;
  /** The text that should come out. */
  held: string;
  asides?: Map<string, Aside>;
  /** Turns the stand-ins in the HTML into what they stand for. */
  restore(html: string): string;
}

/** Raised or lowered text in as many characters. A point that is off the line is written as a dot above. */
export function shifted(text: string, isRaised: boolean): string {
  if (isRaised && text === 'n') return 'ⁿ';
  return text
    .split(/(?<=\d)\.(?=\d)/)
    .map((part) => offTheLine(part, isRaised))
    .join('˙');
}

export interface Stretch {
  start: number;
  end: number;
  /** Of a character: 1 or 2. */
  bytes: number;
}

/**
 * Changes the text of a stream. Where a character has one byte, one that needs two is written as a letter that the text
 * does not have, and `restore` turns it back once anydoc has read it.
 */
export class InPlace {
  readonly #stream: Buffer;
  readonly #spare: string[];
  readonly #signs: string[] = [];

  constructor(stream: Buffer, texts: readonly Stretch[]) {
    this.#stream = stream;
    const used = new Set(texts.flatMap((text) => [...new Set(this.read(text))]));
    this.#spare = Array.from({ length: 64 }, (_, n) => String.fromCharCode(0xc0 + n)).filter(
      (letter) => !used.has(letter),
    );
  }

  /** `change` keeps the length. */
  change(stretch: Stretch, change: (text: string) => string): void {
    const own = this.read(stretch);
    const standIn = (sign: string, at: number): string => {
      if (!this.#signs.includes(sign)) this.#signs.push(sign);
      return this.#spare[this.#signs.indexOf(sign)] ?? own[at];
    };
    if (stretch.bytes === 2) this.#stream.write(change(own), stretch.start, 'utf16le');
    else this.#stream.write(change(own).replace(/[\u0100-\uFFFF]/g, standIn), stretch.start, 'latin1');
  }

  restore(read: string): string {
    return read.replace(/[\xC0-\xFF]/g, (letter) => this.#signs[this.#spare.indexOf(letter)] ?? letter);
  }

  read({ start, end, bytes }: Stretch): string {
    return this.#stream.toString(bytes === 1 ? 'latin1' : 'utf16le', start, end);
  }
}
