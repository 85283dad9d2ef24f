import { decodeHTML } from 'entities/decode';
import { escaped, listing } from '../html.ts';
import { defineSubstitution, writeDirective } from './directives.ts';
import { Inline } from './inline.ts';
import { dedented, endOf, hangingAt, isIndented, itemAt } from './lines.ts';
import { idOf, nameOf, Page } from './page.ts';
import { GRID_BORDER, gridTable, SIMPLE_BORDER, simpleTable, simpleTableEnd, type Table } from './tables.ts';

/** What is nested deeper is shown as a listing. */
const MAX_DEPTH = 24;
const BULLET = /^[-*+•‣⁃](?: +|$)/;
const NUMBER =
  /^(?:\(?(\d{1,8}|#|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\)|(\d{1,8}|#|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\.)(?: +|$)/;
const FIELD = /^:((?![\s:])(?:\\.|:(?![\s`])|[^:\\]){1,300}):(?: +|$)/;
const OPTIONS = /^((?:--?|\/)\w[\w-]*(?:[ =][\w<][^\s,]*)?(?:, (?:--?|\/)\w[\w-]*(?:[ =][\w<][^\s,]*)?){0,8}) {2,}/;
const EXPLICIT = /^(?:\.\.|__)(?: +|$)/;
const DIRECTIVE = /^(?:\|([^|]+)\| +)?(\w[\w.:+-]*?) ?::(?: +|$)/;
/** At the top of a file, these tell Sphinx how to build it. */
const SETTINGS = /^(?:orphan|tocdepth|nosearch|nocomments|no-search)$/;

const isAdornment = (line = ''): boolean => /^[!-/:-@[-`{-~]/.test(line) && line === line[0].repeat(line.length);

/** Reads the blocks of a file. Each method takes the block at a line, and gives the line after it, or 0 if it is none. */
export class Blocks {
  readonly page = new Page();
  /** The ways in which titles are adorned, in the order of their levels. */
  readonly #styles: string[] = [];
  readonly #ids = new Set<string>();
  readonly #noteLabels = new Set<string>();
  #noteNumber = 1;
  #depth = 0;

  write(lines: string[]): void {
    if (this.#depth >= MAX_DEPTH) {
      this.page.html(listing(lines.join('\n')));
      return;
    }
    this.#depth++;
    for (let at = 0; at < lines.length; ) {
      if (lines[at] === '') at++;
      else at = this.#explicit(lines, at) || this.#block(lines, at);
    }
    this.#depth--;
  }

  table({ rows, headers }: Table): void {
    // The renderer takes a table without any header cell for a layout. An empty row says that it holds data.
    this.page.html(headers > 0 ? '<table>' : '<table><tr><th></th></tr>');
    for (const [y, row] of rows.entries()) {
      this.page.html('<tr>');
      for (const { lines, colspan = 1, rowspan = 1 } of row)
        this.#within(y < headers ? 'th' : 'td', lines, ` colspan="${colspan}" rowspan="${rowspan}"`);
      this.page.html('</tr>');
    }
    this.page.html('</table>');
  }

  #within(tag: string, lines: string[], attributes = ''): void {
    this.page.html(`<${tag}${attributes}>`);
    this.write(lines);
    this.page.html(`</${tag}>`);
  }

  #block(lines: string[], at: number): number {
    const end =
      this.#table(lines, at) ||
      this.#title(lines, at) ||
      this.#quote(lines, at) ||
      this.#list(lines, at) ||
      this.#fields(lines, at) ||
      this.#verbatim(lines, at) ||
      this.#definition(lines, at) ||
      this.#paragraph(lines, at);
    this.page.labels = [];
    return end;
  }

  #quote(lines: string[], at: number): number {
    if (!isIndented(lines[at])) return 0;
    const end = endOf(lines, at, isIndented);
    const body = dedented(lines.slice(at, end));
    // People indent lists and tables without meaning to quote them.
    const isQuote = ![BULLET, NUMBER, GRID_BORDER, SIMPLE_BORDER, EXPLICIT].some((start) => start.test(body[0]));
    this.#within(isQuote ? 'blockquote' : 'div', body);
    return end;
  }

  #title(lines: string[], at: number): number {
    const [first, second = '', third] = [lines[at], lines[at + 1], lines[at + 2]];
    if (isAdornment(first) && first.length >= 4 && second === '') return at + 1;
    const hasOverline = isAdornment(first) && third === first && second !== '';
    const [text, line] = hasOverline ? [second.trim(), first] : [first, second];
    if (!isAdornment(line) || isIndented(text) || line.length < Math.min(text.length, 4)) return 0;
    const style = line[0].repeat(hasOverline ? 2 : 1);
    if (!this.#styles.includes(style)) this.#styles.push(style);
    const { page } = this;
    const plain = decodeHTML(new Inline(new Page(), Number.POSITIVE_INFINITY).html(text).replace(/<[^>]*>/g, ''));
    for (const label of page.labels) page.titles.set(label, plain);
    const id = [plain, ...page.labels].map(idOf).find((own) => own && !this.#ids.has(own)) ?? '';
    this.#ids.add(id);
    if (id && !page.targets.has(nameOf(plain))) page.targets.set(nameOf(plain), `#${id}`);
    page.text(text, `h${Math.min(this.#styles.indexOf(style) + 1, 6)} id="${id}"`);
    return at + (hasOverline ? 3 : 2);
  }

  /** One that is drawn wrongly is shown as it was typed. */
  #table(lines: string[], at: number): number {
    const isGrid = GRID_BORDER.test(lines[at]);
    if (!isGrid && !SIMPLE_BORDER.test(lines[at])) return 0;
    const end = isGrid ? endOf(lines, at, (line) => /^[+|]/.test(line)) : simpleTableEnd(lines, at);
    const own = lines.slice(at, end);
    const table = isGrid ? gridTable(own) : simpleTable(own);
    if (table) this.table(table);
    else this.page.html(listing(own.join('\n')));
    return end;
  }

  #list(lines: string[], start: number): number {
    const pattern = BULLET.test(lines[start]) ? BULLET : NUMBER;
    const markerAt = (at: number): RegExpExecArray | null => {
      const next = lines[at + 1] ?? '';
      // "A. Einstein was…" goes on at the margin.
      return pattern === BULLET || isIndented(next) || pattern.test(next) ? pattern.exec(lines[at] ?? '') : null;
    };
    const first = markerAt(start);
    if (!first) return 0;
    const counter = first[1] ?? first[2] ?? '';
    const isNumbered = /[\d#]/.test(counter);
    this.page.html(isNumbered ? `<ol start="${counter}">` : '<ul>');
    let at = start;
    for (let marker = markerAt(at); marker; marker = markerAt(at)) {
      const { body, end } = itemAt(lines, at, marker[0].length);
      // Markdown counts only in digits, and the text may refer to an item by its letter.
      if (/[a-z]/i.test(marker[0])) body[0] = `\\${marker[0]}${body[0]}`;
      this.#within('li', body);
      at = end;
    }
    this.page.html(isNumbered ? '</ol>' : '</ul>');
    return at;
  }

  /** A list of fields, or of a program's options. */
  #fields(lines: string[], start: number): number {
    const pattern = [FIELD, OPTIONS].find((own) => own.test(lines[start]));
    if (!pattern) return 0;
    const { page } = this;
    const isOfFile = this.#depth === 1 && this.#styles.length <= 2;
    page.html('<ul>');
    let at = start;
    for (let found = pattern.exec(lines[at]); found; found = pattern.exec(lines[at] ?? '')) {
      const [marker, name] = found;
      const { body, end } = hangingAt(lines, at, marker.length);
      at = end;
      if (SETTINGS.test(name)) continue;
      if (isOfFile && !page.fields.has(nameOf(name))) page.fields.set(nameOf(name), body.join(' '));
      const label =
        pattern === FIELD ? `**${name.replace(/(?<!\\)\*/g, '\\*').replaceAll('`', '')}:**` : `\`\`${name}\`\``;
      this.#within('li', body[0] ? [`${label} ${body[0]}`, ...body.slice(1)] : [label, '', ...body]);
    }
    page.html('</ul>');
    return at;
  }

  /** A session of Python, or lines that keep their breaks. */
  #verbatim(lines: string[], at: number): number {
    if (!/^(?:>>>|\|)(?: |$)/.test(lines[at])) return 0;
    const end = endOf(lines, at, Boolean);
    const text = lines.slice(at, end).join('\n');
    if (text[0] === '>') this.page.html(listing(text, 'pycon'));
    else {
      this.page.html('<p>');
      for (const line of text.split(/^\|(?: |$)/m).slice(1)) {
        this.page.text(line);
        this.page.html('<br>');
      }
      this.page.html('</p>');
    }
    return end;
  }

  #definition(lines: string[], at: number): number {
    if (lines[at + 1]?.[0] !== ' ' || lines[at].endsWith('::')) return 0;
    const end = endOf(lines, at + 1, isIndented);
    this.page.html('<dl>');
    this.page.text(lines[at], 'dt');
    this.#within('dd', dedented(lines.slice(at + 1, end)));
    this.page.html('</dl>');
    return end;
  }

  /** Two colons at its end announce a listing, which is indented or has one sign before each line. */
  #paragraph(lines: string[], at: number): number {
    const end = endOf(lines, at + 1, (line) => !isIndented(line));
    const text = lines.slice(at, end).join('\n');
    const announces = /(?<!\\)::$/.test(text);
    this.page.text(announces ? text.slice(0, /\S::$/.test(text) ? -1 : -2) : text, 'p');
    const start = endOf(lines, end, (line) => line === '');
    if (!announces || !/^[ -/:-@[-`{-~]/.test(lines[start] ?? '') || EXPLICIT.test(lines[start])) return end;
    const last = endOf(lines, start, isIndented(lines[start]) ? isIndented : (line) => line[0] === lines[start][0]);
    this.page.html(listing(dedented(lines.slice(start, last)).join('\n'), this.page.language));
    return last;
  }

  /** A directive, a footnote, the target of a link or a comment. */
  #explicit(lines: string[], at: number): number {
    const marker = EXPLICIT.exec(lines[at])?.[0];
    if (!marker) return 0;
    // An empty comment ends what is above it, and takes in nothing.
    if (lines[at] === '..' && !lines[at + 1]) return at + 1;
    const { body, end } = hangingAt(lines, at, marker.length);
    const [directive, substitution, name] = DIRECTIVE.exec(body[0]) ?? [];
    const [note, label] = /^\[([^\s\]]+)\](?: +|$)/.exec(body[0]) ?? [];
    const after = (start: string): string[] => [body[0].slice(start.length), ...body.slice(1)];
    if (marker[0] === '_') this.page.anonymous.push(body.join(''));
    else if (body[0][0] === '_') this.#target(body);
    else if (note) this.#note(label, after(note));
    else if (directive && substitution) defineSubstitution(substitution, name, after(directive), this);
    else if (directive) writeDirective(name, after(directive), this);
    return end;
  }

  #target(body: string[]): void {
    const gap = endOf(body, 0, Boolean);
    const [, quoted, bare = quoted, address] =
      /^_(?:`([^`]+)`|((?:\\.|[^:\\])+)): *(.*)$/.exec(body.slice(0, gap).join(' ')) ?? [];
    if (bare === undefined) return;
    const name = nameOf(bare.replaceAll('\\', ''));
    if (name === '_') this.page.anonymous.push(address);
    else if (address) for (const own of [name, ...this.page.labels.splice(0)]) this.page.targets.set(own, address);
    else {
      this.page.labels.push(name);
      this.page.targets.set(name, `#${idOf(name)}`);
    }
    if (gap < body.length) this.write(body.slice(gap));
  }

  #note(label: string, body: string[]): void {
    const { notes } = this.page;
    while (this.#noteLabels.has(String(this.#noteNumber))) this.#noteNumber++;
    const shown = /^[#*]/.test(label) ? String(this.#noteNumber) : label;
    this.#noteLabels.add(shown);
    if (!notes.get(nameOf(label))?.push(shown)) notes.set(nameOf(label), [shown]);
    this.#within('div', [`\\[${shown}] ${body[0]}`, ...body.slice(1)], ` id="footnote-${escaped(shown)}"`);
  }
}
