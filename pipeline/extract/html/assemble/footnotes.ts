// Finds the footnote of each mark, and takes the note's own number and its links back to the text out of it.

import { unescape as percentDecode } from 'node:querystring';
import { BLOCK, HEADING } from '../tags.ts';
import { contains, createElement, type Element, type Node, nextElement, textOf } from '../tree.ts';
import type { Edits } from './edits.ts';

const MARK_NAME = /footnote|noteref|fn[-_]?(?:ref|top)/i;
const NOTE_ID = /#(?:_?(?:fn|ftn|edn)(?:[-_]?\d|:)|(?:foot|end|cite[-_])note)/i;
const LABEL = /^[[(]?([\p{L}\d*†‡§¶][\p{L}\d*†‡§¶ .-]{0,11}?)[\]).:]?$/u;
const BACK_LINK_CLASS = /back-?(?:link|ref)|fn-back|footnote-return|reversefootnote/i;
const BACK_LINK_TEXT = /^(?:[\^↩↑⤴\d ]|\p{Variation_Selector})+$/u;
/** In elements. What is larger is a section that the mark leads to, and no note. */
const MAX_NOTE = 300;

const isNamedMark = ({ attributes: { class: names, role, rel, href } }: Element): boolean =>
  MARK_NAME.test(`${names} ${role} ${rel}`) || NOTE_ID.test(href ?? '');

export function mayBeNoteMark(link: Element): boolean {
  const { attributes, parent, children, index, last } = link;
  if (attributes.href === undefined || last - index > 4) return false;
  const isRaised =
    parent?.name === 'sup' || children.some((child) => typeof child !== 'string' && child.name === 'sup');
  return attributes.href.includes('#') && (isRaised || isNamedMark(link));
}

const labelIn = (element: Element): string | undefined => LABEL.exec(textOf(element))?.[1];

function labelOfMark(link: Element): string | undefined {
  const label = labelIn(link);
  // In `2<sup><a href="#n">n</a></sup>`, a variable is linked to its definition.
  const isMark = label && (!/\p{L}/u.test(label) || textOf(link).startsWith('[') || isNamedMark(link));
  return isMark ? label : undefined;
}

function targetOf(edits: Edits, link: Element): Element | undefined {
  const [page, id = ''] = (link.attributes.href ?? '').split('#', 2);
  // An address may name this very page, but its anchor may as well be one that another page has too.
  return page === '' || /note|fn|ftn|ref|cite/i.test(id)
    ? (edits.byId(id) ?? edits.byId(percentDecode(id)))
    : undefined;
}

/** The element that holds the whole note, given the one that a mark leads to. */
function noteAt(edits: Edits, target: Element, label: string): Element | null {
  let note: Element | null = target;
  while (note && !(note.traits & BLOCK)) note = note.parent;
  if (!note || note.last - note.index > MAX_NOTE || note.children.length > 2 * MAX_NOTE) return null;
  if (/^(td|th|tr|ol|ul|dl|section)$/.test(note.name)) return null;
  if (labelIn(note) !== label) return note.traits & HEADING ? null : note;
  // It holds only the number, as a `dt` or a heading, and the text follows it.
  const parts: Node[] = [];
  let next = nextElement(edits.tree, note);
  while (next && next.name !== note.name && next.traits & BLOCK && !(next.traits & HEADING) && next.name !== 'hr') {
    parts.push({ ...next });
    edits.remove(next);
    next = nextElement(edits.tree, next);
  }
  const whole = createElement('div', note.attributes, parts);
  Object.assign(whole, { index: note.index, last: note.index });
  edits.replace(note, [whole]);
  return whole;
}

/** Removes the number at a note's start, and its links back to the text. */
function strip(edits: Edits, note: Element, mark: Element, label: string): void {
  let isAtStart = true;
  // In a numbered list, the list shows the number, and one in the text is part of the text.
  const isNumbered = note.parent?.name === 'ol';
  const visit = (element: Element): void => {
    for (const [at, child] of element.children.entries()) {
      if (typeof child === 'string') {
        const first = isAtStart && !isNumbered && /^\s*(?:\[(\w+)\]|(\w+)[.)](?=\s)|[.:](?=\s))/.exec(child);
        if (first && (first[1] ?? first[2] ?? label) === label) element.children[at] = child.slice(first[0].length);
        isAtStart &&= child.trim() === '';
        continue;
      }
      const { class: names = '', role, href } = child.attributes;
      const isSmall = child.last - child.index <= 6;
      const target = href?.includes('#') ? targetOf(edits, child) : undefined;
      const leadsBack =
        target && target.index < note.index && (!/\d/.test(textOf(child)) || Math.abs(target.index - mark.index) <= 2);
      const isBackLink = BACK_LINK_CLASS.test(`${names} ${role}`) || (leadsBack && BACK_LINK_TEXT.test(textOf(child)));
      if (isBackLink || (isAtStart && isSmall && !isNumbered && labelIn(child) === label)) edits.remove(child);
      else visit(child);
    }
  };
  visit(note);
}

export function linkFootnotes(edits: Edits, marks: Element[]): void {
  const notes = new Map<Element, Element | null>();
  const keys = new Set<string>();
  for (const mark of marks) {
    const label = mark.name === 'a' ? labelOfMark(mark) : undefined;
    if (label === undefined) continue;
    const target = targetOf(edits, mark);
    if (target && !notes.has(target) && target.index > mark.last) {
      const found = noteAt(edits, target, label);
      // Where several notes share one paragraph, the first takes it, and the others keep their marks.
      const note = found && !found.part && !contains(found, mark) ? found : null;
      notes.set(target, note);
      if (note) {
        const key = /^[a-z\d]+$/.test(label) && !keys.has(label) ? label : `note-${keys.size + 1}`;
        keys.add(key);
        note.part = { is: 'note', label, key };
        strip(edits, note, mark, label);
      }
    }
    mark.part = { is: 'note-mark', label, note: (target && notes.get(target)) ?? null };
  }
}
