// What a page draws beside its text.

import { isSquare, MAX_SIDE, type Square } from '../marks/checkboxes.ts';
import { type Box, boxAround, holds, type Rule, type Rules } from '../sheet.ts';
import { type Matrix, type Pdfium, placed, spanned, times } from './library.ts';

const OBJECT = { path: 2, image: 3, form: 5 };
const SEGMENT = { line: 0, curve: 1, move: 2 };
/** In points. What is thicker is a shaded area. */
const MAX_RULE = 4;
/** A longer path is a curve of a chart or a map. */
const MAX_SEGMENTS = 2000;
const WHITE = 0xffffff;

export class Graphics {
  readonly rules: Rules = { across: [], down: [] };
  readonly shading: Rules = { across: [], down: [] };
  /** Small round or square shapes. */
  readonly dots: Box[] = [];
  /** What may be checkboxes, and the small shapes that may be drawn in them. */
  readonly squares: Square[] = [];
  readonly ticks: Box[] = [];
  /** The rules that are white or transparent. */
  readonly unseen = new Set<Rule>();
  /** In square points. */
  imageArea = 0;
  /** The filled shapes that are no rectangles. Text that was turned into outlines has one for each letter. */
  outlines = 0;
  readonly #pdfium: Pdfium;
  /** The last short rules. */
  #sides: Box[] = [];
  #shaded: { box: Box; color: number } | undefined;

  constructor(pdfium: Pdfium, page: number, view: Matrix) {
    this.#pdfium = pdfium;
    const { c } = pdfium;
    for (let at = 0, count = c.FPDFPage_CountObjects(page); at < count; at++)
      this.#add(c.FPDFPage_GetObject(page, at), view);
  }

