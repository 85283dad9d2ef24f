import { escapeUTF8 } from 'entities';
import { descriptionHtml } from './commonmark.ts';
import { at, isNode, isScalar, MAX_DEPTH, Numeral, TooLarge, textAt, textOf, type Value } from './values.ts';

/** What a step through the file counts as, in characters. It is about the tags that one entry needs. */
const STEP = 8;
/** The heading level of a description in a list, where there is no room for headings. */
export const IN_LIST = 6;

export const joined = (parts: string[], separator = ''): string => parts.filter(Boolean).join(separator);
export const paragraph = (html: string): string => html && `<p>${html}</p>`;
export const labelled = (label: string, html: string): string => html && `<p>${label}: ${html}</p>`;
export const heading = (level: number, html: string): string =>
  level > 6 ? `<p><b>${html}</b></p>` : `<h${level}>${html}</h${level}>`;
export const section = (level: number, title: string, html: string): string => html && heading(level, title) + html;

export function list(items: string[]): string {
  const html = joined(items, '</li><li>');
  return html && `<ul><li>${html}</li></ul>`;
}

/** "name (facts): ", which runs on into the first paragraph of the rest. */
export function entry(name: string, facts: string[], rest: string): string {
  const known = joined(facts, ', ');
  const lead = name && known ? `${name} (${known})` : name || known;
  return lead && rest.startsWith('<p>') ? `<p>${lead}: ${rest.slice(3)}` : paragraph(lead) + rest;
}

/**
 * Makes HTML of a file's values. References and aliases let a small file stand for a huge one, so every step through
 * the values and every character goes through here, and is counted against a limit.
 */
export class Markup {
  /** Something is not shown. */
  isPartial = false;
  readonly #limit: number;
  #spent = 0;
  readonly #descriptions = new Map<string, string>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  spend(characters: number): void {
    this.#spent += characters + STEP;
    if (this.#spent > this.#limit)
      throw new TooLarge(`over the limit of ${this.#limit} characters once its references and aliases are resolved`);
  }

  /** The items of a list. A lone value counts as a list of one. */
  items(value: Value): Value[] {
    const items = Array.isArray(value) ? value : value === undefined ? [] : [value];
    this.spend(items.length * STEP);
    return items;
  }

  entries(value: Value): [string, Value][] {
    if (!isNode(value)) return [];
    this.spend(value.size * STEP);
    return [...value];
  }

  /** The entries of a map that may also have extensions. */
  ownEntries(value: Value): [string, Value][] {
    return this.entries(value).filter(([key]) => !key.startsWith('x-'));
  }

  text(value: Value): string {
    const text = textOf(value);
    if (text) this.spend(text.length);
    return escapeUTF8(text);
  }

  /** A string as it is, and any other value as JSON. */
  code(value: Value): string {
    if (value === undefined) return '';
    const isBare = typeof value === 'string' && value !== '' && !/^\s|\s$|[\n\t]| {2}/.test(value);
    return `<code>${isBare ? this.text(value) : escapeUTF8(this.#json(value, null, new Set()))}</code>`;
  }

  codes(values: Value, separator = ', '): string {
    return joined(
      this.items(values).map((value) => this.code(value)),
      separator,
    );
  }

  /** `mediaType` is that of a string. */
  listing(value: Value, mediaType = ''): string {
    const isText = typeof value === 'string';
    const language = /(json|xml|yaml|html|csv)\b/.exec(mediaType)?.[1] ?? '';
    if (isText) return this.source(value, language);
    return `<pre><code class="language-json">${escapeUTF8(this.#json(value, '\n', new Set()))}</code></pre>`;
  }

  source(text: string, language: string): string {
    const name = /^[\w+#-]{1,30}$/.test(language) ? ` class="language-${language.toLowerCase()}"` : '';
    return `<pre><code${name}>${this.text(text)}</code></pre>`;
  }

  /** A short value on its label's line, and any other as a listing. */
  example(label: string, value: Value, mediaType = ''): string {
    if (value === undefined) return '';
    const isShort = isScalar(value) && !mediaType && !textOf(value).includes('\n');
    return isShort ? labelled(label, this.code(value)) : paragraph(`${label}:`) + this.listing(value, mediaType);
  }

  /** CommonMark, under a heading of this level. */
  prose(value: Value, level: number): string {
    const source = textOf(value);
    if (source === '') return '';
    const key = level + source;
    const html = this.#descriptions.get(key) ?? descriptionHtml(source, level);
    this.#descriptions.set(key, html);
    this.spend(Math.max(html.length, source.length));
    return html;
  }

  link(address: Value, words: Value = address): string {
    const href = this.text(address);
    return href ? `<a href="${href}">${this.text(words) || href}</a>` : this.text(words);
  }

  externalDocs(owner: Value): string {
    const docs = at(owner, 'externalDocs');
    if (docs === undefined) return '';
    return entry(`See ${this.link(at(docs, 'url'))}`, [], this.prose(textAt(docs, 'description'), IN_LIST));
  }

  /** `newline` has the indentation, and is null for one line. `open` are the values around this one. */
  #json(value: Value, newline: string | null, open: Set<Value>): string {
    if (isScalar(value)) {
      const json = value instanceof Numeral ? value.spelling : JSON.stringify(value ?? null);
      this.spend(json.length);
      return json;
    }
    if (open.has(value) || open.size > MAX_DEPTH) {
      this.isPartial = true;
      return '"…"';
    }
    open.add(value);
    const inner = newline && `${newline}  `;
    const json = (own: Value): string => this.#json(own, inner, open);
    const parts = isNode(value)
      ? [...value].map(([key, own]) => `${json(key)}: ${json(own)}`)
      : (value as Value[]).map(json);
    open.delete(value);
    this.spend(parts.length * (inner?.length ?? 0));
    const [start, end] = isNode(value) ? '{}' : '[]';
    if (!inner || parts.length === 0) return start + parts.join(', ') + end;
    return start + inner + parts.join(`,${inner}`) + newline + end;
  }
}
