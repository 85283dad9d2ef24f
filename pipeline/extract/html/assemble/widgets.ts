// Tabs and sections that unfold: which label belongs to which content.

import { lineOf } from '../segment.ts';
import { BLOCK, HEADING } from '../tags.ts';
import {
  childElements,
  createElement,
  type Element,
  findIn,
  isHidden,
  nextElement,
  type Tree,
  textOf,
} from '../tree.ts';
import type { Edits } from './edits.ts';

const TAB_LIST =
  /(?:^|\s)(?:tabbed-labels|(?:nav-|wc-|ui-)?tabs|tabs?[-_]*(?:list|nav|bar|buttons|labels|headers?))(?:\s|$)/i;
const TARGETS = ['aria-controls', 'data-bs-target', 'data-target', 'data-tab', 'href'];
/** In elements: the size of a list of tabs, and how far a section may lie behind the button that unfolds it. */
const MAX_LIST = 200;
const MAX_GAP = 6;
const MAX_LABEL = 100;

export function mayBeTabList({ attributes: { role, class: names }, index, last }: Element): boolean {
  if (last === index || last - index > MAX_LIST) return false;
  return role === 'tablist' || (names?.includes('tab') === true && TAB_LIST.test(names));
}

function outermost(element: Element, test: (element: Element) => boolean): Element[] {
  return childElements(element).flatMap((child) => (test(child) ? [child] : outermost(child, test)));
}

function tabsIn(list: Element): Element[] {
  const declared = outermost(list, ({ attributes }) => attributes.role === 'tab');
  if (declared.length > 0) return declared;
  // A link to another page is navigation, and running text shows that the element holds the panels too.
  const isOther = ({ name, attributes }: Element) =>
    /^(p|pre|table)$/.test(name) || /^[^#]/.test(attributes.href ?? '');
  if (findIn(list, isOther)) return [];
  const controls = outermost(list, ({ name }) => name === 'a' || name === 'button' || name === 'label');
  return controls.length > 0 ? controls : outermost(list, ({ name }) => name === 'li');
}

function targetOf(edits: Edits, control: Element): Element | undefined {
  for (const name of TARGETS) {
    const target = edits.byId(control.attributes.get(name)?.replace(/^#/, '') ?? '');
    if (target && target.index > control.last && target.traits & BLOCK && !(target.traits & HEADING)) return target;
  }
}

/** The panels of tabs that do not name them: as many elements, after the list or in the one element after it. */
function panelsInOrder(tree: Tree, list: Element, count: number): Element[] {
  let last: Element | null = list;
  for (let up = 0; up < 3 && last && !nextElement(tree, last); up++) last = last.parent;
  const following: Element[] = [];
  for (let next = last && nextElement(tree, last); next && following.length <= count; next = nextElement(tree, next))
    following.push(next);
  const isPanel = ({ attributes }: Element) => attributes.role === 'tabpanel';
  const choices = [following.filter(isPanel)];
  if (choices[0].length === 1) return new Array(count).fill(choices[0][0]);
  for (let wrapper = following[0], depth = 0; wrapper && depth < 2; depth++) {
    const children = childElements(wrapper);
    choices.push(children.filter(isPanel), children);
    if (children.length > 1) break;
    wrapper = children[0];
  }
  // A single tab above a listing names its file.
  const isAlike = (panel: Element, first: Element) =>
    count > 1 ? isLike(panel, first) : panel.name === 'pre' || findIn(panel, ({ name }) => name === 'pre', 4) !== null;
  const fits = (panels: Element[]) =>
    panels.length === count && panels.every((panel) => isPanel(panel) || isAlike(panel, panels[0]));
  return [...choices, following].find(fits) ?? [];
}

function isLike(panel: Element, first: Element): boolean {
  return panel.name === first.name && /^(div|section|li|pre)$/.test(panel.name);
}

/** Whether a panel begins with a heading of its own that says the same as its tab. */
function repeatsLabel(panel: Element, label: string): boolean {
  const heading = findIn(panel, ({ traits }) => (traits & HEADING) !== 0, 4);
  return heading !== null && textOf(heading).toLowerCase() === label.toLowerCase();
}

function moveLabel(edits: Edits, tab: Element, panel: Element, set: Element): void {
  const text = lineOf(tab);
  if (text.length > MAX_LABEL || panel.part) return;
  edits.remove(tab);
  panel.part = { is: 'panel', set };
  if (text === '' || repeatsLabel(panel, text)) return;
  // The panel may be a listing, so the label goes before it and not into it.
  const label = createElement('p', undefined, [createElement('strong', undefined, [text])]);
  label.part = { is: 'label', of: panel };
  edits.insertBefore(panel, label);
}

/** Puts each tab's label before its panel. */
export function labelTabs(edits: Edits, list: Element): void {
  const tabs = tabsIn(list);
  const named = tabs.map((tab) => targetOf(edits, tab));
  const panels = named.some(Boolean) || tabs.length === 0 ? named : panelsInOrder(edits.tree, list, tabs.length);
  // Of tabs that share one panel, it shows what the selected one says.
  const isShared = panels.length > 1 && panels.every((panel) => panel && panel === panels[0]);
  const selected = tabs.find(({ attributes }) => attributes.other('aria-selected') === 'true');
  for (const [at, panel] of panels.entries()) {
    if (isShared && tabs[at] !== selected) edits.remove(tabs[at]);
    else if (panel) moveLabel(edits, tabs[at], panel, list);
  }
}

/** Some frameworks leave out `aria-expanded` while it is false. The section is then known by taking its name. */
function unfolds({ attributes }: Element, panel: Element): boolean {
  if (attributes.other('aria-expanded') !== undefined) return true;
  return panel.attributes.role === 'region' && panel.attributes.other('aria-labelledby') === (attributes.id ?? null);
}

/** Notes what an element unfolds, if it is a label that already stands before its content. */
export function labelSection(edits: Edits, element: Element): void {
  const { name, attributes, parent, index } = element;
  if (name === 'summary') element.part = { is: 'label', of: parent as Element };
  else if (name === 'aside' && attributes.other('aria-label')) {
    // A box's title is hidden from screen readers if the box has the same name.
    const title = element.last > index ? edits.tree.elements[index + 1] : null;
    if (!title || title.last - title.index > MAX_GAP || textOf(title) !== attributes.other('aria-label')) return;
    title.part = { is: 'label', of: element };
    if (!isHidden(element)) element.part ??= { is: 'panel', set: element };
  } else if (name === 'label') {
    // Tabs without a script: a radio button, its label and its panel, in turn.
    const [before, panel] = [edits.tree.elements[index - 1], nextElement(edits.tree, element)];
    const isTab = before.name === 'input' && /tab/i.test(panel?.attributes.class ?? '');
    if (panel && isTab && panel.traits & BLOCK) moveLabel(edits, element, panel, parent as Element);
  } else if ((name === 'button' || attributes.role === 'button') && attributes.role !== 'tab') {
    const panel = (attributes.other('aria-expanded') ?? attributes.other('aria-controls')) && targetOf(edits, element);
    if (!panel || !unfolds(element, panel)) return;
    if (panel.index - element.last > MAX_GAP || panel.name === 'nav' || panel.name === 'ul') return;
    element.part = { is: 'label', of: panel };
    // The sections of an accordion are siblings, each around its label and its panel.
    panel.part = { is: 'panel', set: panel.parent?.parent ?? panel };
  }
}
