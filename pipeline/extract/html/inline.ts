import type { Resolver } from './addresses.ts';
import type { Piece, Style } from './segment.ts';

/**
 * Characters to escape. An underscore inside a word, `<` before a space and an `&` that cannot start an entity mean
 * nothing in Markdown, so they are not matched.
 */
const SPECIAL = /[\\`*[\]~]|<(?! )|&(?=#?\w{1,32};|#?\w{0,32}$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const MAY_BE_SPECIAL = /[\\`*[\]~<&_]/;
const WOULD_BE_MATH = /[^\s\\]\$(?!\d)/;
const BLOCK_START = /^(?:[#>+=|:-]|\d{1,9}(?=[.)](?:\s|$)))/;
const WORD_CHARACTER = /[^\s\p{P}\p{S}]/u;

function escapeText(text: string): string {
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

function image({ element: { attributes }, text }: Piece, resolve: Resolver): string {
  const source = attributes.other('data-src') ?? attributes.other('data-lazy-src') ?? attributes.other('src');
  const url = source && text.trim() !== '' ? resolve(source) : null;
  return url ? `![${escapeText(text.trim())}](${destination(url)})` : '';
}

function marksOf({ bold, italic, struck, code }: Style): string {
  if (code) return '`';
  return struck ? '~~' : (bold ? '**' : '') + (italic ? '*' : '');
}

/** A stretch of Markdown, and the emphasis or code delimiters to put around it. */
interface Run {
  text: string;
  marks: string;
}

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
      else if (opens && closes) written = lead + marks + core + marks + trail;
    }
    afterMark = written !== text && marks !== '`' && !text.endsWith(' ');
    // An exclamation mark would turn the link after it into an image.
    if (written.endsWith('!') && runs[at + 1]?.text.startsWith('[')) written = `${written.slice(0, -1)}\\!`;
    markdown += written;
    previous = written[written.length - 1];
  });
  return markdown;
}

function edgeCharacter(text: string, side: 0 | -1): string {
  return side === 0 ? [...text.slice(0, 2)][0] : ([...text.slice(-2)].pop() as string);
}

function runsOf(pieces: Piece[], resolve: Resolver, inLink: boolean): Run[] {
  const runs: (Run & { isText?: boolean })[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at];
    const href = inLink ? undefined : piece.style.link?.attributes.href;
    const url = href === undefined ? null : resolve(href);
    if (url !== null) {
      const start = at;
      while (pieces[at + 1]?.style.link === piece.style.link) at++;
      const label = joinRuns(runsOf(pieces.slice(start, at + 1), resolve, true));
      const link = label.trim() === '' ? label : `[${label.trim()}](${destination(url)})`;
      const spaced =
        link === label ? link : `${label.startsWith(' ') ? ' ' : ''}${link}${label.endsWith(' ') ? ' ' : ''}`;
      if (spaced !== '') runs.push({ text: spaced, marks: '' });
    } else if (piece.kind === 'text') {
      const marks = marksOf(piece.style);
      const last = runs[runs.length - 1];
      if (last?.isText && last.marks === marks) last.text += piece.text;
      else runs.push({ text: piece.text, marks, isText: true });
    } else {
      const dollars = piece.kind === 'math' ? '$' : '$$';
      const text = piece.kind === 'image' ? image(piece, resolve) : dollars + safeTex(piece.text) + dollars;
      if (text !== '') runs.push({ text, marks: '' });
    }
  }
  for (const run of runs) if (run.isText && run.marks !== '`') run.text = escapeText(run.text);
  return runs;
}

/** The Markdown of a block's pieces, one string per line. Each is escaped so that it cannot start a list or heading. */
export function inlineMarkdown(pieces: Piece[], resolve: Resolver): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; end <= pieces.length; end++) {
    if (end < pieces.length && pieces[end].kind !== 'break') continue;
    const line = joinRuns(runsOf(pieces.slice(start, end), resolve, false)).trim();
    if (line !== '') lines.push(escapeLineStart(line));
    start = end + 1;
  }
  return lines;
}
