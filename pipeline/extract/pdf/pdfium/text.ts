// A page's characters, as words.

import { hasRightToLeft, RIGHT_TO_LEFT, withLettersJoined } from '../direction.ts';
import { type Box, DESCENT, type Word, wordAt } from '../sheet.ts';
import { isAccent, UNSPACED } from '../spelling.ts';
import { type Matrix, type Pdfium, placed } from './library.ts';
import { type Tags, UNTAGGED } from './tags.ts';

const BOLD = /bold|black|heavy|demi|-Medi|CMB|SFB/i;
const MONOSPACE = /mono(?!type)|courier|consol|typewriter|menlo|NimbusMon|CM\w{0,2}TT|SF.?TT|txtt/i;
const FIXED_PITCH = 1;
const INVISIBLE = 3;
/** The text of a scan's own text layer leans by a few degrees. */
const MAX_LEAN = 5;
/** PDFium's sign for a hyphen that ends a line. */
const LAST_HYPHEN = 2;

export interface Font {
  bold: boolean;
  monospace: boolean;
}

/** What the characters of one text object have in common. */
interface Style extends Font, Tags {
  size: number;
  angle: number;
  baseline: number;
  /** Its font does not say which letters it draws, so they are a guess. */
  isGuessed: boolean;
  isInvisible: boolean;
}

export interface TextPage {
  handle: number;
  /** From the file's coordinates to ours. */
  view: Matrix;
  width: number;
  height: number;
  tags: ReadonlyMap<number, Tags>;
  /** Invisible text counts only where it can be the text of a picture. */
  hasPicture: boolean;
}

function fontOf(pdfium: Pdfium, handle: number): Font {
  const { c } = pdfium;
  const name = pdfium.text((buffer, bytes) => c.FPDFFont_GetBaseFontName(handle, buffer, bytes), 'utf8');
  return {
    bold: BOLD.test(name),
    monospace: MONOSPACE.test(name) || (c.FPDFFont_GetFlags(handle) & FIXED_PITCH) !== 0,
  };
}

function styleOf(
  pdfium: Pdfium,
  { handle, view, tags }: TextPage,
  at: number,
  object: number,
  fonts: Map<number, Font>,
): Style {
  const { c, out } = pdfium;
  const key = c.FPDFTextObj_GetFont(object);
  const font = fonts.get(key) ?? fontOf(pdfium, key);
  fonts.set(key, font);
  c.FPDFText_GetMatrix(handle, at, out);
  const scale = c.FPDFText_GetFontSize(handle, at);
  const [a, b] = [scale * pdfium.float(0), scale * pdfium.float(1)];
  // The height at a right angle to the baseline, which slanting does not change.
  const size = Math.abs(scale * (a * pdfium.float(3) - b * pdfium.float(2))) / Math.hypot(a, b);
  const turn =
    (Math.round((Math.atan2(-view[1] * a - view[3] * b, view[0] * a + view[2] * b) * 180) / Math.PI) + 360) % 360;
  const right = Math.round(turn / 90) * 90;
  c.FPDFText_GetCharOrigin(handle, at, out, out + 8);
  const { heading, row } = (tags.size > 0 && tags.get(c.FPDFPageObj_GetMarkedContentID(object))) || UNTAGGED;
  return {
    bold: font.bold,
    monospace: font.monospace,
    heading,
    row,
    size,
    angle: Math.abs(turn - right) <= MAX_LEAN ? right % 360 : turn,
    baseline: view[1] * pdfium.double(0) + view[3] * pdfium.double(1) + view[5],
    isGuessed: c.FPDFText_HasUnicodeMapError(handle, at) === 1,
    isInvisible: c.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE,
  };
}

const isFromTheRight = (character: string): boolean => character > '\u058F' && RIGHT_TO_LEFT.test(character);

/** Printable ASCII without the grave accent, and the letters of Latin, Greek and Cyrillic. */
const isPlain = (code: number): boolean =>
  (code > 32 && code < 127 && code !== 96) || (code >= 0xc0 && code < 0x2b0) || (code >= 0x386 && code < 0x483);

/** Puts characters, or a few at a time, together. Gaps are in font sizes. */
class Words {
  readonly all: Word[] = [];
  /** What came after the last character. PDFium also guesses at a space between two that are not neighbours. */
  space: 'drawn' | 'guessed' | null = null;
  #word: Word | undefined;
  #style: Style | undefined;
  #box: Box = { left: 0, top: 0, right: 0, bottom: 0 };
  #gap = 0;
  #character = '';

