import { compile, type Options } from 'css-select';
import { type HostSelector, parseSelector } from '../../options/selectors.ts';
import { type Element, type Node, type Tree, textOf } from './tree.ts';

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
function outermostMatches({ root }: Tree, selectors: readonly HostSelector[]): Element[] {
  const tests = selectors.map(({ css }) => compile<Node, Element>(css, { adapter }));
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
function removeMatches(tree: Tree, selectors: readonly HostSelector[]): void {
  const matches = outermostMatches(tree, selectors);
  const removed = new Set<Node>(matches);
  for (const parent of new Set(matches.map((match) => match.parent as Element))) {
    parent.children = parent.children.filter((child) => !removed.has(child));
  }
}

/** Cuts out what `remove` matches, and gives what `select` matches. A host's own `select` comes before a general one. */
export function applySelectors(
  tree: Tree,
  url: string,
  select: readonly string[],
  remove: readonly string[],
): Element[] {
  const own = URL.canParse(url) ? new URL(url) : null;
  const isOwn = ({ host }: HostSelector) => host !== null && (host === own?.hostname || host === own?.host);
  const isGeneral = ({ host }: HostSelector) => host === null;
  const removals = remove.map(parseSelector).filter((removal) => isOwn(removal) || isGeneral(removal));
  removeMatches(tree, removals);
  const choices = select.map(parseSelector);
  const matches = outermostMatches(tree, choices.filter(isOwn));
  return matches.length > 0 ? matches : outermostMatches(tree, choices.filter(isGeneral));
}
