import type { Piece, Style } from './block.ts';
import { APART, looksOf, SPREAD } from './looks.ts';
import { contains, type Element } from './tree.ts';

/** In these, text that touches is one word, however it is marked up. */
const RUNNING_TEXT = /^(p|dt|dd|pre|blockquote|code|tt|kbd|samp|var)$/;
/** Formatting and highlighting split words and names, as in `<b>Java</b><i>Script</i>`. */
const FORMATTING = /^(b|strong|i|em|u|mark|font|code|tt|kbd|samp|var|sub|sup|abbr)$/;

/** The outermost element around `element` that does not hold `other`. */
function beside(element: Element, other: Element): Element {
  let outer = element;
  while (outer.parent && !contains(outer.parent, other)) outer = outer.parent;
  return outer;
}

/**
 * Whether a browser shows a gap between two elements that touch in the source: `<span>Price</span><span>$5</span>`.
 * Their own class or style may say so. Else only a row of labels, with no text of its own, is taken to have gaps.
 */
export function needsSpace(before: Piece, text: string, style: Style, element: Element, owner: Element): boolean {
  if (before.kind !== 'text' || style.code || before.element === element || text[0] === ' ') return false;
  if (/^[,.:;!?)%\]]/.test(text) || /[([$€£]$/.test(before.text)) return false;
  const [left, right] = [beside(before.element, element), beside(element, before.element)];
  if (contains(before.element, element)) return (looksOf(right) & APART) !== 0;
  if (contains(element, before.element)) return (looksOf(left) & APART) !== 0;
  const parent = right.parent as Element;
  if ((looksOf(left) | looksOf(right)) & APART || looksOf(parent) & SPREAD) return true;
  if ((before.style.control && style.control) || before.style.struck !== style.struck) return true;
  if (RUNNING_TEXT.test(owner.name) || RUNNING_TEXT.test(parent.name)) return false;
  if (before.style.link && style.link && before.style.link !== style.link)
    return (
      before.style.link.attributes.href !== style.link.attributes.href &&
      /[\p{L}\p{N}]$/u.test(before.text) &&
      /^[\p{L}\p{N}#]/u.test(text)
    );
  if (FORMATTING.test(left.name) && FORMATTING.test(right.name)) return false;
  // Word processors cut text into runs of one style anywhere.
  if (left.name === 'span' && right.name === 'span' && !left.attributes.class && !right.attributes.class)
    return /^[$€£]/.test(text) || before.text.endsWith(':');
  // A full stop may be inside a name, as in `attrs.Attribute`, unless it ends several words.
  const endsWord = /[\p{Ll}\d:!?]$/u.test(before.text) || (before.text.endsWith('.') && before.text.includes(' '));
  return (
    endsWord &&
    /^[\p{Lu}$€£]/u.test(text) &&
    !parent.children.slice(0, 20).some((child) => typeof child === 'string' && /\p{L}/u.test(child))
  );
}
