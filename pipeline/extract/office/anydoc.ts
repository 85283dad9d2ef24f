// anydoc reads text documents and presentations into a tree, which is written here as HTML.

import type { Block, Document, Format, Inline, List, Table } from '@firecrawl/anydoc';
import { escapeText } from 'entities/escape';
import { commentsHtml, INDENT, linkStart, SLIDE_START, unmarked } from './marks.ts';
import { ENCRYPTED, Refusal } from './package.ts';

const STYLES = [
  ['bold', 'b'],
  ['italic', 'i'],
  ['strike', 's'],
  ['code', 'code'],
] as const;
/** A chart's values are stored with all 17 digits of a binary fraction, as in 4.4000000000000004. */
const FLOAT_NOISE = /(?<=^<p>-?)[1-9]\d{0,3}\.\d{0,4}(?:0{10,16}|9{10,16})\d(?=<\/p>$)/;
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

/** Markdown counts only in digits, but a text may refer to its item (b) or IV. */
function labelOf(marker: string, number: number): string {
  let [label, rest] = ['', Math.min(Math.max(number, 1), 4999)];
  if (marker.endsWith('Alpha')) label = String.fromCharCode(97 + ((rest - 1) % 26)).repeat(Math.ceil(rest / 26));
  else for (const [letters, value] of Object.entries(ROMAN)) for (; rest >= value; rest -= value) label += letters;
  return `${marker.startsWith('upper') ? label.toUpperCase() : label}.`;
}

/** What a note is that is no footnote. `after` is another, without a mark of its own, that comes before it. */
export interface Aside {
  is: 'box' | 'comment' | 'gap';
  author?: string;
  after?: string;
}

/** Nests the items of a flat list by their marks. */
function nested(items: string[]): string {
  let depth = 0;
  const html = items.map((item, at) => {
    const [before, parts] = [depth, item.split(INDENT)];
    depth = at === 0 ? 0 : Math.min(parts.length - 1, before + 1);
    const step = depth > before ? '<ul>' : `</li>${'</ul></li>'.repeat(before - depth)}`;
    return `${at === 0 ? '' : step}<li>${parts.join('')}`;
  });
  return `${html.join('')}</li>${'</ul></li>'.repeat(depth)}`;
}

class Writer {
  /** The number of each note, in the order of their marks. */
  readonly #numbers = new Map<string | undefined, number>();
  readonly #comments: string[] = [];
  /** The notes that have any text. */
  readonly #notes = new Set<string | undefined>();
  readonly #asides: ReadonlyMap<string, Aside>;
  /** The blocks of those that have yet to be written, and the ids of those that the present block has marks of. */
  readonly #unwritten = new Map<string, Block[]>();
  readonly #marked: string[] = [];
  #isInTable = false;

  constructor(asides: ReadonlyMap<string, Aside>) {
    this.#asides = asides;
  }

