// Writes the HTML in a Markdown file as Markdown. It goes tag by tag, since such HTML is seldom a whole tree, and what
// stands between the tags is often Markdown already.

import { decodeHTML } from 'entities/decode';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Signpost } from '../../../corpus/records/signpost.ts';
import type { Targets } from './anchors.ts';
import { STUB } from './embedded.ts';
import { HtmlTable } from './html-table.ts';
import { LITERAL } from './stretches.ts';

const BLOCKS =
  'address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|h[1-6]|header|hr|' +
  'html|li|main|nav|ol|p|section|summary|table|tbody|td|tfoot|th|thead|tr|ul';
const INLINES =
  'a|abbr|audio|b|big|br|cite|code|col|colgroup|em|font|i|iframe|img|ins|kbd|mark|picture|samp|small|source|span|' +
  'strong|tt|u|var|video|wbr';
/** These are read as a whole, up to their end tag. */
const WHOLES = 'script|style|svg|pre';
/** As CommonMark has them, so that `$x<a \land y>b$` is no tag. */
const ATTRIBUTES = String.raw`(?:\s+[a-z_:][\w:.-]*(?:\s*=\s*(?:[^\s"'=<>]+|"[^"<]*"|'[^'<]*'))?){0,100}\s*`;
/** Any other name in angle brackets stays. It means something, as `<sub>` does, or is a placeholder such as `<host>`. */
const MARKUP = new RegExp(
  [
    LITERAL.source,
    String.raw`<!--(?:(?!<!--)[\s\S])*?-->`,
    String.raw`<(?<whole>${WHOLES})${ATTRIBUTES}>(?<content>(?:(?!<\k<whole>\b)[\s\S])*?)</\k<whole>>`,
    String.raw`<(?<style>b|strong|i|em|code|kbd|tt)${ATTRIBUTES}>(?<styled>[^<\n]{1,1000})</\k<style>>`,
    `<(?<end>/?)(?<name>${BLOCKS}|${INLINES})${ATTRIBUTES}/?>`,
  ].join('|'),
  'gi',
);
const TAG_START = `<(?:!--|/?(?:${BLOCKS}|${INLINES}|${WHOLES})[\\s/>])`;
const [HAS_HTML, STARTS_WITH_HTML] = [new RegExp(TAG_START, 'i'), new RegExp(`^\\s*${TAG_START}`, 'i')];
const IS_BLOCK = new RegExp(`^(?:${BLOCKS})$`);
const EMPHASIS: Record<string, string> = { b: '**', strong: '**', i: '*', em: '*' };

export const hasHtml = (text: string): boolean => HAS_HTML.test(text);
export const isHtmlBlock = (text: string): boolean => STARTS_WITH_HTML.test(text);

