// Compares an extracted text with its page's content element. The page is read with jsdom, so that the two share no
// code.
import { JSDOM, VirtualConsole } from 'jsdom';

/** How a generator marks the content. All but `skip` are selectors. */
export interface Markup {
  content: string;
  /** What the generator puts into that element that is no content: navigation, controls and hidden text. */
  furniture?: string;
  /** Listings other than `pre`. */
  listings?: string;
  /** The lines of a listing before which a style sheet draws a minus, and a plus. */
  diff?: [removed: string, added: string];
  /** Inline elements that a style sheet sets apart from their neighbours. */
  badges?: string;
  /** Files that are not the site's text, such as its indexes and its views of source files. */
  skip?: RegExp;
}

/** What a page says. */
export interface Reference {
  /** False for an index, a table of contents and a page without a content element. */
  isText: boolean;
  content: string;
  listings: string[];
  /** The text of the whole page, content or not. */
  page: string;
}

export interface Differences {
  /** In characters of words. */
  wanted: number;
  got: number;
  lost: string[];
  leaked: string[];
  /** The listings that the text does not have line for line. */
  listings: string[];
  allListings: number;
  /** The numbers in the text that are nowhere on the page. */
  numbers: string[];
}

const INLINE =
  /^(a|abbr|acronym|b|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong|tt|u|var|wbr)$/;
/** A character of a script without spaces is a word of its own. */
export const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー])[\p{L}\p{N}])+/gu;
const MAX_LINK_SHARE = 0.8;
export const NUMBER = /\d+(?:[.,]\d+)*/g;

/** The text with a space at the edges of every block, and of raised and lowered text. */
function spacedText(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return node.textContent as string;
  const name = node.nodeName.toLowerCase();
  let text = '';
  let number = name === 'ol' ? (node as HTMLOListElement).start : Number.NaN;
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (child.nodeName === 'LI' && name === 'ol') {
      if ((child as HTMLLIElement).hasAttribute('value')) number = (child as HTMLLIElement).value;
      text += ` ${number++} `;
    }
    text += spacedText(child);
  }
  return INLINE.test(name) ? text : ` ${text} `;
}

function linesIn(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return node.textContent as string;
  if (node.nodeName === 'BR') return '\n';
  const text = [...node.childNodes].map(linesIn).join('');
  return node.nodeName === 'DIV' ? `${text}\n` : text;
}

/** Empty lines, and white space at the ends of lines, do not count. */
const tidyLines = (text: string): string => text.replaceAll('\u00a0', ' ').replace(/\s*\n/g, '\n').normalize().trim();

export function referenceOf(html: string, { content, furniture, listings, diff, badges }: Markup): Reference {
  const { window } = new JSDOM(html, { virtualConsole: new VirtualConsole() });
  const all = (selector: string | undefined, root: ParentNode = window.document) =>
    selector ? [...root.querySelectorAll(selector)] : [];
  for (const element of all('script, style, svg')) element.remove();
  const page = [spacedText(window.document.body), ...all('img').map((image) => image.getAttribute('alt'))].join(' ');
  for (const element of all(furniture)) element.remove();
  for (const badge of all(badges)) badge.after(' ');
  for (const listing of diff ? all('pre') : []) {
    const changed = all(diff?.join(), listing);
    for (const line of changed[0]?.parentElement?.children ?? [])
      line.prepend(!changed.includes(line) ? '  ' : line.matches(`${diff?.[0]}`) ? '- ' : '+ ');
  }
  const elements = all(content);
  const shown = elements.flatMap((element) => [...all('pre', element), ...all(listings, element)]);
  const lengthOf = (parts: Element[]) =>
    parts
      .map((part) => part.textContent)
      .join('')
      .replace(/\s/g, '').length;
  const reference = {
    isText: lengthOf(elements.flatMap((element) => all('a[href]', element))) < MAX_LINK_SHARE * lengthOf(elements),
    page: page.normalize(),
    content: elements.map(spacedText).join(' ').normalize(),
    listings: shown.map((listing) => tidyLines(linesIn(listing))).filter(Boolean),
  };
  window.close();
  return reference;
}

/** The words of `words` that are left when each of `others` has taken one away. */
function without(words: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of others) counts.set(word, (counts.get(word) ?? 0) + 1);
  return words.filter((word) => {
    const left = counts.get(word) ?? 0;
    counts.set(word, left - 1);
    return left <= 0;
  });
}

export function compare(text: string, { content, listings, page }: Reference): Differences {
  const [wanted, got] = [content, text].map((own): string[] => own.match(WORD) ?? []);
  const numbers = new Set(page.match(NUMBER));
  const lines = tidyLines(text);
  return {
    wanted: wanted.join('').length,
    got: got.join('').length,
    lost: without(wanted, got),
    leaked: without(got, wanted),
    listings: listings.filter((listing) => !lines.includes(listing)),
    allListings: listings.length,
    numbers: (text.match(NUMBER) ?? []).filter((number) => !numbers.has(number)),
  };
}
