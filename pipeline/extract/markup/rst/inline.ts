import { code, escaped, link } from '../html.ts';
import { nameOf, type Page } from './page.ts';
import { roleHtml, splitTarget, unescaped } from './roles.ts';

/** Marks count only at the edges of words. */
const START = String.raw`(?<![^\s\p{Ps}\p{Pi}\p{Pf}\p{Pd}\p{Po}<]|[*\\])`;
const END = String.raw`(?![^\s\p{Pe}\p{Pi}\p{Pf}\p{Pd}\p{Po}>]|\*)`;
const NAME = String.raw`[\p{L}\d]{1,60}(?:[-_.:+][\p{L}\d]{1,60}){0,8}`;
/** Bounded, so that a mark which is never closed costs little. */
const SPAN = String.raw`(?!\s)(?:\\.|[^\\]){1,1000}?(?<!(?<!\\)\s)`;
const MARKS = [
  String.raw`\x60\x60(?<literal>(?!\s).{1,1000}?(?<!\s))\x60\x60`,
  String.raw`\*\*(?<strong>${SPAN})\*\*`,
  String.raw`(?!(?<=["'(\[]).["')\]])\*(?!\*)(?<emphasis>${SPAN})\*`,
  String.raw`(?::(?<role>${NAME}):|(?<isTarget>_))?\x60(?!\x60)(?<phrase>${SPAN})\x60(?:(?<refers>__?)|:(?<after>${NAME}):)?`,
  String.raw`\|(?<substitution>[^\s|][^|]{0,200})(?<!\s)\|(?<linked>__?)?`,
  String.raw`\[(?<note>#?${NAME}|[#*])\]_`,
  String.raw`(?<address>https?://[^\s<>\x60]{0,2000}[\w/=#])`,
  `(?<word>${NAME})(?<wordRefers>__?)`,
];
const MARKUP = new RegExp(String.raw`\\(?<literally>.)|${START}(?:${MARKS.join('|')})${END}`, 'gsu');
const MAX_HOPS = 8;

/** Writes the running text of a page, in the order of the file. */
export class Inline {
  readonly #page: Page;
  /** How many characters substitutions and links may still add. They could make a huge text of a small file. */
  #room: number;
  #anonymous = 0;
  readonly #marks = new Map<string, number>();

  constructor(page: Page, room: number) {
    this.#page = page;
    this.#room = room;
  }

  html(text: string, depth = 0): string {
    let [html, done] = ['', 0];
    for (const { 0: source, index, groups = {} } of text.matchAll(MARKUP)) {
      const own = this.#markup(groups, depth) ?? escaped(source);
      this.#room -= Math.max(0, own.length - source.length);
      if (this.#room < 0) throw new Error('its substitutions and references make it over a hundred times as long');
      html += escaped(text.slice(done, index)) + own;
      done = index + source.length;
    }
    return html + escaped(text.slice(done));
  }

  #markup(found: Record<string, string | undefined>, depth: number): string | undefined {
    const { literally, literal, strong, emphasis, phrase, substitution, note, address, word = '' } = found;
    if (literally) return escaped(literally.trim());
    if (literal) return code(literal);
    if (strong) return `<b>${escaped(unescaped(strong))}</b>`;
    if (emphasis) return `<em>${escaped(unescaped(emphasis))}</em>`;
    if (address) return link(address, escaped(address));
    if (note) return this.#noteMark(note);
    if (substitution) {
      const value = this.#page.substitutions.get(nameOf(substitution));
      if (!value || depth >= MAX_HOPS) return undefined;
      const html = 'html' in value ? value.html : this.html(value.text, depth + 1);
      return (found.linked && this.#reference(substitution, found.linked, html)) || html;
    }
    if (!phrase) return this.#reference(word, found.wordRefers, escaped(word));
    const role = found.role ?? found.after;
    if (role) return roleHtml(role, phrase, this.#page);
    if (found.isTarget) return escaped(unescaped(phrase));
    if (!found.refers) return `<em>${escaped(unescaped(phrase))}</em>`;
    const { title, target } = splitTarget(phrase);
    const html = escaped(unescaped(title ?? target));
    if (target === phrase) return this.#reference(phrase, found.refers, html) ?? html;
    if (title && found.refers === '_') this.#page.targets.set(nameOf(title), target);
    return this.#link(target, html) ?? html;
  }

  #reference(name: string, underscores: string | undefined, html: string): string | undefined {
    const { anonymous, targets } = this.#page;
    return this.#link(underscores === '__' ? anonymous[this.#anonymous++] : targets.get(nameOf(name)), html);
  }

  #link(written: string | undefined, html: string): string | undefined {
    let target = written;
    for (let hops = 0; hops < MAX_HOPS && target && /^[^/]*[^\\/]_$/.test(target); hops++)
      target = this.#page.targets.get(nameOf(target.slice(0, -1).replaceAll('`', '')));
    return target ? link(unescaped(target).replace(/\s+/g, ''), html) : undefined;
  }

  #noteMark(label: string): string {
    const turn = label === '#' || label === '*' ? (this.#marks.get(label) ?? 0) : 0;
    this.#marks.set(label, turn + 1);
    const shown = this.#page.notes.get(nameOf(label))?.[turn];
    return shown ? link(`#footnote-${shown}`, `[${escaped(shown)}]`) : escaped(`[${label}]`);
  }
}
