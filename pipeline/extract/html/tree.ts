import { decodeHTML } from 'entities/decode';
import type { TokenizerCallbacks } from 'htmlparser2';
import { createTokenizer, nameAt } from '../../corpus/parsing/html-tokenizer.ts';
import { Attributes, NO_ATTRIBUTES } from './attributes.ts';
import { OpenElements } from './open-elements.ts';
import { BLOCK, UNSEEN } from './tags.ts';

/** Text is a plain string, with entities decoded and whitespace as written. */
export type Node = Element | string;

export interface Element {
  /** Lower case. The root is `#document`; `html`, `head` and `body` exist only where the page writes them. */
  name: string;
  attributes: Attributes;
  parent: Element | null;
  children: Node[];
  /** The tag's trait bits, such as `BLOCK`, from `tags.ts`. */
  traits: number;
  /** The index in `Tree.elements`. */
  index: number;
  /** The index of the last descendant, or `index` if there is none. */
  last: number;
}

export interface Tree {
  root: Element;
  /** Every element in document order, the root first: loop over this rather than walk. */
  elements: Element[];
  metas: Element[];
  /** The `link` elements. */
  links: Element[];
  /** The source of each JSON-LD script, unparsed. */
  jsonLd: string[];
  /** The first `title`, with whitespace collapsed. */
  title: string | null;
  /** The first `base` element's `href`, unresolved. */
  baseHref: string | null;
  /** Whether the page has a script that a browser would run. */
  hasScripts: boolean;
}

const RAW_TEXT_END = new Map(
  ['script', 'style', 'iframe', 'noembed', 'noframes'].map((name) => [name, new RegExp(`</${name}[\\s/>]`, 'gi')]),
);
const SVG_TAG = /<(\/?)svg[\s>]/gi;
const RUNNABLE = /^\s*$|script|module/i;

/**
 * Builds the tree directly from htmlparser2's Tokenizer, because its Parser takes time proportional to the depth on
 * every tag. Scripts, styles and SVG are about half of a page's bytes, so their content is skipped, not tokenised.
 */
class TreeBuilder implements TokenizerCallbacks {
  readonly tree: Tree;
  private readonly html: string;
  private readonly open = new OpenElements();
  private readonly tokenizer = createTokenizer(this);
  /** The part of the page being tokenised, and where it starts. */
  private source = '';
  private offset = 0;
  private resumeAt = 0;
  private svgEndsMissing = false;
  private name = '';
  private attributes = NO_ATTRIBUTES;
  private attribute = '';
  private value = '';

  constructor(html: string) {
    this.html = html;
    const { root, elements } = this.open;
    this.tree = { root, elements, metas: [], links: [], jsonLd: [], title: null, baseHref: null, hasScripts: false };
  }

  build(): Tree {
    // In HTML, `<![CDATA[` opens a comment that ends at the next `>`. Lower case keeps the tokenizer from reading on to
    // a `]]>`.
    const markup = this.html.replaceAll('<![CDATA[', '<![cdata[');
    // `jumpTo` pauses the tokenizer, and this loop restarts it at `resumeAt`.
    do {
      this.offset = this.resumeAt;
      this.source = markup.slice(this.offset);
      this.tokenizer.reset();
      this.tokenizer.write(this.source);
    } while (!this.tokenizer.running);
    this.tokenizer.end();
    this.open.closeAll();
    const title = this.tree.elements.find((element) => element.name === 'title');
    if (title) this.tree.title = title.children.join('').replace(/\s+/g, ' ').trim();
    return this.tree;
  }

  ontext(start: number, end: number): void {
    // A tag cut off by the end of the file is reported as text that starts at -1.
    if (start < 0) return;
    const text = this.source.slice(start, end);
    this.open.addText(text.includes('&') ? decodeHTML(text) : text);
  }

  onopentagname(start: number, end: number): void {
    this.name = nameAt(this.source, start, end);
    this.attributes = NO_ATTRIBUTES;
  }

  onattribname(start: number, end: number): void {
    this.attribute = nameAt(this.source, start, end);
    this.value = '';
  }

  onattribdata(start: number, end: number): void {
    this.value = this.source.slice(start, end);
  }

