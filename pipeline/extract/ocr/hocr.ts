// hOCR is the HTML in which Tesseract says where each line and word is, in the `title` of its element.

import { type Box, DESCENT, median, plainSheet, type Sheet, type Word, wordAt } from '../pdf/sheet.ts';
import { UNSPACED } from '../pdf/spelling.ts';
import { type Element, elementsIn, parseXml, textIn } from '../xml.ts';

/** In percent. A line that Tesseract is less sure of is the grain of a picture. */
const MIN_CONFIDENCE = 35;
/** The type of one paragraph is measured this differently from line to line. */
const SIZE_NOISE = 0.25;

function property({ attribs }: Element, name: string): number[] {
  const [, values] = new RegExp(`(?:^|; )${name} ([^;]*)`).exec(attribs.title ?? '') ?? [];
  return values?.split(' ').map(Number) ?? [];
}

function sheetOf(page: Element, number: number, longerSide: number): Sheet {
  const scale = longerSide / Math.max(...property(page, 'bbox'));
  const boxOf = (element: Element): Box => {
    const [left, top, right, bottom] = property(element, 'bbox').map((pixels) => pixels * scale);
    return { left, top, right, bottom };
  };
  const lines = elementsIn(page, 'span').filter((span) => property(span, 'x_size').length > 0);
  const usual = median(lines.map((line) => property(line, 'x_size')[0] * scale));
  const words = lines.flatMap((line): Word[] => {
    const all = elementsIn(line, 'span');
    // The rules of a table are read as bars. So is the word "I", but that is followed by one in lower case.
    const isRule = (word: Element, at: number): boolean =>
      textIn(word) === '|' && !/^\p{Ll}/u.test(textIn(all[at + 1]));
    const own = all.filter((word, at) => textIn(word) !== '' && !isRule(word, at));
    if (!(median(own.map((word) => property(word, 'x_wconf')[0])) >= MIN_CONFIDENCE)) return [];
    const measured = property(line, 'x_size')[0] * scale;
    const size = Math.abs(measured - usual) < SIZE_NOISE * usual ? usual : measured;
    const [angle = 0] = property(line, 'textangle');
    const around = boxOf(line);
    const [slope = 0, offset = 0] = property(line, 'baseline');
    // The words of a line that leans are all put at the height of its middle.
    const bottom = around.bottom + offset * scale + (slope * (around.right - around.left)) / 2 + DESCENT * size;
    const level =
      angle === 0
        ? { top: bottom - size, bottom }
        : angle === 180
          ? { top: around.top, bottom: around.bottom }
          : { left: around.left, right: around.right };
    return own.map((word) => ({
      ...wordAt(textIn(word), { ...boxOf(word), ...level }, size, angle),
      spaced: !UNSPACED.test(textIn(word)),
    }));
  });
  return plainSheet(number, boxOf(page).right, boxOf(page).bottom, words);
}

/** How sure Tesseract is of a page's characters, in percent, and whether most run up or down it. Null if it has none. */
export function legibilityOf(hocr: string): { confidence: number; isSideways: boolean } | null {
  let [characters, sure, tall] = [0, 0, 0];
  for (const word of elementsIn(parseXml(hocr), 'span')) {
    const [confidence] = property(word, 'x_wconf');
    if (confidence === undefined) continue;
    const { length } = textIn(word);
    const [left, top, right, bottom] = property(word, 'bbox');
    characters += length;
    sure += length * confidence;
    if (length > 2) tall += bottom - top > right - left ? length : -length;
  }
  return characters > 0 ? { confidence: sure / characters, isSideways: tall > 0 } : null;
}

/** The pages, numbered from `first`, and each scaled to have a longer side of so many points. */
export function sheetsOf(hocr: string, first: number, longerSide: number): Sheet[] {
  const pages = elementsIn(parseXml(hocr), 'div').filter(({ attribs }) => attribs.class === 'ocr_page');
  return pages.map((page, at) => sheetOf(page, first + at, longerSide));
}
