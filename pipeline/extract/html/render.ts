import { addTo } from '../../corpus/group.ts';
import type { RowMarks } from '../../corpus/records/signpost.ts';
import type { Resolver } from './addresses.ts';
import { type Block, notesOf, prefixed } from './block.ts';
import { fenceFor, inlineMarkdown, safeTex, type Targets } from './inline.ts';
import { type Grid, gridOf, renderTable, unrolled } from './table.ts';
import { HEADING } from './tags.ts';
import { childElements, type Element } from './tree.ts';

export interface Rendering {
  text: string;
  markdown: string;
}

/** The line of the Markdown at which a block starts, or a row of a table. */
export interface Start {
  line: number;
  element: Element;
  /** The heading's level, or 0. */
  heading: number;
  block?: Block;
  row?: RowMarks;
}

/** Deeper lists and quotes are rendered at this depth, so that indentation cannot outgrow the text. */
const MAX_NESTING = 9;

/** The lists, quotes, heading and table that enclose a block. */
interface Position {
  /** The list items and quotes around it, outermost first. */
  containers: Element[];
  /** The footnote that it is in. */
  note: Element | null;
  /** The heading's level, or 0 outside a heading. */
  heading: number;
  /** Its cell, in a table of data. */
  cell: Element | null;
  table: Element | null;
  grid: Grid | null;
}

const TOP: Position = { containers: [], note: null, heading: 0, cell: null, table: null, grid: null };

/** `marked` are the footnotes that the text refers to. */
function positionOf(element: Element | null, known: Map<Element, Position>, marked: Set<Element>): Position {
  if (!element) return TOP;
  let position = known.get(element);
  if (position) return position;
  position = positionOf(element.parent, known, marked);
  const { name, parent } = element;
  if (element.part?.is === 'note') position = { ...position, note: element };
  // Markdown defines a footnote at the top level, wherever the page has it.
  if (marked.has(element) && !position.cell) position = { ...TOP, containers: [element], note: element };
  else if (name === 'table') position = { ...position, cell: null, table: element, grid: gridOf(element) };
  else if (position.cell) return position;
  else if ((name === 'td' || name === 'th') && position.grid && isRowOf(parent, position.table))
    position = { ...position, cell: element };
  else if (element.traits & HEADING) position = { ...position, heading: Number(name[1]) };
  else if (name === 'li' || name === 'blockquote') {
    position = { ...position, containers: [...position.containers.slice(0, MAX_NESTING - 1), element] };
  }
  known.set(element, position);
  return position;
}

function isRowOf(row: Element | null, table: Element | null): boolean {
  return row?.name === 'tr' && (row.parent === table || row.parent?.parent === table);
}

function numberItems(list: Element, numbers: Map<Element, number>): void {
  const items = childElements(list).filter(({ name }) => name === 'li');
  const step = list.attributes.other('reversed') === undefined ? 1 : -1;
  // As in a browser, whatever follows the digits is ignored.
  const written = (value = '') => (/^\s*\+?\d{1,8}(?!\d)/.test(value) ? Number.parseInt(value, 10) : undefined);
  let number = written(list.attributes.other('start')) ?? (step === 1 ? 1 : items.length);
  for (const item of items) {
    number = written(item.attributes.other('value')) ?? number;
    numbers.set(item, Math.max(number, 0));
    number += step;
  }
}