  onattribend(): void {
    if (this.attributes === NO_ATTRIBUTES) this.attributes = new Attributes();
    this.attributes.add(this.attribute, this.value);
  }

  onopentagend(end: number): void {
    const element = this.startElement();
    if (element.traits & UNSEEN) this.jumpOverContent(element, this.offset + end + 1);
  }

  /**
   * Browsers ignore the slash in `<x/>` outside SVG and MathML. XHTML pages rely on it, and obeying it loses no text.
   */
  onselfclosingtag(end: number): void {
    const element = this.startElement();
    if (!(element.traits & BLOCK) && this.open.current === element) this.open.end(element.name);
    // The tokenizer would read on to an end tag that never comes.
    if (element.traits & UNSEEN && /^(script|style|iframe|title|textarea)$/.test(element.name)) {
      this.jumpTo(this.offset + end + 1);
    }
  }

  onclosetag(start: number, end: number): void {
    this.open.end(nameAt(this.source, start, end));
  }

  private startElement(): Element {
    const { tree, name, attributes } = this;
    const element = this.open.start(name, attributes);
    if (name === 'meta') tree.metas.push(element);
    else if (name === 'link') tree.links.push(element);
    else if (name === 'base') tree.baseHref ??= attributes.href ?? null;
    else if (name === 'script') tree.hasScripts ||= RUNNABLE.test(attributes.other('type') ?? '');
    return element;
  }

  private jumpOverContent(element: Element, start: number): void {
    const end = element.name === 'svg' ? this.endOfSvg(start) : this.endOfRawText(element.name, start);
    if (end === null) return;
    const type = element.name === 'script' ? element.attributes.other('type')?.toLowerCase() : undefined;
    const isJsonLd = type?.includes('ld+json');
    if (isJsonLd) this.tree.jsonLd.push(this.html.slice(start, end));
    if (isJsonLd || type?.startsWith('math/tex')) element.children.push(this.html.slice(start, end));
    this.jumpTo(end);
  }

  private endOfRawText(name: string, start: number): number | null {
    const endTag = RAW_TEXT_END.get(name);
    if (!endTag) return null;
    endTag.lastIndex = start;
    return endTag.exec(this.html)?.index ?? this.html.length;
  }

  private endOfSvg(start: number): number {
    SVG_TAG.lastIndex = start;
    for (let depth = 1; !this.svgEndsMissing; ) {
      const match = SVG_TAG.exec(this.html);
      // Remember that the end tag is missing: searching again for every later `svg` would take quadratic time.
      if (!match) this.svgEndsMissing = true;
      else depth += match[1] ? -1 : 1;
      if (match && depth === 0) return match.index;
    }
    this.open.end('svg');
    return start;
  }

  private jumpTo(position: number): void {
    this.resumeAt = position;
    this.tokenizer.pause();
  }

  onattribentity(): void {}
  ontextentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}
}

/**
 * Parses any string in linear time. The content of `noscript` is parsed as elements. Styles, SVG and scripts are left
 * empty, except JSON-LD and `math/tex` scripts. Elements nested deeper than 512 become siblings, so recursion over a
 * tree is safe.
 */
export function parseHtml(html: string): Tree {
  return new TreeBuilder(html).build();
}

/** The text that a reader sees in an element, on one line. */
export function textOf(element: Element): string {
  return rawText(element).replace(/\s+/g, ' ').trim();
}

function rawText(element: Element): string {
  let text = '';
  for (const child of element.children) {
    if (typeof child === 'string') text += child;
    else if (child.traits & BLOCK || child.name === 'br') text += ` ${rawText(child)} `;
    else if (!(child.traits & UNSEEN)) text += rawText(child);
  }
  return text;
}

/** The first element inside `element` that passes the test, among the first `limit` in document order. */
export function findIn(element: Element, test: (element: Element) => boolean, limit = Infinity): Element | null {
  for (const child of element.children) {
    if (typeof child === 'string') continue;
    const left = limit - (child.index - element.index);
    if (left < 0) break;
    const found = test(child) ? child : findIn(child, test, left);
    if (found) return found;
  }
  return null;
}

export function childElements(element: Element): Element[] {
  return element.children.filter((child) => typeof child !== 'string');
}
