import type { Resolver } from './addresses.ts';
import type { Piece, Style } from './block.ts';
import { imageSource } from './images.ts';
import type { Element } from './tree.ts';

/** What links and footnote marks may lead to. */
export interface Targets {
  /** Null leaves a link its text and an image its description. */
  resolve: Resolver | null;
  /** The key of each footnote that the Markdown defines. */
  notes: ReadonlyMap<Element, string>;
}

/**
 * Characters to escape. An underscore inside a word, `<` before a space and an `&` that cannot start an entity mean
 * nothing in Markdown, so they are not matched.
 */
const SPECIAL = /[\\`*[\]~]|<(?! )|&(?=#?\w{1,32};|#?\w{0,32}$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const MAY_BE_SPECIAL = /[\\`*[\]~<&_]/;
const WOULD_BE_MATH = /[^\s\\]\$(?!\d)/;
const BLOCK_START = /^(?:[#>+=|:-]|\d{1,9}(?=[.)](?:\s|$)))/;
const WORD_CHARACTER = /[^\s\p{P}\p{S}]/u;

export function escapeText(text: string): string {
  const escaped = MAY_BE_SPECIAL.test(text) ? text.replace(SPECIAL, '\\$&') : text;
  const first = escaped.indexOf('$');
  return first >= 0 && WOULD_BE_MATH.test(escaped.slice(first + 1)) ? escaped.replaceAll('$', '\\$') : escaped;
}

function escapeLineStart(line: string): string {
  return line.replace(BLOCK_START, (start) => (/\d/.test(start) ? `${start}\\` : `\\${start}`));
}

/** A run of backticks longer than any in the text. */
export function fenceFor(text: string, shortest: number): string {
  let length = shortest;
  if (text.includes('`')) for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

/**
 * Keeps a Markdown renderer without maths support from finding a tag, a link or a code span in a formula. TeX ignores
 * the added spaces.
 */
export function safeTex(tex: string): string {
  return tex
    .replace(/<(?=\S)/g, '< ')
    .replace(/\](?=[(:])/g, '] ')
    .replaceAll('`', "'");
}

function destination(url: string): string {
  return url.replace(/[\s<>\\`|]/g, (sign) => encodeURIComponent(sign)).replace(/[()]|&(?=#?\w{1,32};)/g, '\\$&');
}

function image({ element, text }: Piece, resolve: Resolver): string {
  const source = imageSource(element);
  const url = source && text.trim() !== '' ? resolve(source) : null;
  return url ? `![${escapeText(text.trim())}](${destination(url)})` : '';
}

/** An image as its `alt` text, set off from the words that touch it. In a link, it is a logo or a button. */
function description(pieces: Piece[], at: number): string {
  const text = pieces[at].style.link ? '' : escapeText(pieces[at].text.trim());
  const [before, after] = [pieces[at - 1], pieces[at + 1]];
  const isTouched = after && after.kind !== 'image' && !after.text.startsWith(' ');
  return text && `${before && !before.text.endsWith(' ') ? ' ' : ''}${text}${isTouched ? ' ' : ''}`;
}

function marksOf({ bold, italic, struck, code }: Style): string {
  if (code) return struck ? '~~`' : '`';
  return struck ? '~~' : (bold ? '**' : '') + (italic ? '*' : '');
}

/** A stretch of Markdown, and the emphasis or code delimiters to put around it. */
interface Run {
  text: string;
  marks: string;
  isMark?: boolean;
}

const gap = (fits: unknown, neighbour: string): string => (fits || neighbour === ' ' ? '' : ' ');

/** Joins runs with their delimiters. Emphasis is left out where CommonMark would print its delimiters literally. */
function joinRuns(runs: Run[]): string {
  let markdown = '';
  let previous = ' ';
  let afterMark = false;
  runs.forEach(({ text, marks }, at) => {
    const core = marks === '' ? '' : text.trim();
    let written = text;
    if (core !== '') {
      const lead = text.startsWith(' ') ? ' ' : '';
      const trail = text.endsWith(' ') ? ' ' : '';
      const opens =
        lead || (!afterMark && (WORD_CHARACTER.test(edgeCharacter(core, 0)) || !WORD_CHARACTER.test(previous)));
      const next = runs[at + 1]?.text[0] ?? ' ';
      const closes = trail || WORD_CHARACTER.test(edgeCharacter(core, -1)) || !WORD_CHARACTER.test(next);
      if (marks === '`') written = lead + codeSpan(core) + trail;
      else if (marks === '~~`')
        written = `${lead || gap(false, previous)}~~${codeSpan(core)}~~${trail || gap(false, next)}`;
      else if (opens && closes) written = lead + marks + core + marks + trail;
      // Emphasis may be lost, but not that something is struck out.
      else if (marks === '~~') written = `${lead || gap(opens, previous)}~~${core}~~${trail || gap(closes, next)}`;
    }
    afterMark = written !== text && marks !== '`' && !written.endsWith(' ');
    // An exclamation mark would turn the link after it into an image.
    if (written.endsWith('!') && runs[at + 1]?.text.startsWith('[')) written = `${written.slice(0, -1)}\\!`;
    // After a footnote's mark, these would make it a link or a definition.
    if (/^[(:]/.test(written) && runs[at - 1]?.isMark) written = `\\${written}`;
    markdown += written;
    previous = written[written.length - 1];
  });
  return markdown;
}

function edgeCharacter(text: string, side: 0 | -1): string {
  return side === 0 ? [...text.slice(0, 2)][0] : ([...text.slice(-2)].pop() as string);
}

function runsOf(pieces: Piece[], targets: Targets, inLink: boolean): Run[] {
  const runs: (Run & { isText?: boolean })[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at];
    const href = inLink ? undefined : piece.style.link?.attributes.href;
    const url = href === undefined ? null : (targets.resolve?.(href) ?? null);
    const { part } = piece.element;
    const key = piece.kind === 'note-mark' && part?.is === 'note-mark' && part.note && targets.notes.get(part.note);
    if (key || piece.kind === 'checkbox')
      runs.push({ text: key ? `[^${key}]` : piece.text, marks: '', isMark: Boolean(key) });
    else if (url !== null) {
      const start = at;
      while (pieces[at + 1]?.style.link === piece.style.link) at++;
      const label = joinRuns(runsOf(pieces.slice(start, at + 1), targets, true));
      const link = label.trim() === '' ? label : `[${label.trim()}](${destination(url)})`;
      const spaced =
        link === label ? link : `${label.startsWith(' ') ? ' ' : ''}${link}${label.endsWith(' ') ? ' ' : ''}`;
      if (spaced !== '') runs.push({ text: spaced, marks: '' });
    } else if (piece.kind === 'text' || piece.kind === 'note-mark') {
      const marks = marksOf(piece.style);
      const last = runs[runs.length - 1];
      if (last?.isText && last.marks === marks) last.text += piece.text;
      else runs.push({ text: piece.text, marks, isText: true });
    } else {
      const dollars = piece.kind === 'math' ? '$' : '$$';
      let text = dollars + safeTex(piece.text) + dollars;
      if (piece.kind === 'image') text = targets.resolve ? image(piece, targets.resolve) : description(pieces, at);
      if (text !== '') runs.push({ text, marks: '' });
    }
  }
  for (const run of runs) if (run.isText && !run.marks.endsWith('`')) run.text = escapeText(run.text);
  return runs;
}

/** The Markdown of a block's pieces, one string per line. Each is escaped so that it cannot start a list or heading. */
export function inlineMarkdown(pieces: Piece[], targets: Targets): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; end <= pieces.length; end++) {
    if (end < pieces.length && pieces[end].kind !== 'break') continue;
    const line = joinRuns(runsOf(pieces.slice(start, end), targets, false)).trim();
    if (line !== '') lines.push(escapeLineStart(line));
    start = end + 1;
  }
  return lines;
}
