import { type Code, codeIn, isCopyButton } from './code.ts';
import { formulaIn } from './math.ts';
import { BLOCK, UNSEEN } from './tags.ts';
import { type Element, type Tree, textOf } from './tree.ts';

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

/**
 * An inline part of a block. `text` has its whitespace collapsed. For a formula it is TeX, and for an image alt text.
 */
export interface Piece {
  kind: 'text' | 'break' | 'image' | 'math' | 'display-math';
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

const PLAIN: Style = { link: null, bold: false, italic: false, struck: false, code: false, control: false };
const STYLE_BY_TAG = new Map<string, Partial<Style>>([
  ...['b', 'strong'].map((name) => [name, { bold: true }] as const),
  ...['i', 'em'].map((name) => [name, { italic: true }] as const),
  ...['s', 'del', 'strike'].map((name) => [name, { struck: true }] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, { code: true }] as const),
  ...['button', 'label'].map((name) => [name, { control: true }] as const),
]);
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const UNREAD_CLASS = /sr-only|visually-?hidden|screen-?reader-text|material-(icons|symbols)|mw-editsection/;
const PERMALINK_SIGN = /^(|[#¶§\u200b\ue000-\uf8ff]|🔗)$/u;
const NEEDS_TIDYING = /[^ -~\u00ae-\u167f\u2010-\u2027\u3001-\ufefe]| {2}/;
const INVISIBLE = /(?!\s)[\p{Cc}\u00ad]/gu;
const VISIBLE = /[^\s\u200b]/;

export function isHidden({ attributes }: Element): boolean {
  const { hidden, style } = attributes;
  return (hidden !== undefined && hidden !== 'until-found') || (style !== undefined && HIDING_STYLE.test(style));
}

/**
 * Whether an inline element is a tooltip, permalink, icon, copy button or hidden text, and so not part of a sentence.
 */
function isOrnament(element: Element): boolean {
  const { name, attributes } = element;
  if (attributes.role === 'tooltip') return true;
  if (element.last - element.index > 3) return false;
  if (name === 'a' && attributes.href?.includes('#') && element.last === element.index) {
    if (PERMALINK_SIGN.test(textOf(element))) return true;
  }
  if (attributes.class !== undefined && UNREAD_CLASS.test(attributes.class)) return true;
  return isHidden(element) || isCopyButton(element);
}

/** Whether to add a space between adjacent elements that only CSS separates: `<span>Price</span><span>$5</span>`. */
function needsSpace(before: Piece, text: string, style: Style, element: Element): boolean {
  if (before.kind !== 'text' || style.code || before.element.last >= element.index) return false;
  if (before.style.link && style.link && before.style.link !== style.link) return !before.text.endsWith(' ');
  return /^[\p{Lu}$€£]/u.test(text) && /[\p{Ll}\d.:!?]/u.test(before.text[before.text.length - 1]);
}

class Segmenter {
  readonly blocks: Block[] = [];
  private pieces: Piece[] = [];
  private afterSpace = true;

  visit(element: Element, owner: Element, style: Style): void {
    for (const child of element.children) {
      if (typeof child === 'string') this.addText(child, element, style);
      else if (child.traits & BLOCK) this.visitBlock(child, owner, style);
      else this.visitInline(child, owner, style);
    }
  }

  private visitBlock(element: Element, owner: Element, style: Style): void {
    this.flush(owner);
    const code = codeIn(element);
    if (code) {
      if (code.source === '') return;
      this.blocks.push({ owner: element, holder: element, pieces: [], code, text: code.source, linkLength: 0 });
    } else {
      if (!this.addFormula(element, style)) this.visit(element, element, style);
      this.flush(element);
    }
  }

  private visitInline(element: Element, owner: Element, style: Style): void {
    const { name, attributes } = element;
    if (this.addFormula(element, style)) return;
    if (element.traits & UNSEEN && attributes.other('shadowrootmode') === undefined) return;
    if (name === 'br') this.addBreak(element, owner);
    else if (isOrnament(element)) return;
    else if (name === 'img')
      this.pieces.push({ kind: 'image', text: tidy(attributes.other('alt') ?? ''), style, element });
    else if (name === 'a' && attributes.href !== undefined) this.visit(element, owner, { ...style, link: element });
    else this.visit(element, owner, STYLE_BY_TAG.has(name) ? { ...style, ...STYLE_BY_TAG.get(name) } : style);
  }

  private addText(raw: string, element: Element, style: Style): void {
    if (this.afterSpace && !VISIBLE.test(raw)) return;
    let text = tidy(raw);
    if (this.afterSpace) text = text.trimStart();
    else if (needsSpace(this.pieces[this.pieces.length - 1], text, style, element)) text = ` ${text}`;
    if (text === '') return;
    this.pieces.push({ kind: 'text', text, style, element });
    this.afterSpace = text.endsWith(' ');
  }

  private addFormula(element: Element, style: Style): boolean {
    const formula = formulaIn(element);
    if (formula?.tex) {
      this.pieces.push({ kind: formula.display ? 'display-math' : 'math', text: tidy(formula.tex), style, element });
      this.afterSpace = false;
    }
    return formula !== null;
  }

  /** Two line breaks in a row are how many pages end a paragraph. */
  private addBreak(element: Element, owner: Element): void {
    if (this.pieces.length === 0) return;
    if (this.pieces[this.pieces.length - 1].kind === 'break') this.flush(owner);
    else {
      this.trimEnd();
      this.pieces.push({ kind: 'break', text: '\n', style: PLAIN, element: element.parent ?? element });
      this.afterSpace = true;
    }
  }

  private trimEnd(): void {
    const last = this.pieces[this.pieces.length - 1];
    if (last.kind === 'text') last.text = last.text.trimEnd();
    if (last.kind === 'break' || (last.kind === 'text' && last.text === '')) this.pieces.pop();
  }

  flush(owner: Element): void {
    if (this.pieces.length === 0) return;
    this.trimEnd();
    const { pieces } = this;
    this.pieces = [];
    this.afterSpace = true;
    let text = '';
    let linkLength = 0;
    let holder: Element | null = null;
    for (const piece of pieces) {
      if (piece.kind === 'image') continue;
      text += piece.kind === 'math' || piece.kind === 'display-math' ? `$${piece.text}$` : piece.text;
      if (piece.style.link) linkLength += piece.text.length;
      holder ??= piece.element;
      while (holder.parent && !contains(holder, piece.element)) holder = holder.parent;
    }
    this.blocks.push({ owner, holder: holder ?? owner, pieces, code: null, text: text.trim(), linkLength });
  }
}

function tidy(text: string): string {
  return NEEDS_TIDYING.test(text) ? text.replace(INVISIBLE, '').replace(/\s+/g, ' ') : text;
}

export function contains(outer: Element, inner: Element): boolean {
  return outer.index <= inner.index && inner.index <= outer.last;
}

/** Cuts a page into blocks, in reading order. */
export function segment({ root }: Tree): Block[] {
  const segmenter = new Segmenter();
  segmenter.visit(root, root, PLAIN);
  segmenter.flush(root);
  return segmenter.blocks;
}

/** The blocks of the given elements only. An inline element becomes a block without the rest of its paragraph. */
export function segmentElements(elements: readonly Element[]): Block[] {
  const segmenter = new Segmenter();
  for (const element of elements) {
    const parent = element.parent as Element;
    segmenter.visit({ ...parent, children: [element] }, parent, PLAIN);
    segmenter.flush(parent);
  }
  return segmenter.blocks;
}
