// What stands within the content and is no part of it, and the icons that are.

import { CONTROL, looksOf, TOOLTIP, UNREAD } from './looks.ts';
import { BLOCK, HEADING } from './tags.ts';
import { type Element, findIn, isHidden, type Node, textOf } from './tree.ts';

const PERMALINK_SIGN = /^(|[#¶§ⓘ\u200b\ue000-\uf8ff]|🔗)$/u;
const CONTROL_TEXT = /^(cop(y|ied)( [\w ]{1,25})?!?|\[(edit|source|src|docs)\])$/i;
const TOGGLE_TEXT = /^(expand|collapse)( description| all)?$/i;
const LISTING_ACTION = /^\s*(run|try( it)?|copy( code)?|edit|view raw)\s*$/i;
/** In elements. What is larger is a wrapper with an unlucky name. */
const MAX_CONTROL = 30;
const MAX_CONTROL_TEXT = 60;
const MAX_ICON_NAME = 60;

/** Whether an element is a tooltip, a closed dialog, a permalink, an edit link, a copy button or hidden text within a line. */
export function isOrnament(element: Element, looks: number): boolean {
  const { name, attributes, traits, part } = element;
  const size = element.last - element.index;
  if (attributes.role === 'tooltip' || (looks & TOOLTIP && size <= MAX_CONTROL)) return true;
  if (isClosedOverlay(element)) return true;
  // A wrapper that is named after the copy button in it also holds the listing.
  if (
    looks & CONTROL &&
    size <= MAX_CONTROL &&
    name !== 'pre' &&
    textOf(element).length <= MAX_CONTROL_TEXT &&
    !findIn(element, (inner) => isPre(inner) || inner.name === 'code')
  )
    return true;
  // Doxygen's tooltips. In a shop, `ttc` is a price with tax.
  if (attributes.class === 'ttc' && findIn(element, (inner) => inner.attributes.class === 'ttname', 1)) return true;
  if (element.children[0] === 'ⓘ' && attributes.class?.includes('tooltip')) return true;
  // "Continue reading", at the end of a teaser.
  if (name === 'a' && size <= 2 && /(?:^|[\s_])more-link(?:\s|$)/.test(attributes.class ?? '')) return true;
  if (name === 'summary') return size <= 3 && TOGGLE_TEXT.test(textOf(element));
  if (traits & BLOCK || size > 3 || part) return false;
  if (name === 'button' ? isControlButton(element) : name === 'a' && size === 0 && isControlLink(element)) return true;
  return (looks & UNREAD) !== 0 || isHidden(element);
}

/** A dialog or a popover lies over the page once a reader asks for it. One with a headline may be the page itself. */
function isClosedOverlay(element: Element): boolean {
  const { name, attributes, part } = element;
  const isClosed =
    name === 'dialog'
      ? attributes.other('open') === undefined
      : attributes.id !== undefined && attributes.other('popover') !== undefined;
  return isClosed && !part && !findIn(element, (inner) => inner.name === 'h1' || inner.name === 'main', MAX_CONTROL);
}

const isPre = (node: Node): boolean => typeof node !== 'string' && node.name === 'pre';
const isAmidText = ({ parent }: Element): boolean => parent?.children.slice(0, 10).some(isText) === true;
const isInSentence = (element: Element): boolean =>
  /^(p|li|td|dd)$/.test(element.parent?.name ?? '') && isAmidText(element);

function isControlButton(button: Element): boolean {
  if ((button.parent as Element).traits & HEADING && isAmidText(button)) return true;
  const text = textOf(button);
  return (
    ((CONTROL_TEXT.test(text) || TOGGLE_TEXT.test(text)) && !isInSentence(button)) ||
    (text.length < 5 && /^copy/i.test(nameOf(button) ?? ''))
  );
}

function isControlLink(link: Element): boolean {
  const { attributes, parent, children } = link;
  const text = (children[0] as string | undefined) ?? '';
  if (children.length > 1 || text.length >= 20) return false;
  if (attributes.href?.includes('#') && PERMALINK_SIGN.test(text.trim()))
    return !/[#§]/.test(text) || /link|anchor/.test(attributes.class ?? '') || !isInSentence(link);
  if (LISTING_ACTION.test(text)) return parent?.name === 'div' && isBesideListing(parent);
  return text[0] === '['
    ? CONTROL_TEXT.test(text)
    : /^(source|src)$/i.test(text) && /^src(link)?\b/.test(attributes.class ?? '');
}

function isBesideListing({ children }: Element): boolean {
  return children.length <= 7 && !children.some(isText) && children.some(isPre);
}

const isText = (node: Node): boolean => typeof node === 'string' && node.trim() !== '';
const nameOf = ({ attributes }: Element): string | undefined =>
  attributes.other('aria-label') ?? attributes.other('title');

/** Whether a node shows a picture or a sign, and no words. */
function isIcon(node: Node | undefined): boolean {
  if (typeof node !== 'object' || node.last - node.index > 2) return false;
  return (
    node.name === 'svg' || node.name === 'img' || (/^(i|span)$/.test(node.name) && !/[\p{L}\p{N}]/u.test(textOf(node)))
  );
}

function neighbour(siblings: readonly Node[], at: number, step: 1 | -1): Node | undefined {
  const node = siblings[at + step];
  return typeof node === 'string' && !isText(node) ? siblings[at + 2 * step] : node;
}

/**
 * What a screen reader says for the icon at `at`: its own name, or the text that is written for that purpose beside it
 * or in its place in a cell.
 */
export function iconName(siblings: readonly Node[], at: number, looks: number, owner: Element): string | null {
  const element = siblings[at] as Element;
  const { name, attributes } = element;
  if (element.last - element.index > 2 || owner.traits & HEADING) return null;
  const isInCell = owner.name === 'td' || owner.name === 'th';
  let text: string | undefined;
  if (looks & UNREAD) {
    const isAlone = isInCell && owner.last - owner.index <= 8 && textOf(owner) === textOf(element);
    if (isAlone || isIcon(neighbour(siblings, at, -1)) || isIcon(neighbour(siblings, at, 1))) text = textOf(element);
  } else if (name === 'svg' || name === 'i' || name === 'span') {
    const isNamed = name !== 'span' || attributes.role === 'img' || isInCell;
    text = isNamed && attributes.other('aria-hidden') !== 'true' ? nameOf(element) : undefined;
    // An emoji speaks for itself. The text in an icon font is the name of a glyph.
    if (text && textOf(element) !== '' && !(looks & CONTROL)) return null;
    const beside = neighbour(siblings, at, 1);
    if (text && typeof beside === 'object' && looksOf(beside) & UNREAD) return null;
  }
  return text && text.length <= MAX_ICON_NAME && !isHidden(element) ? text.trim() : null;
}
