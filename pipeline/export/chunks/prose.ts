// Where a text can be cut. Intl.Segmenter would do, but its answers change with Node's version, and chunks' ids with them.

import { cutAfterStop } from './full-stops.ts';
import { CUTS, hashOf } from './pieces.ts';

/** A text goes on at `end` after a cut at `start`. Between them is white space, or nothing. */
export interface Gap {
  start: number;
  end: number;
  cut: number;
}

/** Inline Markdown that a cut would break. A part of it needs `open` and `close` around it. */
export interface Span {
  start: number;
  end: number;
  open: string;
  close: string;
}

const SPAN = new RegExp(
  [
    /\\./,
    /(?<!`)(?<ticks>`{1,20})(?!`)[\s\S]{1,4000}?(?<!`)\k<ticks>(?!`)/,
    /(?<link>!?\[)(?:\\.|`[^`\n]{1,200}`|\[[^[\]]{0,500}\]|[^[\]\\`]){0,2000}(?<target>\]\((?:\\.|[^()\\\n]){0,4000}\))/,
    /\[\^[^\]\s]{1,100}\]|&#?\w{1,32};/,
    /(?<marks>\*{1,3})(?=[^\s*])[^*\\]*(?:\\.[^*\\]*){0,1000}(?<=\S)\k<marks>/,
    /(?<comment><!--)(?:[^<-]|<(?!!--)|-(?!->)){1,20000}-->/,
    /(?<struck>~~)[^~\\]*(?:\\.[^~\\]*){0,1000}~~/,
    /(?<display>\$\$\n?)[^$]+\$\$|(?<math>\$)(?=\S)[^$\n]+(?<=\S)\$(?!\d)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

export function spansOf(text: string): Span[] {
  return Array.from(text.matchAll(SPAN), ({ 0: all, index, groups = {} }) => {
    const { ticks, link, target, marks, struck, comment, display, math } = groups;
    const isPadded = ticks && all[ticks.length] === ' ' && all.at(-ticks.length - 1) === ' ';
    const open = link ?? (isPadded ? `${ticks} ` : ticks) ?? marks ?? struck ?? comment ?? display ?? math ?? '';
    const close = target ?? (comment && '-->') ?? [...open].reverse().join('');
    return { start: index, end: index + all.length, open, close: all.endsWith(close) ? close : close.trim() };
  });
}

/** A full stop needs a space after it, and then no small letter. The sentence ends of other scripts need neither. */
const SENTENCE_END =
  /(?<! )(?<line> *\n\s*)|(?<=[^\s.][.!?…]{1,3}["'”’)\]*]{0,4}) +(?![\p{Ll} ])|(?<=(?![.!?])\p{Sentence_Terminal}[」』”’）]{0,3})(?![\p{Sentence_Terminal}」』”’）]) */gu;
const CLAUSE_END = /(?<=[,;:]) +|(?<=[，、；：،]) */gu;
/** A full stop that has not ended a sentence belongs with the next word. */
const SPACE_AFTER_WORD = /(?<![. \t])[ \t]+|(?<=\u200b)/gu;
const SPACE = /[ \t]+|(?<=\u200b)/gu;
/** Not inside a letter with its accents, a stack of consonants or an emoji. */
const BETWEEN_CHARACTERS =
  /(?<!\u200d|\u094d|\u17d2|\u1039|[\u0e40-\u0e44])(?!\p{M}|\u200d|\p{Emoji_Modifier}|\u0e33)/gu;
const ANYWHERE = /(?:)/gu;
const LESSER_CUTS = [
  [/\n+/gu, CUTS.line],
  [CLAUSE_END, CUTS.clause],
  [SPACE_AFTER_WORD, CUTS.word],
  [SPACE, CUTS.word],
  [BETWEEN_CHARACTERS, CUTS.character],
  [ANYWHERE, CUTS.character],
] as const;
/** A cut that halves a text is looked for this many characters to each side of its middle, at most. */
const REACH = 4000;
const HASHED_CHARACTERS = 12;

function* gapsIn(text: string, pattern: RegExp, spans: Span[], from = 0, to = text.length) {
  const search = new RegExp(pattern);
  search.lastIndex = from;
  let span = 0;
  // Cut off, the text spares a search that would run on to its end.
  for (const match of text.slice(0, to + HASHED_CHARACTERS).matchAll(search)) {
    const [start, end] = [match.index, match.index + match[0].length];
    if (start > to) return;
    while (spans[span]?.end <= start) span++;
    if (start > 0 && end < text.length && !(spans[span]?.start < start)) yield { start, end, match };
  }
}

export function sentenceGaps(text: string, spans: Span[]): Gap[] {
  const gaps: Gap[] = [];
  for (const { start, end, match } of gapsIn(text, SENTENCE_END, spans)) {
    const line = match.groups?.line;
    const last = text[start - 1];
    let cut: number | undefined = CUTS.line;
    // A line break alone is where an author's editor wrapped the line.
    if (line === undefined || line === '\n') {
      if (last === '.') cut = cutAfterStop(text, start, end) ?? (line ? CUTS.word : undefined);
      else cut = line && !/[!?]/.test(last) ? CUTS.clause : CUTS.sentence;
    }
    if (cut !== undefined) gaps.push({ start, end, cut });
  }
  return gaps;
}

/** The best place near the middle of a sentence, or else anywhere in it. None if it is one span or one character. */
export function middleGap(text: string, spans: Span[]): Gap | undefined {
  const middle = text.length >> 1;
  const reach = Math.min(REACH, Math.ceil(text.length * 0.4));
  for (const [from, to] of [
    [Math.max(0, middle - reach), middle + reach],
    [0, text.length],
  ]) {
    for (const [pattern, cut] of LESSER_CUTS) {
      let best: (Gap & { hash: number }) | undefined;
      for (const { start, end } of gapsIn(text, pattern, spans, from, to)) {
        const hash = hashOf(text, start - HASHED_CHARACTERS, start);
        const isNearer = hash === best?.hash && Math.abs(start - middle) < Math.abs(best.start - middle);
        if (!best || hash < best.hash || isNearer) best = { start, end, cut, hash };
      }
      if (best) return best;
    }
  }
}
