import { collapseSpaces } from '../../corpus/parsing/text.ts';
import { type Block, type Piece, PLAIN, plainText, type Style } from './block.ts';
import { codeIn, isLoneListing } from './code.ts';
import { looksOf, MATH, OVERLINED, SIDE_NOTE, STRUCK } from './looks.ts';
import { formulaIn } from './math.ts';
import { iconName, isOrnament } from './ornaments.ts';
import {
  fractionAt,
  grouped,
  isBetweenScripts,
  isMoreOf,
  markScript,
  overline,
  scriptSignOf,
  textAfter,
} from './scripts.ts';
import { needsSpace } from './spacing.ts';
import { BLOCK, UNSEEN } from './tags.ts';
import { contains, type Element, type Node, type Tree } from './tree.ts';

const STYLE_BY_TAG = new Map<string, Partial<Style>>([
  ...['b', 'strong'].map((name) => [name, { bold: true }] as const),
  ...['i', 'em'].map((name) => [name, { italic: true }] as const),
  ...['s', 'del', 'strike'].map((name) => [name, { struck: true }] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, { code: true }] as const),
  ...['button', 'label'].map((name) => [name, { control: true }] as const),
]);
const NEEDS_TIDYING = /[^ -~\u00ae-\u037d\u037f-\u167f\u2010-\u2027\u3001-\ufefe]| {2}/;
const INVISIBLE = /(?!\s)[\p{Cc}\u00ad]/gu;
/** NFC makes a semicolon and a backtick of these. That must happen before Markdown is escaped. */
const GREEK_MARKS = /[\u037e\u1fef]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: what either of the two above can match
const IS_ODD = /[\0-\x08\x0e-\x1f\x7f-\x9f\u00ad\u037e\u1fef]/;
const VISIBLE = /[^\s\u200b]/;
const EMOJI = /^\p{Extended_Pictographic}[^\p{L}]{0,10}$/u;

function styleOf(element: Element, looks: number, outer: Style): Style {
  const { name, attributes } = element;
  const own = name === 'a' && attributes.href !== undefined ? { link: element } : STYLE_BY_TAG.get(name);
  const style = own ? { ...outer, ...own } : outer;
  return looks & STRUCK ? { ...style, struck: true } : style;
}

class Segmenter {
  readonly blocks: Block[] = [];
  private pieces: Piece[] = [];
  private afterSpace = true;
  /** An icon's name is set off from a word that touches the icon. */
  private afterIcon = false;

  visit(element: Element, owner: Element, style: Style): void {
    const { children } = element;
    for (let at = 0; at < children.length; at++) {
      const child = children[at];
      if (typeof child === 'string') this.addText(child, element, style, owner);
      else if (child.traits & BLOCK) this.visitBlock(child, owner, style);
      else at += this.visitInline(children, at, owner, style);
    }
  }

  private visitBlock(element: Element, owner: Element, style: Style): void {
    const looks = looksOf(element);
    if (isOrnament(element, looks)) return;
    this.flush(owner);
    const code = codeIn(element, looks);
    if (code) {
      if (code.source === '') return;
      this.blocks.push({ owner: element, holder: element, pieces: [], code, text: code.source, linkLength: 0 });
    } else {
      if (!this.addFormula(element, looks, style)) this.visit(element, element, styleOf(element, looks, style));
      this.flush(element);
    }
  }

  /** Returns how many of the following siblings it has taken too. */
  private visitInline(siblings: readonly Node[], at: number, owner: Element, style: Style): number {
    const element = siblings[at] as Element;
    const { name, part } = element;
    const looks = looksOf(element);
    // Most inline elements are links with nothing to them but their text.
    if (name === 'a' && looks === 0 && !part) {
      if (!isOrnament(element, looks)) this.visit(element, owner, styleOf(element, looks, style));
      return 0;
    }
    if (this.addFormula(element, looks, style)) return 0;
    // In a link or a button, an icon tells what a click does.
    const icon = style.link || style.control ? null : iconName(siblings, at, looks, owner);
    if (icon) this.addIcon(icon, element, style, owner);
    else if (name === 'br') {
      if (!isBetweenScripts(siblings, at)) this.addBreak(element, owner);
    } else if (name === 'code' && isLoneListing(element)) this.visitBlock(element, owner, style);
    else if (name === 'input') this.addCheckbox(element, owner);
    else if (element.traits & UNSEEN || isOrnament(element, looks)) return 0;
    else if (name === 'img') this.addImage(element, style, owner);
    else if (part?.is === 'note-mark') this.add('note-mark', `[${part.label}]`, { ...PLAIN, link: element }, element);
    else return this.visitText(siblings, at, looks, owner, style);
    return 0;
  }

