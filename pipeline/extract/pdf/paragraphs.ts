import type { Line } from './read.ts';

export interface Paragraph {
  text: string;
  size: number;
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
}

const SENTENCE_END = /[\p{Sentence_Terminal}:]["'”’)\]]?$/u;
const LIST_ITEM = /^(?:[•‣◦▪●■]|[-–*]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\[\d+\]\s)/;
const DOT_LEADER = /(?:\. ?){5}/;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\uFF00-\uFFEF]/u;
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

function placeLines(pages: readonly Line[][]): PlacedLine[] {
  const step = usualStep(pages) * PARAGRAPH_STEP;
  const blocks: PlacedLine[][] = [];
  for (const page of pages) {
    for (const [n, line] of page.entries()) {
      const above = page[n - 1];
      const opensColumn = !above || line.y < above.y;
      const opensBlock = opensColumn || !sameSize(above, line) || line.y - above.y > step * line.size;
      if (opensBlock) blocks.push([]);
      blocks[blocks.length - 1].push({ ...line, opensBlock, opensColumn, margin: 0, inVerse: false });
    }
  }
  for (const block of blocks) {
    const margin = block.reduce((widest, line) => Math.max(widest, line.right), 0);
    const inVerse = block.length > 3 && block.filter(endsSentence).length > 0.75 * block.length;
    for (const line of block) Object.assign(line, { margin, inVerse });
  }
  return blocks.flat();
}

/** Whether the line ended because the next word would not have fitted on it. */
function isFull(line: PlacedLine, next: Line): boolean {
  const word = UNSPACED.test(next.text[0]) ? 1 : next.text.search(/\s|$/);
  const needed = ((next.right - next.left) * (word + 2)) / next.text.length;
  return line.right + needed + line.size > line.margin && line.right - line.left > 8 * line.size;
}

/** What separates two consecutive lines in the output. `none` means that the first merely wrapped. */
function breakBetween(line: PlacedLine, next: PlacedLine): 'none' | 'line' | 'paragraph' {
  if (!sameSize(line, next) || (next.opensBlock && !next.opensColumn)) return 'paragraph';
  if (/\p{L}[-\u00AD]$/u.test(line.text.slice(-2)) && /^\p{Ll}/u.test(next.text)) return 'none';
  const hard = next.opensBlock ? 'paragraph' : 'line';
  const isRow = (each: Line) => each.text.lastIndexOf('\t') > 4 || DOT_LEADER.test(each.text);
  if (isRow(line) || isRow(next) || (line.monospace && next.monospace && line.text.length < 50)) return hard;
  if (line.inVerse && endsSentence(line)) return hard;
  const runsOn = !endsSentence(line) && /^\p{Ll}/u.test(next.text);
  const full = isFull(line, next);
  if (LIST_ITEM.test(next.text) && (!full || endsSentence(line) || !/^[\w(]/.test(next.text))) return hard;
  if (next.opensColumn) return runsOn || (full && !line.opensBlock && !endsSentence(line)) ? 'none' : 'paragraph';
  if (!full) {
    if (runsOn && line.right - line.left > 0.75 * (line.margin - line.left)) return 'none';
    return endsSentence(line) ? 'paragraph' : 'line';
  }
  const indented = next.left - line.left > 0.7 * line.size && !LIST_ITEM.test(line.text);
  return indented && endsSentence(line) ? 'paragraph' : 'none';
}

/**
 * A wrapped line's text, ready for the next line to be appended: with a space added, or a hyphen removed, as needed. A
 * hyphen stays if the same hyphenated word is in `compounds`, the ones that the document has within a line.
 */
function withJoiner(text: string, next: string, compounds: ReadonlySet<string>): string {
  if (text.endsWith('\u00AD')) return text.slice(0, -1);
  const head = /([\p{L}\p{N}]+)[-‐]$/u.exec(text.slice(-40))?.[1];
  if (head === undefined) return UNSPACED.test(text.slice(-1)) && UNSPACED.test(next[0]) ? text : `${text} `;
  const tail = /^\p{L}+/u.exec(next)?.[0] ?? '';
  // A hyphen before a conjunction stays, as in "pre- and post-war".
  if (/^(and|or|und|oder)$/.test(tail)) return `${text} `;
  const isBroken = /\p{L}{2}$/u.test(head) && /^\p{Ll}/u.test(tail) && !compounds.has(`${head}-${tail}`.toLowerCase());
  return isBroken ? text.slice(0, -1) : text;
}

/** Moves footnotes that interrupt a paragraph at the foot of a column to just after that paragraph. */
function withFootnotesDeferred(lines: readonly PlacedLine[]): PlacedLine[] {
  const ordered: PlacedLine[] = [];
  let notes: PlacedLine[] = [];
  for (let n = 0; n < lines.length; n++) {
    const line = lines[n];
    ordered.push(line);
    let resumes = n + 1;
    const isNote = (each?: PlacedLine) => each && !each.opensColumn && each.size < FOOTNOTE_SIZE * line.size;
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

/** Rejoins lines into paragraphs, across columns and pages. */
export function paragraphsOf(pages: readonly Line[][]): Paragraph[] {
  const lines = withFootnotesDeferred(placeLines(pages));
  const compounds = new Set(lines.flatMap(({ text }) => text.toLowerCase().match(/(?<!\p{L})\p{L}+-\p{L}+/gu) ?? []));
  const paragraphs: Paragraph[] = [];
  let text = '';
  for (const [n, line] of lines.entries()) {
    const next = lines[n + 1];
    const kind = next ? breakBetween(line, next) : 'paragraph';
    if (kind === 'none') text += withJoiner(line.text, next.text, compounds);
    else if (kind === 'line') text += `${line.text}\n`;
    else {
      // A line's only tab, if it follows a bullet or a section number, does not separate table cells.
      paragraphs.push({ text: (text + line.text).replace(/^([•\d.]{1,4})\t(?!.*\t)/gm, '$1 '), size: line.size });
      text = '';
    }
  }
  return paragraphs;
}
