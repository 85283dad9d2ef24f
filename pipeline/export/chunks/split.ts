import type { RowMarks, Signpost } from '../../corpus/records/signpost.ts';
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
  withText,
} from './pieces.ts';
import { type Gap, middleGap, sentenceGaps, spansOf } from './prose.ts';
import { cellsOf, isCaption, MAX_LABEL, type Row, tableOf, withMergedCells } from './tables.ts';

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
/** A table's title takes at most so many paragraphs. It and a row's label take at most such a share of a chunk. */
const CAPTION = { paragraphs: 3, share: 1 / 4 };

/** Splits Markdown into atoms that each fit a chunk. It splits a block only if that does not fit. */
export class Splitter {
  readonly #atoms: Atom[] = [];
  readonly #limits: Limits;
  /** The lines at which the anchor or the section changes, those with a term, and those with a marked row. */
  readonly #turns = new Set<number>();
  readonly #terms = new Set<number>();
  readonly #rows = new Map<number, RowMarks>();
  /** The headings that wait for something to stand under them. */
  #headings: Piece[] = [];

  constructor(limits: Limits, signposts: readonly Signpost[] = []) {
    this.#limits = limits;
    for (const { line, anchor, slide, closes, role, row } of signposts) {
      if (anchor !== undefined || slide || closes) this.#turns.add(line);
      if (role === 'term') this.#terms.add(line);
      if (row) this.#rows.set(line, row);
    }
  }

