// Which anchor of the page leads to each block. Only the page can tell: every generator spells its anchors in its own way.

import type { Signpost } from '../../corpus/records/signpost.ts';
import type { Start } from './render.ts';
import { HEADING, UNSEEN } from './tags.ts';
import { contains, type Element, nextElement, type Tree } from './tree.ts';

/** An anchor holds until `end`, the index of an element, or until a heading of its level or above. */
interface Scope {
  anchor: string;
  level: number;
  end: number;
}

const BELOW_HEADINGS = 7;
const MAX_LANGUAGE_NAME = 25;
const MAX_TITLE = 40;
const MAX_ANCHOR_LENGTH = 500;
/** The ids of what holds a page together. They lead to no section. */
const LAYOUT =
  /^[_\W]*(?:(?:main|page|site|doc|body|primary|inner|outer|mw)[_\W]*)*(?:contents?|wrap(?:per)?|container|root|app|next|nuxt|text)?$/i;
const BOX = /(?:^|[\s_-])(?:note|tip|hint|warning|caution|important|admonition|alert|callout|sidebar)(?:$|[\s_-])/i;
const TITLE = /(?:^|[\s_-])(?:head(?:er|ing)?|title|caption|label|rubric)(?:$|[\s_-])/i;
/** A box's heading is no deeper in it than this. */
const BOX_DEPTH = 2;

const nameOf = ({ name, attributes }: Element): string | undefined =>
  name === 'a' ? attributes.other('name') : undefined;

/** The anchor of each element that has one. As in a browser, an id outranks a name, and the first of equals wins. */
function anchorsOf({ elements }: Tree): Map<Element, string> {
  const taken = new Set<string>();
  const anchors = new Map<Element, string>();
  for (const read of [({ attributes }: Element) => attributes.id, nameOf]) {
    for (const element of elements) {
      const anchor = read(element);
      if (!anchor || taken.has(anchor) || anchor.length > MAX_ANCHOR_LENGTH) continue;
      taken.add(anchor);
      if (!anchors.has(element)) anchors.set(element, anchor);
    }
  }
  return anchors;
}

/** For each element, the anchors without text that stand directly before its text. */
function leadingAnchors({ root }: Tree, anchors: Map<Element, string>): Map<Element, Element[]> {
  const leading = new Map<Element, Element[]>();
  let pending: Element[] = [];
  const visit = (element: Element): void => {
    if (pending.length > 0) leading.set(element, pending);
    const before = pending;
    if (element.traits & UNSEEN) return;
    const isTarget = (element.name === 'a' || element.name === 'span') && anchors.has(element);
    if (isTarget) pending = [...before.slice(-3), element];
    for (const child of element.children) {
      if (typeof child !== 'string') visit(child);
      else if (pending.length > 0 && /\S/.test(child)) pending = [];
    }
  };
  visit(root);
  return leading;
}

/** The heading or the term that a block is, or is in. */
function labelOf(block: Element): Element | null {
  for (let at: Element | null = block, up = 0; at && up < 4; at = at.parent, up++)
    if (at.traits & HEADING || at.name === 'dt') return at;
  return null;
}

class Anchors {
  readonly #tree: Tree;
  readonly #anchors: Map<Element, string>;
  readonly #leading: Map<Element, Element[]>;

  constructor(tree: Tree) {
    this.#tree = tree;
    this.#anchors = anchorsOf(tree);
    this.#leading = leadingAnchors(tree, this.#anchors);
  }

