// One page of LiteParse's result, in our terms.

import type { ParsedPage, Rect, StructureTreeElement, TextItem } from '@llamaindex/liteparse';
import { type Box, DESCENT, holds, type Rules, type Sheet, type Word, wordAt } from '../sheet.ts';

const BOLD = /bold|black|heavy|demi|-Medi|CMB|SFB/i;
const MONOSPACE = /mono(?!type)|courier|consol|typewriter|menlo|NimbusMon|CM\w{0,2}TT|SFTT/i;
const LEGIBLE = /[a-z][aeiouy][a-z]|^\W?\d[\d.,%]*$|[^\p{ASCII}\p{sc=Latin}\P{L}]/u;
/** The text of a scan's own text layer leans by a few degrees. */
const MAX_LEAN = 5;
/** In points. What is thicker is a shaded area. */
const MAX_RULE = 4;
const WHITE = 'ffffffff';

const boxOf = ({ x, y, width, height }: Rect): Box => ({ left: x, top: y, right: x + width, bottom: y + height });
const withoutSubset = (font = ''): string => font.replace(/^[A-Z]{6}\+/, '');

type Tags = Pick<Word, 'heading' | 'row'>;

/** What the tags say of each marked content. A table inside another one is text in its cell. */
function tagsOf(elements: StructureTreeElement[], outer: Tags, table: object | null, tags = new Map<number, Tags>()) {
  for (const element of elements) {
    const { type, markedContentIds, children } = element;
    const heading = type === 'Title' ? 1 : Number(/^H([1-6])$/.exec(type)?.[1] ?? outer.heading);
    const own = { heading, row: outer.row ?? (type === 'TR' && table ? { table } : null) };
    // An element that goes on over pages lists its ids on the others too. A heading never does.
    for (const id of markedContentIds) {
      const other = tags.get(id) ?? own;
      tags.set(id, { heading: heading || other.heading, row: other.row === own.row ? own.row : null });
    }
    tagsOf(children, own, type === 'Table' ? element : table, tags);
  }
  return tags;
}

/** The item's words. LiteParse's own also end where nothing but the spacing of the letters changes. */
function split(item: TextItem, size: number, angle: number): Word[] {
  const { text, words: parts = [] } = item;
  if (angle !== 0 || parts.length === 0) return [wordAt(text.trim(), boxOf(item), size, angle)];
  const words: Word[] = [];
  let at = 0;
  for (const part of parts) {
    const start = text.indexOf(part.text, at);
    if (start < 0) return [wordAt(text.trim(), boxOf(item), size)];
    const last = words.at(-1);
    if (last && start === at) Object.assign(last, { text: last.text + part.text, right: part.x + part.width });
    else words.push(Object.assign(wordAt(part.text, boxOf(part), size), { spaced: last !== undefined }));
    at = start + part.text.length;
  }
  return words;
}

/** The words that are drawn together. `fixedPitch` has the names of the fonts that are known to be monospaced. */
export function itemsOf(page: ParsedPage, fixedPitch: ReadonlySet<string>): Word[][] {
  const untagged = { heading: 0, row: null };
  const tags = tagsOf(page.structureTree?.roots ?? [], untagged, null);
  const fixed = new Set([...fixedPitch].map(withoutSubset));
  return page.textItems.map((item) => {
    const turn = Math.round(item.rotation ?? 0) % 360;
    const angle = Math.min(turn, 360 - turn) <= MAX_LEAN ? 0 : turn;
    const thickness = angle % 180 === 90 ? item.width : item.height;
    // A Type 3 font may have any size, and scale its glyphs itself.
    const stated = item.fontHeight ?? 0;
    const size = stated > thickness / 3 && stated < thickness * 3 ? stated : thickness;
    const words = split(item, size, angle);
    const font = withoutSubset(item.fontName);
    const bold = BOLD.test(font);
    const { heading, row } = tags.get(item.mcid ?? -1) ?? untagged;
    // An item has the font of its first letter. The words that keep to that letter's width are in it too.
    const advanceOf = ({ left, right, text }: Word): number => (right - left) / text.length;
    const advance = fixed.has(font) || MONOSPACE.test(font) ? advanceOf(words[0]) : 0;
    for (const word of words) {
      word.bold = bold;
      word.heading = heading;
      word.row = row;
      word.monospace = Math.abs(advanceOf(word) - advance) < 0.04 * advance && advance < 0.75 * size;
    }
    return words;
  });
}