  /** Like `visitInline`, for an element that holds text. */
  private visitText(siblings: readonly Node[], at: number, looks: number, owner: Element, style: Style): number {
    const element = siblings[at] as Element;
    const before = this.textBefore();
    const fraction = fractionAt(siblings, at, looks);
    if (fraction) {
      const text = `${grouped(lineOf(fraction.top))}/${grouped(lineOf(fraction.bottom))}`;
      this.addText(/[\p{L}\d]\u200b?$/u.test(before.slice(-2)) ? ` ${text}` : text, element, style, owner);
      return fraction.more;
    }
    const { pieces } = this;
    const start = pieces.length;
    const around = element.name === 'q' ? '“”' : looks & SIDE_NOTE ? [' (', ')'] : null;
    if (around) this.addText(around[0], element, style, owner);
    this.visit(element, owner, styleOf(element, looks, style));
    if (around) this.addText(around[1], element, style, owner);
    if (looks & OVERLINED && element.last - element.index < 3) overline(pieces.slice(start));
    const sign = scriptSignOf(element, looks);
    if (!sign) return 0;
    // Editors cut one exponent into several elements.
    let last = at;
    for (let next = siblings[at + 1]; isMoreOf(element, next); next = siblings[++last + 1])
      this.visit(next, owner, style);
    if (pieces === this.pieces) markScript(sign, pieces.slice(start), before, textAfter(siblings, last));
    return last - at;
  }

  private textBefore(): string {
    return this.pieces.length === 0 ? '' : this.pieces[this.pieces.length - 1].text;
  }

  private add(kind: Piece['kind'], text: string, style: Style, element: Element): void {
    this.pieces.push({ kind, text, style, element });
    this.afterSpace = text.endsWith(' ');
    this.afterIcon = false;
  }

  private addText(raw: string, element: Element, style: Style, owner: Element): void {
    if (this.afterSpace && !VISIBLE.test(raw)) return;
    let text = tidy(raw);
    if (this.afterSpace) text = text.trimStart();
    else if (this.afterIcon && /^[\p{L}\p{N}]/u.test(text)) text = ` ${text}`;
    else if (needsSpace(this.pieces[this.pieces.length - 1], text, style, element, owner)) text = ` ${text}`;
    if (text !== '') this.add('text', text, style, element);
  }

  private addIcon(name: string, element: Element, style: Style, owner: Element): void {
    this.addText(/[^([“"]$/.test(this.textBefore()) ? ` ${name}` : name, element, style, owner);
    this.afterIcon = true;
  }

  private addImage(element: Element, style: Style, owner: Element): void {
    const text = tidy(element.attributes.other('alt') ?? '');
    const last = this.pieces.slice(-2).findLast(({ kind }) => kind === 'image');
    // An image that is loaded late is written once more for readers without scripts.
    if (element.parent?.name === 'noscript' && last?.text === text) last.element = element;
    else if (EMOJI.test(text)) this.addText(text, element, style, owner);
    else this.pieces.push({ kind: 'image', text, style, element });
  }

  /** One that begins an item makes it a task. One in a cell is that cell's answer. */
  private addCheckbox(element: Element, owner: Element): void {
    const { attributes } = element;
    const isPlaced = owner.name === 'li' || owner.name === 'td' || (owner.name === 'p' && owner.parent?.name === 'li');
    if (!isPlaced || this.pieces.length > 0 || attributes.other('type')?.toLowerCase() !== 'checkbox') return;
    // A checkbox that has a name is a field of a form.
    if (attributes.other('name') !== undefined && attributes.other('disabled') === undefined) return;
    this.add('checkbox', attributes.other('checked') === undefined ? '[ ] ' : '[x] ', PLAIN, element);
  }

  private addFormula(element: Element, looks: number, style: Style): boolean {
    const { name } = element;
    const formula =
      looks & MATH || name === 'math' || name === 'script' || name === 'mjx-container' ? formulaIn(element) : null;
    if (formula?.tex) this.add(formula.display ? 'display-math' : 'math', tidy(formula.tex).trim(), style, element);
    return formula !== null;
  }

  /** Two line breaks in a row are how many pages end a paragraph. */
  private addBreak(element: Element, owner: Element): void {
    if (this.pieces.length === 0) return;
    if (this.pieces[this.pieces.length - 1].kind === 'break') this.flush(owner);
    else {
      this.trimEnd();
      this.add('break', '\n', PLAIN, element.parent ?? element);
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
    let isStruck = false;
    let holder: Element | null = null;
    for (const piece of pieces) {
      if (piece.kind === 'image') continue;
      text += plainText(piece);
      isStruck ||= piece.style.struck;
      if (piece.style.link && piece.kind !== 'note-mark') linkLength += piece.text.length;
      holder ??= piece.element;
      while (holder.parent && !contains(holder, piece.element)) holder = holder.parent;
    }
    if (isStruck) text = text.replace(/~~( ?)~~/g, '$1');
    this.blocks.push({ owner, holder: holder ?? owner, pieces, code: null, text: text.trim(), linkLength });
  }
}

function tidy(text: string): string {
  if (!NEEDS_TIDYING.test(text)) return text;
  const visible = IS_ODD.test(text)
    ? text.replace(INVISIBLE, '').replace(GREEK_MARKS, (mark) => mark.normalize())
    : text;
  return collapseSpaces(visible);
}

/** Cuts a page into blocks, in reading order. */
export function segment({ root }: Tree): Block[] {
  const segmenter = new Segmenter();
  segmenter.visit(root, root, PLAIN);
  segmenter.flush(root);
  return segmenter.blocks;
}

/** What an element says, on one line. */
export function lineOf(element: Element): string {
  const segmenter = new Segmenter();
  segmenter.visit(element, element, { ...PLAIN, control: true });
  segmenter.flush(element);
  return segmenter.blocks
    .map(({ text }) => text)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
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
