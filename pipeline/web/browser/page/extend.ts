import type { Controls } from './controls.ts';
import type { Dom } from './dom.ts';

/** Reads some parts of the page. It yields after each step, and goes on when the page has settled. */
export type Reading = (scope: Node[]) => Generator<void, void>;

/** Scrolls and presses "load more" for as long as that brings text. Rows that a long list takes out again are kept. */
export function extendPage(dom: Dom, controls: Controls): Reading {
  /** For each list, its former rows by their text. */
  const rows = new Map<Element, Map<string, Element>>();
  let keptRows = 0;

  const isRowOf = (list: Element, row: Element): boolean =>
    [...list.children].filter((own) => own.localName === row.localName && own.classList[0] === row.classList[0])
      .length > 1;

  dom.pending.add(() => {
    for (const [list, former] of rows) {
      const present = [...list.children].map(dom.textOf);
      const same = new Set(present);
      // A teaser may have given way to its whole text.
      const hasGrown = (text: string): boolean =>
        text.length > 50 && present.some((own) => own.length > text.length + 20 && own.startsWith(text.slice(0, -20)));
      const gone = [...former].filter(([text]) => !same.has(text) && !hasGrown(text));
      dom.first.set(
        list,
        gone.map(([, row]) => dom.copy(row)),
      );
    }
  });

  /** Takes a step, and says by how much the page's text has grown. A new row in place of an old one counts. */
  function* step(act: () => void): Generator<void, number> {
    const size = (): number => dom.textOf(document.documentElement).length + keptRows;
    const before = size();
    const records: MutationRecord[] = [];
    const observer = new MutationObserver((more) => records.push(...more));
    observer.observe(document, { childList: true, subtree: true });
    act();
    yield;
    records.push(...observer.takeRecords());
    observer.disconnect();
    const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes]));
    for (const { target, removedNodes } of records) {
      for (const row of removedNodes) {
        if (!(row instanceof Element && target instanceof Element) || row.isConnected || added.has(row)) continue;
        if (!controls.isFilled(row) || row.matches('button, a') || !isRowOf(target, row)) continue;
        const [former, text] = [rows.get(target) ?? new Map(), dom.textOf(row)];
        if (!former.has(text)) keptRows += text.length;
        rows.set(target, former.set(text, row));
      }
    }
    return size() - before;
  }

  function scrollersIn(scope: Node[]): Element[] {
    const found = scope[0] === document.documentElement ? [document.scrollingElement ?? document.documentElement] : [];
    for (const root of scope) {
      dom.walk(root, (node) => {
        if (!(node instanceof HTMLElement) || dom.isFurniture(node) || node.matches('pre, textarea, select'))
          return false;
        const overflows = node.clientHeight >= 100 && node.scrollHeight > node.clientHeight + 50;
        if (overflows && node !== found[0] && /auto|scroll/.test(getComputedStyle(node).overflowY)) found.push(node);
        return true;
      });
    }
    return found;
  }

  function* scroll(scroller: Element): Generator<void, void> {
    const isPage = scroller === document.scrollingElement;
    const height = isPage ? innerHeight : scroller.clientHeight;
    for (let isAtEnd = false, gain = 1; !isAtEnd || gain > 0; ) {
      const from = scroller.scrollTop;
      gain = yield* step(() => {
        scroller.scrollTo({ top: from + 0.9 * height, behavior: 'instant' });
        // A page that fits into our tall window would have been scrolled in a reader's.
        if (scroller.scrollTop <= from)
          (isPage ? document : scroller).dispatchEvent(new Event('scroll', { bubbles: isPage }));
      });
      isAtEnd = scroller.scrollTop <= from || scroller.scrollTop + height >= scroller.scrollHeight - 1;
    }
  }

  return function* (scope) {
    const fruitless = new Set<string>();
    for (let hasGrown = true; ; ) {
      if (hasGrown) for (const scroller of scrollersIn(scope)) yield* scroll(scroller);
      const more = controls
        .within(scope)
        .find(({ kind, key, element }) => kind === 'more' && !fruitless.has(key) && dom.isShown(element));
      if (!more) return;
      const gain = yield* step(() => controls.press(more.element));
      hasGrown = gain > 0;
      if (!hasGrown) fruitless.add(more.key);
      // The same button has folded it all up again.
      if (gain < 0 && dom.isShown(more.element) && dom.textOf(more.element) === more.label)
        yield* step(() => controls.press(more.element));
    }
  };
}