  document({ blocks, notes }: Document): string {
    for (const { id, blocks: own } of notes) {
      if (!/"text":"[^"]*[\p{L}\p{N}]/u.test(JSON.stringify(own))) continue;
      if (!this.#asides.has(id)) this.#notes.add(id);
      else if (this.#asides.get(id)?.is !== 'gap') this.#unwritten.set(id, own);
    }
    const withComments = (html: string): string =>
      html + this.#asidesHtml(this.#marked.splice(0)) + commentsHtml(this.#comments.splice(0));
    const body = blocks.map((block) => withComments(this.#block(block)));
    body.push(this.#asidesHtml([...this.#unwritten.keys()]));
    const ends = notes
      .filter(({ id }) => this.#notes.has(id))
      .map(
        ({ id, blocks: own }) => `<div id="footnote-${this.#numberOf(id)}">${withComments(this.#blocks(own))}</div>`,
      );
    return [...body, ...ends].join('');
  }

  #asidesHtml(ids: string[]): string {
    const html = ids.map((id) => {
      const { is, author } = this.#asides.get(id) as Aside;
      const own = this.#blocks(this.#unwritten.get(id));
      this.#unwritten.delete(id);
      if (is === 'box' || own === '') return own;
      return `<blockquote>${own.replace('<p>', (tag) => (author ? `${tag}${escapeText(author)}: ` : tag))}</blockquote>`;
    });
    return html.join('');
  }

  #numberOf(note: string | undefined): number {
    if (!this.#numbers.has(note)) this.#numbers.set(note, this.#numbers.size + 1);
    return this.#numbers.get(note) as number;
  }

  #blocks(blocks: Block[] = []): string {
    return blocks.map((block) => this.#block(block)).join('');
  }

  #block({ kind, level = 1, content, list, table, blocks, text = '' }: Block, label = ''): string {
    if (list) return label + this.#list(list);
    if (table) return label + this.#table(table);
    // A speaker's notes may end with what stands for the slide's number.
    if (kind === 'blockQuote')
      return `${label}<blockquote>${this.#blocks(blocks).replace(/<p>(?:\*|&lt;number&gt;)<\/p>$/, '')}</blockquote>`;
    if (kind === 'codeBlock') return `${label}<pre>\n${unmarked(text, this.#comments)}</pre>`;
    const name = kind === 'heading' ? `h${Math.min(level, 6)}` : 'p';
    const html = this.#inlines(content);
    return html.includes(SLIDE_START) && html.length < 30 ? '<hr data-slide>' : `<${name}>${label}${html}</${name}>`;
  }

  #inlines(inlines: Inline[] = []): string {
    // anydoc may cut a text anywhere, also between a mark and what it marks.
    const joined: Inline[] = [];
    for (const inline of inlines) {
      const last = joined.at(-1);
      const isSame =
        last?.kind === 'text' &&
        inline.kind === 'text' &&
        STYLES.every(([trait]) => last.style?.[trait] === inline.style?.[trait]);
      if (isSame) last.text = `${last.text}${inline.text}`;
      else joined.push(inline);
    }
    return joined.map((inline) => this.#inline(inline)).join('');
  }

  #inline({ kind, text, style, content, target, noteId }: Inline): string {
    if (kind === 'lineBreak') return '<br>';
    if (kind === 'noteRef' && this.#notes.has(noteId))
      return `<a href="#footnote-${this.#numberOf(noteId)}">${this.#numberOf(noteId)}</a>`;
    const asides: string[] = [];
    for (let id = noteId; id !== undefined && this.#asides.has(id); id = this.#asides.get(id)?.after) asides.push(id);
    for (const id of asides.reverse()) this.#marked.push(id);
    if (target && target.kind !== 'anchor') return `${linkStart(target.value)}${this.#inlines(content)}</a>`;
    if (text === undefined) return this.#inlines(content);
    // Two numbers that a tab sets apart must not come to look like one.
    const html = unmarked(text.replace(/(?<=\d)\t+(?=\d)/g, ' | '), this.#comments);
    return STYLES.reduce((inner, [trait, name]) => (style?.[trait] ? `<${name}>${inner}</${name}>` : inner), html);
  }

  #list({ marker, start, items }: List): string {
    const isCounted = marker === 'decimal' && items.every(({ markerLabel }) => !markerLabel);
    const html = items.map(({ blocks: [first, ...rest], markerLabel, checked }, at) => {
      const counted = marker === 'decimal' ? `${start + at}.` : labelOf(marker, start + at);
      const label = isCounted || marker === 'bullet' || first?.list ? '' : `${escapeText(markerLabel ?? counted)} `;
      const box = checked === undefined ? '' : `<input type="checkbox"${checked ? ' checked' : ''}>`;
      return `${first ? this.#block(first, box + label) : label}${this.#blocks(rest)}`;
    });
    return isCounted ? `<ol start="${start}">${nested(html)}</ol>` : `<ul>${nested(html)}</ul>`;
  }

  #table({ grid, headerRows, kind }: Table): string {
    const isInner = this.#isInTable;
    this.#isInTable ||= kind !== 'layout' && grid.some(({ length }) => length > 1);
    const cells = grid.map((slots) =>
      slots.map(({ cell }) =>
        this.#blocks(cell?.blocks).replace(FLOAT_NOISE, (number) => `${Number(Number(number).toPrecision(15))}`),
      ),
    );
    this.#isInTable = isInner;
    if (kind === 'layout') return cells.flat().join('');
    // A cell of Markdown can hold no table.
    if (isInner)
      return cells
        .map((row) => `<p>${row.map((html) => html.replace(/<\/?p>/g, ' ').trim()).join(' | ')};</p>`)
        .join('');
    const rows = cells.map((row, y) => {
      const name = y < headerRows ? 'th' : 'td';
      const cellHtml = (html: string, x: number): string => {
        const { originRow } = grid[y][x];
        const mark = typeof originRow === 'number' ? ` data-merged="${originRow < y ? '^' : '&lt;'}"` : '';
        return `<${name}${mark}>${html}</${name}>`;
      };
      return `<tr>${row.map(cellHtml).join('')}</tr>`;
    });
    // A header cell, though empty, tells the renderer that this is a table of data.
    return `<table><tr><th></th></tr>${rows.join('')}</table>`;
  }
}

export async function anydocHtml(bytes: Buffer, format: string, asides = new Map<string, Aside>()): Promise<string> {
  const { toDocument } = await import('@firecrawl/anydoc').catch(() => {
    throw new Refusal(
      'unreadable',
      `${format} files need @firecrawl/anydoc, whose binary for ${process.platform}-${process.arch} is missing`,
    );
  });
  const document = await toDocument(bytes, format as Format).catch((error) => {
    if (error.code === 'encrypted') throw new Refusal('unreadable', ENCRYPTED);
    throw error.code === 'resourceLimit' ? new Refusal('too-large', error.message) : error;
  });
  return new Writer(asides).document(document);
}
