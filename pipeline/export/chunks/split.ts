import type { CountTokens } from '../../corpus/tokens/load.ts';
import { type Block, blocksOf, insideItem, insideListing, insideQuote, plainOf } from './blocks.ts';
import {
  around,
  CUTS,
  escapeStart,
  type Frame,
  itemFrame,
  markdownOf,
  type Piece,
  paragraphFrame,
  quoteFrame,
  rowFrame,
} from './pieces.ts';
import { type Gap, middleGap, sentenceGaps, spansOf } from './prose.ts';

/** A piece with the headings that lead to it. No cut falls inside. */
export interface Atom {
  pieces: Piece[];
  tokens: number;
}

export interface Limits {
  count: CountTokens;
  /** The tokens of a chunk, and those of them that its own prose may take beside the overlap. */
  most: number;
  prose: number;
}

/** No real text has so many characters in a token. A longer one is split without being counted. */
const MOST_CHARACTERS_A_TOKEN = 128;
/** Headings and frames must leave so many tokens for the text, and such a share of the chunk. */
const ROOM = { tokens: 6, share: 1 / 8 };
const MAX_NESTING = 12;
const MAX_TITLE = 300;

/** Splits Markdown into atoms that each fit a chunk. It splits a block only if that does not fit. */
export class Splitter {
  readonly #atoms: Atom[] = [];
  readonly #limits: Limits;
  readonly #hasSignpost: (start: number, end: number) => boolean;
  /** The headings that wait for something to stand under them. */
  #headings: Piece[] = [];

  /** `hasSignpost` tells whether the anchor changes within some lines. */
  constructor(limits: Limits, hasSignpost: (start: number, end: number) => boolean = () => false) {
    this.#limits = limits;
    this.#hasSignpost = hasSignpost;
  }

