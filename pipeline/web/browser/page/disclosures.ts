import type { Control, Controls } from './controls.ts';
import type { Dom } from './dom.ts';
import type { Reading } from './extend.ts';

/** What a control has shown. Another press may take the nodes away, so there are copies. */
interface Shown {
  control: Control;
  nodes: Node[];
  parents: (Node | null)[];
  texts: string[];
  copies: Node[];
  /** Copies of the lines outside a tab's panel that have changed with it, such as a price. */
  beside?: Node[];
}

/** Opens the tabs and accordions whose content is not in the page yet, and keeps it under their labels. `inner` reads what one has opened. */
export function openDisclosures(
  dom: Dom,
  controls: Controls,
): (scope: Node[], inner: Reading) => Generator<void, void> {
  const pressed = new WeakSet<Element>();
  const listOf = (tab: Element): Element => tab.closest('[role=tablist]') ?? (tab.parentElement as Element);

  const inFurniture = (node: Node | null): boolean =>
    node !== null && ((node instanceof Element && dom.isFurniture(node)) || inFurniture(dom.parentOf(node)));

  /** The name of a heading one level below that of the section which a list of tabs is in. */
  function headingAt(list: Element): string {
    const before = [...document.querySelectorAll('h1, h2, h3, h4, h5, h6')].findLast(
      (heading) => heading.compareDocumentPosition(list) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    const nesting = list.closest('[role=tabpanel]')?.contains(before ?? null) === false ? 2 : 1;
    return `h${Math.min(6, Number(before?.localName[1] ?? 1) + nesting)}`;
  }

  /** "Expand" that has become "Collapse" names nothing. */
  function isToggle(...labels: [string, string]): boolean {
    const [before, after] = labels.map((label) => label.match(/\p{L}+/gu) ?? []);
    return before.length <= 3 && after.length === before.length && after.join() !== before.join();
  }

  /** Presses a control, and gives the largest nodes that hold nothing but what has appeared. */
  function* reveal({ element }: Control): Generator<void, Node[]> {
    const before = dom.shownIn(document.documentElement);
    pressed.add(element);
    controls.press(element);
    yield;
    // A page that was drawn anew has its old texts in new nodes.
    const said = element.isConnected ? null : new Set(before.values());
    const old = new Set<Node>();
    const hold = (node: Node | null): void => {
      for (let own = node; own && !old.has(own); own = dom.parentOf(own)) old.add(own);
    };
    hold(element);
    const fresh: Node[] = [];
    for (const [node, text] of dom.shownIn(document.documentElement)) {
      if (before.get(node) === text || said?.has(text) || element.contains(node)) hold(node);
      else fresh.push(node);
    }
    const lift = (node: Node): Node => {
      const parent = dom.parentOf(node);
      return parent && !old.has(parent) && parent !== document.body ? lift(parent) : node;
    };
    return [...new Set(fresh.map(lift))];
  }

  function* keep(control: Control, nodes: Node[], inner: Reading): Generator<void, Shown> {
    if (nodes.length > 0) yield* inner(nodes);
    const parents = nodes.map(dom.parentOf);
    return { control, nodes, parents, texts: nodes.map(dom.textOf), copies: nodes.map(dom.copy) };
  }

  function isClosed({ element }: Control): boolean {
    if (element.localName !== 'summary')
      return element.ariaExpanded === 'false' && !controls.isFilled(controls.panelOf(element));
    const details = element.parentElement as HTMLDetailsElement;
    const rest = dom.textOf(details).replace(dom.textOf(element), '').trim();
    return !details.open && (rest === '' || dom.isPlaceholder(rest));
  }

  /** The nearest element around a list of tabs that has panels. */
  function widgetOf(list: Element): Element | null {
    const around = [
      list.parentElement,
      list.parentElement?.parentElement,
      list.parentElement?.parentElement?.parentElement,
    ];
    return around.find((element) => element?.querySelector('[role=tabpanel]')) ?? null;
  }

  function lacksPanels(tabs: Control[]): boolean {
    const named = new Set(tabs.map(({ element }) => controls.panelOf(element)).filter(controls.isFilled));
    const widget = widgetOf(listOf(tabs[0].element));
    const filled = [...(widget?.querySelectorAll('[role=tabpanel]') ?? [])].filter(controls.isFilled);
    return named.size < tabs.length && filled.length < (widget?.querySelectorAll('[role=tab]').length ?? tabs.length);
  }

  /** The panel of the tab that is selected. Without roles, it is the element around what has appeared. */
  function panelOfTab(tab: Element, fresh: Node[]): Node[] {
    const list = listOf(tab);
    const follows = (node: Node): boolean =>
      (list.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING) > 0;
    const panels = [controls.panelOf(tab), ...(widgetOf(list)?.querySelectorAll('[role=tabpanel]') ?? [])];
    const panel = panels.find((own) => own && dom.isShown(own) && controls.isFilled(own) && follows(own));
    if (panel || fresh.length === 0) return panel ? [panel] : [];
    let around = fresh[0];
    while (around.parentElement && !around.parentElement.contains(list)) around = around.parentElement;
    return around instanceof Element && fresh.every((node) => around.contains(node)) ? [around] : fresh;
  }

  return function* (scope, inner) {
    let listed = controls.within(scope);
    const current = (control: Control): Control | undefined => {
      if (control.element.isConnected) return control;
      if (!listed.find(({ key }) => key === control.key)?.element.isConnected) listed = controls.within(scope);
      return listed.find(({ key }) => key === control.key);
    };
    const done = new Map<string, Element>();
    const isDone = ({ element, key }: Control): boolean => pressed.has(element) || done.get(key)?.isConnected === false;
    const folds: Shown[] = [];
    const tabSets: Shown[][] = [];

    const place = (): void => {
      const isIntact = ({ nodes, texts }: Shown): boolean =>
        nodes.every((node, at) => dom.isShown(node) && dom.textOf(node) === texts[at]);
      // Where several share one box, the last to be shown there leaves it too.
      const shared = new Set(folds.flatMap((fold) => (isIntact(fold) ? [] : fold.parents)));
      for (const fold of folds) {
        const element = current(fold.control)?.element;
        if (!element) continue;
        if (isToggle(fold.control.label, dom.textOf(element))) dom.omitted.add(element);
        if (
          element.matches('button, [role=button]') &&
          dom.textOf(element) === fold.control.label &&
          !element.hasAttribute('aria-controls')
        )
          dom.labels.add(element);
        if (isIntact(fold) && !fold.parents.some((parent) => shared.has(parent))) continue;
        for (const node of fold.nodes) dom.omitted.add(node);
        const row = (fold.copies[0] as Element).localName === 'tr' ? element.closest('tr') : null;
        dom.labels.add(element);
        dom.after.set(row ?? element.closest('h1, h2, h3, h4, h5, h6, dt, p') ?? element, fold.copies);
      }
      for (const set of tabSets) {
        const tabs = set.flatMap(({ control }) => current(control)?.element ?? []);
        if (tabs.length === 0) continue;
        const live = [...set.flatMap(({ nodes }) => nodes), ...tabs.flatMap((tab) => panelOfTab(tab, []))];
        for (const node of [listOf(tabs[0]), ...live]) dom.omitted.add(node);
        const heading = headingAt(listOf(tabs[0]));
        const labelled = ({ control, copies, beside = [] }: Shown): Node =>
          dom.create('section', dom.create(heading, control.label), ...beside, ...copies);
        dom.after.set(listOf(tabs[0]), [dom.create('div', ...set.map(labelled))]);
      }
    };

    function* openTabs(tabs: Control[]): Generator<void, void> {
      const selected = tabs.find(({ element }) => element.ariaSelected === 'true') ?? tabs[0];
      const shown = new Map<Control, Shown>();
      // The selected one comes last, which leaves the page as it was.
      for (const tab of [...tabs.filter((own) => own !== selected), selected]) {
        const control = current(tab);
        const fresh = control ? yield* reveal(control) : [];
        const element = current(tab)?.element;
        if (!element || element.ariaSelected === 'false') continue;
        const panel = panelOfTab(element, fresh);
        const isBeside = (node: Node): boolean => !panel.some((own) => own.contains(node) || node.contains(own));
        const lines = fresh.filter(isBeside).map((node) => dom.parentOf(node)?.closest('p, li, dd') ?? node);
        const beside = [...new Set(lines)]
          .filter((line) => isBeside(line) && !inFurniture(line))
          .map((line) => dom.create('div', dom.copy(line)));
        if (panel.length > 0) shown.set(tab, { ...(yield* keep(tab, panel, inner)), beside });
      }
      if (shown.has(selected) && shown.size > 1) tabSets.push(tabs.flatMap((tab) => shown.get(tab) ?? []));
    }

    const isDue = (control: Control): boolean =>
      !isDone(control) &&
      dom.isShown(control.element) &&
      (control.kind === 'tab' || (control.kind === 'fold' && isClosed(control)));
    dom.pending.add(place);
    for (;;) {
      let control = listed.find(isDue);
      if (!control) listed = controls.within(scope);
      control ??= listed.find(isDue);
      if (!control) break;
      const list = control.kind === 'tab' ? listOf(control.element) : null;
      const own = list ? listed.filter(({ kind, element }) => kind === 'tab' && listOf(element) === list) : [control];
      for (const { key, element } of own) {
        done.set(key, element);
        pressed.add(element);
      }
      if (list) {
        if (own.length > 1 && lacksPanels(own)) yield* openTabs(own);
        continue;
      }
      const fresh = yield* reveal(control);
      const panel = controls.panelOf(current(control)?.element ?? control.element);
      // What an earlier press has opened may change too, as an example with today's time does.
      const apart = fresh.filter((node) => !folds.some(({ nodes }) => nodes.some((own) => own.contains(node))));
      const nodes = panel && controls.isFilled(panel) ? [panel] : apart.length > 0 ? apart : fresh;
      if (nodes.length > 0) folds.push(yield* keep(control, nodes, inner));
    }
    place();
    dom.pending.delete(place);
  };
}