  #add(object: number, outer: Matrix): void {
    const { c, out } = this.#pdfium;
    const type = c.FPDFPageObj_GetType(object);
    if (type !== OBJECT.path && type !== OBJECT.image && type !== OBJECT.form) return;
    c.FPDFPageObj_GetMatrix(object, out);
    const matrix = times(this.#pdfium.matrix(), outer);
    if (type === OBJECT.path) this.#addPath(object, matrix);
    else if (type === OBJECT.image) {
      const area = Math.abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]);
      this.imageArea += area;
      if (area < MAX_SIDE ** 2) this.ticks.push(placed(matrix, 0, 0, 1, 1));
    } else
      for (let at = 0, count = c.FPDFFormObj_CountObjects(object); at < count; at++)
        this.#add(c.FPDFFormObj_GetObject(object, at), matrix);
  }

  #addPath(path: number, matrix: Matrix): void {
    const pdfium = this.#pdfium;
    const { c, out } = pdfium;
    const count = c.FPDFPath_CountSegments(path);
    c.FPDFPath_GetDrawMode(path, out, out + 4);
    const isFilled = pdfium.int(0) !== 0;
    const isStroked = pdfium.int(1) !== 0;
    if (count > MAX_SEGMENTS) return;
    let shape: Box | undefined;
    let x = 0;
    let y = 0;
    let corners = 0;
    let sides = 0;
    let frame: Square | undefined;
    const across = this.rules.across.length;
    const down = this.rules.down.length;
    const close = (): void => {
      if (!shape) return;
      if (isFilled) this.#addShape(shape, corners <= 5, path);
      if (corners > 3) this.#addDot(shape);
      const longer = Math.max(shape.right - shape.left, shape.bottom - shape.top);
      if (longer > 2 * MAX_SIDE) return;
      // Its corners may be rounded, and its last side may be left to the filling.
      if (sides < 3 || sides > 5 || !isSquare(shape)) {
        if (corners > 5 || (isFilled && isSquare(shape, 2))) this.ticks.push(shape);
        else if (sides > 0) this.#addSide(shape);
      } else if (frame && !isStroked && holds(frame, shape)) frame.fill = 'none';
      else {
        const color = isFilled ? this.#colorOf(path, false) : WHITE;
        const isFramed = isStroked && this.#colorOf(path, true) !== WHITE;
        if (color === WHITE && !isFramed) {
          // White on a square that is a little larger leaves a frame.
          const under = this.squares.at(-1);
          if (under && holds(under, shape) && under.right - under.left < longer + 4) under.fill = 'none';
          return;
        }
        frame = { ...shape, fill: color === WHITE ? 'none' : corners > 5 ? 'rounded' : 'plain' };
        this.squares.push(frame);
      }
    };
    // A page may have a hundred thousand segments, so this makes no object for one that is no rule.
    for (let at = 0; at < count; at++) {
      const segment = c.FPDFPath_GetPathSegment(path, at);
      const type = c.FPDFPathSegment_GetType(segment);
      c.FPDFPathSegment_GetPoint(segment, out, out + 4);
      const toX = matrix[0] * pdfium.float(0) + matrix[2] * pdfium.float(1) + matrix[4];
      const toY = matrix[1] * pdfium.float(0) + matrix[3] * pdfium.float(1) + matrix[5];
      if (type === SEGMENT.move || !shape) {
        close();
        x = toX;
        y = toY;
        corners = 0;
        sides = 0;
        shape = { left: x, top: y, right: x, bottom: y };
      }
      const width = Math.abs(toX - x);
      const height = Math.abs(toY - y);
      const isStraight = type !== SEGMENT.curve && Math.min(width, height) < 0.6;
      if (isStraight && isStroked && type === SEGMENT.line) this.#addRule(spanned(x, y, toX, toY));
      if (isStraight && width + height > 1) sides++;
      // A slant or a curve makes it no rectangle.
      corners += isStraight ? 1 : 6;
      x = toX;
      y = toY;
      if (x < shape.left) shape.left = x;
      if (x > shape.right) shape.right = x;
      if (y < shape.top) shape.top = y;
      if (y > shape.bottom) shape.bottom = y;
    }
    close();
    const isRuled = this.rules.across.length > across || this.rules.down.length > down;
    if (isRuled && this.#colorOf(path, isStroked) === WHITE)
      for (const rule of [...this.rules.across.slice(across), ...this.rules.down.slice(down)]) this.unseen.add(rule);
  }

  /** Of its line or its filling. What is transparent counts as white. */
  #colorOf(path: number, isStroke: boolean): number {
    const pdfium = this.#pdfium;
    const { c, out } = pdfium;
    const get = isStroke ? c.FPDFPageObj_GetStrokeColor : c.FPDFPageObj_GetFillColor;
    if (!get(path, out, out + 4, out + 8, out + 12)) return 0;
    return pdfium.int(3) === 0 ? WHITE : (pdfium.int(0) << 16) + (pdfium.int(1) << 8) + pdfium.int(2);
  }

  /** TeX and some browsers draw a frame as four rules, one after the other. */
  #addSide(side: Box): void {
    this.#sides = [...this.#sides.slice(-3), side];
    const box = boxAround(this.#sides);
    if (this.#sides.length < 4 || !isSquare(box)) return;
    const { left, top, right, bottom } = box;
    const flat = this.#sides.filter((each) => each.right - each.left > 0.7 * (right - left));
    const tall = this.#sides.filter((each) => each.bottom - each.top > 0.7 * (bottom - top));
    const isFrame =
      flat.some((each) => each.bottom < top + 1.5) &&
      flat.some((each) => each.top > bottom - 1.5) &&
      tall.some((each) => each.right < left + 1.5) &&
      tall.some((each) => each.left > right - 1.5);
    if (isFrame) this.squares.push({ ...box, fill: 'none', isOfRules: true });
  }

  #addRule({ left, top, right, bottom }: Box): void {
    if (right - left >= bottom - top) this.rules.across.push({ at: (top + bottom) / 2, from: left, to: right });
    else this.rules.down.push({ at: (left + right) / 2, from: top, to: bottom });
  }

  #addDot(box: Box): void {
    const width = box.right - box.left;
    if (width > 2.5 && width < 7 && Math.abs(width - box.bottom + box.top) < 0.3) this.dots.push(box);
  }

  #addShape(box: Box, isRectangle: boolean, path: number): void {
    const { left, top, right, bottom } = box;
    const [thickness, length] = [Math.min(right - left, bottom - top), Math.max(right - left, bottom - top)];
    // The sides of a border are often cut at a slant where they meet.
    if (thickness <= MAX_RULE && (isRectangle || length > 20)) this.#addRule(box);
    else if (isRectangle) this.#addShading(box, path);
    else this.outlines++;
  }

  #addShading(box: Box, path: number): void {
    const { left, top, right, bottom } = box;
    const pdfium = this.#pdfium;
    pdfium.c.FPDFPageObj_GetFillColor(path, pdfium.out, pdfium.out + 4, pdfium.out + 8, pdfium.out + 12);
    const color = (pdfium.int(0) << 16) + (pdfium.int(1) << 8) + pdfium.int(2);
    // Word shades a cell, and then each of its lines again.
    if (color === WHITE || (this.#shaded?.color === color && holds(this.#shaded.box, box))) return;
    this.#shaded = { box, color };
    for (const at of [top, bottom]) this.shading.across.push({ at, from: left, to: right });
    for (const at of [left, right]) this.shading.down.push({ at, from: top, to: bottom });
  }
}
