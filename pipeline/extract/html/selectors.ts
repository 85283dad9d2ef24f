import { compile, type Options } from 'css-select';
import { type Element, type Node, type Tree, textOf } from './tree.ts';

/** CSS selectors for one page. Each list in `select` is tried only if those before it match nothing. */
export interface Selectors {
  select: string[][];
  remove: string[];
}

const isTag = (node: Node): node is Element => typeof node !== 'string';

const adapter: Options<Node, Element>['adapter'] = {
  isTag,
  getName: (element) => element.name,
  getAttributeValue: (element, name) => element.attributes.get(name),
  hasAttrib: (element, name) => element.attributes.get(name) !== undefined,
  getChildren: (node) => (isTag(node) ? node.children : []),
  getParent: (element) => element.parent,
  getSiblings: (node) => (isTag(node) && node.parent ? node.parent.children : [node]),
  getText: (node) => (isTag(node) ? textOf(node) : node),
  removeSubsets: (nodes) => nodes,
};

/** The elements that match any selector and lie in no other match, in document order. */
function outermostMatches({ root }: Tree, selectors: readonly string[]): Element[] {
  const tests = selectors.map((css) => compile<Node, Element>(css, { adapter }));
  const matches: Element[] = [];
  const visit = (element: Element) => {
    for (const child of element.children) {
      if (!isTag(child)) continue;
      if (tests.some((test) => test(child))) matches.push(child);
      else visit(child);
    }
  };
  visit(root);
  return matches;
}

/** Takes the matches out of their parents. They stay in `tree.elements`, so metadata may still come from them. */
function removeMatches(tree: Tree, selectors: readonly string[]): void {
  const matches = outermostMatches(tree, selectors);
  const removed = new Set<Node>(matches);
  for (const parent of new Set(matches.map((match) => match.parent as Element))) {
    parent.children = parent.children.filter((child) => !removed.has(child));
  }
}

/** Cuts out what `remove` matches, and gives the matches of the first list in `select` that has any. */
export function applySelectors(tree: Tree, { select, remove }: Selectors): Element[] {
  removeMatches(tree, remove);
  return select.map((list) => outermostMatches(tree, list)).find((matches) => matches.length > 0) ?? [];
}
