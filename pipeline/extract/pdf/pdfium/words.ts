import { RIGHT_TO_LEFT } from '../direction.ts';
import { type Box, DESCENT, holds, type Word } from '../sheet.ts';
import { isAccent, UNSPACED } from '../spelling.ts';
import { isShaped } from './shaped.ts';
import type { Tags } from './tags.ts';

/** What the characters of one text object have in common. */
export interface Style extends Tags {
  font: string;
  colour: number;
  bold: boolean;
  monospace: boolean;
  size: number;
  angle: number;
  baseline: number;
  /** Its font does not say which letters it draws, so they are a guess. */
  isGuessed: boolean;
  isInvisible: boolean;
}

const isFromTheRight = (character: string): boolean => character > '\u058F' && RIGHT_TO_LEFT.test(character);

/** Notes the weight of the characters that are about to be added to a word that has two weights. */
function markBold(word: Word, length: number, isBold: boolean): void {
  const from = word.text.length;
  word.marks ??= word.bold ? [{ from: 0, to: from, tag: 'b' }] : [];
  if (isBold) word.marks.push({ from, to: from + length, tag: 'b' });
}

/** Puts characters, or a few at a time, together. Gaps are in font sizes. */
export class Words {
  readonly all: Word[] = [];
  /** For each word, the index of its first character on the page. */
  readonly starts: number[] = [];
  /** What came after the last character. PDFium also guesses at a space between two that are not neighbours. */
  space: 'drawn' | 'guessed' | null = null;
  /** All that the page draws. Only shaped scripts need them. */
  spaces: readonly Box[] = [];
  #word: Word | undefined;
  #style: Style | undefined;
  #box: Box = { left: 0, top: 0, right: 0, bottom: 0 };
  #gap = 0;
  #character = '';

  add(character: string, box: Box, style: Style, at: number): void {
    const word = this.#word;
    const before = this.#box;
    // Bold type may be each letter drawn twice. The letters of a ligature have one box, but also one text object.
    const isAgain = character === this.#character && style !== this.#style && !this.space;
    const reach = Math.min(0.2 * style.size, 0.45 * (box.right - box.left));
    if (isAgain && Math.abs(box.left - before.left) < reach && Math.abs(box.top - before.top) < 0.2 * style.size)
      return;
    if (word && this.#goesOn(word, character, box, style)) {
      if (word.marks || style.bold !== word.bold) markBold(word, character.length, style.bold);
      // An accent may be drawn after its letter too.
      const isAfter = isAccent(character) && box.left + box.right < 2 * before.right && /\p{L}/u.test(this.#character);
      word.text = isAfter ? word.text.slice(0, -1) + character + word.text.slice(-1) : word.text + character;
      if (isAfter) return;
      word.left = Math.min(word.left, box.left);
      word.right = Math.max(word.right, box.right);
      if (word.angle !== 0)
        Object.assign(word, { top: Math.min(word.top, box.top), bottom: Math.max(word.bottom, box.bottom) });
    } else {
      this.#start(character, box, style);
      this.starts.push(at);
    }
    this.space = null;
    this.#style = style;
    this.#box = box;
    this.#character = character;
  }

  #goesOn(word: Word, character: string, box: Box, style: Style): boolean {
    const before = this.#box;
    const last = this.#style as Style;
    const { size, angle } = style;
    if (angle !== last.angle || this.space === 'drawn' || (this.space && box.left - before.right > 0.03 * size))
      return false;
    if (angle === 0 && isShaped(character.charCodeAt(0)) && isShaped(this.#character.charCodeAt(0))) {
      // The box of a syllable may be that of only one of its glyphs, so a gap is a space only if one is drawn in it.
      const gap = { ...word, left: word.right, right: box.left };
      const isSpace =
        gap.right - gap.left > 0.15 * size &&
        (this.spaces.length === 0 || this.spaces.some((space) => holds(gap, space)));
      return (
        !this.space &&
        !isSpace &&
        gap.right - gap.left < 1.3 * size &&
        Math.abs(style.baseline - last.baseline) < 0.8 * size
      );
    }
    const across = Math.max(box.left - before.right, before.left - box.right) / size;
    const down = Math.max(box.top - before.bottom, before.top - box.bottom) / size;
    if (angle !== 0) return !this.space && Math.max(across, down) < 0.5;
    // Chinese and Japanese may run down the page, each character upright.
    const step = (box.top - before.top) / size;
    // In a font for such text, the boxes agree only in their right edge.
    const isUnder =
      style === last
        ? step > 0.8 && Math.abs(box.right - before.right) < 0.6 * size
        : step > 0.5 &&
          Math.abs(box.left - before.left) < 0.1 * size &&
          character > '\u2E7F' &&
          UNSPACED.test(character);
    if (isUnder && step < 1.1 && (word.angle !== 0 || word.text.length === 1)) {
      word.angle = 270;
      return true;
    }
    const gap = (box.left - before.right) / size;
    const usual = this.#gap;
    this.#gap = Math.max(gap, 0);
    if (gap < -1.5 || gap > 0.9 || word.angle !== 0) return false;
    if (gap < -0.1 && (isAccent(character) || isAccent(this.#character))) return true;
    if (box.left < before.left - 0.1 * size) return false;
    // PDFium misses some spaces. Letters that are spaced out all have the same gap.
    if (this.space || (gap > 0.2 && gap > usual + 0.15 && (word.text.length > 1 || style.font !== last.font)))
      return false;
    // PDFium gives some right-to-left words reversed and others not, so each letter is kept apart for now.
    if (isFromTheRight(character) || isFromTheRight(this.#character)) return false;
    return (
      style === last ||
      (Math.abs(style.baseline - last.baseline) < 0.1 * size &&
        Math.abs(size - last.size) < 0.1 * size &&
        style.monospace === last.monospace)
    );
  }

  #start(text: string, { left, top, right, bottom }: Box, style: Style): void {
    const { size, angle, bold, heading, row } = style;
    if (angle === 0) {
      bottom = style.baseline + DESCENT * size;
      top = bottom - size;
    }
    const gap = (left - this.#box.right) / size;
    // In monospace no space is narrow.
    const least = style.monospace && this.#style?.monospace ? 0.24 : 0.03;
    const spaced =
      this.space === 'drawn' || (this.space === 'guessed' && gap > least && gap < 0.3 && !UNSPACED.test(text));
    const isPlaced = this.space !== 'drawn' && style !== this.#style;
    // Fonts for Chinese and Japanese have a fixed pitch too.
    const monospace = style.monospace && text < '\u2E80';
    this.#word = {
      text,
      left,
      top,
      right,
      bottom,
      size,
      angle,
      bold,
      monospace,
      font: style.font,
      colour: style.colour,
      heading,
      row,
      drawn: this.all.length,
      spaced,
      isPlaced,
    };
    this.all.push(this.#word);
  }
}