  finish(): Atom[] {
    while (this.#headings.length > 0) this.#releaseHeading();
    return this.#atoms;
  }

  /** `outer` says where the lines start, and what stands before and around them. */
  addBlocks(lines: string[], outer: Omit<Piece, 'text'>): void {
    let before: Block | undefined;
    for (const block of blocksOf(lines)) {
      const own = lines.slice(block.start, block.end);
      const piece: Piece = { ...outer, text: own.join('\n'), line: outer.line + block.start };
      if (before) {
        piece.glue = before.end === block.start ? '\n' : '\n\n';
        const isInList = before.kind === 'item' && block.kind === 'item';
        const isIntroduced = before.kind === 'prose' && /[:：]\**$/.test(lines[before.end - 1].slice(-4));
        piece.cut = isIntroduced ? CUTS.label : CUTS.block - 2 * outer.frames.length - Number(isInList);
      }
      before = block;
      this.#addBlock(block, own, piece);
    }
  }

  /** Splits at sentences, and what is still too long at lesser places. Without `isInline`, the text is code. */
  addText(piece: Piece, isInline = true): void {
    if (this.#take(piece, this.#limits.prose)) return;
    const { text } = piece;
    const spans = isInline ? spansOf(text) : [];
    const sentences = isInline ? sentenceGaps(text, spans) : [];
    const gaps = sentences.length > 0 ? sentences : [middleGap(text, spans) ?? []].flat();
    if (gaps.length > 0) {
      for (const part of cutAt(piece, gaps)) this.addText(part, isInline);
    } else if (spans.length === 0) this.#add(piece, this.#tokens([...this.#headings, piece]));
    else {
      const [{ open, close }] = spans;
      const inner = open && this.#inside(piece, around(open, close));
      if (inner) this.addText({ ...inner, text: text.slice(open.length, -close.length) }, !/[`$<]/.test(open));
      else this.addText(piece, false);
    }
  }

  #addBlock(block: Block, lines: string[], piece: Piece): void {
    const { kind } = block;
    if (kind === 'heading') this.#addHeading(piece, block.level, block.inline);
    else if (kind === 'prose') this.#addProse(piece);
    else this.#addStructure(block, lines, piece);
  }

  #addStructure(block: Block, lines: string[], piece: Piece): void {
    const { kind, token } = block;
    const hasSections = block.holdsHeading || this.#hasSignpost(piece.line + 1, piece.line + lines.length);
    const isContainer = kind === 'item' || kind === 'quote';
    const most = isContainer ? this.#limits.prose : this.#limits.most;
    if (!(isContainer && hasSections) && this.#take(piece, most)) return;
    if (kind === 'listing') this.#addListing(piece, token.info, insideListing(lines, token));
    else if (kind === 'table') this.#addTable(piece, lines);
    else if (piece.frames.length >= MAX_NESTING) this.#addProse(piece);
    else if (kind === 'quote') this.addBlocks(insideQuote(lines), this.#inside(piece, quoteFrame()) ?? piece);
    else {
      const item = insideItem(lines);
      const inner = this.#inside(piece, itemFrame(item.marker, item.indent));
      if (inner) this.addBlocks(item.lines, inner);
      else this.#addProse({ ...piece, glue: '\n\n', text: escapeStart(piece.text.replace(/^[ \t]+/gm, '')) });
    }
  }

  #addHeading(piece: Piece, level: number, inline: string): void {
    const title = plainOf(inline.slice(0, 10 * MAX_TITLE))
      .slice(0, MAX_TITLE)
      .toWellFormed();
    const heading = { level, title, unmarked: escapeStart(inline) };
    if (inline === '') return;
    this.#headings.push({ ...piece, heading });
    if (this.#makeRoom({ ...piece, glue: '\n\n' }, 1)) return;
    // It is too long to stand above anything, so it is split as a paragraph. Its first piece still opens the section.
    this.#headings = [];
    const first = this.#atoms.length;
    this.#addProse({ ...piece, glue: '\n\n', text: heading.unmarked });
    const [opening] = this.#atoms[first].pieces;
    opening.heading = { ...heading, unmarked: opening.text };
  }

  #addProse(piece: Piece): void {
    this.addText({ ...piece, frames: [...piece.frames, paragraphFrame()], isProse: true });
  }

  #addListing(piece: Piece, info: string, { fence, code }: ReturnType<typeof insideListing>): void {
    const labelled = this.#inside(piece, around(`${fence}${info}\n`, `\n${fence}`));
    // Where the opening line leaves no room, what it says is not repeated.
    const inner = labelled ?? this.#inside({ ...piece, glue: '\n\n', frames: [] }, around(`${fence}\n`, `\n${fence}`));
    const text = (labelled ? code : `${info}\n${code}`).replace(/^\s*\n/, '').trimEnd();
    const gaps = Array.from(text.matchAll(/\n(?:[^\S\n]*\n){0,1000}/g), ({ 0: all, index }): Gap => {
      const isNested = /\s/.test(text[index + all.length]);
      return {
        start: index,
        end: index + all.length,
        cut: (all === '\n' ? CUTS.line : CUTS.stanza) - Number(isNested),
      };
    });
    for (const part of cutAt({ ...(inner ?? piece), text }, gaps)) this.addText(part, false);
  }

  #addTable(piece: Piece, [header, rule, ...rows]: string[]): void {
    const inner = rows.length > 0 && this.#inside(piece, around(`${header}\n${rule}\n`, ''));
    const columns = cellsOf(rule).length;
    // Where the header alone would fill a chunk, there can be no table. Each row is then a paragraph.
    for (const [at, text] of (inner ? rows : [header, ...rows]).entries()) {
      const row: Piece = { ...(inner || piece), text };
      if (at > 0)
        Object.assign(row, { glue: inner ? '\n' : '\n\n', cut: CUTS.line, line: piece.line + at + (inner ? 2 : 1) });
      if (inner && this.#take(row, this.#limits.most)) continue;
      const cells = cellsOf(text);
      const inRow = inner && this.#inside(row, rowFrame(columns));
      if (!inRow) {
        const prose = escapeStart(cells.filter(Boolean).join(' | '));
        if (prose) this.#addProse({ ...row, frames: piece.frames, glue: '\n\n', text: prose });
        continue;
      }
      for (const [column, cell] of cells.entries())
        this.addText({ ...inRow, text: cell, column, ...(column > 0 && { glue: ' | ', cut: CUTS.sentence }) });
    }
  }

  /** The piece within one more frame, or null if that would leave no room for text. */
  #inside(piece: Piece, frame: Frame): Piece | null {
    const inner = { ...piece, frames: [...piece.frames, frame] };
    return this.#hasRoom([], inner) && this.#makeRoom(inner, 0) ? inner : null;
  }

  /** Lets the earliest of the waiting headings go, all but `kept`, until there is room for text under the others. */
  #makeRoom(place: Piece, kept: number): boolean {
    while (!this.#hasRoom(this.#headings, place)) {
      if (this.#headings.length <= kept) return false;
      this.#releaseHeading();
    }
    return true;
  }

  #hasRoom(headings: Piece[], place: Piece): boolean {
    const { prose } = this.#limits;
    return this.#tokens([...headings, { ...place, text: 'x' }]) <= prose - Math.max(ROOM.tokens, prose * ROOM.share);
  }

  #releaseHeading(): void {
    const pieces = this.#headings.splice(0, 1);
    this.#push({ pieces, tokens: this.#tokens(pieces) });
  }

  #tokens(pieces: Piece[]): number {
    const { count, most } = this.#limits;
    const isHopeless = pieces.some(({ text }) => text.length > most * MOST_CHARACTERS_A_TOKEN);
    return isHopeless ? Number.POSITIVE_INFINITY : count(markdownOf(pieces));
  }

  /** Adds the piece if it fits under the waiting headings. */
  #take(piece: Piece, most: number): boolean {
    const tokens = this.#tokens([...this.#headings, piece]);
    if (tokens <= most) this.#add(piece, tokens);
    return tokens <= most;
  }

  #add(piece: Piece, tokens: number): void {
    this.#push({ pieces: [...this.#headings.splice(0), piece], tokens });
  }

  #push(atom: Atom): void {
    for (const piece of atom.pieces) for (const frame of piece.frames) frame.first ??= piece;
    this.#atoms.push(atom);
  }
}

function* cutAt(piece: Piece, gaps: Gap[]): Generator<Piece> {
  const { text } = piece;
  yield { ...piece, text: text.slice(0, gaps[0]?.start) };
  for (const [at, { start, end, cut }] of gaps.entries())
    yield { ...piece, text: text.slice(end, gaps[at + 1]?.start), glue: text.slice(start, end), cut };
}

function cellsOf(row: string): string[] {
  const cells = row.trim().replace(/^\||(?<!\\)\|$/g, '');
  return cells.split(/(?<!\\)\|/).map((cell) => cell.trim());
}
