import type { Activity } from './activity.ts';
import type { Controls } from './controls.ts';
import type { Dom } from './dom.ts';
import type { Reading } from './extend.ts';

export interface Snapshot {
  html: string;
  /** A step has taken away what the page showed, or has led to another view. Or the page has a pager that only scripts can turn. */
  isPartial: boolean;
  /** Where presses would have led. */
  links: string[];
}

export interface Reader {
  /** Scrolls or presses once. False if there is nothing more to do. */
  step(): boolean;
  snapshot(maxLength: number): Snapshot;
}

/** Goes through a page as a reader would, and sees to it that no step sends a form, leaves the page or loses its text. */
export function readPage(
  dom: Dom,
  activity: Activity,
  controls: Controls,
  extend: Reading,
  disclose: (scope: Node[], inner: Reading) => Generator<void, void>,
): Reader {
  const DEEPEST = 4;
  const MOST_MENUS = 40;
  /** The share of a page's text that may go, as notices and carousels do. */
  const MOST_LOST = 0.2;

  interface State {
    copy: Element;
    texts: string[];
  }
  let steps: Generator<void, void> | undefined;
  let first: State | undefined;
  /** The page just before its address changed. */
  let departure: State | undefined;
  let hasLeft = false;
  const links = new Set<string>();
  /** The page when its content had been read, and the links that its menus have shown since. */
  let finished: Element | undefined;
  const menuLinks = new Map<string, Node>();

  function* read(scope: Node[], depth: number): Generator<void, void> {
    if (depth > DEEPEST) return;
    yield* extend(scope);
    yield* disclose(scope, (inner) => read(inner, depth + 1));
  }

  /** Opens the groups of a sidebar that hold no links until they are open. */
  function* openMenus(): Generator<void, void> {
    const menus = (): Element[] => [...document.querySelectorAll('nav, aside, [role=navigation]')];
    const pressed = new Set<Element>();
    while (pressed.size < MOST_MENUS) {
      const group = controls.within(menus(), true).find(({ kind, element }) => {
        const holders = [controls.panelOf(element), element.nextElementSibling, element.parentElement?.closest('li')];
        const isClosed = kind === 'fold' && element.ariaExpanded === 'false' && !pressed.has(element);
        return (
          isClosed &&
          dom.isShown(element) &&
          !holders.some((holder) => holder?.querySelector('a[href]:not([aria-expanded])'))
        );
      });
      if (!group) return;
      pressed.add(group.element);
      controls.press(group.element);
      yield;
      for (const link of menus().flatMap((menu) => [...menu.querySelectorAll('a')]))
        if (!menuLinks.has(link.href)) menuLinks.set(link.href, dom.copy(link));
    }
  }

  function* readAll(): Generator<void, void> {
    yield* read([document.documentElement], 0);
    finished = copy();
    yield* openMenus();
  }

  const hasPager = (): boolean =>
    [...document.querySelectorAll<HTMLElement>('button:enabled:not([aria-disabled=true])')].some(
      (button) => /\bnext page\b/i.test(button.ariaLabel ?? dom.textOf(button)) && dom.isShown(button),
    );

  const textsIn = (root: Node, isShown: (node: Node) => boolean): string[] => {
    const texts: string[] = [];
    dom.walk(root, (node) => {
      if (node instanceof Element) return !dom.isFurniture(node) && node.localName !== 'button';
      if (node instanceof Text && node.data.trim().length >= 10 && isShown(node)) texts.push(node.data.trim());
    });
    return texts;
  };
  const copy = (): Element => {
    for (const update of dom.pending) update();
    return dom.copy(document.documentElement) as Element;
  };
  const state = (): State => ({ copy: copy(), texts: textsIn(document.documentElement, dom.isShown) });
  const lengthOf = (texts: string[]): number => texts.join('').length;
  const hasLost = ({ texts }: State, root: Node): boolean => {
    const left = new Set(textsIn(root, () => true));
    return lengthOf(texts.filter((text) => !left.has(text) && !dom.isPlaceholder(text))) > MOST_LOST * lengthOf(texts);
  };

  const viewOf = (url: string): string => url.replace(/\?[^#]*|#(?![/!]).*/g, '');
  // Listeners that are added before the page's own come first.
  const stop = (event: Event): void => {
    if (!steps) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener('submit', stop, true);
  navigation.addEventListener('navigate', (event) => {
    const { url, sameDocument } = event.destination;
    if (!steps) return;
    if (!sameDocument) stop(event);
    else if (viewOf(url) !== viewOf(location.href)) departure ??= state();
  });

  return {
    step() {
      // In a page that has loaded, each of these would wipe it.
      if (!first) Object.assign(document, { open() {}, write() {}, writeln() {} });
      first ??= state();
      steps ??= readAll();
      hasLeft = !finished && departure !== undefined && hasLost(departure, document.documentElement);
      if (hasLeft) {
        links.add(location.href);
        return false;
      }
      departure = undefined;
      activity.beginStep();
      return !steps.next().done;
    },
    snapshot(maxLength) {
      const last = finished ?? (departure && hasLost(departure, document.documentElement) ? departure.copy : copy());
      const isDamaged = first !== undefined && hasLost(first, last);
      const root = isDamaged ? (first as State).copy : last;
      const menu = dom.create('nav', ...menuLinks.values());
      menu.setAttribute('hidden', '');
      const html = root.outerHTML + (menuLinks.size > 0 ? menu.outerHTML : '');
      return { html: html.slice(0, maxLength), isPartial: hasLeft || isDamaged || hasPager(), links: [...links] };
    },
  };
}
