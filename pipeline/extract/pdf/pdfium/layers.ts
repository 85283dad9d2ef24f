// Text on a layer that is off (optional content, ISO 32000-1, 8.11). PDFium obeys layers when it draws, but its text
// takes no notice of them, and no function tells their state. So the text that may be on a layer is drawn on trial.

import { addTo } from '../../../corpus/group.ts';
import type { Box } from '../sheet.ts';
import { type Matrix, type Pdfium, placed, times } from './library.ts';

const OBJECT = { text: 1, form: 5 };
/** The name of a layer's mark, "OC", in UTF-16: its letters as one number, and its length with the closing NUL. */
const OC = { letters: 0x43_004f, bytes: 6 };
/** A larger page is drawn at less than a pixel for a point. */
const MAX_PIXELS = 2000;

/** Text objects that are shown or hidden together: those of one form and one stretch of optional content. */
type Group = { object: number; matrix: Matrix }[];

interface Contents {
  /** All that the page draws. */
  drawn: number[];
  groups: Group[];
}

export interface PdfiumPage {
  document: number;
  page: number;
  /** The page's place in the document, from 0. */
  index: number;
  /** From the file's coordinates to ours. */
  view: Matrix;
  width: number;
  height: number;
}

function layerMarks(pdfium: Pdfium, object: number): number[] {
  const { c, out } = pdfium;
  const marks: number[] = [];
  for (let at = c.FPDFPageObj_CountMarks(object) - 1; at >= 0; at--) {
    const mark = c.FPDFPageObj_GetMark(object, at);
    // The length is written behind the name.
    const hasName = c.FPDFPageObjMark_GetName(mark, out, 8, out + 8);
    if (hasName && pdfium.int(2) === OC.bytes && pdfium.int(0) === OC.letters) marks.unshift(mark);
  }
  return marks;
}

/** A form may be on a layer as a whole, which nothing but drawing it tells. */
function contentsOf(pdfium: Pdfium, { page, view }: PdfiumPage): Contents {
  const { c, out } = pdfium;
  const drawn: number[] = [];
  const groups = new Map<string, Group>();
  const visit = (object: number, form: number, matrix: Matrix): void => {
    const type = c.FPDFPageObj_GetType(object);
    if (type === OBJECT.form) {
      c.FPDFPageObj_GetMatrix(object, out);
      const inner = times(pdfium.matrix(), matrix);
      for (let at = 0, count = c.FPDFFormObj_CountObjects(object); at < count; at++)
        visit(c.FPDFFormObj_GetObject(object, at), object, inner);
      return;
    }
    drawn.push(object);
    if (type !== OBJECT.text) return;
    const marks = layerMarks(pdfium, object);
    if (form === 0 && marks.length === 0) return;
    addTo(groups, [form, ...marks].join(), { object, matrix });
  };
  for (let at = 0, count = c.FPDFPage_CountObjects(page); at < count; at++)
    visit(c.FPDFPage_GetObject(page, at), 0, view);
  return { drawn, groups: [...groups.values()] };
}

/** Whether anything was drawn on a transparent bitmap, which is then freed. */
function hasInk(pdfium: Pdfium, bitmap: number): boolean {
  const { c } = pdfium;
  if (!bitmap) return false;
  const start = c.FPDFBitmap_GetBuffer(bitmap);
  const end = start + c.FPDFBitmap_GetStride(bitmap) * c.FPDFBitmap_GetHeight(bitmap);
  const { memory } = pdfium;
  let alpha = start + 3;
  while (alpha < end && memory[alpha] === 0) alpha += 4;
  c.FPDFBitmap_Destroy(bitmap);
  return alpha < end;
}

function boxOf(pdfium: Pdfium, { object, matrix }: Group[number]): Box {
  const { c, out } = pdfium;
  c.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12);
  const [left, bottom, right, top] = pdfium.matrix();
  // Its form may be turned, so all four corners count.
  return union([placed(matrix, left, bottom, right, top), placed(matrix, left, top, right, bottom)]);
}

const union = (boxes: Box[]): Box =>
  boxes.reduce((a, b) => ({
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  }));

/** Whether the page shows any of these, while all its other objects are inactive. */
function isShown(pdfium: Pdfium, { page, width, height }: PdfiumPage, group: Group): boolean {
  const { c } = pdfium;
  const box = union(group.map((text) => boxOf(pdfium, text)));
  const scale = Math.min(1, MAX_PIXELS / Math.max(width, height));
  const pixel = (points: number, most: number): number => Math.round(scale * Math.max(0, Math.min(points, most)));
  const [left, top] = [pixel(box.left, width), pixel(box.top, height)];
  const [across, down] = [pixel(box.right, width) - left + 1, pixel(box.bottom, height) - top + 1];
  const bitmap = c.FPDFBitmap_Create(across, down, 1);
  c.FPDFBitmap_FillRect(bitmap, 0, 0, across, down, 0);
  for (const { object } of group) c.FPDFPageObj_SetIsActive(object, true);
  c.FPDF_RenderPageBitmap(bitmap, page, -left, -top, pixel(width, width), pixel(height, height), 0, 0);
  for (const { object } of group) c.FPDFPageObj_SetIsActive(object, false);
  return hasInk(pdfium, bitmap);
}

/** For each group, whether it is hidden; null if its text leaves no ink even by itself. It leaves all objects inactive. */
function tryOut(pdfium: Pdfium, page: PdfiumPage, { drawn, groups }: Contents): (boolean | null)[] {
  const { c } = pdfium;
  const canBeSeen = ({ object }: Group[number]): boolean =>
    hasInk(pdfium, c.FPDFTextObj_GetRenderedBitmap(page.document, page.page, object, 1));
  for (const object of drawn) c.FPDFPageObj_SetIsActive(object, false);
  return groups.map((group) => {
    // One object that shows is enough, and quicker to draw.
    if (isShown(pdfium, page, group.slice(0, 1)) || isShown(pdfium, page, group)) return false;
    return group.some(canBeSeen) || null;
  });
}

/** PDFium has no font for Chinese, Japanese or Korean that a file does not embed. So a copy is tried in Latin letters. */
function tryOutInLatin(pdfium: Pdfium, original: PdfiumPage): (boolean | null)[] {
  const { c, out } = pdfium;
  const copy = { ...original, page: c.FPDF_LoadPage(original.document, original.index) };
  const contents = contentsOf(pdfium, copy);
  pdfium.memory.set(Buffer.from('MM\0', 'utf16le'), out);
  for (const [{ object }] of contents.groups) c.FPDFText_SetText(object, out);
  const verdicts = tryOut(pdfium, copy, contents);
  c.FPDF_ClosePage(copy.page);
  return verdicts;
}

/** Makes the text on hidden layers inactive, so that the page's text is without it. */
export function dropHiddenLayers(pdfium: Pdfium, page: PdfiumPage): void {
  const contents = contentsOf(pdfium, page);
  if (contents.groups.length === 0) return;
  const verdicts = tryOut(pdfium, page, contents);
  const inLatin = verdicts.includes(null) ? tryOutInLatin(pdfium, page) : [];
  // What leaves no ink either way stays: it may be the invisible text of a scan.
  const hiddenGroups = contents.groups.filter((_, at) => verdicts[at] ?? inLatin[at]);
  const hidden = new Set(hiddenGroups.flatMap((group) => group.map(({ object }) => object)));
  for (const object of contents.drawn) pdfium.c.FPDFPageObj_SetIsActive(object, !hidden.has(object));
}