function blockMarkdown(block: Block, heading: number, targets: Targets): string[] {
  if (block.code) {
    const fence = fenceFor(block.text, 3);
    return [fence + block.code.language, ...block.text.split('\n'), fence];
  }
  if (block.pieces.length === 1 && block.pieces[0].kind === 'display-math' && !heading) {
    const tex = safeTex(block.pieces[0].text);
    return /^([#>+*=~_-]|\d+[.)])/.test(tex) ? [`$$${tex}$$`] : ['$$', tex, '$$'];
  }
  if (!heading) {
    return inlineMarkdown(block.pieces, targets).map((line, at, lines) => (at < lines.length - 1 ? `${line}  ` : line));
  }
  // A heading is bold already, and often links to itself.
  const pieces = block.pieces.map((piece) => {
    const link = piece.style.link?.attributes.href?.startsWith('#') ? null : piece.style.link;
    return { ...piece, style: { ...piece.style, bold: false, link } };
  });
  const line = inlineMarkdown(pieces, targets)
    .join(' ')
    .replace(/^(\d+)\\(?=[.)])/, '$1');
  return line === '' ? [] : [`${'#'.repeat(heading)} ${line.replace(/ (#+)$/, ' \\$1')}`];
}

/** What begins an item, a quote or a footnote in Markdown, what begins its further lines, and what plain text has. */
type Marker = [first: string, indent: string, text: string];

/** Puts blocks one after another, inside the markers of their lists, quotes and footnotes. */
class Writer {
  readonly markdown: string[] = [];
  text = '';
  private open: Element[] = [];
  private readonly numbers = new Map<Element, number>();
  private readonly notes: Targets['notes'];

  constructor(notes: Targets['notes']) {
    this.notes = notes;
  }

  write(lines: string[], text: string, containers: Element[]): void {
    if (lines.length === 0) return;
    let shared = 0;
    while (shared < containers.length && containers[shared] === this.open[shared]) shared++;
    const markers = containers.map((container) => this.markerOf(container));
    const indents = markers.map(([, indent]) => indent);
    const opened = markers.slice(shared);
    const outer = indents.slice(0, shared).join('');
    const tight = this.continuesList(containers, shared, opened[0]?.[0]);
    if (this.markdown.length > 0 && !tight) this.markdown.push(outer.trimEnd());
    const indent = indents.join('');
    this.markdown.push(outer + opened.map(([first]) => first).join('') + lines[0]);
    for (let at = 1; at < lines.length; at++)
      this.markdown.push(lines[at] === '' ? indent.trimEnd() : indent + lines[at]);
    this.open = containers;
    if (text === '') return;
    const number = opened.map(([, , own]) => own).join('');
    this.text += (this.text === '' ? '' : tight ? '\n' : '\n\n') + number + text;
  }

  private continuesList(containers: Element[], shared: number, marker: string | undefined): boolean {
    const item = containers[shared];
    if (item?.name !== 'li' || this.notes.has(item) || this.notes.has(this.open[shared])) return false;
    if (this.open[shared]) return this.open[shared].parent === item.parent;
    // Only a list that starts at 1 may follow a paragraph without a blank line.
    return containers[shared - 1]?.name === 'li' && (marker === '- ' || marker === '1. ');
  }

  private markerOf(container: Element): Marker {
    const { name, parent, part } = container;
    if (part?.is === 'note' && this.notes.has(container)) return [`[^${part.key}]: `, '    ', `[${part.label}] `];
    if (name === 'blockquote') return ['> ', '> ', ''];
    if (parent?.name !== 'ol') return ['- ', '  ', ''];
    if (!this.numbers.has(container)) numberItems(parent, this.numbers);
    const number = `${this.numbers.get(container)}. `;
    return [number, ' '.repeat(number.length), number];
  }
}

/**
 * A footnote that Markdown cannot define, because no kept mark leads to it or it is in a cell, starts with its label.
 */
function withNoteLabels(blocks: readonly Block[], positions: Position[], { notes }: Targets): Block[] {
  return blocks.map((block, at) => {
    const { note, cell } = positions[at];
    if (note?.part?.is !== 'note' || notes.has(note) || note === positions[at - 1]?.note || block.code) return block;
    return note.parent?.name === 'ol' && !cell ? block : prefixed(block, `[${note.part.label}] `);
  });
}

/** Plain text and Markdown of the same blocks. Without `resolve`, the Markdown has no addresses. */
export function render(chosen: readonly Block[], resolve: Resolver | null): Rendering & { starts: Start[] } {
  const starts: Start[] = [];
  const known = new Map<Element, Position>();
  const marked = new Set(chosen.flatMap(notesOf));
  const positions = chosen.map((block) => positionOf(block.code ? block.owner.parent : block.owner, known, marked));
  const notes = new Map<Element, string>();
  for (const { note, containers } of positions)
    if (note?.part?.is === 'note' && marked.has(note) && containers[0] === note) notes.set(note, note.part.key);
  const targets = { resolve, notes };
  const blocks = withNoteLabels(chosen, positions, targets);
  const writer = new Writer(notes);
  const write = (block: Block, heading: number, containers: Element[]): void => {
    const lines = blockMarkdown(block, heading, targets);
    writer.write(lines, block.text, containers);
    const line = writer.markdown.length - lines.length;
    if (lines.length > 0) starts.push({ line, element: block.owner, heading: block.code ? 0 : heading, block });
  };
  for (let at = 0; at < blocks.length; at++) {
    const { containers, heading, cell, grid } = positions[at];
    if (!cell || !grid) {
      write(blocks[at], heading, containers);
      continue;
    }
    const content = new Map<Element, Block[]>();
    let hasLines = false;
    for (; positions[at]?.grid === grid && positions[at].cell; at++) {
      const own = positions[at].cell as Element;
      addTo(content, own, blocks[at]);
      hasLines ||= blocks[at].code !== null && blocks[at].text.includes('\n');
    }
    at--;
    if (hasLines) {
      for (const block of unrolled(grid, content)) write(block, 0, containers);
    } else {
      const { markdown, text, rows, marks } = renderTable(grid, content, targets);
      writer.write(markdown, text, containers);
      for (const [n, element] of rows.entries())
        starts.push({
          line: writer.markdown.length - (n === 0 ? markdown.length : rows.length - n),
          element,
          heading: 0,
          row: marks[n],
        });
    }
  }
  return { text: writer.text, markdown: writer.markdown.join('\n'), starts };
}
