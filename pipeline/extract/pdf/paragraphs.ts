import { countLetters } from '../../corpus/records/signpost.ts';
import { withJoiner } from './hyphens.ts';
import type { Line } from './lines.ts';
import { UNSPACED } from './spelling.ts';

/** Also a heading, an item of a list, a listing or a table. */
export interface Paragraph {
  text: string;
  first: Line;
  last: Line;
  lines: number;
  /** Of the lines in the column where it starts. */
  left: number;
  isCode: boolean;
  /** Each further page that it runs onto, and how many of its letters come before. */
  turns: [page: number, letters: number][];
}

/** A line with the layout of its block, which is a group of consecutive, closely spaced lines in one font size. */
interface PlacedLine extends Line {
  /** A gap, a new column or another font size comes before it. */
  opensBlock: boolean;
  opensColumn: boolean;
  /** The right edge of its block. */
  margin: number;
  /** Most lines of its block end a sentence, as in verse, so even a break after a full-width line is deliberate. */
  inVerse: boolean;
  isCode: boolean;
}

const SENTENCE_END = /[\p{Sentence_Terminal}:]["'”’)\]]?$/u;
const LIST_ITEM = /^(?:[•‣◦▪▫●○■□►▶➢✓⁃]|[-–*]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\[\d+\]\s)/;
export const DOT_LEADER = /(?:\. ?){5}/;
/** A step this much larger than the usual one between lines separates paragraphs. */
const PARAGRAPH_STEP = 1.15;
const FOOTNOTE_SIZE = 0.93;
const MAX_FOOTNOTE_LINES = 25;

const sameSize = (a: Line, b: Line): boolean => Math.abs(a.size - b.size) <= 0.06 * a.size;
const endsSentence = (line: Line): boolean => SENTENCE_END.test(line.text.slice(-2));

/**
 * The usual distance between a paragraph's lines, in font sizes. It is measured, as some documents are double-spaced.
 */
function usualStep(pages: readonly Line[][]): number {
  const steps = pages
    .flatMap((page) =>
      page.slice(1).flatMap((line, n) => (endsSentence(page[n]) ? [] : [(line.y - page[n].y) / line.size])),
    )
    .filter((step) => step > 0.8 && step < 2.6)
    .sort((a, b) => a - b);
  return Math.max(1.15, steps[Math.floor(steps.length / 3)] ?? 1.3);
}

const isUnlike = (a: Line, b: Line): boolean =>
  !sameSize(a, b) || a.heading !== b.heading || b.opensHeading === true || a.table !== b.table;

/** Lines that run from the right end where the others start. */
const mirrored = ({ left, right, rightToLeft }: Line) => (rightToLeft ? { left: -right, right: -left } : null);

/** Marks the lines in monospace, but not an address that merely fills the last line of a sentence. */
function markCode(lines: readonly PlacedLine[]): void {
  const lengthOf = (some: readonly Line[]): number => some.reduce((sum, { text }) => sum + text.length, 0);
  const typed = lines.filter(({ monospace }) => monospace);
  const isProse = ({ text }: Line): boolean => /^(?:[\p{L}\d'’"(-]+[,.:;)"]* +){6}/u.test(`${text.slice(0, 100)} `);
  // A typescript is all in monospace.
  if (lengthOf(typed) > 0.8 * lengthOf(lines) && typed.filter(isProse).length > typed.length / 3) return;
  for (const [n, line] of lines.entries()) {
    const above = lines[n - 1];
    const goesOn = !line.opensBlock && !above.isCode && isFull(above, line) && line.left < above.left + line.size;
    // A comment or a placeholder in a listing may be in another font.
    const isAmongCode =
      line.advance > 0 && !line.opensBlock && above.isCode && line.left > above.left - 8 * line.advance;
    line.isCode =
      line.heading === 0 &&
      ((line.monospace && !goesOn) || (isAmongCode && line.right < line.margin + 1 && !isProse(line)));
  }
}

function placeLines(pages: readonly Line[][]): PlacedLine[] {
  const step = usualStep(pages) * PARAGRAPH_STEP;
  const blocks: PlacedLine[][] = [];
  for (const page of pages) {
    for (const [n, line] of page.entries()) {
      const above = page[n - 1];
      const opensColumn = !above || line.y < above.y;
      const opensBlock = opensColumn || isUnlike(above, line) || line.y - above.y > step * line.size;
      if (opensBlock) blocks.push([]);
      const place = { opensBlock, opensColumn, margin: 0, inVerse: false, isCode: false };
      blocks[blocks.length - 1].push(Object.assign(line, place, mirrored(line)));
    }
  }
  for (const block of blocks) {
    const margin = block.reduce((widest, line) => Math.max(widest, line.right), Number.NEGATIVE_INFINITY);
    const inVerse = block.length > 3 && block.filter(endsSentence).length > 0.75 * block.length;
    for (const line of block) Object.assign(line, { margin, inVerse });
  }
  const lines = blocks.flat();
  markCode(lines);
  return lines;
}

/** Whether the line ended because the next word would not have fitted on it. */
function isFull(line: PlacedLine, next: Line): boolean {
  const word = UNSPACED.test(next.text[0]) ? 1 : next.text.search(/\s|$/);
  const needed = ((next.right - next.left) * (word + 2)) / next.text.length;
  return line.right + needed + line.size > line.margin && line.right - line.left > 8 * line.size;
}

/** What separates two consecutive lines in the output. `none` means that the first merely wrapped. */
function breakBetween(line: PlacedLine, next: PlacedLine): 'none' | 'line' | 'paragraph' {
  if (line.isCode || next.isCode)
    return line.isCode && next.isCode && (next.opensColumn || next.y - line.y < 4 * line.size) ? 'line' : 'paragraph';
  if (isUnlike(line, next)) return 'paragraph';
  if (/\p{L}[-\u00AD]$/u.test(line.text.slice(-2)) && /^\p{Ll}/u.test(next.text)) return 'none';
  const runsOn = !endsSentence(line) && /^\p{Ll}/u.test(next.text);
  // A raised or a tall sign pushes its line down a little.
  const isPushed = runsOn && next.y - line.y < 1.55 * line.size && Math.abs(next.left - line.left) < 1;
  if (next.opensBlock && !next.opensColumn && !isPushed) return 'paragraph';
  const hard = next.opensBlock ? 'paragraph' : 'line';
  const isRow = (each: Line) => each.text.lastIndexOf('\t') > 8 || DOT_LEADER.test(each.text);
  if (isRow(next) || (isRow(line) && !(runsOn && isFull(line, next)))) return hard;
  const full = isFull(line, next);
  // A number or a dash may also start a line in the middle of a paragraph.
  const isAfterItem = LIST_ITEM.test(line.text) || next.left < line.left - line.size / 2 || line.text.endsWith(':');
  const isItem = /^[\w([]/.test(next.text) ? endsSentence(line) : /^[^-–*]/.test(next.text) || isAfterItem;
  if (LIST_ITEM.test(next.text) && (!full || isItem)) return 'paragraph';
  if (line.inVerse && endsSentence(line)) return hard;
  if (line.bold && !next.bold && !full && !runsOn) return 'paragraph';
  if ((line.heading > 0 || (line.bold && next.bold)) && !next.opensColumn && !endsSentence(line))
    return /^\d/.test(next.text) && !full ? 'paragraph' : 'none';
  if (next.opensColumn) return runsOn || (full && !line.opensBlock && !endsSentence(line)) ? 'none' : 'paragraph';
  if (!full) {
    if (runsOn && line.right - line.left > 0.5 * (line.margin - line.left)) return 'none';
    return endsSentence(line) ? 'paragraph' : 'line';
  }
  const indented = next.left - line.left > 0.7 * line.size && !LIST_ITEM.test(line.text);
  return indented && endsSentence(line) ? 'paragraph' : 'none';
}

/** Moves footnotes that interrupt a paragraph at the foot of a column to just after that paragraph. */
function withFootnotesDeferred(lines: readonly PlacedLine[]): PlacedLine[] {
  const ordered: PlacedLine[] = [];
  let notes: PlacedLine[] = [];
  for (let n = 0; n < lines.length; n++) {
    const line = lines[n];
    ordered.push(line);
    let resumes = n + 1;
    const isNote = (each?: PlacedLine) =>
      each && !each.opensColumn && !each.table && !each.isCode && each.size < FOOTNOTE_SIZE * line.size;
    while (resumes - n < MAX_FOOTNOTE_LINES && isNote(lines[resumes])) resumes++;
    const next = lines[resumes];
    if (next && (resumes === n + 1 || next.opensColumn) && breakBetween(line, next) === 'none') {
      notes.push(...lines.slice(n + 1, resumes));
      n = resumes - 1;
    } else {
      for (const note of notes) ordered.push(note);
      notes = [];
    }
  }
  return ordered;
}

/** A listing's lines, with their indentation and the empty lines between them. */
function listingOf(lines: readonly PlacedLine[]): string {
  // The margin may differ from page to page.
  const margins = new Map<number, number>();
  for (const { page, left } of lines) margins.set(page, Math.min(left, margins.get(page) ?? left));
  return lines
    .map(({ text, page, left, advance, opensBlock, opensColumn, y, size }, n) => {
      const indent = Math.min(Math.round((left - (margins.get(page) as number)) / advance), 200);
      const isAfterGap = n > 0 && opensBlock && !opensColumn && y - lines[n - 1].y > 1.7 * size;
      return (isAfterGap ? '\n' : '') + ' '.repeat(indent) + text;
    })
    .join('\n');
}

function turnsIn(lines: readonly Line[]): Paragraph['turns'] {
  const turns: Paragraph['turns'] = [];
  if (lines[0].page === lines[lines.length - 1].page) return turns;
  let letters = 0;
  for (const [at, { page, text }] of lines.entries()) {
    if (at > 0 && page !== lines[at - 1].page) turns.push([page, letters]);
    letters += countLetters(text);
  }
  return turns;
}

/** Rejoins lines into paragraphs, across columns and pages. */
export function paragraphsOf(pages: readonly Line[][]): Paragraph[] {
  const lines = withFootnotesDeferred(placeLines(pages));
  const compounds = new Set(
    lines.flatMap(({ text }) => (text.includes('-') && text.toLowerCase().match(/(?<!\p{L})\p{L}+-\p{L}+/gu)) || []),
  );
  const paragraphs: Paragraph[] = [];
  let text = '';
  let start = 0;
  for (const [n, line] of lines.entries()) {
    const next = lines[n + 1];
    const kind = next ? breakBetween(line, next) : 'paragraph';
    if (kind === 'none') text += withJoiner(line.text, next.text, compounds);
    else if (kind === 'line') text += `${line.text}\n`;
    else {
      const { isCode } = line;
      const own = lines.slice(start, n + 1);
      const column = own.findIndex(({ opensColumn }, at) => opensColumn && at > 0);
      const left = own
        .slice(0, column < 0 ? undefined : column)
        .reduce((least, each) => Math.min(least, each.left), own[0].left);
      text = isCode ? listingOf(own) : text + line.text;
      paragraphs.push({ text, first: own[0], last: line, lines: own.length, left, isCode, turns: turnsIn(own) });
      [text, start] = ['', n + 1];
    }
  }
  return paragraphs;
}