  finish(): Atom[] {
    while (this.#headings.length > 0) this.#releaseHeading();
    return this.#atoms;
  }

  /** `outer` says where the lines start, and what stands before and around them. */
  addBlocks(lines: string[], outer: Omit<Piece, 'text'>): void {
    let before: Block | undefined;
    const blocks = blocksOf(lines);
    for (let at = 0; at < blocks.length; at++) {
      const block = blocks[at];
      const own = lines.slice(block.start, block.end);
      const piece = withText(outer, own.join('\n'));
      piece.line += block.start;
      if (before) {
        piece.glue = before.end === block.start ? '\n' : '\n\n';
        const isInList = before.kind === 'item' && block.kind === 'item';
        const isIntroduced = before.kind === 'prose' && /[:：]\**$/.test(lines[before.end - 1].slice(-4));
        piece.cut = isIntroduced ? CUTS.label : CUTS.block - 2 * outer.frames.length - Number(isInList);
      }
      const table = this.#tableAt(blocks, at, lines, outer.line);
      if (table === undefined) this.#addBlock(block, own, piece);
      else {
        const { start, end } = blocks[table];
        const caption = blocks.slice(at, table).map((above) => `${lines.slice(above.start, above.end).join('\n')}\n\n`);
        this.#addTable({ ...piece, line: outer.line + start }, lines.slice(start, end), caption.join(''));
        at = table;
      }
      before = blocks[at];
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

  #turnsWithin(start: number, end: number): boolean {
    for (let line = start; line < end; line++) if (this.#turns.has(line)) return true;
    return false;
  }

  /** The position of the table that the block at `first` is, or whose title starts with it. */
  #tableAt(blocks: Block[], first: number, lines: string[], offset: number): number | undefined {
    let table = first;
    while (table < first + CAPTION.paragraphs && blocks[table]?.token.type === 'paragraph_open') table++;
    if (blocks[table]?.kind !== 'table') return undefined;
    if (table === first) return table;
    const isTitle = blocks.slice(first, table).every(({ kind, start, end }) => {
      const text = lines.slice(start, end).join('\n');
      return kind === 'prose' && (this.#terms.has(offset + start) ? text.length <= 2 * MAX_LABEL : isCaption(text));
    });
    const [start, end] = [blocks[first].start, blocks[table].start];
    if (!isTitle || this.#turnsWithin(offset + start + 1, offset + end + 1)) return undefined;
    return this.#isLabel(lines.slice(start, end).join('\n')) ? table : undefined;
  }

  /** Whether a text is short enough for each part of a table to repeat it. */
  #isLabel(text: string): boolean {
    return this.#limits.count(text) <= this.#limits.prose * CAPTION.share;
  }

  #addBlock(block: Block, lines: string[], piece: Piece): void {
    const { kind } = block;
    if (kind === 'heading') this.#addHeading(piece, block.level, block.inline);
    else if (kind === 'prose') this.#addProse(piece);
    else this.#addStructure(block, lines, piece);
  }

  #addStructure(block: Block, lines: string[], piece: Piece): void {
    const { kind, token } = block;
    const hasSections = block.holdsHeading || this.#turnsWithin(piece.line + 1, piece.line + lines.length);
    const isContainer = kind === 'item' || kind === 'quote';
    const most = isContainer ? this.#limits.prose : this.#limits.most;
    if (!(isContainer && hasSections) && this.#take(piece, most)) return;
    if (kind === 'listing') this.#addListing(piece, token.info, insideListing(lines, token));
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
    const prose = withText(piece, piece.text);
    prose.frames = [...piece.frames, paragraphFrame()];
    prose.isProse = true;
    this.addText(prose);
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

  /** `caption` is the table's title with an empty line after it, or nothing. */
  #addTable(piece: Piece, source: string[], caption: string): void {
    const marksAt = (line: number) => this.#rows.get(piece.line + line);
    const lines = withMergedCells(source, marksAt);
    if (this.#take({ ...piece, text: caption + lines.join('\n') }, this.#limits.most)) return;
    const columns = cellsOf(lines[1]).length;
    const table = tableOf(lines, marksAt);
    const bare = { head: lines.slice(0, 2), rows: rowsOf(lines, 2) };
    const under = (title: string, head: string[]) =>
      lines.length > 2 ? this.#inside(piece, around(`${title}${head.join('\n')}\n`, '')) : null;
    const headed = under(caption, table.head);
    if (headed) {
      this.#addRows(headed, table.rows, columns, piece.frames);
      return;
    }
    // All that heads the table would fill a chunk, so only the header is repeated.
    if (caption) this.#addProse({ ...piece, text: caption.trimEnd() });
    const place = caption ? { glue: '\n\n', cut: CUTS.label } : {};
    const inner = under('', bare.head);
    if (inner) this.#addRows({ ...inner, ...place }, bare.rows, columns, piece.frames);
    // Where the header alone would fill a chunk, there can be no table. Each row is then a paragraph.
    else
      for (const { text, line } of rowsOf(lines, 0).toSpliced(1, 1))
        this.#addRowAsProse({ ...piece, ...(line > 0 ? { cut: CUTS.line } : place), text, line: piece.line + line });
  }

  /** `table` has the frame of the header, and `outer` are the frames around that. */
  #addRows(table: Piece, rows: Row[], columns: number, outer: readonly Frame[]): void {
    let { frames } = table;
    for (let at = 0; at < rows.length; at++) {
      const row: Piece = { ...table, frames, text: rows[at].text };
      if (at > 0) Object.assign(row, { glue: '\n', cut: CUTS.line, line: table.line + rows[at].line });
      if (rows[at].isGroup) {
        // It becomes a frame around the rows that it names, together with a second one directly under it.
        const next = at + (rows[at + 1]?.isGroup ? 2 : 1);
        const names = rows.slice(at, next).map(({ text }) => `${text}\n`);
        const isOverRows = rows[next]?.isGroup === false && this.#isLabel(names.join(''));
        const group = isOverRows && this.#inside({ ...row, frames: table.frames }, around(names.join(''), ''));
        frames = group ? group.frames : table.frames;
        row.frames = frames;
        if (group) Object.assign(row, { text: rows[next].text, cut: at > 0 ? CUTS.stanza : row.cut });
        if (group) at = next;
      }
      if (!this.#take(row, this.#limits.most)) this.#addCells(row, columns, outer);
    }
  }

  /** Splits a row that is too long. Each part repeats the first cell, if that is short. */
  #addCells(row: Piece, columns: number, outer: readonly Frame[]): void {
    const cells = cellsOf(row.text);
    const hasLabel = cells.length > 1 && cells[0].length <= MAX_LABEL && this.#isLabel(cells[0]);
    const labelled = hasLabel && this.#inside({ ...row, column: 1 }, rowFrame(columns, cells[0]));
    const inner = labelled || this.#inside(row, rowFrame(columns));
    if (!inner) {
      // What heads the row is written only around a piece, so an empty row keeps it from being lost.
      if (row.frames.at(-1)?.first === undefined) {
        const empty = { ...row, text: '| |' };
        this.#add(empty, this.#tokens([...this.#headings, empty]));
      }
      this.#addRowAsProse({ ...row, frames: outer });
      return;
    }
    // A label comes with the cell after it, and needs no piece of its own.
    const first = labelled && cells[0] ? 1 : 0;
    for (let column = first; column < cells.length; column++)
      this.addText({
        ...inner,
        text: cells[column],
        column,
        ...(column > first && { glue: ' | ', cut: CUTS.sentence }),
      });
  }

  #addRowAsProse(row: Piece): void {
    const text = escapeStart(cellsOf(row.text).filter(Boolean).join(' | '));
    if (text) this.#addProse({ ...row, glue: '\n\n', text });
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
  yield withText(piece, text.slice(0, gaps[0]?.start));
  for (const [at, { start, end, cut }] of gaps.entries())
    yield Object.assign(withText(piece, text.slice(end, gaps[at + 1]?.start)), { glue: text.slice(start, end), cut });
}

/** The lines from `first` on, as rows that head nothing. */
function rowsOf(lines: string[], first: number): Row[] {
  return lines.slice(first).map((text, at) => ({ text, line: first + at, isGroup: false }));
}
