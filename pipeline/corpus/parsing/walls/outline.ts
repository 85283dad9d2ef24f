import { decodeHTML } from 'entities/decode';
import type { TokenizerCallbacks } from 'htmlparser2';
import { createTokenizer, nameAt } from '../html-tokenizer.ts';
import { collapseSpaces } from '../text.ts';
import { type Attributes, type Place, placeOf, TOP } from './regions.ts';

/** A page with more text, lines or links of its own than this is no wall, and is read no further. */
const MOST = { text: 3500, lines: 150, links: 60, depth: 512 };
/** A line this long in a header or sidebar is no menu item, so it counts as the page's own. */
const PROSE_SIZE = 100;

const names = (list: string): Set<string> => new Set(list.split(' '));
/** These have no end tag, or may go without, so nothing is taken to lie inside them. */
const NEVER_OPEN = names('area base br col dd dt embed hr img input li link meta option p source td th tr track wbr');
const INLINE = names('a abbr b bdi cite code em font i img kbd mark q samp small span strong sub sup time tt u wbr');
const NOT_TEXT = names('script style svg select textarea iframe');
const MEDIA = names('img video audio canvas iframe embed object');
const READ_ATTRIBUTES = names('id class role aria-label style hidden type name value href');
const MOUNT_POINT = /^_*(?:root|app|next|nuxt|gatsby)$/i;

/** An element, as the range of the outline's lines that lie in it. */
export interface Box extends Place {
  tag: string;
  parent: Box | null;
  start: number;
  end: number;
  /** What the text in it is. */
  kind: Line['kind'];
  isLink: boolean;
  isQuoted: boolean;
  isText: boolean;
}

/** A paragraph, heading, list item, label or button. */
export interface Line {
  /** In lower case, with plain spaces and apostrophes. */
  text: string;
  kind: 'text' | 'h1' | 'heading' | 'label' | 'button';
  /** The length of the text outside links. */
  size: number;
  /** The text of each link. */
  links: string[];
  /** Some of it is code or a quotation, so the page speaks of these words and does not say them itself. */
  isQuoted: boolean;
  box: Box;
}

export interface Field {
  /** An input's type, or `textarea`. */
  type: string;
  name: string;
  isTuckedAway: boolean;
}

/** What a page shows, without its site's header, menus, sidebars and footer. */
export interface Outline {
  title: string;
  lines: Line[];
  fields: Field[];
  /** Where its pictures, films and frames are. */
  media: Box[];
  /** How many links its header, menus and sidebars have. */
  menuLinks: number;
  /** It has an element of the kind that a script fills with the whole page. */
  hasMountPoint: boolean;
}

function simplified(raw: string): string {
  const text = raw.includes('&') ? decodeHTML(raw) : raw;
  return collapseSpaces(text).trim().toLowerCase().replaceAll('’', "'");
}

/** A character of Chinese, Japanese or Korean says about as much as three letters. */
function sizeOf(text: string): number {
  return text.length + 2 * (text.match(/[\u3040-\u9fff\uac00-\ud7af]/g)?.length ?? 0);
}

function kindOf(tag: string, { role }: Attributes, inherited: Line['kind']): Line['kind'] {
  if (tag === 'button' || role === 'button') return 'button';
  if (tag === 'label' || tag === 'legend') return 'label';
  if (tag === 'h1') return 'h1';
  return /^h[2-6]$/.test(tag) ? 'heading' : inherited;
}

