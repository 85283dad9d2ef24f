import { compile, type Options } from 'css-select';
import { type Element, type Node, type Tree, textOf } from './tree.ts';

const isTag = (node: Node): node is Element => typeof node !== 'string';

const adapter: Options<Node, Element>['adapter'] = {
  isTag,
  getName: (element) => element.name,
  getAttributeValue: (element, name) => element.attributes[name],
  hasAttrib: (element, name) => element.attributes[name] !== undefined,
  getChildren: (node) => (isTag(node) ? node.children : []),
  getParent: (element) => element.parent,
  getSiblings: (node) => (isTag(node) && node.parent ? node.parent.children : [node]),
  getText: (node) => (isTag(node) ? textOf(node) : node),
  removeSubsets: (nodes) => nodes,
};

/** Throws an error that names the selector if it is not valid. */
export function compileSelector(selector: string): (element: Element) => boolean {
  try {
    return compile<Node, Element>(selector, { adapter });
  } catch (cause) {
    throw new Error(`"${selector}" is not a CSS selector: ${(cause as Error).message}`, { cause });
  }
}

/** The elements that match any selector and lie in no other match, in document order. */
export function outermostMatches({ root }: Tree, selectors: readonly string[]): Element[] {
  const tests = selectors.map(compileSelector);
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
export function removeMatches(tree: Tree, selectors: readonly string[]): void {
  const matches = outermostMatches(tree, selectors);
  const removed = new Set<Node>(matches);
  for (const parent of new Set(matches.map((match) => match.parent as Element))) {
    parent.children = parent.children.filter((child) => !removed.has(child));
  }
}
