import { MAX_DEPTH } from '../open-elements.ts';
import { UNSEEN } from '../tags.ts';
import type { Element, Node, Tree } from '../tree.ts';

/** An element of this name stands for its children, until `Edits.apply`. */
const FRAGMENT = '#fragment';

/** All the text in some nodes, however deep they nest. */
function flattened(nodes: Node[]): string[] {
  const texts: string[] = [];
  for (const left = nodes.toReversed(); left.length > 0; ) {
    const node = left.pop() as Node;
    if (typeof node === 'string') texts.push(node);
    else if (!(node.traits & UNSEEN)) for (const child of node.children.toReversed()) left.push(child);
  }
  return texts;
}

/**
 * Changes to a tree. None of them searches among an element's siblings, so many take linear time. `parent`, `index` and
 * `last` describe the tree as it was until `apply`.
 */
export class Edits {
  readonly tree: Tree;
  private isChanged = false;
  private readonly inserted = new Map<Element, Element>();
  private ids: Map<string, Element> | undefined;

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** The element that a link to `#id` leads to. */
  byId(id: string): Element | undefined {
    if (!this.ids) {
      this.ids = new Map();
      for (const element of this.tree.elements.toReversed()) {
        const own = element.attributes.id ?? (element.name === 'a' ? element.attributes.other('name') : undefined);
        if (own) this.ids.set(own, element);
      }
    }
    return this.ids.get(id);
  }

  setChildren(element: Element, children: Node[]): void {
    element.children = children;
    this.isChanged = true;
  }

  replace(element: Element, nodes: Node[]): void {
    Object.assign(element, { name: FRAGMENT, traits: 0, part: null });
    this.setChildren(element, nodes);
  }

  insertBefore(element: Element, added: Element): void {
    this.inserted.set(element, added);
    this.isChanged = true;
  }

  remove(element: Element): void {
    this.replace(element, []);
  }

  /** Numbers the elements again, and keeps the limit on nesting. */
  apply(): void {
    if (!this.isChanged) return;
    const { elements, root } = this.tree;
    elements.length = 0;
    const place = (element: Element, depth: number): void => {
      element.index = elements.push(element) - 1;
      const left = (depth < MAX_DEPTH ? element.children : flattened(element.children)).toReversed();
      element.children = [];
      while (left.length > 0) {
        const node = left.pop() as Node;
        const added = typeof node !== 'string' && this.inserted.get(node);
        if (added) {
          this.inserted.delete(node);
          left.push(node, added);
        } else if (typeof node === 'string') element.children.push(node);
        else if (node.name === FRAGMENT) for (const child of node.children.toReversed()) left.push(child);
        else {
          node.parent = element;
          element.children.push(node);
          place(node, depth + 1);
        }
      }
      element.last = elements.length - 1;
    };
    place(root, 0);
    this.isChanged = false;
    this.ids = undefined;
  }
}
