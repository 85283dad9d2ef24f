// A site's name where no metadata states it: `title` ends with it, and the page's banner opens with it.

import { HEADING, UNSEEN } from '../../html/tags.ts';
import { type Element, findIn, type Tree } from '../../html/tree.ts';
import { SEPARATOR } from './candidates.ts';

/** A link that skips to the content, or a menu's button, may come before the name. */
const FIRST_TEXTS = 3;

const isBanner = ({ name, attributes }: Element): boolean => name === 'header' || attributes.role === 'banner';
const isContent = ({ name }: Element): boolean => name === 'main' || name === 'article' || name === 'h1';
const leadsHome = ({ attributes }: Element): boolean => attributes.rel === 'home';

/** A heading may be the page's own, so it counts only if it leads home. */
function addFirstTexts(element: Element, texts: string[]): string[] {
  if (element.traits & UNSEEN || (element.traits & HEADING && !findIn(element, leadsHome, 3))) return texts;
  for (const child of element.children) {
    if (texts.length === FIRST_TEXTS) break;
    if (typeof child !== 'string') addFirstTexts(child, texts);
    else if (child.trim()) texts.push(child.trim());
  }
  return texts;
}

export function nameInBanner({ title, elements }: Tree): string | null {
  const ending = title?.slice(-200).split(SEPARATOR).at(-1);
  // A `header` after the start of the content heads that content.
  const first = elements.find((element) => isBanner(element) || isContent(element));
  return ending && first && isBanner(first) && addFirstTexts(first, []).includes(ending) ? ending : null;
}