/** LiteParse gives the edges of some filled areas as lines. Only those of thin ones are rules. */
export function rulesOf({ vectorGraphics }: ParsedPage): Pick<Sheet, 'rules' | 'shading'> {
  const [rules, shading]: Rules[] = [0, 1].map(() => ({ across: [], down: [] }));
  const isThinAt = new Map<string, boolean>();
  const edge = (color: string | undefined, way: keyof Rules, at: number): string => `${color} ${way} ${Math.round(at)}`;
  let area: (Box & { color?: string }) | undefined;
  for (const { bbox, fill, fillColor: color, hasCurve } of vectorGraphics?.shapes ?? []) {
    const thickness = Math.min(bbox.width, bbox.height);
    if (!fill || hasCurve || thickness < 0.2) continue;
    const box = boxOf(bbox);
    const { left, top, right, bottom } = box;
    const isThin = thickness <= MAX_RULE;
    const keys = [
      edge(color, 'across', top),
      edge(color, 'across', bottom),
      edge(color, 'down', left),
      edge(color, 'down', right),
    ];
    for (const key of keys) isThinAt.set(key, isThin || isThinAt.get(key) === true);
    // Word shades a cell, and then each of its lines again.
    if (isThin || color === WHITE || (area && area.color === color && holds(area, box))) continue;
    area = { ...box, color };
    for (const at of [top, bottom]) shading.across.push({ at, from: left, to: right });
    for (const at of [left, right]) shading.down.push({ at, from: top, to: bottom });
  }
  for (const { x1, y1, x2, y2, stroke, fillColor } of vectorGraphics?.lines ?? []) {
    const way = Math.abs(x2 - x1) >= Math.abs(y2 - y1) ? 'across' : 'down';
    const at = way === 'across' ? y1 : x1;
    const [start, end] = way === 'across' ? [x1, x2] : [y1, y2];
    if (stroke || isThinAt.get(edge(fillColor, way, at)) !== false)
      rules[way].push({ at, from: Math.min(start, end), to: Math.max(start, end) });
  }
  return { rules, shading };
}

/** Browsers draw a list's bullets as small shapes. A chart has many more of those than a page has lines. */
export function withBullets(items: Word[][], { vectorGraphics }: ParsedPage): Word[] {
  const dots = (vectorGraphics?.shapes ?? [])
    .filter(({ bbox: { width, height } }) => width > 2.5 && width < 7 && Math.abs(width - height) < 0.3)
    .map(({ bbox }) => boxOf(bbox));
  if (dots.length === 0 || dots.length > 200) return items.flat();
  return items.flatMap((words, at) => {
    const [first] = words;
    const before = { ...first, left: first.left - 1.5 * first.size, right: first.left - 0.3 * first.size };
    const dot = dots.find((each) => holds(before, each) && each.bottom - each.top < 0.55 * first.size);
    const opensLine = at === 0 || Math.abs(items[at - 1][0].top - first.top) > DESCENT * first.size;
    return dot && opensLine
      ? [{ ...first, text: '•', left: dot.left, right: dot.right, monospace: false }, ...words]
      : words;
  });
}

/** A scanner or a court may stamp a line of text on a page, at its top or its foot. */
export function needsOcr({ complexity, textItems, height }: ParsedPage): boolean {
  if (!complexity) return false;
  const { isGarbled, fullPageImage, imageCoverage, reasons } = complexity;
  const isBare = textItems.every(({ y }) => y < 0.1 * height || y > 0.88 * height);
  // LiteParse also says so of a page with one odd font.
  const tokens = isGarbled ? textItems.flatMap(({ text }) => text.split(' ')) : [];
  const isNonsense = tokens.filter((token) => LEGIBLE.test(token)).length < tokens.length / 4;
  return isNonsense || (isBare && (fullPageImage || imageCoverage > 0.3 || reasons.includes('vector-text')));
}
