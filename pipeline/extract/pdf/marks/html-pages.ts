// Which parts of a PDF's finished HTML come from which page.

import { addTo } from '../../../corpus/group.ts';
import { Letters, letterOf } from './align.ts';

/** Some text between two tags. */
export interface Passage {
  from: number;
  to: number;
  /** The element that it is in. */
  name: string;
  /** The end of its block or table, where a note on it goes. */
  block: { end: number };
}

export interface HtmlPages {
  /** In the order of the HTML. */
  all: Passage[];
  byPage: Map<number, Passage[]>;
}

/** The offset that comes after so many letters, or how many are still to come. Entities have none. */
function after(html: string, from: number, to: number, letters: number): { at: number; left: number } {
  let left = letters;
  for (const { 0: sign, index } of html.slice(from, to).matchAll(/&\w+;|\p{L}/gu)) {
    if (sign[0] === '&') continue;
    if (left-- === 0) return { at: from + index, left: 0 };
  }
  return { at: to, left };
}

export function pagesOf(html: string): HtmlPages {
  const pages: HtmlPages = { all: [], byPage: new Map() };
  let [page, name, inTable] = [0, '', false];
  let block = { end: html.length };
  let row: Passage[] = [];
  const rowsBefore = new Map<number, Passage[]>();
  /** Each further page of this block, and how many letters are still to come before it. */
  let turns: number[][] = [];
  const add = (from: number, to: number): void => {
    const passage = { from, to, name, block };
    pages.all.push(passage);
    addTo(pages.byPage, page, passage);
    if (inTable) row.push(passage);
  };
  for (const { 0: whole, 1: slash, 2: tag, 3: attributes, 4: text, index } of html.matchAll(
    /<(\/?)(\w+)([^>]*)>([^<]*)/g,
  )) {
    const to = index + whole.length;
    let from = to - text.length;
    if (tag === 'table') inTable = slash === '';
    if (slash && !inTable) {
      block.end = Math.min(block.end, from);
      block = { end: html.length };
    }
    if (!slash && tag !== 'br') name = tag;
    const own = Number(/data-page="(\d+)"/.exec(attributes)?.[1]);
    if (own) {
      page = own;
      const stated = inTable ? [] : [...attributes.matchAll(/(\d+),(\d+)/g)];
      turns = stated.map(([, next, letters], at) => [Number(next), Number(letters) - Number(stated[at - 1]?.[2] ?? 0)]);
      if (inTable && !pages.byPage.has(page)) rowsBefore.set(page, row);
      row = [];
    }
    while (turns.length > 0 && from < to) {
      const { at, left } = after(html, from, to, turns[0][1]);
      add(from, at);
      from = at;
      turns[0][1] = left;
      if (at < to) [page] = turns.shift() as number[];
    }
    if (from < to) add(from, to);
  }
  // The cells of a page's last row may end on the next page. They come last, so that equal cells there have the first claim.
  for (const [next, cells] of rowsBefore) for (const cell of cells) addTo(pages.byPage, next, cell);
  return pages;
}

/** The passages are kept apart by a line end, so that no stretch is found across cells. */
export function lettersIn(html: string, passages: readonly Passage[]): Letters {
  const letters = new Letters();
  for (const { from, to } of passages) {
    for (let at = from; at < to; at++) {
      const code = html.charCodeAt(at);
      const letter = letterOf(code);
      if (code === 38) at = Math.max(at, html.indexOf(';', at));
      else if (letter) letters.add(letter, at);
    }
    letters.add(10, -2);
  }
  return letters;
}
