// Writes strikes, links, bold type and notes into a PDF's finished HTML.

import { escapeAttribute, escapeText } from 'entities/escape';
import { addTo } from '../../../corpus/group.ts';
import type { Mark } from '../sheet.ts';
import { align, letterOf } from './align.ts';
import { lettersIn, type Passage, pagesOf } from './html-pages.ts';
import type { Transcript } from './transcript.ts';

/** In characters, which is some 15,000 words. Aligning a longer page would take seconds. */
const MAX_PAGE = 100_000;
/** From the outside in. */
const TAGS = ['a', 's', 'b'] as const;

/** Headings are bold by themselves, and a listing shows only strikes. */
const shows = ({ name }: Passage, { tag }: Mark): boolean =>
  tag === 's' || (name !== 'pre' && (tag === 'a' || !/^(?:h\d|th)$/.test(name)));

/** Joins the marks of one kind that have nothing but white space between them. */
function merged(marks: readonly Mark[], text: string, between: RegExp): Mark[] {
  const all: Mark[] = [];
  const last: Partial<Record<Mark['tag'], Mark>> = {};
  for (const mark of marks) {
    const before = last[mark.tag];
    const isNear = before && mark.from < before.to + 4 && between.test(text.slice(before.to, mark.from));
    if (isNear && before.href === mark.href) before.to = Math.max(before.to, mark.to);
    else if (!before || mark.to > before.to) {
      last[mark.tag] = { ...mark, from: Math.max(mark.from, before?.to ?? 0) };
      all.push(last[mark.tag] as Mark);
    }
  }
  return all;
}

/** The stretches of HTML that a mark of the transcript covers. */
function inHtml(mark: Mark, text: string, places: Int32Array, html: string): Mark[] {
  const found: Mark[] = [];
  let next = mark.from;
  for (let at = mark.from; at < mark.to; at++) {
    if (places[at] < 0) continue;
    // From a letter that has its place, the mark reaches as far as the two texts agree.
    let [back, from, to] = [at, places[at], places[at] + 1];
    for (; back > next && !letterOf(text.charCodeAt(back - 1)); back--) {
      const sign = escapeText(text[back - 1]);
      if (html.endsWith(sign, from)) from -= sign.length;
      else if (sign !== ' ') break;
    }
    for (; at + 1 < mark.to; at++) {
      const sign = text[at + 1];
      if (places[at + 1] === to) to++;
      else if (letterOf(sign.charCodeAt(0))) break;
      else if (html.startsWith(escapeText(sign), to)) to += escapeText(sign).length;
      else if (sign !== ' ') break;
    }
    next = at + 1;
    found.push({ ...mark, from, to });
  }
  return found;
}

/** A passage with its marks as elements, which are closed and opened again where they overlap. */
function marked(html: string, passage: Passage, marks: readonly Mark[]): string {
  const edges = marks.flatMap((mark) => [
    { at: Math.max(mark.from, passage.from), mark, opens: true },
    { at: Math.min(mark.to, passage.to), mark, opens: false },
  ]);
  edges.sort((a, b) => a.at - b.at);
  const active = new Set<Mark>();
  const open: Mark[] = [];
  let written = html.slice(passage.from, edges[0].at);
  for (const [n, { at, mark, opens }] of edges.entries()) {
    if (opens) active.add(mark);
    else active.delete(mark);
    const end = edges[n + 1]?.at;
    if (end === at) continue;
    const wanted = [...active].sort((a, b) => TAGS.indexOf(a.tag) - TAGS.indexOf(b.tag));
    while (open.some((each, depth) => each !== wanted[depth])) written += `</${open.pop()?.tag}>`;
    for (const each of wanted.slice(open.length)) {
      written += each.href ? `<a href="${escapeAttribute(each.href)}">` : `<${each.tag}>`;
      open.push(each);
    }
    written += html.slice(at, end ?? passage.to);
  }
  return written;
}

/** The passage that holds an offset. */
function passageAt(passages: readonly Passage[], offset: number): Passage {
  let [low, high] = [0, passages.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (passages[middle].from <= offset) low = middle;
    else high = middle - 1;
  }
  return passages[low];
}

/** `isWhole` is false if a page with strikes is too long for them to be placed. */
export function withMarks(html: string, transcripts: readonly Transcript[]): { html: string; isWhole: boolean } {
  const { all, byPage } = pagesOf(html);
  const marksIn = new Map<Passage, Mark[]>();
  const edits: { from: number; to: number; html: string }[] = [];
  let isWhole = true;
  for (const { page, text, marks, notes } of transcripts) {
    const passages = byPage.get(page) ?? [];
    const isTooLong = text.length > MAX_PAGE;
    if (isTooLong && marks.some(({ tag }) => tag === 's')) isWhole = false;
    const places = isTooLong ? new Int32Array(text.length).fill(-1) : align(text, lettersIn(html, passages));
    for (const mark of merged(marks, text, /^ ?$/))
      for (const found of inHtml(mark, text, places, html)) {
        // A mark may start with a sign that counts for the page before.
        for (const passage of new Set([passageAt(all, found.from), passageAt(all, found.to - 1)]))
          if (shows(passage, found)) addTo(marksIn, passage, found);
      }
    for (const { at, text: note } of notes) {
      const place = places.subarray(Math.max(at, 0), at + 20).find((each) => each >= 0);
      const passage = place === undefined || at < 0 ? passages.at(-1) : passageAt(all, place);
      const end = passage?.block.end ?? html.length;
      edits.push({ from: end, to: end, html: `<blockquote data-page="${page}">${escapeText(note)}</blockquote>` });
    }
  }
  for (const [passage, marks] of marksIn) {
    marks.sort((a, b) => a.from - b.from);
    edits.push({ from: passage.from, to: passage.to, html: marked(html, passage, merged(marks, html, /^\s*$/)) });
  }
  let [written, done] = ['', 0];
  for (const edit of edits.sort((a, b) => a.from - b.from)) {
    written += html.slice(done, edit.from) + edit.html;
    done = edit.to;
  }
  return { html: written + html.slice(done), isWhole };
}
