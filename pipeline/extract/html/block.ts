import type { Code } from './code.ts';
import type { Element } from './tree.ts';

/** The formatting that a piece of text gets from the inline elements around it. */
export interface Style {
  link: Element | null;
  bold: boolean;
  italic: boolean;
  struck: boolean;
  code: boolean;
  /** Inside a button or a form label. */
  control: boolean;
}

export const PLAIN: Style = { link: null, bold: false, italic: false, struck: false, code: false, control: false };

/**
 * An inline part of a block. `text` has its whitespace collapsed. For a formula it is TeX, for an image alt text, for a
 * footnote's mark such as `[1]`, and for a checkbox `[x] ` or `[ ] `.
 */
export interface Piece {
  kind: 'text' | 'break' | 'image' | 'math' | 'display-math' | 'note-mark' | 'checkbox';
  text: string;
  style: Style;
  element: Element;
}

/** A paragraph, heading, list item, table cell or code block: the unit that an extractor keeps or drops. */
export interface Block {
  /** The nearest block-level element. */
  owner: Element;
  /** The innermost element that holds all of the text. */
  holder: Element;
  pieces: Piece[];
  code: Code | null;
  /** Empty for a block of images alone. */
  text: string;
  /** How many characters of the text are inside links. */
  linkLength: number;
}

/** A piece as plain text. Without its tildes, a price that is struck out would still seem to hold. */
export function plainText({ kind, text, style }: Piece): string {
  if (kind === 'math' || kind === 'display-math') return `$${text}$`;
  if (kind === 'image') return '';
  return style.struck && kind === 'text' ? text.replace(/\S(?:.*\S)?/, '~~$&~~') : text;
}

/** The footnotes that a block's marks lead to. */
export function notesOf({ pieces }: Block): Element[] {
  const notes: Element[] = [];
  for (const { kind, element } of pieces)
    if (kind === 'note-mark' && element.part?.is === 'note-mark' && element.part.note) notes.push(element.part.note);
  return notes;
}

/** A copy of a block of text that starts with a label. */
export function prefixed(block: Block, label: string): Block {
  const piece: Piece = { kind: 'text', text: label, style: PLAIN, element: block.owner };
  return { ...block, pieces: [piece, ...block.pieces], text: (label + block.text).trimEnd() };
}
