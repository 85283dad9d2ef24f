// Puts a page's words right before anything is made of them.

import { type Box, holds, median, middleOf, type Rules, type Sheet, type Word, wordAt } from './sheet.ts';
import { spelled, UNSPACED } from './spelling.ts';

/** Slanted text of this size is a watermark. */
const WATERMARK_SIZE = 24;
/** In points: no shadow lies further from its word. */
const SQUARE = 16;

/** Turns a page whose text is mostly sideways, as a wide table's often is. */
function upright(sheet: Sheet): Sheet {
  const { words, width, height } = sheet;
  if (words.every(({ angle }) => angle === 0)) return sheet;
  const lengthAt = (angle: number): number =>
    words.reduce((sum, word) => sum + (word.angle === angle ? word.text.length : 0), 0);
  const angle = [90, 180, 270].find(
    (each) => words.some((word) => word.angle === each) && lengthAt(each) > lengthAt(0),
  );
  if (angle === undefined) return sheet;
  const turned = ({ left, top, right, bottom }: Box): Box => ({
    left: height - bottom,
    top: left,
    right: height - top,
    bottom: right,
  });
  const turnedRules = ({ across, down }: Rules): Rules => ({
    across: down.map(({ at, from, to }) => ({ at, from: height - to, to: height - from })),
    down: across.map((rule) => ({ ...rule, at: height - rule.at })),
  });
  const quarter = {
    ...sheet,
    width: height,
    height: width,
    words: words.map((word) => ({ ...word, ...turned(word), angle: (word.angle + 270) % 360 })),
    rules: turnedRules(sheet.rules),
    shading: turnedRules(sheet.shading),
  };
  // Among characters that run down the page, digits and punctuation may be turned any way.
  const isVertical = angle === 270 && words.filter(({ text }) => UNSPACED.test(text)).length > words.length / 2;
  if (isVertical) for (const word of quarter.words) Object.assign(word, { angle: 180, top: word.bottom - word.size });
  return upright(quarter);
}

/** Bold type and shadows are often the same word, drawn again a little to the side. */
function withoutOverprints(words: readonly Word[]): Word[] {
  // A page of contents has thousands of dots. So words are hashed by their text and square, and meet only their neighbours.
  const texts = new Map<string, number>();
  const kept: Word[] = [];
  const shift = Math.clz32(words.length + 1) - 1;
  /** The last word in each bucket, and for each word the one before it there. They count from 1. */
  const lasts = new Int32Array(2 ** (32 - shift));
  const befores = new Int32Array(words.length + 1);
  const squareOf = (points: number): number => Math.floor(points / SQUARE);
  const bucketOf = (id: number, x: number, y: number): number =>
    Math.imul((id << 14) | ((x & 127) << 7) | (y & 127), 0x9e37_79b1) >>> shift;
  const isAgain = ({ text, left, top, right, size }: Word, id: number): boolean => {
    const down = Math.min(0.2 * size, SQUARE);
    const across = Math.min(down, (right - left) / 2);
    const x = squareOf(left - across);
    const y = squareOf(top - down);
    for (let column = squareOf(left + across) - x; column >= 0; column--)
      for (let row = squareOf(top + down) - y; row >= 0; row--)
        for (let at = lasts[bucketOf(id, x + column, y + row)]; at > 0; at = befores[at]) {
          const other = kept[at - 1];
          if (other.text === text && Math.abs(other.left - left) < across && Math.abs(other.top - top) < down)
            return true;
        }
    return false;
  };
  for (const word of words) {
    const id = texts.get(word.text) ?? texts.size;
    if (id === texts.size) texts.set(word.text, id);
    else if (isAgain(word, id)) continue;
    const bucket = bucketOf(id, squareOf(word.left), squareOf(word.top));
    befores[kept.push(word)] = lasts[bucket];
    lasts[bucket] = kept.length;
  }
  return kept;
}

/** Writes each field's value in its box, beside its label and in the size of the text around it. */
export function withFields(sheet: Sheet, fields: readonly Word[]): Sheet {
  const size = median(sheet.words.map((word) => word.size)) ?? 10;
  const values = fields.map(({ text: value, left, top, right, bottom }) => {
    // PDF.js takes a box for empty if its state has another name than its drawing.
    const isHere = (box: Box): boolean => Math.abs(box.left - left) < 1 && Math.abs(box.top - top) < 1;
    const text = value === '☐' && sheet.ticked?.some(isHere) ? '☒' : value;
    const label = sheet.words.findLast((word) => word.right <= left && middleOf(word) > top && middleOf(word) < bottom);
    const start = label?.top ?? Math.min(top + size / 2, (top + bottom - size) / 2);
    return wordAt(
      text,
      { left, top: start, right: Math.min(right, left + (text.length * size) / 2), bottom: start + size },
      size,
    );
  });
  return { ...sheet, words: [...sheet.words, ...values] };
}

/** A huge word that lies over others is a watermark. A huge letter before its word is an initial, and joins it. */
function withoutHugeWords(words: Word[]): Word[] {
  const usual = median(words.map(({ size }) => size));
  return words.filter((word, at) => {
    if (word.size < 2.2 * usual) return true;
    const next = words[at + 1];
    const isInitial =
      /^\p{Lu}$/u.test(word.text) &&
      next?.size < word.size / 2 &&
      Math.abs(next.left - word.right) < 2 * next.size &&
      next.top < word.bottom &&
      next.bottom > word.top;
    if (isInitial) next.text = word.text + (word.text === 'A' && next.spaced ? ' ' : '') + next.text;
    return (
      !isInitial && (word.size < 4 * usual || !words.some((other) => other.size < word.size / 3 && holds(word, other)))
    );
  });
}

export function tidied(sheet: Sheet): Sheet {
  for (const word of sheet.words) word.text = spelled(word.text).trim();
  const isText = ({ text, angle, size }: Word): boolean =>
    text !== '' && size > 0 && (angle % 90 === 0 || size < WATERMARK_SIZE);
  return upright({ ...sheet, words: withoutHugeWords(withoutOverprints(sheet.words.filter(isText))) });
}
