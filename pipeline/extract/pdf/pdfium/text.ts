// A page's characters, as words.

import { symbolOf } from '../../symbols.ts';
import { hasRightToLeft, withLettersJoined } from '../direction.ts';
import { type Cut, cutEvenly } from '../marks/marked-words.ts';
import { type Box, centreOf, DESCENT, type Word, wordAt } from '../sheet.ts';
import { withAccentsPlaced } from './accents.ts';
import { type Matrix, type Pdfium, placed } from './library.ts';
import { inDrawingOrder, isShaped } from './shaped.ts';
import { type Tags, UNTAGGED } from './tags.ts';
import { type Style, Words } from './words.ts';

const BOLD = /bold|black|heavy|demi|-Medi|CMB|SFB/i;
const MONOSPACE = /mono(?!type)|courier|consol|typewriter|menlo|NimbusMon|CM\w{0,2}TT|SF.?TT|txtt/i;
const FIXED_PITCH = 1;
const INVISIBLE = 3;
/** The text of a scan's own text layer leans by a few degrees. */
const MAX_LEAN = 5;
/** PDFium's sign for a hyphen that ends a line. */
const LAST_HYPHEN = 2;

type Font = Pick<Style, 'font' | 'bold' | 'monospace'>;

export interface TextPage {
  /** PDFium's handles of the page and of its text. */
  page: number;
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
    font: name,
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
  const a = scale * pdfium.float(0);
  const b = scale * pdfium.float(1);
  // The height at a right angle to the baseline, which slanting does not change.
  const size = Math.abs(scale * (a * pdfium.float(3) - b * pdfium.float(2))) / Math.hypot(a, b);
  const turn =
    (Math.round((Math.atan2(-view[1] * a - view[3] * b, view[0] * a + view[2] * b) * 180) / Math.PI) + 360) % 360;
  const right = Math.round(turn / 90) * 90;
  c.FPDFText_GetFillColor(handle, at, out, out + 4, out + 8, out + 12);
  const colour = (pdfium.int(0) << 16) | (pdfium.int(1) << 8) | pdfium.int(2);
  c.FPDFText_GetCharOrigin(handle, at, out, out + 8);
  const { heading, row } = (tags.size > 0 && tags.get(c.FPDFPageObj_GetMarkedContentID(object))) || UNTAGGED;
  return {
    font: font.font,
    colour,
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

/** Printable ASCII without the grave accent, and the letters of Latin, Greek and Cyrillic. */
const isPlain = (code: number): boolean =>
  (code > 32 && code < 127 && code !== 96) || (code >= 0xc0 && code < 0x2b0) || (code >= 0x386 && code < 0x483);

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

/** `guessed` is the share of the characters whose font does not say what they are. `cut` needs the text open. */
export function wordsOn(pdfium: Pdfium, page: TextPage): { words: Word[]; guessed: number; cut: Cut } {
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
  let hasShaped = false;
  for (let at = 0; at < count; at++) {
    const code = c.FPDFText_GetUnicode(handle, at);
    codes[at] = code;
    if (code > 0xff && isShaped(code)) hasShaped = true;
  }
  const order = hasShaped ? inDrawingOrder(pdfium, page.page, handle, codes) : null;
  if (order) words.spaces = spacesOn(pdfium, page);
  let singleUntil = order ? count : 0;
  for (let turn = 0; turn < (order?.length ?? count); turn++) {
    const at = order ? order[turn] : turn;
    const code = codes[at] === 0xf020 ? 32 : codes[at];
    const own = c.FPDFText_GetTextObject(handle, at);
    if (code === 32 || code === 160 || code === 9) {
      // PDFium takes the gaps in a listing whose letters are spread out for spaces.
      const isGuess = own === 0 || (style?.monospace && c.FPDFText_IsGenerated(handle, at) === 1);
      words.space = isGuess ? 'guessed' : 'drawn';
    }
    // PDFium also adds line ends, which belong to no object.
    if (own === 0 || code === 32 || code === 160 || code === 9 || code > 0x10ffff) continue;
    if (own !== object || !style) style = styleOf(pdfium, page, at, own, fonts);
    object = own;
    if (style.isInvisible && !page.hasPicture) continue;
    const box = boxAt(at);
    if (!(box.right >= 0 && box.left <= width && box.bottom >= 0 && box.top <= height && style.size > 0)) continue;
    let text = code === LAST_HYPHEN ? '-' : String.fromCodePoint(code);
    if (code > 0xf020 && code <= 0xf0ff) text = symbolOf(code - 0xf000, style.font) || text;

    // Most words are plain letters of one object. Asking only for their ends takes a third of the time.
    let end = at;
    if (at >= singleUntil && style.angle === 0) while (isPlain(codes[end])) end++;
    if (end > at + 1) {
      const right = c.FPDFText_GetTextObject(handle, end - 1) === own ? boxAt(end - 1).right : box.left;
      if (right > box.right && right - box.left < (end - at) * style.size) {
        while (turn + 1 < end) text += String.fromCharCode(codes[++turn]);
        box.right = right;
      } else singleUntil = end;
    }
    if (style.isGuessed || code === 0xfffd || (code >= 0xe000 && code <= 0xf8ff)) guessed += text.length;
    words.add(text, box, style, at);
  }
  const isMixed = hasRightToLeft(words.all);
  const cut: Cut = (word, x) => {
    const start = words.starts[word.drawn];
    // Other scripts are not read in PDFium's order.
    if (words.all[word.drawn]?.text !== word.text || isShaped(codes[start])) return cutEvenly(word, x);
    let letters = 0;
    while (letters < word.text.length && centreOf(boxAt(start + letters)) < x) letters++;
    return letters;
  };
  const all = withAccentsPlaced(words.all, cut);
  return {
    cut,
    words: isMixed ? withLettersJoined(all, spacesOn(pdfium, page)) : all,
    guessed: guessed / Math.max(count, 1),
  };
}
