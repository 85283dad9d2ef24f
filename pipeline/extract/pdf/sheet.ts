// What a reader finds on one page. Lengths are in points, from the top left corner of the page as it is shown.

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Word extends Box {
  text: string;
  size: number;
  /** Degrees counterclockwise: 0 for upright text. */
  angle: number;
  bold: boolean;
  monospace: boolean;
  /** The name of its font, and its colour as 0xRRGGBB, if the reader knows them. */
  font?: string;
  colour?: number;
  /** The level of the heading that the file's tags put it in, or 0. */
  heading: number;
  /** The row of a table that the tags put it in. Rows and tables are told apart by identity. */
  row: { table: object } | null;
  /** Its place in the order in which the file draws its words, or -1. */
  drawn: number;
  /** A space is known to come before it, however narrow the gap. */
  spaced: boolean;
  /** The file puts it at its place by itself, with no space drawn before it, as it does with the text of a cell. */
  isPlaced: boolean;
  /** Where it is struck out or a link, and where it is bold if only a part of it is. */
  marks?: Mark[];
}

/** A stretch of some text, and the element of HTML that says how it is shown. */
export interface Mark {
  from: number;
  to: number;
  tag: 'a' | 's' | 'b';
  href?: string;
}

/** What an annotation says of the text in its box. A note is a comment on it. */
export type Annotation = Box & ({ kind: 'link' | 'note'; value: string } | { kind: 'strike'; value?: undefined });

/** A straight line: at a height from left to right, or at a distance from the left edge downwards. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

export interface Rules {
  across: Rule[];
  down: Rule[];
}

export interface Sheet {
  /** From 1. */
  number: number;
  width: number;
  height: number;
  words: Word[];
  rules: Rules;
  /** The edges of shaded areas, which some tables have in place of rules. */
  shading: Rules;
  /** It shows text that its words do not hold: it is a scan, or its fonts do not say which letters they draw. */
  needsOcr: boolean;
  /** It may have form fields, or text that was typed onto it. Its words are without those. */
  hasFields: boolean;
  /** The boxes of the fields whose state is on. */
  ticked?: Box[];
  annotations?: Annotation[];
}

/** How far a word's box reaches below its baseline, in font sizes. */
export const DESCENT = 0.2;

export const middleOf = ({ top, bottom }: Box): number => (top + bottom) / 2;
export const centreOf = ({ left, right }: Box): number => (left + right) / 2;

export function holds(box: Box, inner: Box): boolean {
  const y = middleOf(inner);
  const x = centreOf(inner);
  return y >= box.top && y <= box.bottom && x >= box.left && x <= box.right;
}

export const within = (box: Box, words: readonly Word[]): Word[] => words.filter((word) => holds(box, word));

/** How far two boxes lie above one another. It is negative if there is a gap between them. */
export function overlapOf(a: Pick<Box, 'left' | 'right'>, b: Pick<Box, 'left' | 'right'>): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left);
}

export function boxAround(boxes: readonly Box[]): Box {
  let { left, top, right, bottom } = boxes[0];
  for (let at = 1; at < boxes.length; at++) {
    const box = boxes[at];
    if (box.left < left) left = box.left;
    if (box.top < top) top = box.top;
    if (box.right > right) right = box.right;
    if (box.bottom > bottom) bottom = box.bottom;
  }
  return { left, top, right, bottom };
}

export function median(values: readonly number[]): number {
  return new Float64Array(values).sort()[values.length >> 1];
}

export function wordAt(text: string, { left, top, right, bottom }: Box, size: number, angle = 0): Word {
  return {
    text,
    left,
    top,
    right,
    bottom,
    size,
    angle,
    bold: false,
    monospace: false,
    heading: 0,
    row: null,
    drawn: -1,
    spaced: false,
    isPlaced: false,
  };
}

export function plainSheet(number: number, width: number, height: number, words: Word[]): Sheet {
  return {
    number,
    width,
    height,
    words,
    rules: { across: [], down: [] },
    shading: { across: [], down: [] },
    needsOcr: false,
    hasFields: false,
  };
}

/** Asks each item for its place only once. Equal ones keep their order. */
export function sortedBy<T>(items: readonly T[], placeOf: (item: T) => number): T[] {
  const places = items.map(placeOf);
  // Most come in runs at one place, such as the words of a line, and only the runs need sorting.
  const starts: number[] = [];
  let isSorted = true;
  for (let at = 0; at < places.length; at++) {
    if (at > 0 && places[at] === places[at - 1]) continue;
    if (at > 0 && places[at] < places[at - 1]) isSorted = false;
    starts.push(at);
  }
  if (isSorted) return items.slice();
  const sorted: T[] = [];
  for (const start of starts.sort((a, b) => places[a] - places[b])) {
    let at = start;
    do sorted.push(items[at++]);
    while (places[at] === places[start]);
  }
  return sorted;
}

/** Boxes that stand side by side, from the top of the page down, and each row from left to right. */
export function inRows<T extends Box & { size: number }>(boxes: readonly T[]): T[][] {
  const sorted = sortedBy(boxes, middleOf);
  const rows: T[][] = [];
  for (let start = 0, end = 1; start < sorted.length; start = end++) {
    let { size } = sorted[start];
    let middle = middleOf(sorted[start]);
    let isInOrder = true;
    for (; end < sorted.length; end++) {
      const box = sorted[end];
      const own = (box.top + box.bottom) / 2;
      if (own !== middle && own - middle > 0.5 * Math.max(box.size, size)) break;
      if (box.left < sorted[end - 1].left) isInOrder = false;
      // A raised mark comes first, and must not set the height of its row.
      if (size < 0.85 * box.size && box.size < 2 * size) {
        size = box.size;
        middle = own;
      }
    }
    const row = sorted.slice(start, end);
    rows.push(isInOrder ? row : row.sort((a, b) => a.left - b.left));
  }
  return rows;
}
