import type { Dom } from './dom.ts';

/** Something that discloses content when it is pressed. */
export interface Control {
  kind: 'more' | 'fold' | 'tab';
  element: HTMLElement;
  label: string;
  /** Finds it again after the page has been drawn anew. */
  key: string;
}

export interface Controls {
  /** Those of the content. With `isMenu`, `scope` may be furniture. */
  within(scope: Node[], isMenu?: boolean): Control[];
  /** The element that a control says it shows. */
  panelOf(element: Element): Element | null;
  /** Whether an element has text, and more than a placeholder. */
  isFilled(element: Element | null): boolean;
  press(element: HTMLElement): void;
}

export function findControls(dom: Dom, moreLabel: RegExp, actingWords: RegExp[]): Controls {
  const CANDIDATES = 'button, summary, a, [role=button], [role=tab], [aria-expanded]';
  /** Menus, dialogs, switches and fields. */
  const NO_DISCLOSURE =
    '[aria-haspopup]:not([aria-haspopup=false]), [role=combobox], [role^=menuitem], [role=switch], [role=checkbox], ' +
    'input, select, textarea, :disabled, [aria-disabled=true], [download], [data-method], [data-turbo-method]';

  /** "Delete" and "Log out now" act. "Delete my account?" and "DELETE /sacks" are headings. */
  const acts = (label: string): boolean => {
    const words = label.toLowerCase().match(/\p{L}+/gu) ?? [];
    if (words.length > 3 || /[?/]/.test(label)) return false;
    const starts = [words[0] ?? '', words.slice(0, 2).join(''), words.join('')];
    return actingWords.some((pattern) => starts.some((start) => pattern.test(start)));
  };

  /** An accordion's "Reset your password" is a topic, as its heading or its peers show. */
  const isTopic = (element: HTMLElement): boolean => {
    if (element.localName === 'summary') return true;
    if (element.ariaExpanded === null) return false;
    if (element.closest('h1, h2, h3, h4, h5, h6, dt, [role=heading]')) return true;
    const peers = element.className ? [...document.getElementsByClassName(element.className)].slice(0, 50) : [];
    return peers.some((peer) => peer.ariaExpanded !== null && dom.textOf(peer).split(' ').length > 3);
  };

  const kindOf = (element: HTMLElement, label: string): Control['kind'] | null => {
    const { form, type } = element as HTMLButtonElement;
    const href = element.closest('a[href]')?.getAttribute('href') ?? '#';
    const leadsAway = !/^(?:#(?!\/.|!.)|javascript:|$)/i.test(href);
    if (label === '' || leadsAway || (form && type !== 'button') || element.matches(NO_DISCLOSURE)) return null;
    if (element.role === 'tab') return 'tab';
    if (acts(label) && !isTopic(element)) return null;
    if (element.localName === 'summary' || element.ariaExpanded !== null) return 'fold';
    return moreLabel.test(label) ? 'more' : null;
  };

  return {
    within(scope, isMenu) {
      const found: Control[] = [];
      const counts = new Map<string, number>();
      for (const root of scope) {
        dom.walk(root, (node) => {
          if (!(node instanceof HTMLElement) || (!isMenu && dom.isFurniture(node))) return false;
          if (!node.matches(CANDIDATES)) return true;
          const label = dom.textOf(node).slice(0, 300) || (node.ariaLabel ?? '');
          const kind = kindOf(node, label);
          if (kind === null) return true;
          counts.set(label, (counts.get(label) ?? 0) + 1);
          found.push({ kind, element: node, label, key: `${counts.get(label)} ${label}` });
          return true;
        });
      }
      return found;
    },
    panelOf(element) {
      if (element.localName === 'summary') return null;
      return (element.getRootNode() as Document).getElementById?.(element.getAttribute('aria-controls') ?? '') ?? null;
    },
    isFilled(element) {
      const text = element ? dom.textOf(element) : '';
      return text !== '' && !dom.isPlaceholder(text);
    },
    press(element) {
      // Some widgets act when the button goes down.
      const init = { bubbles: true, cancelable: true, composed: true, view: window };
      for (const phase of ['down', 'up']) {
        element.dispatchEvent(new PointerEvent(`pointer${phase}`, { ...init, pointerType: 'mouse', isPrimary: true }));
        element.dispatchEvent(new MouseEvent(`mouse${phase}`, init));
      }
      element.click();
    },
  };
}
