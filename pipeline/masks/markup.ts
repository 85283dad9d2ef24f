import { type Finder, replaceSpans, type Span } from './spans.ts';

/** What Markdown has and its text has not: emphasis, code marks, escapes, links' addresses, and the marks that open a line. */
const MARKUP = /^[ >]{0,16}(?:#{1,6}|[-*+]) |\]\([^()\s]{0,2000}\)|[*`~[\\]|(?<![a-z\d])_|_(?![a-z\d])/gim;

const essence = (value: string): string => value.replace(/[^\p{L}\d]/gu, '');

/** Masks those of these values that markup hid from `find`, as in `**+44** 20 7946 0958`. The markup stays. */
export function maskAcrossMarkup(markdown: string, values: Set<string>, find: Finder, label: string): string {
  if (values.size === 0) return markdown;
  const wanted = new Set([...values].map(essence));
  const shown = markdown.replace(MARKUP, '');
  const found = find(shown).filter((span) => wanted.has(essence(shown.slice(...span))));
  if (found.length === 0) return markdown;

  const marks = [...markdown.matchAll(MARKUP)];
  let next = 0;
  let hidden = 0;
  /** Goes on to a character of `shown`, and gives the markup on the way. */
  const advance = (to: number): string => {
    let passed = '';
    for (; next < marks.length && marks[next].index - hidden <= to; next++) {
      passed += marks[next][0];
      hidden += marks[next][0].length;
    }
    return passed;
  };
  const within = new Map<number, string>();
  const spans = found.map(([start, end]): Span => {
    advance(start);
    const from = start + hidden;
    within.set(from, advance(end - 1).replaceAll('\\', ''));
    return [from, end + hidden];
  });
  return replaceSpans(markdown, spans, ([from]) => label + within.get(from));
}

/** Markdown and JSON set a backslash before some signs, and JSON within JSON several. */
const ESCAPE = /\\{1,4}(?=[_\-+./="])/g;

/** Lets a finder see through escapes. A span takes in those that lie within it. */
export function throughEscapes(find: Finder): Finder {
  return (text) => {
    const spans = find(text.replace(ESCAPE, ''));
    if (spans.length === 0) return spans;
    const escapes = [...text.matchAll(ESCAPE)];
    let next = 0;
    let hidden = 0;
    const placeOf = (at: number): number => {
      for (; next < escapes.length && escapes[next].index - hidden < at; next++) hidden += escapes[next][0].length;
      return at + hidden;
    };
    return spans.map(([start, end]): Span => [placeOf(start), placeOf(end)]);
  };
}
