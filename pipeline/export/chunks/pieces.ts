// A document is first split into pieces that each fit a chunk. Any run of them can be written as Markdown that stands alone.

import { codeAt } from '../../corpus/parsing/text.ts';

/** What stands around the parts of something that was split: a fence, a table's header, a list's indentation. */
export interface Frame {
  wrap(body: string, pieces: readonly Piece[]): string;
  /** The piece with which the thing itself begins. */
  first?: Piece;
}

export interface Piece {
  text: string;
  /** Outermost first. */
  frames: readonly Frame[];
  /** What separates it from the piece before. */
  glue: string;
  /** One of `CUTS`: how good a place for a cut there is before it. */
  cut: number;
  /** Where its block starts in the document's Markdown. */
  line: number;
  /** Whether it may be split at sentences and words. */
  isProse?: boolean;
  /** In a row of a table that is split, its cell's position. */
  column?: number;
  /** `unmarked` is its Markdown as a paragraph. */
  heading?: { level: number; title: string; unmarked: string };
}

/**
 * From the worst place for a cut to the best. `doubt` follows a full stop that may be an abbreviation's. Each list or
 * quote around a block makes its place one worse.
 */
export const CUTS = {
  character: 0,
  word: 1,
  clause: 2,
  doubt: 3,
  label: 4,
  sentence: 5,
  line: 6,
  stanza: 7,
  block: 31,
};

/** A piece like another. V8 is many times slower to spread pieces, since they then differ in shape. */
export function withText(like: Omit<Piece, 'text'>, text: string): Piece {
  const { frames, glue, cut, line, isProse, column, heading } = like;
  return { text, frames, glue, cut, line, isProse, column, heading };
}

const begins = (frame: Frame, [first]: readonly Piece[]): boolean => (frame.first ?? first) === first;

/** Keeps a text that used to be in the middle of a line from starting a list, a heading or a quote. */
export function escapeStart(text: string): string {
  return text.replace(/^(?:(\d{1,9})(?=[.)](?:\s|$))|(?=[#>+=|-]|\*\s|~~~|```[^`]*$))/, '$1\\');
}

export function around(open: string, close: string): Frame {
  return { wrap: (body) => open + body + close };
}

export function paragraphFrame(): Frame {
  const frame: Frame = { wrap: (body, pieces) => (begins(frame, pieces) ? body : escapeStart(body)) };
  return frame;
}

export function quoteFrame(): Frame {
  return { wrap: (body) => `> ${body.replace(/\n(?=(.?))/g, (_, next) => (next ? '\n> ' : '\n>'))}` };
}

/** Where a chunk starts in the middle of an item, the rest of the item is no item: indented, it would be code. */
export function itemFrame(marker: string, indent: string): Frame {
  const frame: Frame = {
    wrap: (body, pieces) => (begins(frame, pieces) ? marker + body.replace(/\n(?=.)/g, `\n${indent}`) : `${body}\n`),
  };
  return frame;
}

/** Some cells of a row stay in their columns, between empty ones. `label` is the first cell, if each part repeats it. */
export function rowFrame(columns: number, label = ''): Frame {
  return {
    wrap(body, pieces) {
      const [first, last] = [pieces[0].column ?? 0, pieces[pieces.length - 1].column ?? 0];
      const before = first > 0 && label ? ` ${label} |${' |'.repeat(first - 1)}` : ' |'.repeat(first);
      return `|${before} ${body} |${' |'.repeat(Math.max(0, columns - last - 1))}`;
    },
  };
}

function join(pieces: readonly Piece[], depth: number, unmarked: ReadonlySet<Piece>): string {
  let text = '';
  let isOpenEnded = false;
  for (let start = 0, end = 1; start < pieces.length; start = end++) {
    const piece = pieces[start];
    const frame = piece.frames[depth];
    while (frame && pieces[end]?.frames[depth] === frame) end++;
    const own = end - start === pieces.length ? pieces : pieces.slice(start, end);
    const written = frame
      ? frame.wrap(join(own, depth + 1, unmarked), own)
      : (unmarked.has(piece) && piece.heading?.unmarked) || piece.text;
    // What has lost its marker needs an empty line on each side, or it would run into its neighbour.
    if (start > 0) text += isOpenEnded || unmarked.has(piece) ? '\n\n' : piece.glue;
    isOpenEnded = written.endsWith('\n');
    text += isOpenEnded ? written.slice(0, -1) : written;
  }
  return text;
}

const NO_PIECES: ReadonlySet<Piece> = new Set();

/** The text of a chunk. A heading with nothing under it there becomes a paragraph. */
export function markdownOf(pieces: readonly Piece[]): string {
  if (!pieces.at(-1)?.heading) return join(pieces, 0, NO_PIECES);
  const bare = pieces.slice(pieces.findLastIndex(({ heading }) => !heading) + 1);
  return join(pieces, 0, new Set(bare));
}

/** FNV-1a, mixed. Choices among equal places go by it, so that they follow the text and not its position. */
export function hashOf(text: string, start = 0, end = text.length): number {
  let hash = 0x811c9dc5;
  for (let at = Math.max(start, 0), last = Math.min(end, text.length); at < last; at++)
    hash = Math.imul(hash ^ codeAt(text, at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0;
}
