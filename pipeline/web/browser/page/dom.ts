/** The page as it is shown, and what earlier states of it showed. */
export interface Dom {
  /** Visits nodes in the order in which they are shown, shadow trees included. `false` passes over a node's children. */
  walk(root: Node, visit: (node: Node) => boolean | undefined): void;
  parentOf(node: Node): Element | null;
  /** The text nodes that a reader can see, with what each says. */
  shownIn(root: Node): Map<Text, string>;
  /** On one line, whether or not it is seen. */
  textOf(node: Node): string;
  isPlaceholder(text: string): boolean;
  isShown(node: Node): boolean;
  /** Menus, footers and the like. */
  isFurniture(element: Element): boolean;
  /** A copy that runs no code and loads nothing, with the changes below. */
  copy(node: Node): Node;
  create(name: string, ...children: (Node | string)[]): Element;
  omitted: WeakSet<Node>;
  /** Buttons that are copied as plain text, since they head what they have opened. */
  labels: WeakSet<Node>;
  /** Copies that go after a node, and before its children. */
  after: WeakMap<Node, Node[]>;
  first: WeakMap<Node, Node[]>;
  /** Each brings those changes up to date, for a part of the page that is being read. */
  pending: Set<() => void>;
}

export function keepDom(placeholder: RegExp, longestPlaceholder: number): Dom {
  const closedRoots = new WeakMap<Node, ShadowRoot>();
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    closedRoots.set(this, root);
    return root;
  };
  const inert = document.implementation.createHTMLDocument();
  const isCode = (node: Node): boolean =>
    /^(?:script|style|noscript|template|title)$/.test((node as Element).localName);

  const childrenOf = (node: Node): ArrayLike<Node> => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (closedRoots.get(node) ?? (node as Element).shadowRoot ?? node).childNodes;
  };
  const hasBox = (element: Element): boolean =>
    element.checkVisibility() || getComputedStyle(element).display === 'contents';

  const dom: Dom = {
    omitted: new WeakSet(),
    labels: new WeakSet(),
    after: new WeakMap(),
    first: new WeakMap(),
    pending: new Set(),
    walk(root, visit) {
      const stack = [root];
      for (let node = stack.pop(); node; node = stack.pop()) {
        if (isCode(node) || visit(node) === false || node.nodeType !== Node.ELEMENT_NODE) continue;
        const children = childrenOf(node);
        for (let at = children.length - 1; at >= 0; at--) stack.push(children[at]);
      }
    },
    parentOf: (node) =>
      (node as Element).assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null,
    shownIn(root) {
      const shown = new Map<Text, string>();
      dom.walk(root, (node) => {
        if (node instanceof Element) return hasBox(node);
        if (node instanceof Text && node.data.trim() !== '') shown.set(node, node.data.trim());
      });
      return shown;
    },
    textOf(root) {
      let text = '';
      dom.walk(root, (node) => {
        if (node instanceof Text) text += node.data;
        return true;
      });
      return text.replace(/\s+/g, ' ').trim();
    },
    isPlaceholder: (text) => text.length <= longestPlaceholder && placeholder.test(text),
    isShown: (node) => node.isConnected && hasBox(node instanceof Element ? node : (dom.parentOf(node) as Element)),
    isFurniture: (element) =>
      element.matches(
        'nav, aside, footer, [role=navigation], [role=menu], [role=menubar], [role=banner], [role=contentinfo]',
      ) ||
      (element.localName === 'header' && !element.parentElement?.closest('main, article, section, li, [role=main]')),
    create(name, ...children) {
      const element = inert.createElement(name);
      element.append(...children);
      return element;
    },
    copy(root) {
      const shallow = (node: Node): Node => (dom.labels.has(node) ? dom.create('span') : inert.importNode(node, false));
      const top = shallow(root);
      const stack: [Node, Node][] = [[root, top]];
      for (let pair = stack.pop(); pair; pair = stack.pop()) {
        const [source, copy] = pair;
        for (const kept of dom.first.get(source) ?? []) copy.appendChild(kept.cloneNode(true));
        for (const child of Array.from(childrenOf(source))) {
          if (child instanceof CDATASection) copy.appendChild(inert.createTextNode(child.data));
          else if (!dom.omitted.has(child) && (child as Element).localName !== 'noscript') {
            const added = copy.appendChild(shallow(child));
            if (child instanceof Element) stack.push([child, added]);
          }
          for (const kept of dom.after.get(child) ?? []) copy.appendChild(kept.cloneNode(true));
        }
      }
      return top;
    },
  };
  return dom;
}
