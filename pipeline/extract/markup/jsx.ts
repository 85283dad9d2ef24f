// Finds where the JavaScript in an MDX file ends, and what a reader would see of it. Nothing is run.

import { decodeHTML } from 'entities/decode';
import { escapeText } from '../html/inline.ts';
import { fenced } from './fenced.ts';

export interface Tag {
  name: string;
  isEnd: boolean;
  isEmpty: boolean;
  /** Each value as it was typed, with its quotes or braces. */
  props: Map<string, string>;
  end: number;
}

const STRING = /"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\])*`/g;
const ONLY_STRING = new RegExp(`^(?:${STRING.source})$`);
const TOKEN = new RegExp(String.raw`${STRING.source}|/\*[\s\S]*?(?:\*/|$)|(?<=\s)//.*|[{}]`, 'g');
const TAG_START = /<(\/?)([A-Za-z][\w.-]*|(?=>))/y;
const PROP = /\s*(?:(\/?>)|(?=\{)|([\w:-]+)(?:\s*=\s*("[^"]*"|'[^']*'|(?=\{)))?)/y;
/** Props that name what a component holds, and those that say more of it. */
const TITLES = ['title', 'label', 'header', 'heading', 'summary', 'question', 'term', 'name', 'path', 'filename'];
const DETAILS = ['type', 'default', 'text', 'caption', 'description', 'alt'];
const LOOKS = /class|style|^(?:sx|css|icon|allow|sizes|srcSet|viewBox|d)$/i;

export class Jsx {
  readonly #source: string;
  /** How far searches that find no end may still read. Without a limit, many of them would take quadratic time. */
  #patience: number;

  constructor(source: string) {
    this.#source = source;
    this.#patience = 8 * source.length;
  }

  /** The place after the brace that closes the one at `start`, or -1. */
  expressionEnd(start: number): number {
    if (this.#patience < 0) return -1;
    TOKEN.lastIndex = start;
    let depth = 0;
    for (let token = TOKEN.exec(this.#source); token; token = TOKEN.exec(this.#source)) {
      if (token[0] === '{') depth++;
      else if (token[0] === '}' && --depth === 0) return TOKEN.lastIndex;
    }
    this.#patience -= this.#source.length - start;
    return -1;
  }

  tagAt(start: number): Tag | null {
    TAG_START.lastIndex = start;
    const [opening, slash, name] = TAG_START.exec(this.#source) ?? [];
    if (!opening || this.#patience < 0) return null;
    const props = new Map<string, string>();
    for (let at = start + opening.length; at >= 0; ) {
      PROP.lastIndex = at;
      const [found, close, key, value] = PROP.exec(this.#source) ?? [];
      if (found === undefined) {
        this.#patience -= at - start;
        break;
      }
      at += found.length;
      if (close) return { name, isEnd: slash !== '', isEmpty: close === '/>', props, end: at };
      const end = !key || value === '' ? this.expressionEnd(at) : at;
      if (key) props.set(key, value === '' ? this.#source.slice(at, end) : (value ?? ''));
      at = end;
    }
    return null;
  }
}

const unquoted = (literal: string): string => literal.slice(1, -1).replace(/\\([\\'"`$])/g, '$1');

/** The text of a quoted prop, or of an expression that is only a string or a number. */
export function literalOf(value = ''): string | undefined {
  if (/^["']/.test(value)) return decodeHTML(value.slice(1, -1));
  const inner = value.slice(1, -1).trim();
  if (/^-?[\d.]+$/.test(inner)) return inner;
  return ONLY_STRING.test(inner) ? unquoted(inner) : undefined;
}

/** The blocks of Markdown that stand for a component's props: its title, its details, and any other phrases. */
export function shownProps({ props }: Tag): string[] {
  const text = (name: string): string => escapeText(literalOf(props.get(name)) ?? '').replace(/\s+/g, ' ');
  const href = literalOf(props.get('href') ?? props.get('to'));
  const title = TITLES.map(text).filter(Boolean).join(' ').trim();
  const marks = ['required', 'deprecated'].filter((name) => ['', '{true}'].includes(props.get(name) ?? 'no'));
  const head = [title && (href ? `**[${title}](<${href}>)**` : `**${title}**`), ...DETAILS.map(text), ...marks];
  const blocks = [head.filter(Boolean).join(' ')];
  for (const [name, value] of props) {
    const literal = literalOf(value);
    if (LOOKS.test(name) || (literal !== undefined && (TITLES.includes(name) || DETAILS.includes(name)))) continue;
    if (name === 'code' && literal) blocks.push(fenced(literal, text('lang') || text('language')));
    else {
      const strings = literal === undefined ? (value.match(STRING) ?? []).map(unquoted) : [literal];
      const words = literal === undefined ? (value.match(/(?<=>)[^<>{}]+(?=<)/g) ?? []) : [];
      const all = [...strings, ...words].map((own) => own.replace(/\s+/g, ' ').trim());
      if (words.length > 0 || all.some((own) => own.includes(' '))) blocks.push(escapeText(all.join(' ')));
    }
  }
  return blocks.filter(Boolean);
}