function attributesOf(tag: string): Record<string, string> {
  return tag.includes('=') ? (DomUtils.findOne(() => true, parseDocument(tag).children)?.attribs ?? {}) : {};
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
const isShown = (address?: string): address is string => !!address && !address.startsWith(STUB);
const target = (address: string): string => `(${address.trim().replace(/[()]/g, '\\$&').replace(/\s/g, '%20')})`;

/** More backticks than any run of them in the code. */
function ticksFor(code: string, least: number): string {
  return '`'.repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

function codeSpan(code: string): string {
  const ticks = ticksFor(code, 1);
  return ticks.length > 1 ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
}

class Writer {
  readonly lines: string[] = [];
  readonly signposts: Signpost[] = [];
  readonly targets: Targets = new Map();
  /** The text of the paragraph or cell so far. */
  text = '';
  readonly #isBlock: boolean;
  /** What begins the next paragraph: the marks of a heading or an item. */
  #marker = '';
  /** For each open list, its next number, or null if it has none. */
  readonly #lists: (number | null)[] = [];
  #link?: { before: string; href: string };
  #table?: HtmlTable;
  #tables = 0;
  #cell?: { name: string; attributes: Record<string, string> };

  constructor(isBlock: boolean) {
    this.#isBlock = isBlock;
  }

  /** In a paragraph of Markdown and in a cell, no block can begin. */
  get #isInLine(): boolean {
    return !this.#isBlock || this.#cell !== undefined;
  }

  whole(name: string, content: string): void {
    if (name === 'script' || name === 'style') return;
    if (name === 'svg') this.text += oneLine(content.replace(/<style[^<]*|<[^<>]*>/g, ' '));
    else {
      const code = decodeHTML(
        content.replace(/<br\s*\/?>/gi, '\n').replace(/<\/?(?:code|span|a|b|i|em)\b[^<>]*>/gi, ''),
      );
      if (this.#isInLine) this.text += codeSpan(oneLine(code));
      else {
        this.#endParagraph();
        this.#write([ticksFor(code, 3), code.replace(/^\n/, '').trimEnd(), ticksFor(code, 3)].join('\n'));
      }
    }
  }

  styled(name: string, text: string): void {
    const marks = EMPHASIS[name];
    if (marks) this.text += text === text.trim() ? marks + text + marks : text;
    else this.text += codeSpan(decodeHTML(text));
  }

  tag(name: string, isEnd: boolean, source: string): void {
    if (name === 'a') {
      this.#endLink();
      const { href } = attributesOf(source);
      if (isShown(href)) [this.#link, this.text] = [{ before: this.text, href }, ''];
    } else if (name === 'img') {
      const { alt = '', src } = attributesOf(source);
      const words = oneLine(alt).replace(/[[\]\\]/g, '\\$&');
      this.text += words && isShown(src) ? `![${words}]${target(src)}` : words;
    } else if (name === 'br') this.text += this.#isInLine || this.#marker.startsWith('#') ? ' ' : '  \n';
    else if (IS_BLOCK.test(name)) {
      if (this.#isBlock) this.#block(name, isEnd, source);
      else this.text += ' ';
    }
    const own = /^(?:a|h\d)$/.test(name) ? attributesOf(source) : undefined;
    const id = own?.id ?? own?.name;
    // The next block starts after an empty line.
    if (id) this.targets.set(this.lines.length + Math.min(this.lines.length, 1), id);
  }

  finish(): void {
    this.#endLink();
    if (!this.#isBlock) this.#write(this.text);
    else this.#endTable();
  }

  #block(name: string, isEnd: boolean, source: string): void {
    // A table within a cell is only more text of that cell.
    const isOutermost = this.#tables === Number(name !== 'table' || isEnd);
    if (name === 'table') this.#tables = Math.max(0, this.#tables + (isEnd ? -1 : 1));
    if (isOutermost && name === 'table') {
      this.#endTable();
      if (!isEnd) this.#table = new HtmlTable();
    } else if (isOutermost && /^t[rdh]$/.test(name)) {
      this.#endParagraph();
      if (!isEnd && name === 'tr') this.#table?.startRow();
      else if (!isEnd) this.#cell = { name, attributes: attributesOf(source) };
    } else if (this.#cell) this.text += ' ';
    else {
      this.#endParagraph();
      if (name === 'ol' || name === 'ul') {
        if (isEnd) this.#lists.pop();
        else this.#lists.push(name === 'ol' ? Number.parseInt(attributesOf(source).start, 10) || 1 : null);
      } else if (/^h\d$/.test(name)) this.#marker = isEnd ? '' : `${'#'.repeat(Number(name[1]))} `;
      else if (name === 'li') this.#marker = isEnd ? '' : this.#nextItem();
    }
  }

  #nextItem(): string {
    const number = this.#lists.at(-1);
    if (typeof number !== 'number') return '- ';
    this.#lists[this.#lists.length - 1] = number + 1;
    return `${number}. `;
  }

  #endLink(): void {
    if (!this.#link) return;
    const words = oneLine(this.text);
    const [open, close] = [/^\s/.test(this.text) ? ' ' : '', this.text.trimEnd() === this.text ? '' : ' '];
    this.text = this.#link.before + open + (words && `[${words}]${target(this.#link.href)}${close}`);
    this.#link = undefined;
  }

  #endParagraph(): void {
    this.#endLink();
    const text = this.text.trim();
    if (this.#cell) this.#table?.addCell(oneLine(text), this.#cell.name, this.#cell.attributes);
    else if (text !== '') {
      // HTML's indentation would make a listing of the text. Where there is one, the indentation is its own.
      const unindented = /```|~~~/.test(text) ? text : text.replace(/^[ \t]+/gm, '');
      this.#write(this.#marker ? this.#marker + oneLine(text) : unindented);
      this.#marker = '';
    }
    [this.text, this.#cell] = ['', undefined];
  }

  #endTable(): void {
    this.#endParagraph();
    const rows = this.#table?.finish() ?? [];
    this.#table = undefined;
    if (rows.length === 0) return;
    this.#write(rows.map(({ text }) => text).join('\n'));
    for (const [at, { row }] of rows.entries())
      if (row) this.signposts.push({ line: this.lines.length - rows.length + at, row });
  }

  #write(block: string): void {
    if (this.lines.length > 0) this.lines.push('');
    for (const line of block.split('\n')) this.lines.push(line);
  }
}

/** Without `isBlock` the text is a paragraph, a heading or a row of Markdown, and stays one. */
export function fromHtml(html: string, isBlock: boolean): Pick<Writer, 'lines' | 'signposts' | 'targets'> {
  const writer = new Writer(isBlock);
  let done = 0;
  for (const { 0: source, index, groups = {} } of html.matchAll(MARKUP)) {
    const { whole, content, style, styled, end, name } = groups;
    writer.text += html.slice(done, index);
    done = index + source.length;
    if (whole) writer.whole(whole.toLowerCase(), content);
    else if (style) writer.styled(style.toLowerCase(), styled);
    else if (name) writer.tag(name.toLowerCase(), end !== '', source);
    else if (!source.startsWith('<!--')) writer.text += source;
  }
  writer.text += html.slice(done);
  writer.finish();
  return writer;
}