  add(character: string, box: Box, style: Style): void {
    const word = this.#word;
    const before = this.#box;
    // Bold type may be each letter drawn twice. The letters of a ligature have one box, but also one text object.
    const isAgain = character === this.#character && style !== this.#style && !this.space;
    const reach = Math.min(0.2 * style.size, 0.45 * (box.right - box.left));
    if (isAgain && Math.abs(box.left - before.left) < reach && Math.abs(box.top - before.top) < 0.2 * style.size)
      return;
    if (word && this.#goesOn(word, character, box, style)) {
      // An accent may be drawn after its letter too.
      const isAfter = isAccent(character) && box.left + box.right < 2 * before.right && /\p{L}/u.test(this.#character);
      word.text = isAfter ? word.text.slice(0, -1) + character + word.text.slice(-1) : word.text + character;
      if (isAfter) return;
      word.left = Math.min(word.left, box.left);
      word.right = Math.max(word.right, box.right);
      if (word.angle !== 0)
        Object.assign(word, { top: Math.min(word.top, box.top), bottom: Math.max(word.bottom, box.bottom) });
    } else this.#start(character, box, style);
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
    const across = Math.max(box.left - before.right, before.left - box.right) / size;
    const down = Math.max(box.top - before.bottom, before.top - box.bottom) / size;
    if (angle !== 0) return !this.space && Math.max(across, down) < 0.5;
    // Chinese and Japanese may run down the page, each character upright.
    const isUnder =
      character > '\u2E7F' && Math.abs(box.left - before.left) < 0.1 * size && box.top > before.top + size / 2;
    if (
      isUnder &&
      box.top < before.top + 1.1 * size &&
      (word.angle !== 0 || word.text.length === 1) &&
      UNSPACED.test(character)
    ) {
      word.angle = 270;
      return true;
    }
    const gap = (box.left - before.right) / size;
    const usual = this.#gap;
    this.#gap = Math.max(gap, 0);
    if (gap < -1.5 || gap > 0.9 || word.angle !== 0) return false;
    if (gap < -0.1 && (isAccent(character) || isAccent(this.#character))) return true;
    // PDFium misses some spaces. Letters that are spaced out all have the same gap.
    if (this.space || (gap > 0.2 && gap > usual + 0.15 && word.text.length > 1)) return false;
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
    const spaced = this.space === 'drawn' || (this.space === 'guessed' && gap > 0.03 && gap < 0.3);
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
      heading,
      row,
      drawn: this.all.length,
      spaced,
    };
    this.all.push(this.#word);
  }
}

/** The spaces that the file draws. Those that PDFium adds have no width. */
function spacesOn(pdfium: Pdfium, page: TextPage): Word[] {
  const { c, out } = pdfium;
  return Array.from({ length: c.FPDFText_CountChars(page.handle) }).flatMap((_, at) => {
    const object = c.FPDFText_GetUnicode(page.handle, at) === 32 && c.FPDFText_GetTextObject(page.handle, at);
    if (!object) return [];
    const { baseline, size } = styleOf(pdfium, page, at, object, new Map());
    c.FPDFText_GetLooseCharBox(page.handle, at, out);
    const { left, right } = placed(page.view, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
    const bottom = baseline + DESCENT * size;
    return right > left ? wordAt(' ', { left, top: bottom - size, right, bottom }, size) : [];
  });
}

/** `guessed` is the share of the characters whose font does not say what they are. */
export function wordsOn(pdfium: Pdfium, page: TextPage): { words: Word[]; guessed: number } {
  const { c, out } = pdfium;
  const { handle, view, width, height } = page;
  const fonts = new Map<number, Font>();
  const words = new Words();
  const count = c.FPDFText_CountChars(handle);
  let [object, guessed] = [0, 0];
  let style: Style | undefined;
  const boxAt = (at: number): Box => {
    c.FPDFText_GetLooseCharBox(handle, at, out);
    return placed(view, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
  };
  const codes = new Uint32Array(count + 1);
  for (let at = 0; at < count; at++) codes[at] = c.FPDFText_GetUnicode(handle, at);
  let singleUntil = 0;
  for (let at = 0; at < count; at++) {
    const code = codes[at];
    const own = c.FPDFText_GetTextObject(handle, at);
    if (code === 32 || code === 160 || code === 9) words.space = own === 0 ? 'guessed' : 'drawn';
    // PDFium also adds line ends, which belong to no object.
    if (own === 0 || code === 32 || code === 160 || code === 9 || code > 0x10ffff) continue;
    if (own !== object || !style) style = styleOf(pdfium, page, at, own, fonts);
    object = own;
    if (style.isInvisible && !page.hasPicture) continue;
    const box = boxAt(at);
    if (!(box.right >= 0 && box.left <= width && box.bottom >= 0 && box.top <= height && style.size > 0)) continue;
    let text = code === LAST_HYPHEN ? '-' : String.fromCodePoint(code);

    // Most words are plain letters of one object. Asking only for their ends takes a third of the time.
    let end = at;
    if (at >= singleUntil && style.angle === 0) while (isPlain(codes[end])) end++;
    if (end > at + 1) {
      const right = c.FPDFText_GetTextObject(handle, end - 1) === own ? boxAt(end - 1).right : box.left;
      if (right > box.right && right - box.left < (end - at) * style.size) {
        while (at + 1 < end) text += String.fromCharCode(codes[++at]);
        box.right = right;
      } else singleUntil = end;
    }
    if (style.isGuessed || code === 0xfffd || (code >= 0xe000 && code <= 0xf8ff)) guessed += text.length;
    words.add(text, box, style);
  }
  const isMixed = hasRightToLeft(words.all);
  return {
    words: isMixed ? withLettersJoined(words.all, spacesOn(pdfium, page)) : words.all,
    guessed: guessed / Math.max(count, 1),
  };
}
