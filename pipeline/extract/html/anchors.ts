// Only the page can tell its anchors: every generator spells them in its own way.

import { UNSEEN } from './tags.ts';
import type { Element, Tree } from './tree.ts';

const MAX_ANCHOR_LENGTH = 500;

const nameOf = ({ name, attributes }: Element): string | undefined =>
  name === 'a' ? attributes.other('name') : undefined;

/** The anchor of each element that has one. As in a browser, an id outranks a name, and the first of equals wins. */
function anchorsOf({ elements }: Tree): Map<Element, string> {
  const taken = new Set<string>();
  const anchors = new Map<Element, string>();
  const take = (element: Element, anchor: string | undefined): void => {
    if (!anchor || taken.has(anchor) || anchor.length > MAX_ANCHOR_LENGTH) return;
    taken.add(anchor);
    if (!anchors.has(element)) anchors.set(element, anchor);
  };
  for (const element of elements) take(element, element.attributes.id);
  for (const element of elements) take(element, nameOf(element));
  return anchors;
}

const isInline = ({ name }: Element): boolean => name === 'a' || name === 'span';

/** For each element, the anchors without text that stand directly before its text. */
function leadingAnchors({ root }: Tree, anchors: Map<Element, string>): Map<Element, Element[]> {
  const leading = new Map<Element, Element[]>();
  let pending: Element[] = [];
  const visit = (element: Element): void => {
    if (pending.length > 0) leading.set(element, pending);
    const before = pending;
    if (element.traits & UNSEEN) return;
    const isTarget = isInline(element) && anchors.has(element);
    if (isTarget) pending = [...before.slice(-3), element];
    for (const child of element.children) {
      if (typeof child !== 'string') visit(child);
      else if (pending.length > 0 && /\S/.test(child)) pending = [];
    }
  };
  if ([...anchors.keys()].some(isInline)) visit(root);
  return leading;
}

export class Anchors {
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
