// A file lists a slide's boxes from the back to the front. A reader goes by where they stand.

/** From where to where a box reaches, in any unit. */
type Span = readonly [from: number, to: number];

export interface Placed {
  x: Span;
  y: Span;
}

export interface SlideBox {
  text: string;
  isTitle: boolean;
  /** Null if the file does not say. */
  place: Placed | null;
}

type Box = SlideBox & { place: Placed };
type Axis = keyof Placed;

/** Boxes are drawn larger than their text, so they may overlap by this share of their size and still stand apart. */
const SLACK = 0.15;
/** A grid is read along the boxes that differ more, if they do by this much: the variance of the logarithm of a size. */
const MIN_CONTRAST = 0.03;
/** More are a drawing, which is read from the top. */
const MAX_BOXES = 150;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/gu;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const fromTheTop = ({ place: a }: Box, { place: b }: Box): number => a.y[0] - b.y[0] || a.x[0] - b.x[0];

/** The columns or rows that gaps set apart. */
function cut<B extends Box>(boxes: readonly B[], axis: Axis): B[][] {
  const cores = boxes.map((box) => {
    const [from, to] = box.place[axis];
    return { box, from: from + SLACK * (to - from), to: to - SLACK * (to - from) };
  });
  const parts: B[][] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const { box, from, to } of cores.sort((a, b) => a.from - b.from)) {
    if (from > end) parts.push([]);
    parts[parts.length - 1].push(box);
    end = Math.max(end, to);
  }
  return parts;
}

/** How much the boxes of each part differ in their height and in the length of their text. */
function unlikeness(parts: Box[][]): number {
  const variance = (sizes: number[]): number => {
    const logs = sizes.map((size) => Math.log(1 + Math.abs(size)));
    return mean(logs.map((log) => log ** 2)) - mean(logs) ** 2;
  };
  const of = (part: Box[]): number =>
    variance(part.map(({ text }) => text.length)) + variance(part.map(({ place: { y } }) => y[1] - y[0]));
  return mean(parts.map(of));
}

function meanGap(parts: Box[][], axis: Axis): number {
  const edges = (part: Box[], side: number): number[] => part.map(({ place }) => place[axis][side]);
  return mean(parts.slice(1).map((part, at) => Math.min(...edges(part, 0)) - Math.max(...edges(parts[at], 1))));
}

/** A heading is unlike what it heads, and like the other headings. Failing that, what is nearer belongs together. */
function readsByColumns(rows: Box[][], columns: Box[][]): boolean {
  const [across, down] = [unlikeness(rows), unlikeness(columns)];
  const isClear = Math.abs(down - across) > Math.max(MIN_CONTRAST, Math.min(down, across));
  return isClear ? down > across : meanGap(rows, 'y') < meanGap(columns, 'x');
}

/** Joins the rows that go on in the same columns. */
function sectionsOf<B extends Box>(rows: B[][]): B[][] {
  const sections: B[][] = [];
  for (const row of rows) {
    const last = sections.at(-1) ?? [];
    const columns = cut(last, 'x').length;
    if (columns > 1 && cut([...last, ...row], 'x').length >= columns) last.push(...row);
    else sections.push([...row]);
  }
  return sections;
}

function ordered<B extends Box>(boxes: readonly B[], isRightToLeft: boolean): B[] {
  if (boxes.length < 2 || boxes.length > MAX_BOXES) return boxes.toSorted(fromTheTop);
  const [rows, columns] = [cut(boxes, 'y'), cut(boxes, 'x')];
  if (isRightToLeft) columns.reverse();
  let parts = rows;
  if (rows.length > 1 && columns.length > 1) {
    if (readsByColumns(rows, isRightToLeft ? columns.toReversed() : columns)) parts = columns;
  } else if (columns.length > 1) parts = columns;
  else if (rows.length > 1) parts = sectionsOf(rows);
  // The others lie on the first, as on a card.
  if (parts.length === 1) parts = ((all) => [all.slice(0, 1), all.slice(1)])(boxes.toSorted(fromTheTop));
  return parts.flatMap((part) => ordered(part, isRightToLeft));
}

/** The title, then the boxes with text, then the others. If one with text has no place, they keep the file's order. */
export function inReadingOrder<B extends SlideBox>(boxes: readonly B[]): B[] {
  const written = boxes.filter(({ text, isTitle }) => text !== '' && !isTitle);
  const placed = written.filter((box): box is B & Box =>
    Boolean(box.place && [...box.place.x, ...box.place.y].every(Number.isFinite)),
  );
  const text = written.map((box) => box.text).join('');
  const isRightToLeft = (text.match(RIGHT_TO_LEFT)?.length ?? 0) > text.length / 2;
  return [
    ...boxes.filter(({ isTitle }) => isTitle),
    ...(placed.length < written.length ? written : ordered(placed, isRightToLeft)),
    ...boxes.filter((box) => box.text === '' && !box.isTitle),
  ];
}
