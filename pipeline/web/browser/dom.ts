// These functions run inside the page, so they can use nothing from outside their own bodies.

/** WebRTC looks up `.local` names by multicast, which no flag of the browser prevents. */
export function removePeerConnections(): void {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(globalThis, name);
}

/** Enough to tell whether the page is still changing, and whether it says anything yet. */
export function measure(): { loaded: boolean; elements: number; characters: number } {
  return {
    loaded: document.readyState === 'complete',
    elements: document.getElementsByTagName('*').length,
    // biome-ignore lint/performance/useDomNodeTextContent: textContent would count the scripts
    characters: document.body?.innerText.length ?? 0,
  };
}

/** The page as it is shown: open shadow trees in place of their hosts' children, and no `<noscript>`. */
export function serialize(maxLength: number): string {
  // Copies in a document without a window run no code and load nothing.
  const inert = document.implementation.createHTMLDocument();
  const root = inert.importNode(document.documentElement, false);
  const open: [Element, Element][] = [[document.documentElement, root]];
  for (let pair = open.pop(); pair; pair = open.pop()) {
    const [source, copy] = pair;
    const assigned = source instanceof HTMLSlotElement ? source.assignedNodes() : [];
    for (const child of assigned.length > 0 ? assigned : (source.shadowRoot ?? source).childNodes) {
      if (child.nodeName === 'NOSCRIPT') continue;
      const added = copy.appendChild(inert.importNode(child, false));
      if (child.nodeType === 1) open.push([child as Element, added as Element]);
    }
  }
  return `<!doctype html>\n${root.outerHTML}`.slice(0, maxLength);
}