class OutlineReader implements TokenizerCallbacks {
  readonly #outline: Outline = { title: '', lines: [], fields: [], media: [], menuLinks: 0, hasMountPoint: false };
  readonly #html: string;
  readonly #tokenizer = createTokenizer(this);
  /** How many elements of each name are open, so that a stray end tag needs no search. */
  readonly #open = new Map<string, number>();
  readonly #seen = { text: 0, links: 0, depth: 0 };
  #box: Box = {
    ...TOP,
    tag: '',
    parent: null,
    start: 0,
    end: Number.POSITIVE_INFINITY,
    kind: 'text',
    isLink: false,
    isQuoted: false,
    isText: true,
  };
  #line: { text: string; plain: string; links: string[]; isQuoted: boolean; box: Box } | null = null;
  #link: Box | null = null;
  #tag = '';
  #attributes: Attributes = {};
  #attribute = '';

  constructor(html: string) {
    this.#html = html;
  }

  read(): Outline | null {
    this.#tokenizer.write(this.#html);
    if (this.#tokenizer.running) this.#tokenizer.end();
    this.#endLine();
    return this.#tokenizer.running ? this.#outline : null;
  }

  onopentagname(start: number, end: number): void {
    this.#tag = nameAt(this.#html, start, end);
    this.#attributes = {};
  }

  onattribname(start: number, end: number): void {
    this.#attribute = nameAt(this.#html, start, end);
    if (READ_ATTRIBUTES.has(this.#attribute)) this.#attributes[this.#attribute] = '';
  }

  onattribdata(start: number, end: number): void {
    if (READ_ATTRIBUTES.has(this.#attribute)) this.#attributes[this.#attribute] = this.#html.slice(start, end);
  }

  onopentagend(): void {
    const tag = this.#tag;
    const attributes = this.#attributes;
    const parent = this.#box;
    if (!parent.isText) return;
    const kind = kindOf(tag, attributes, parent.kind);
    if (!INLINE.has(tag) || kind !== parent.kind) this.#endLine();
    if (parent.region === 'own') this.#note(tag, attributes);
    if (tag === 'input') this.#addButton(attributes);
    if (NEVER_OPEN.has(tag)) return;
    const { region, isInMain, isTuckedAway } = placeOf(tag, attributes, parent);
    const isLink = tag === 'a' && attributes.href !== undefined && kind !== 'button';
    this.#box = {
      region,
      isInMain,
      isTuckedAway,
      tag,
      parent,
      start: this.#outline.lines.length,
      end: Number.POSITIVE_INFINITY,
      kind,
      isLink: isLink || parent.isLink,
      isQuoted: parent.isQuoted || /^(?:code|samp|kbd|q|blockquote)$/.test(tag),
      isText: !NOT_TEXT.has(tag),
    };
    if (isLink) this.#link = this.#box;
    if (isLink && region === 'margin') this.#outline.menuLinks++;
    this.#open.set(tag, (this.#open.get(tag) ?? 0) + 1);
    if (++this.#seen.depth > MOST.depth) this.#tokenizer.pause();
  }

  onselfclosingtag(): void {
    this.onopentagend();
    this.#close(this.#tag);
  }

  onclosetag(start: number, end: number): void {
    this.#close(nameAt(this.#html, start, end));
  }

  ontext(start: number, end: number): void {
    const box = this.#box;
    if (!box.isText || start < 0) return;
    const text = this.#html.slice(start, end);
    if (box.tag === 'title') {
      this.#outline.title ||= simplified(text.slice(0, MOST.text));
      return;
    }
    // Most of a large page is the links of its menus, and the white space between them.
    if (box.region === 'footer' || (box.region === 'margin' && box.isLink)) return;
    if (!this.#line && text.trim() === '') return;
    this.#line ??= { text: '', plain: '', links: [], isQuoted: false, box };
    const line = this.#line;
    line.text += text;
    line.isQuoted ||= box.isQuoted;
    if (!box.isLink) line.plain += text;
    else if (this.#link && text.trim() !== '') {
      line.links.push(simplified(text));
      this.#link = null;
    }
  }

  /** Takes note of an element in the page's own region. */
  #note(tag: string, { type = 'text', name = '', id = '' }: Attributes): void {
    const outline = this.#outline;
    if (tag === 'input' || tag === 'textarea') {
      const { isTuckedAway } = placeOf(tag, this.#attributes, this.#box);
      outline.fields.push({ type: tag === 'input' ? type.toLowerCase() : tag, name: name.toLowerCase(), isTuckedAway });
    }
    if (MEDIA.has(tag) && !this.#open.get('noscript')) outline.media.push(this.#box);
    outline.hasMountPoint ||= tag === 'app-root' || MOUNT_POINT.test(id);
  }

  #addButton({ type = '', value }: Attributes): void {
    if (!value || !/^(?:submit|button)$/i.test(type)) return;
    this.#add({ text: simplified(value), kind: 'button', size: 0, links: [], isQuoted: false, box: this.#box });
  }

  #close(tag: string): void {
    if (!INLINE.has(tag) || (tag === this.#box.tag && this.#box.kind !== this.#box.parent?.kind)) this.#endLine();
    while (this.#open.get(tag)) {
      const box = this.#box;
      box.end = this.#outline.lines.length;
      this.#open.set(box.tag, (this.#open.get(box.tag) as number) - 1);
      this.#seen.depth--;
      this.#box = box.parent as Box;
      if (box.tag === tag) return;
    }
  }

  #endLine(): void {
    if (!this.#line) return;
    const { text, plain, links, isQuoted, box } = this.#line;
    this.#line = null;
    const size = box.kind === 'button' ? 0 : sizeOf(simplified(plain));
    this.#add({ text: simplified(text), kind: box.kind, size, links, isQuoted, box });
  }

  #add(line: Line): void {
    const { region } = line.box;
    if (line.text === '' || region === 'footer' || (region === 'margin' && line.size < PROSE_SIZE)) return;
    const seen = this.#seen;
    const count = this.#outline.lines.push(line);
    // Links and buttons may hold any amount of text too, and the rules must never have much to search.
    seen.text += Math.max(line.size, line.text.length);
    seen.links += line.links.length;
    if (seen.text > MOST.text || seen.links > MOST.links || count > MOST.lines) this.#tokenizer.pause();
  }

  onattribend(): void {}
  onattribentity(): void {}
  ontextentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  onend(): void {}
}

/** Null for a page that has too much of its own to be a wall. The time is linear in the page's size. */
export function readOutline(html: string): Outline | null {
  return new OutlineReader(html).read();
}
