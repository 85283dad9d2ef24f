// In the scripts of India and South-East Asia a sign may stand before, above or below the letter that it follows.
// PDFium sorts a line from left to right, which scrambles them. The order in which the file draws them is the right one.

import { addTo } from '../../../corpus/group.ts';
import type { Pdfium } from './library.ts';

const FORM_OBJECT = 5;

export const isShaped = (code: number): boolean =>
  (code >= 0x900 && code < 0x10a0) || (code >= 0x1780 && code < 0x1800);

/** The indexes of a page's characters, by the order of their objects. */
export function inDrawingOrder(pdfium: Pdfium, page: number, text: number, codes: Uint32Array): number[] {
  const { c } = pdfium;
  const actualText = pdfium.name('ActualText');
  const byObject = new Map<number, number[]>();
  const objects = Array.from({ length: c.FPDFText_CountChars(text) }, (_, at) => c.FPDFText_GetTextObject(text, at));
  for (const [at, own] of objects.entries()) {
    // A space that PDFium has added counts only inside an object.
    const object = own || (objects[at - 1] === objects[at + 1] ? objects[at - 1] : 0);
    addTo(byObject, object, at);
  }
  const order: number[] = [];
  let before = { said: '', span: 0 };
  const visit = (object: number): void => {
    if (c.FPDFPageObj_GetType(object) === FORM_OBJECT)
      for (let at = 0, count = c.FPDFFormObj_CountObjects(object); at < count; at++)
        visit(c.FPDFFormObj_GetObject(object, at));
    const own = byObject.get(object);
    if (!own) return;
    const mark = c.FPDFPageObj_GetMark(object, c.FPDFPageObj_CountMarks(object) - 1);
    const span = mark && c.FPDFPageObjMark_GetParamValueType(mark, actualText) ? mark : 0;
    const said = own.map((at) => codes[at]).join();
    // A span gives the text of a whole syllable, and PDFium may repeat that for each of its glyphs.
    if (span !== 0 && span === before.span && said === before.said) return;
    for (const at of own) order.push(at);
    before = { said, span };
  };
  for (let at = 0, count = c.FPDFPage_CountObjects(page); at < count; at++) visit(c.FPDFPage_GetObject(page, at));
  return order;
}
