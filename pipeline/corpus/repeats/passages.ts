import { addTo } from '../group.ts';
import { type Document, sha256 } from '../records/document.ts';
import type { Signpost } from '../records/signpost.ts';

/** A line of a Document that says something. */
export interface Passage {
  /**
   * - `prose` may be furniture. So may an `entry` of a table of contents, and a menu of `languages`.
   * - `fixed` never is: code, a table, a numbered step, or a label of what follows.
   */
  kind: 'prose' | 'entry' | 'languages' | 'heading' | 'fixed';
  /** Its letters and digits. */
  letters: string;
  /** Its plain text, by which it is known. Empty if it has no line there. */
  wording: string;
  /** The line at which its list starts, if it is in one. */
  list?: number;
  /** Its line in `markdown`, and in `text` or -1. */
  line: number;
  textLine: number;
  /** A heading's level. */
  level: number;
  isLink: boolean;
  hasAnchor: boolean;
}

export type Texts = Pick<Document, 'text' | 'markdown'>;

/** A longer line is an article's paragraph, wherever it stands. */
const MAX_CHARACTERS = 2000;
const CONTAINERS = /^(?:[ \t>]|\\?[-+*] ){0,60}/;
const ADDRESS = /(?<!\\)\]\((?:\\.|[^()\\ ]){0,2000}\)/g;
const IMAGE = /!\[(?:\\.|[^[\]\\]){0,2000}\]\((?:\\.|[^()\\ ]){0,2000}\)/g;
/** A row of a table, a numbered step, a footnote, a formula, a span of code, a short bold title, or a lead-in. */
const FIXED = /^(?:\||\d+[.)] |\[\^|\$\$|`[^`]*`$|\*\*[^*]{1,30}\*\*$)|[:：]\**$/;
/** In a plain text, only its look tells code. */
const CODE = /^(?: {4}|\t)|\t|[;{}]$|^\w+(?:[._]\w+)+$/;

const KINDS: Record<string, Passage['kind']> = { contents: 'entry', languages: 'languages' };

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

/** Stands for a passage wherever it is kept, so that no text outlives `forget`. */
export function passageKey(wording: string): string {
  return sha256(wording).slice(0, 16);
}

function linesByLetters(lines: string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [at, line] of lines.entries()) {
    const letters = line.length > MAX_CHARACTERS ? '' : lettersOf(line);
    addTo(places, letters, at);
  }
  return places;
}

/** The lines of the Markdown that are not empty, each with its twin in the plain text. */
export function passagesOf({ text, markdown }: Texts, signposts: readonly Signpost[] = []): Passage[] {
  const posts = new Map(signposts.map((signpost) => [signpost.line, signpost]));
  const lines = markdown.split('\n');
  const passages: Passage[] = [];
  const equals = new Map<string, Passage[]>();
  let fence = '';
  let list: number | undefined;
  for (const [line, source] of lines.entries()) {
    const [markers] = CONTAINERS.exec(source) as RegExpExecArray;
    const own = source.slice(markers.length).trimEnd();
    if (own === '') continue;
    // In a row, Markdown is text and so is escaped. It still marks headings and code.
    const bare = own.length > 5 * MAX_CHARACTERS ? '' : own.replaceAll('\\', '');
    const ticks = /^(?:\d+\. )?(`{3,}(?=[^`]*$)|~{3,})/.exec(bare)?.[1] ?? '';
    const isCode = fence !== '' || ticks !== '';
    if (ticks.startsWith(fence)) fence = fence ? '' : ticks;
    const level = isCode ? 0 : (/^#{1,6}(?= )/.exec(bare)?.[0].length ?? 0);
    const isListed = /[-+*]/.test(markers) || /^\d+[.)] /.test(bare) || source.startsWith('  ');
    list = isListed ? (list ?? line) : undefined;
    const { role, anchor } = posts.get(line) ?? {};
    const letters = lettersOf(isCode || !bare ? own : own.replace(IMAGE, '').replace(ADDRESS, ''));
    const isUnderlined = /^(?:=+|-+)\s*$/.test(lines[line + 1] ?? '');
    const isFixed = isCode || role === 'term' || role === 'cell' || isUnderlined || FIXED.test(bare);
    const kind = level > 0 ? 'heading' : (KINDS[role as string] ?? (isFixed ? 'fixed' : 'prose'));
    const isLink = role === 'contents' || role === 'link';
    const passage: Passage = {
      kind,
      letters,
      wording: '',
      list,
      line,
      textLine: -1,
      level,
      isLink,
      hasAnchor: Boolean(anchor),
    };
    passages.push(passage);
    addTo(equals, letters, passage);
  }

  const textLines = text.split('\n');
  const twins = linesByLetters(textLines);
  for (const [letters, own] of equals) {
    const places = twins.get(letters) ?? [];
    const isPaired = letters !== '' && places.length === own.length;
    for (const [at, passage] of own.entries()) {
      if (isPaired) passage.textLine = places[at];
      if (isPaired) passage.wording = textLines[places[at]].replace(/\s+/g, ' ').trim();
      const isProse = isPaired && /\p{L}/u.test(letters) && !CODE.test(textLines[places[at]]);
      if (passage.kind !== 'heading' && !isProse) passage.kind = 'fixed';
    }
  }
  return passages;
}
