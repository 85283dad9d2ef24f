import { addTo } from '../../corpus/group.ts';
import { countLetters } from '../../corpus/records/signpost.ts';
import { type Compounds, compoundsIn, withJoiner } from './hyphens.ts';
import type { Line } from './lines.ts';
import { overlapOf } from './sheet.ts';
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
  /** It is among the first lines of its block, which are all in its font so far, as those of a heading would be. */
  leadsBlock: boolean;
  /** The right edge of its block. */
  margin: number;
  /** Most lines of its block end a sentence, as in verse, so even a break after a full-width line is deliberate. */
  inVerse: boolean;
  isCode: boolean;
}

const SENTENCE_END = /[\p{Sentence_Terminal}:]["'”’)\]]?$/u;
export const LIST_ITEM = /^(?:[•‣◦▪▫●○■□►▶➢✓⁃]|[-–*]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\[\d+\]\s)/;
export const DOT_LEADER = /(?:\. ?){5}/;
/** A step this much larger than the usual one between lines separates paragraphs. */
const PARAGRAPH_STEP = 1.15;
/** Text this much larger than the body is a title, whose lines may be this many font sizes apart. */
const LARGE = 1.3;
const TITLE_STEP = 1.5;
const FOOTNOTE_SIZE = 0.93;
const MAX_FOOTNOTE_LINES = 25;

const sameSize = (a: Line, b: Line): boolean => Math.abs(a.size - b.size) <= 0.06 * a.size;
const endsSentence = (line: Line): boolean => SENTENCE_END.test(line.text.slice(-2));

/**
 * The usual distance between a paragraph's lines, in font sizes. It is measured, as some documents are double-spaced,
 * and for each size that has lines enough, as notes and captions are set closer than the text.
 */
function usualSteps(pages: readonly Line[][]): (line: Line) => number {
  const all: number[] = [];
  const bySize = new Map<number, number[]>();
  for (const page of pages) {
    for (const [n, line] of page.slice(1).entries()) {
      const step = (line.y - page[n].y) / line.size;
      if (endsSentence(page[n]) || !(step > 0.8 && step < 2.6)) continue;
      all.push(step);
      if (sameSize(page[n], line) && /^\p{Ll}/u.test(line.text)) addTo(bySize, Math.round(line.size), step);
    }
  }
  const usual = (steps: number[]): number =>
    Math.max(1.15, steps.sort((a, b) => a - b)[Math.floor(steps.length / 3)] ?? 1.3);
  const general = usual(all);
  const own = new Map([...bySize].filter(([, { length }]) => length >= 3).map(([size, steps]) => [size, usual(steps)]));
  return ({ size }) => own.get(Math.round(size)) ?? general;
}

const sameFace = (a: Line, b: Line): boolean => a.font === b.font && a.colour === b.colour && a.bold === b.bold;
export const isCapitals = (text: string): boolean => /\p{Lu}{3}/u.test(text) && !/\p{Ll}{2}/u.test(text);

const isUnlike = (a: Line, b: Line): boolean =>
  !sameSize(a, b) || a.heading !== b.heading || b.opensHeading === true || a.table !== b.table;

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

/** Whether three lines are one sentence at even steps: an abstract may be spaced more widely than the text. */
function isAiry(above: Line | undefined, line: Line, below: Line | undefined): boolean {
  if (!above || !below || !sameSize(line, below) || line.y - above.y > 2 * line.size) return false;
  const isEven = Math.abs(below.y - line.y - (line.y - above.y)) < 0.5 && Math.abs(above.right - line.right) < 2;
  return isEven && !endsSentence(above) && !endsSentence(line) && /^\p{Ll}/u.test(below.text);
}

function placeLines(pages: readonly Line[][], bodySize: number): PlacedLine[] {
  const stepOf = usualSteps(pages);
  const blocks: PlacedLine[][] = [];
  for (const page of pages) {
    for (const [n, line] of page.entries()) {
      const above = page[n - 1];
      const opensColumn = !above || line.y < above.y;
      // A title's lines may be further apart than those of the text.
      const step = Math.max(stepOf(line) * PARAGRAPH_STEP, line.size > LARGE * bodySize ? TITLE_STEP : 0);
      const opensBlock =
        opensColumn ||
        isUnlike(above, line) ||
        (line.y - above.y > step * line.size && !isAiry(above, line, page[n + 1]) && !isAiry(page[n - 2], above, line));
      const leadsBlock =
        opensBlock ||
        (blocks[blocks.length - 1].length < 3 &&
          blocks[blocks.length - 1].every((each) => sameFace(each, line) || (each.bold && line.bold)));
      if (opensBlock) blocks.push([]);
      const placed = line as PlacedLine;
      placed.opensBlock = opensBlock;
      placed.opensColumn = opensColumn;
      placed.leadsBlock = leadsBlock;
      placed.isCode = false;
      // Lines that run from the right end where the others start.
      if (line.rightToLeft) [line.left, line.right] = [-line.right, -line.left];
      blocks[blocks.length - 1].push(placed);
    }
  }
  for (const block of blocks) {
    const margin = block.reduce((widest, line) => Math.max(widest, line.right), Number.NEGATIVE_INFINITY);
    const inVerse = block.length > 3 && block.filter(endsSentence).length > 0.75 * block.length;
    for (const line of block) {
      line.margin = margin;
      line.inVerse = inVerse;
    }
  }
  const lines = blocks.flat();
  markCode(lines);
  return lines;
}

/** Whether the line ended because the next word would not have fitted on it. */
function isFull(line: PlacedLine, next: Line): boolean {
  const word = UNSPACED.test(next.text[0]) ? 1 : next.text.search(/\s|$/);
  const needed = ((next.right - next.left) * (word + 2)) / next.text.length;
  return (
    line.right + needed + line.size > line.margin && (line.aside === 'note' || line.right - line.left > 8 * line.size)
  );
}

/** Whether a heading ends here with no space under it, so that only its type tells it from the text. */
function endsHeading(line: PlacedLine, next: PlacedLine, full: boolean): boolean {
  if (!line.leadsBlock || !line.isUniform || line.heading > 0 || /^\p{Ll}/u.test(next.text)) return false;
  if (line.bold && !next.bold) return true;
  return !full && (!sameFace(line, next) || (isCapitals(line.text) && !isCapitals(next.text) && next.text.length > 40));
}

/** A chapter's number, large and on a line of its own above its title. */
const isNumberOver = (line: Line, next: Line): boolean =>
  /^(?:\d{1,2}|[IVX]{1,5})\.?$/.test(line.text) &&
  /^\p{Lu}/u.test(next.text) &&
  line.heading === next.heading &&
  line.page === next.page &&
  !next.table &&
  next.size >= 14 &&
  line.size > 0.95 * next.size &&
  next.y > line.y &&
  next.y - line.y < 2 * line.size &&
  overlapOf(line, next) > 0;

/** What separates two consecutive lines in the output. `none` means that the first merely wrapped. */
function breakBetween(line: PlacedLine, next: PlacedLine): 'none' | 'line' | 'paragraph' {
  if (line.isCode || next.isCode)
    return line.isCode && next.isCode && (next.opensColumn || next.y - line.y < 4 * line.size) ? 'line' : 'paragraph';
  if (isNumberOver(line, next)) return 'none';
  if (isUnlike(line, next)) return 'paragraph';
  if (next.hasTerm) return 'paragraph';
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
  if (endsHeading(line, next, full) || (line.bold && !next.bold && !full && !runsOn)) return 'paragraph';
  if (next.bold && !line.bold && endsSentence(line) && /^[\p{Lu}\d]/u.test(next.text)) return 'paragraph';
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
    if (resumes === n + 1 && notes.length === 0) continue;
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
  // Each column and page has a margin of its own.
  const margins: number[] = [];
  const columns = lines.map(({ opensColumn, left }, n) => {
    if (n === 0 || opensColumn) margins.push(left);
    const column = margins.length - 1;
    margins[column] = Math.min(left, margins[column]);
    return column;
  });
  return lines
    .map(({ text, left, advance, opensBlock, opensColumn, y, size }, n) => {
      const indent = Math.min(Math.round((left - margins[columns[n]]) / advance), 200);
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

/** `asides` has the paragraphs that are to follow the one in which some line is. */
function joined(
  lines: readonly PlacedLine[],
  compounds: Compounds,
  asides?: ReadonlyMap<Line | null, Paragraph[]>,
): Paragraph[] {
  const paragraphs: Paragraph[] = [...(asides?.get(null) ?? [])];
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
      for (const each of own) for (const aside of asides?.get(each) ?? []) paragraphs.push(aside);
      [text, start] = ['', n + 1];
    }
  }
  return paragraphs;
}

/** Rejoins lines into paragraphs, across columns and pages. What stands beside a paragraph comes before or after it. */
export function paragraphsOf(pages: readonly Line[][], bodySize: number): Paragraph[] {
  const lines = pages.flat();
  const compounds = compoundsIn(lines.map(({ text }) => text));
  // The lines of each aside, under the line of the text that they follow.
  const groups = new Map<Line | null, Line[][]>();
  let anchor: Line | null = null;
  for (const [n, line] of lines.entries()) {
    if (!line.aside) anchor = line;
    else if (line.aside === 'note' && lines[n - 1]?.aside === 'note') groups.get(anchor)?.at(-1)?.push(line);
    else addTo(groups, anchor, [line]);
  }
  const asides = new Map(
    [...groups].map(([line, own]) => [line, own.flatMap((group) => joined(placeLines([group], bodySize), compounds))]),
  );
  const body = pages.map((page) => page.filter(({ aside }) => !aside));
  return joined(withFootnotesDeferred(placeLines(body, bodySize)), compounds, asides);
}
