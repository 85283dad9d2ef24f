import { collapseSpaces } from '../../corpus/parsing/text.ts';
import { type Attributes, NO_ATTRIBUTES } from './attributes.ts';
import { BLOCK, traitsOf, UNSEEN } from './tags.ts';

/** Text is a plain string, with entities decoded and whitespace as written. */
export type Node = Element | string;

/** What an element is to another one. `assemble/` works this out. */
export type Part =
  /** A footnote. `label` is what the page shows in its marks, and `key` tells it from the others. */
  | { is: 'note'; label: string; key: string }
  /** `note` is null if the page does not hold it. */
  | { is: 'note-mark'; label: string; note: Element | null }
  /** What a reader clicks to see a tab or to unfold a section. */
  | { is: 'label'; of: Element }
  /** What a label shows. It counts as visible. The panels of one set of tabs, or one accordion, have the same `set`. */
  | { is: 'panel'; set: Element };

/**
 * Every field is declared and then assigned. V8 takes a field that was only ever written once for a constant, and at the
 * first edit of a tree it would throw away all the code that it had compiled.
 */
export class Element {
  /** Lower case. The root is `#document`; `html`, `head` and `body` exist only where the page writes them. */
  name: string;
  attributes: Attributes;
  parent: Element | null;
  children: Node[];
  /** The tag's trait bits, such as `BLOCK`, from `tags.ts`. */
  traits = 0;
  /** The index in `Tree.elements`. */
  index = 0;
  /** The index of the last descendant, or `index` if there is none. */
  last = 0;
  part: Part | null;
  /** The bits from `looks.ts` that the page's own style sheets give it. */
  cssLooks = 0;

  constructor(name: string, attributes: Attributes, traits: number, parent: Element | null, index: number) {
    this.name = name;
    this.attributes = attributes;
    this.parent = parent;
    this.children = [];
    this.traits = traits;
    this.index = index;
    this.last = index;
    this.part = null;
    this.cssLooks = 0;
  }
}

export interface Tree {
  root: Element;
  /** Every element in document order, the root first: loop over this rather than walk. */
  elements: Element[];
  metas: Element[];
  /** The `link` elements. */
  links: Element[];
  templates: Element[];
  /** The source of each JSON-LD script, unparsed. */
  jsonLd: string[];
  /** The first `title`, with whitespace collapsed. */
  title: string | null;
  /** The first `base` element's `href`, unresolved. */
  baseHref: string | null;
  /** Whether the page has a script that a browser would run. */
  hasScripts: boolean;
}

/** The text that a reader sees in an element, on one line. */
export function textOf(element: Element): string {
  return collapseSpaces(rawText(element)).trim();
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

export function createElement(name: string, attributes = NO_ATTRIBUTES, children: Node[] = []): Element {
  return Object.assign(new Element(name, attributes, traitsOf(name), null, 0), { children });
}

export function rename(element: Element, name: string): void {
  element.name = name;
  element.traits = traitsOf(name);
}

export function contains(outer: Element, inner: Element): boolean {
  return outer.index <= inner.index && inner.index <= outer.last;
}

/** The element that follows this one in its parent. */
export function nextElement({ elements }: Tree, { last, parent }: Element): Element | null {
  return elements[last + 1]?.parent === parent ? elements[last + 1] : null;
}

const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

export function isHidden({ attributes: { hidden, style }, part }: Element): boolean {
  const hides = (hidden !== undefined && hidden !== 'until-found') || (style !== undefined && HIDING_STYLE.test(style));
  return hides && part?.is !== 'panel';
}

export function childElements(element: Element): Element[] {
  return element.children.filter((child) => typeof child !== 'string');
}
