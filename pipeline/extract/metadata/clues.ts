import { collapseSpaces } from '../../corpus/parsing/text.ts';
import { BLOCK, HEADING, UNSEEN } from '../html/tags.ts';
import { contains, type Element, type Tree, textOf } from '../html/tree.ts';

/** An element whose markup suggests a byline or a date. */
export interface Clue {
  element: Element;
  /** Its class, id and the like. */
  label: string;
  /** Whether it is close to the headline. */
  isNear: boolean;
}

export interface Clues {
  /** Both lists have those nearest to the headline first. */
  authors: Clue[];
  dates: Clue[];
  /** The short lines of text after the headline, then those just before it. */
  lines(): string[];
}

const AUTHOR = new RegExp(
  'author(?!it|i[sz]|ing)|byline|by-line|autor(?![a-z])|auteur|(?<!type|re)writer(?![a-z])|creator|' +
    String.raw`user-?name(?!s)|poster\b|posted-?by|contributor`,
  'i',
);
const DATE = /(?<!vali|candi|up)date|datum|publish|posted|time|created|meta\b|byline|post-?info/i;
/** A cheap test that rules out most labels before `AUTHOR` and `DATE` are tried. */
const MAYBE_AUTHOR_OR_DATE = /aut[he]|autor|line|writer|creat|name|post|contrib|dat[eu]|publish|time|meta/i;
const PROFILE_LINK =
  /\/(?:authors?|autor(?:en)?|auteur|writers?|contributors?|members?|users?|u|profile|staff)[/.](?!html?\b)[^/]/i;
/** Parts of a page that are about other pages or by other people. */
const ELSEWHERE = new RegExp(
  String.raw`(?:^|\s)(?:comments?(?:[-_]?(?:list|area|section|body|wrap\w*))?|related[\w-]*|sidebar|` +
    String.raw`recommend[\w-]*|[\w-]*testimonial[\w-]*|(?:site-)?footer|(?:mega-?)?menu)(?:\s|$)`,
  'i',
);
const MAX_CLUES = 30;
/** Distances before the headline are multiplied by this, because bylines and dates usually come after it. */
const BEFORE_PENALTY = 6;
/** The greatest distance from the headline, in elements, that counts as near. */
const NEAR = 80;
const LINES_AFTER = 14;
const LINES_BEFORE = 3;
const MAX_LINE = 160;
/** The most text that a byline or date may have before its whitespace is collapsed. */
const MAX_RAW_TEXT = 20 * MAX_LINE;

function labelOf({ attributes, traits, parent }: Element): string {
  let label = attributes.class ?? '';
  // The id of a heading, or of a part of one, is made from its words.
  if (attributes.id && !((traits | (parent?.traits ?? 0)) & HEADING)) label += ` ${attributes.id}`;
  if (attributes.itemprop) label += ` ${attributes.itemprop}`;
  if (attributes.rel) label += ` ${attributes.rel}`;
  const testId = attributes.other('data-testid');
  return testId ? `${label} ${testId}` : label;
}

function rawLength({ children }: Element): number {
  return children.reduce((sum, child) => sum + (typeof child === 'string' ? child.length : rawLength(child)), 0);
}

/** An element's text, or `''` if it is far too long for a byline. Clues nest, so the same text may be read often. */
export function shortText(element: Element): string {
  return rawLength(element) > MAX_RAW_TEXT ? '' : textOf(element);
}

function linesAround(heading: Element): string[] {
  let scope = heading;
  while (scope.parent && scope.last - heading.last < 150) scope = scope.parent;
  const before: string[] = [];
  const after: string[] = [];
  let lines = before;
  let line = '';
  const endLine = () => {
    const text = line.length > MAX_RAW_TEXT ? '…' : collapseSpaces(line).trim();
    if (text) lines.push(text);
    line = '';
  };
  const read = (element: Element): void => {
    if (element === heading) {
      endLine();
      lines = after;
      return;
    }
    // A section's heading, such as "By Train", is no byline.
    if (/^h[23]$/.test(element.name) && /^By \p{L}+$/u.test(shortText(element))) return;
    const isAside = element.traits & UNSEEN || element.name === 'nav' || element.last < heading.index - 40;
    if (isAside && !contains(element, heading)) return;
    const breaks = element.traits & BLOCK || element.name === 'br';
    if (breaks) endLine();
    for (const child of element.children) {
      if (after.length >= LINES_AFTER) return;
      if (typeof child === 'string') line += child;
      else read(child);
    }
    if (breaks) endLine();
    else line += ' ';
  };
  read(scope);
  endLine();
  return [...after, ...before.slice(-LINES_BEFORE).reverse()].filter((text) => text.length <= MAX_LINE);
}

/** Collects the elements and lines that may give the author or the date. `heading` is the page's headline. */
export function cluesOf(tree: Tree, heading: Element | null): Clues {
  const { elements } = tree;
  const authors: Clue[] = [];
  const dates: Clue[] = [];
  const anchor = heading?.index ?? 0;
  const distanceOf = (index: number) => (index < anchor ? (anchor - index) * BEFORE_PENALTY : index - anchor);
  for (let at = 1; at < elements.length; at++) {
    const element = elements[at];
    const { name, attributes, last } = element;
    const label = labelOf(element);
    const size = last - at;
    if (size > 2 && !(at <= anchor && anchor <= last) && size < elements.length / 2) {
      if (name === 'nav' || name === 'blockquote' || (size > 8 && label && ELSEWHERE.test(label))) {
        at = last;
        continue;
      }
    }
    if (size > 40 || name === 'section') continue;
    const isNear = heading !== null && distanceOf(at) <= NEAR;
    const labelled = label !== '' && MAYBE_AUTHOR_OR_DATE.test(label);
    if (name === 'time' || name === 'relative-time' || (labelled && DATE.test(label)))
      dates.push({ element, label, isNear });
    if ((labelled && AUTHOR.test(label)) || (name === 'a' && isNear && PROFILE_LINK.test(attributes.href ?? ''))) {
      authors.push({ element, label, isNear });
    }
  }
  const nearest = (clues: Clue[]) =>
    clues.sort((a, b) => distanceOf(a.element.index) - distanceOf(b.element.index)).slice(0, MAX_CLUES);
  let lines: string[] | undefined;
  return {
    authors: nearest(authors),
    dates: nearest(dates),
    lines: () => (lines ??= heading ? linesAround(heading) : []),
  };
}