  /**
   * The anchor of a heading or a term. `wrappers` are the elements that begin with it, innermost first.
   * Where it has several, the one that the page's own permalink uses comes first.
   */
  ofLabel(label: Element, wrappers: Element[]): string | undefined {
    const inner = this.#tree.elements.slice(label.index + 1, label.last + 1);
    const own = [label, ...wrappers, ...inner, ...(this.#leading.get(label) ?? []).toReversed()];
    const anchors = own.flatMap((element) => this.#anchors.get(element) ?? []);
    const links = new Set(inner.map(({ attributes }) => attributes.href));
    return anchors.find((anchor) => links.has(`#${anchor}`)) ?? anchors[0];
  }

  /** Old pages start a section with `<a name>` and no heading. */
  named(block: Element): string | undefined {
    const first = this.#tree.elements[block.index + 1];
    const opens = first && block.children.find((child) => typeof child !== 'string' || child.trim()) === first;
    const target = [...(opens ? [first] : []), ...(this.#leading.get(block) ?? []).toReversed()].find(
      (element) => nameOf(element) && element.attributes.href === undefined,
    );
    return target && this.#anchors.get(target);
  }

  of(element: Element): string | undefined {
    return this.#anchors.get(element);
  }
}

/** The index of the last element that defines a term. Several terms may share a definition. */
function definitionEnd(tree: Tree, term: Element): number {
  let last = term;
  for (const name of ['dt', 'dd'])
    for (let next = nextElement(tree, last), steps = 0; next?.name === name && steps < 100; steps++) {
      last = next;
      next = nextElement(tree, last);
    }
  return last.last;
}

/** The element that a block stands in, apart from any lists. */
function holderOf(block: Element): Element {
  let holder = block.parent ?? block;
  while (holder.parent && /^(?:[uo]l|li)$/.test(holder.name)) holder = holder.parent;
  return holder;
}

function isBox({ name, attributes }: Element): boolean {
  return name === 'aside' || name === 'blockquote' || attributes.role === 'note' || BOX.test(attributes.class ?? '');
}

function roleOf({ block, element, heading }: Start): Signpost['role'] {
  if (!block || block.code || heading > 0) return undefined;
  const words = block.pieces.filter(({ kind, text }) => kind === 'text' && /\p{L}/u.test(text));
  const links = words.map(({ style }) => style.link?.attributes.href);
  const isTranslation = words.some(({ style }) => style.link?.attributes.other('hreflang'));
  if (isTranslation && new Set(links).size > 2 && words.every(({ text }) => text.length <= MAX_LANGUAGE_NAME))
    return 'languages';
  if (links.length > 0 && !links.includes(undefined))
    return links.every((href) => /^#./.test(`${href}`)) ? 'contents' : 'link';
  if (element.name === 'td' || element.name === 'th') return 'cell';
  return element.name === 'caption' || TITLE.test(element.attributes.class ?? '') ? 'term' : undefined;
}

/** `starts` are those of the rendered blocks. */
export function signpostsOf(tree: Tree, starts: readonly Start[]): Signpost[] {
  const anchors = new Anchors(tree);
  const headings = starts.filter(({ heading }) => heading > 0);
  const signposts: Signpost[] = [];
  let scopes: Scope[] = [];
  let current: string | null = null;
  let headingsSeen = 0;
  /** Links that directly follow a paragraph, and in its element, go on from it. They are no table of contents. */
  let paragraph: Element | null = null;

  for (const [at, start] of starts.entries()) {
    const { line, element, heading } = start;
    const before = starts[at - 1]?.element;
    const label = labelOf(element);
    const wrappers: Element[] = [];
    for (let outer = (label ?? element).parent; outer && !(before && contains(outer, before)); outer = outer.parent)
      if (outer.name !== 'body' && outer.name !== 'main' && !LAYOUT.test(outer.attributes.id ?? ''))
        wrappers.push(outer);
    scopes = scopes.filter(({ end }) => end >= element.index);
    const open = (anchor: string | undefined, level: number, end = Number.POSITIVE_INFINITY): void => {
      scopes = scopes.filter((outer) => outer.level < level || (level === BELOW_HEADINGS && outer.end < Infinity));
      if (anchor) scopes = [...scopes.slice(-2 * BELOW_HEADINGS), { anchor, level, end }];
    };

    let role = roleOf(start);
    if (role === 'contents' && paragraph && contains(holderOf(element), paragraph)) role = 'link';
    else if (role !== 'contents') paragraph = !heading && Number(start.block?.text.length) > MAX_TITLE ? element : null;
    if (heading > 0) headingsSeen++;
    if (label && heading > 0 && before && wrappers.slice(0, BOX_DEPTH).some(isBox)) role = 'aside';
    else if (label && heading > 0) {
      // What also holds the next heading of this rank is not this heading's section.
      let next = headingsSeen;
      while (wrappers.length > 0 && headings[next]?.heading > heading) next++;
      const own = wrappers.filter((outer) => !headings[next] || !contains(outer, headings[next].element));
      open(anchors.ofLabel(label, own), heading);
    } else if (label?.name === 'dt') {
      if (role !== 'contents') role = 'term';
      const end = definitionEnd(tree, label);
      const anchor = anchors.ofLabel(
        label,
        wrappers.filter((outer) => outer.last <= end),
      );
      const sharesDefinition = scopes.at(-1)?.end === end && before?.parent === label.parent;
      if (anchor && !sharesDefinition) open(anchor, BELOW_HEADINGS, end);
    } else {
      const section = wrappers.find((outer) => outer.name === 'section' && anchors.of(outer));
      const anchor = section ? anchors.of(section) : element === before ? undefined : anchors.named(element);
      if (anchor) open(anchor, BELOW_HEADINGS, section?.last);
    }

    const anchor = scopes.at(-1)?.anchor ?? null;
    const written = anchor && encodeURI(anchor.toWellFormed()).replaceAll('#', '%23');
    if (role || anchor !== current)
      signposts.push({ line, ...(anchor !== current && { anchor: written }), ...(role && { role }) });
    current = anchor;
  }
  return signposts;
}
