// What speaks for or against a paragraph as a heading. `weights.json` says by how much.

import type { Body } from '../body.ts';
import type { Line } from '../lines.ts';
import { DOT_LEADER, isCapitals, LIST_ITEM, type Paragraph } from '../paragraphs.ts';

/** Each is about as large as 1. */
export type Features = Record<string, number | boolean>;

export const MAX_LENGTH = 200;
export const MAX_LINES = 3;

/** As in "2.", "B.1" or "IV.", before a word. */
export const SECTION_NUMBER = /^(?:(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?|\d{1,2}\.?|(?:[IVX]{1,5}|[A-Z])\.)(?=\s+\P{Ll})/u;
const CAPTION =
  /^(?:fig|tab|abb|chart|diagram|graph|gr[aá]fico|exhibit|listing|plate|photo|рис|табл|[图図表])\p{L}{0,5}\.? ?(?:[A-Z]{0,2}[.-]?\d|[IVX]+\b|:)|^(?:source|quelle|fuente|note)s?:/iu;
const ITALIC = /ital|obli|-It|CM\w*TI|CMSL/i;

const clamped = (value: number, least = -1, most = 1): number => Math.min(most, Math.max(least, value));
const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
export const styleOf = ({ size, font, colour, bold, text }: Line): string =>
  `${Math.round(size)} ${font} ${colour} ${bold} ${isCapitals(text)}`;

/** Some colours differ only in how they were converted. */
const isOtherColour = (a: number, b: number): boolean =>
  [0, 8, 16].some((shift) => Math.abs(((a >> shift) & 255) - ((b >> shift) & 255)) > 48);

function mayBeHeading({ text, first, isCode, lines }: Paragraph): boolean {
  if (isCode || first.table || first.aside === 'sideways' || lines > MAX_LINES || text.length > MAX_LENGTH)
    return false;
  if (CAPTION.test(text)) return false;
  // An entry of a table of contents is set like the heading that it leads to.
  const isEntry = DOT_LEADER.test(text) || (/\t\d+$/m.test(text) && /\p{L}.*\t\d+$/mu.test(text));
  return !isEntry && /\p{L}{2}/u.test(text);
}

/** How the type of a paragraph differs from the body's. */
function typeOf({ text, first, last }: Paragraph, body: Body): Record<string, boolean> {
  const isUniform = first.isUniform && last.isUniform && first.font === last.font;
  return {
    larger: first.size > 1.08 * body.size,
    bold: first.bold && last.bold && !body.bold,
    otherFont: isUniform && first.font !== body.font && body.font !== '' && !first.monospace,
    otherColour: isUniform && isOtherColour(first.colour, body.colour),
    capitals: isCapitals(text),
  };
}

/** The space between two lines, in the body's font sizes. Null at the end of a column. */
function gapBetween(above: Line | undefined, below: Line | undefined, body: Body): number | null {
  return above && below && above.page === below.page && below.top > above.top
    ? (below.top - above.bottom) / body.size
    : null;
}

function wordingOf({ text, lines }: Paragraph, isModest: boolean): Features {
  const number = SECTION_NUMBER.exec(text)?.[0] ?? '';
  const words = text.slice(number.length).trim();
  return {
    // A title may be longer than a heading.
    length: clamped(text.length / (isModest ? 100 : 200), 0, 1),
    tiny: words.length < 5,
    lines: (lines - 1) / 2,
    broken: text.includes('\n'),
    numbered: number !== '',
    subsection: /\.\d/.test(number),
    bullet: /^[^\p{L}\p{N}"“‘'¿¡«]/u.test(text),
    startsLower: /^\p{Ll}/u.test(text),
    endsSentence: /(?<!^\S+ \d+)[.,;。!]["”’)]?$/.test(text),
    endsColon: text.endsWith(':'),
    // "vs." and "Mrs." end none.
    hasSentences: /\p{Ll}{3}\. \p{Lu}/u.test(words),
    commas: clamped(countOf(words, /,/g) / 3),
    signs: clamped((3 * countOf(words, /[^\p{L}\p{M}\s]/gu)) / words.length),
    formula: /[=<>@∑∫≤≥|]|:\/\//.test(words),
    cells: words.includes('\t'),
  };
}

/** The paragraphs that could be headings, with their features. One that looks just like the body is not among them. */
export function headingCandidates(paragraphs: readonly Paragraph[], body: Body): Map<Paragraph, Features> {
  const largest = new Map<number, number>();
  const styles = new Map<string, { all: number; inProse: number }>();
  for (const paragraph of paragraphs) {
    const { first, text } = paragraph;
    if (first.table) continue;
    if (mayBeHeading(paragraph)) largest.set(first.page, Math.max(first.size, largest.get(first.page) ?? 0));
    const key = styleOf(first);
    const style = styles.get(key) ?? { all: 0, inProse: 0 };
    style.all += text.length;
    if (text.length > MAX_LENGTH && first.isUniform) style.inProse += text.length;
    styles.set(key, style);
  }
  const candidates = new Map<Paragraph, Features>();
  for (const [at, paragraph] of paragraphs.entries()) {
    if (!mayBeHeading(paragraph)) continue;
    const type = typeOf(paragraph, body);
    if (!Object.values(type).includes(true)) continue;
    const { first, last } = paragraph;
    const [before, next]: (Paragraph | undefined)[] = [paragraphs[at - 1], paragraphs[at + 1]];
    const above = gapBetween(before?.last, first, body);
    const below = gapBetween(last, next?.first, body);
    const overIndented = below !== null && !type.larger && next.left > first.left + body.size;
    // An item of a list may start with a title, but its number is set as the text is.
    if (overIndented && !type.bold && !type.capitals && /^\d+\.\s/.test(paragraph.text)) continue;
    const size = Math.log2(first.size / body.size);
    const overNext = next ? Math.log2(first.size / next.first.size) : 0;
    const style = styles.get(styleOf(first)) as { all: number; inProse: number };
    const isProse = (other?: Paragraph): boolean =>
      other !== undefined && !other.first.table && other.text.length > 100;
    const isAlike = (other?: Paragraph): boolean => other !== undefined && styleOf(other.first) === styleOf(first);
    // A running head is never much larger than the body.
    const isModest = first.size < 1.3 * body.size;
    const isAtEdge = isModest && Math.abs(first.y / first.pageHeight - 0.5) > 0.41;
    candidates.set(paragraph, {
      bias: 1,
      ...type,
      ...wordingOf(paragraph, isModest),
      size: clamped(3 * size, 0, 2),
      smallness: clamped(-3 * size, 0),
      largestOnPage: type.larger && first.size === largest.get(first.page),
      title: !isModest && first.size === largest.get(first.page),
      // A list is indented under a heading as under anything else.
      overIndented: overIndented && !LIST_ITEM.test(next.text),
      overNext: clamped(2 * overNext, 0),
      underNext: clamped(-2 * overNext, 0),
      italic: !type.bold && ITALIC.test(first.font),
      mixedFonts: !type.bold && !type.larger && !first.isUniform,
      styleOfProse: style.inProse / style.all,
      spaceAbove: clamped((above ?? 2) / 2, 0),
      nearerToNext: above === null || below === null ? 0 : clamped(above - below),
      farFromNext: isModest && clamped(((below ?? 0) - 2) / 4, 0),
      endsColumn: isModest && below === null,
      atTop: first.size < 1.6 * body.size && first.y < 0.07 * first.pageHeight,
      folio: isAtEdge && /^\d+\s|\s\d+$/.test(paragraph.text),
      atFoot: first.y > 0.88 * first.pageHeight,
      beforeProse: isProse(next) || (isProse(paragraphs[at + 2]) && !isAlike(next)),
      beforeTable: !type.larger && next?.first.table !== undefined,
      beforeLower: /^\p{Ll}/u.test(next?.text ?? ''),
      likeNext: isAlike(next),
      likeBefore: isAlike(before),
      afterCaption: before !== undefined && before.text.length < 20 && CAPTION.test(before.text),
    });
  }
  return candidates;
}
