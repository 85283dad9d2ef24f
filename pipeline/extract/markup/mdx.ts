// MDX as plain Markdown. MDX's own parser needs a JavaScript parser, and refuses a whole file for one stray brace or
// for what Docusaurus adds to the language. Here, whatever is not understood stays as text.

import { splitFrontMatter } from '../../corpus/parsing/front-matter.ts';
import { normalizeText } from '../../corpus/parsing/text.ts';
import type { Converted } from '../../corpus/records/content.ts';
import { escapeText } from '../html/inline.ts';
import { escaped, INCLUDES } from './html.ts';
import { Jsx, literalOf, shownProps, type Tag } from './jsx.ts';

const FENCE = /^(?:[\s>]|[-+*] |\d{1,9}[.)] ){0,80}(`{3,}(?!.*`)|~{3,}|\$\$$)/;
const ESM =
  /^(?:import\s+(?:["'{*]|[\w$]+(?:,|\s+from\b))|export\s+(?:const|let|var|function|default|async|class|[{*]))/;
const ADMONITION = /^:{3,}\s*(?:(\w+)\s*(?:\[(.*)\]|(.*)))?$/;
/** What is copied as it is: an escaped character, a code span or a formula. Then what may begin JSX, and a line's end. */
const INLINE = /\\.|(?<!`)(`{1,20})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)\1(?!`)|\$[^\s$][^$\n]{0,500}\$|[<{\n]|$/g;
const HEADING_ID = /^\{(?:\/\*\s*)?#([^\s{}*]+)\s*(?:\*\/)?\}$/;
const VOID = /^(?:img|br|hr|input|source|col|wbr)$/;
const LINE_REST = /[ \t]*(?:\n|$)/y;

class MdxReader {
  readonly out: string[] = [];
  /** It shows another file's text. */
  isPartial = false;
  readonly #source: string;
  readonly #jsx: Jsx;
  #at = 0;
  /** The open tags that have lines of their own. Their content's indentation means nothing, so it is taken off. */
  readonly #open: { name: string; margin: number; extra?: number }[] = [];
  /** What each open component leaves at its end. */
  readonly #endings: string[] = [];

  constructor(source: string) {
    this.#source = source;
    this.#jsx = new Jsx(source);
    while (this.#at < source.length) this.#block();
  }

  #peek(): string {
    const end = this.#source.indexOf('\n', this.#at);
    return this.#source.slice(this.#at, end < 0 ? undefined : end);
  }

  #take(): string {
    const line = this.#peek();
    this.#at += line.length + 1;
    return line;
  }

  #blank(): void {
    if (this.out.at(-1)) this.out.push('');
  }

  #block(): void {
    const line = this.#peek();
    const indent = line.search(/\S/);
    if (indent < 0) {
      this.#take();
      this.#blank();
      return;
    }
    const within = this.#open.at(-1);
    if (within) within.extra ??= Math.max(0, indent - within.margin);
    const extra = Math.min(within?.extra ?? 0, indent);
    const margin = line.slice(extra, indent);
    const fence = FENCE.exec(line)?.[1];
    const admonition = ADMONITION.exec(line.trim());
    if (fence) this.#listing(fence, extra);
    else if (ESM.test(line) && !this.out.at(-1)) this.#skipModule();
    else if (admonition) {
      const [, kind, bracketed, title = bracketed] = admonition;
      this.#take();
      this.#paragraphs(
        kind ? [`**${kind[0].toUpperCase()}${kind.slice(1)}${title ? `: ${title}` : ''}**`] : [],
        margin,
      );
    } else {
      this.#at += indent;
      if (!this.#blockTag(margin)) this.#line(margin);
    }
  }

  #listing(fence: string, extra: number): void {
    const dedented = (line: string): string => line.slice(Math.min(extra, line.search(/\S|$/)));
    this.out.push(dedented(this.#take()));
    while (this.#at < this.#source.length) {
      const line = this.#take();
      this.out.push(dedented(line));
      const bare = line.replace(/^[\s>]+/, '').trimEnd();
      if (fence === '$$' ? bare.endsWith(fence) : bare.startsWith(fence) && /^[`~]+$/.test(bare)) return;
    }
  }

  /** Imports and exports run to an empty line outside of braces. */
  #skipModule(): void {
    const start = this.#at;
    const stop = /\{|\n[ \t]*\n|$/g;
    for (let found = '{'; found === '{'; ) {
      stop.lastIndex = this.#at;
      const match = stop.exec(this.#source) as RegExpExecArray;
      found = match[0];
      this.#at = Math.max(stop.lastIndex, found === '{' ? this.#jsx.expressionEnd(match.index) : 0);
    }
    this.isPartial ||= /\.mdx?["']/.test(this.#source.slice(start, this.#at));
  }

  #paragraphs(blocks: string[], margin: string): void {
    this.#blank();
    for (const block of blocks) this.out.push(block.replace(/^/gm, margin), '');
  }

  /** Takes a tag that has its lines to itself. */
  #blockTag(margin: string): boolean {
    const tag = this.#jsx.tagAt(this.#at);
    LINE_REST.lastIndex = tag?.end ?? 0;
    if (!tag || !LINE_REST.test(this.#source)) return false;
    this.#at = LINE_REST.lastIndex;
    const { name, isEnd, isEmpty } = tag;
    let own = margin;
    if (isEnd && this.#open.at(-1)?.name === name) own = ' '.repeat(this.#open.pop()?.margin ?? 0);
    else if (!isEnd && !isEmpty && !VOID.test(name)) this.#open.push({ name, margin: margin.length });
    if (isHtml(tag)) this.#paragraphs([htmlTag(tag)], own);
    else this.#paragraphs(isEnd ? [] : shownProps(tag), own);
    return true;
  }

  #line(margin: string): void {
    let text = '';
    for (;;) {
      INLINE.lastIndex = this.#at;
      const { 0: found, index } = INLINE.exec(this.#source) as RegExpExecArray;
      text += this.#source.slice(this.#at, index);
      this.#at = index + found.length;
      if (found === '' || found === '\n') break;
      text += found === '<' ? this.#inlineTag(index) : found === '{' ? this.#expression(index) : found;
    }
    if (text.trim() !== '') this.out.push(margin + text.trimStart());
  }

  #inlineTag(start: number): string {
    const tag = this.#jsx.tagAt(start);
    if (!tag) return '<';
    this.#at = tag.end;
    if (tag.isEnd && this.#endings.length === 0 && this.#open.at(-1)?.name === tag.name) this.#open.pop();
    if (isHtml(tag)) return htmlTag(tag);
    if (tag.isEnd) return this.#endings.pop() ?? '';
    const shown = shownProps(tag).join(' ');
    if (tag.isEmpty) return shown;
    const href = shown === '' && literalOf(tag.props.get('href') ?? tag.props.get('to'));
    this.#endings.push(href ? `](<${href}>)` : '');
    return href ? '[' : shown && `${shown} `;
  }

  #expression(start: number): string {
    const end = this.#jsx.expressionEnd(start);
    if (end < 0) return '{';
    this.#at = end;
    const source = this.#source.slice(start, end);
    const id = HEADING_ID.exec(source)?.[1];
    if (id) return `{#${id}}`;
    if (/^\{\s*\/\*/.test(source) && /\*\/\s*\}$/.test(source)) return '';
    const literal = literalOf(source);
    return literal === undefined ? source : escapeText(literal);
  }
}

const isHtml = ({ name }: Tag): boolean => /^[a-z][a-z\d]*$/.test(name);

/** Without the props that only JavaScript can read. */
function htmlTag({ name, isEnd, isEmpty, props }: Tag): string {
  const attributes = [...props].map(([key, value]) => {
    const literal = literalOf(value);
    return literal === undefined ? '' : ` ${key}="${escaped(literal)}"`;
  });
  return isEnd ? `</${name}>` : `<${name}${attributes.join('')}>${isEmpty && !VOID.test(name) ? `</${name}>` : ''}`;
}

export function mdxContent(typed: string): Converted {
  const source = normalizeText(typed);
  const { body } = splitFrontMatter(source);
  const { out, isPartial } = new MdxReader(body);
  const markdown = [source.slice(0, source.length - body.length), out.join('\n')].filter(Boolean).join('\n\n');
  return { markdown, ...(isPartial && INCLUDES) };
}
