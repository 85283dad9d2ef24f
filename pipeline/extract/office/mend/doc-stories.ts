// The text boxes and comments of a .doc lie after its body, where anydoc does not look. But it reads whatever the list of
// footnotes points at. So they are added to that list, and the writer is told what they are.

import type { Aside } from '../anydoc.ts';

/** The lengths of the texts that follow one another in a file. */
const LENGTH = {
  body: 0x4c,
  footnotes: 0x50,
  headers: 0x54,
  macros: 0x58,
  comments: 0x5c,
  endnotes: 0x60,
  boxes: 0x64,
};
const LIST = {
  noteMarks: 0xaa,
  notes: 0xb2,
  commentMarks: 0xba,
  comments: 0xc2,
  authors: 0x1ba,
  shapes: 0x1da,
  boxes: 0x25a,
};
const NOWHERE = 0x7fff_ffff;

type Story = keyof typeof LENGTH;
type Note = { mark: number; start: number; end: number; aside: Aside };

/** Where one of a file's texts starts and ends, in characters. */
export function storyIn(text: Buffer, story: Story): [start: number, end: number] {
  let start = 0;
  for (let at = LENGTH.body; at < LENGTH[story]; at += 4) start += text.readUInt32LE(at);
  return [start, start + text.readUInt32LE(LENGTH[story])];
}

/** A list of places in the text, each but the last with some bytes. */
function placesIn(list: Buffer, bytes: number): { at: number; end: number; data: Buffer }[] {
  const count = Math.max(0, Math.floor((list.length - 4) / (4 + bytes)));
  return Array.from({ length: count }, (_, n) => ({
    at: list.readUInt32LE(4 * n),
    end: list.readUInt32LE(4 * n + 4),
    data: list.subarray(4 * (count + 1) + bytes * n).subarray(0, bytes),
  }));
}

function boxesOf(part: (at: number) => Buffer, start: number): Note[] {
  const shapes = placesIn(part(LIST.shapes), 26).map(({ at, data }) => ({ at, id: data.readUInt32LE(0) }));
  const anchors = new Map(shapes.map(({ at, id }) => [id, at]));
  // The last entry is a spare one, as are those that say so.
  const boxes = placesIn(part(LIST.boxes), 22)
    .slice(0, -1)
    .filter(({ data }) => data.readUInt16LE(8) === 0);
  return boxes.map(({ at, end, data }) => {
    // A box in a group has no anchor of its own. The group's id comes a little before it.
    const own = data.readUInt32LE(14);
    let id = own;
    while (!anchors.has(id) && id > own - 1000) id--;
    return { mark: anchors.get(id) ?? NOWHERE, start: start + at, end: start + end, aside: { is: 'box' } };
  });
}

function commentsOf(part: (at: number) => Buffer, start: number): Note[] {
  const [names, authors] = [part(LIST.authors), [] as string[]];
  for (let at = 0; at + 2 <= names.length; at += 2 + 2 * names.readUInt16LE(at))
    authors.push(names.toString('utf16le', at + 2, at + 2 + 2 * names.readUInt16LE(at)));
  const texts = placesIn(part(LIST.comments), 0);
  return placesIn(part(LIST.commentMarks), 30)
    .slice(0, texts.length)
    .map(({ at, data }, n) => ({
      mark: at,
      start: start + texts[n].at,
      end: start + texts[n].end,
      aside: { is: 'comment', author: authors[data.readUInt16LE(20)] },
    }));
}

/** Changes the header in `text`, and gives the new table stream, with what each added note is, by anydoc's id for it. */
export function withAsides(
  text: Buffer,
  table: Buffer,
  part: (at: number) => Buffer,
): { table: Buffer; asides: Map<string, Aside>; shown: [number, number][] } {
  const [base] = storyIn(text, 'footnotes');
  const added = [...boxesOf(part, storyIn(text, 'boxes')[0]), ...commentsOf(part, storyIn(text, 'comments')[0])];
  const asides = new Map<string, Aside>();
  const shown = added.map(({ start, end }): [number, number] => [start, end]);
  if (added.length === 0) return { table, asides, shown };

  const marks = placesIn(part(LIST.noteMarks), 2).map(({ at }) => at);
  const starts = placesIn(part(LIST.notes), 0).flatMap(({ at, end }, n) => (n === 0 ? [at, end] : end));
  const bounds = Array.from({ length: marks.length + 1 }, (_, n) => starts[n] ?? 0);
  // Of two notes at one place anydoc marks only the last, so the boxes of a group name the one before them.
  const lastAt = new Map<number, string>();
  for (const { mark, start, end, aside } of added) {
    // Each note ends where the next starts, so one more takes up what lies between.
    const id = `fn${marks.length + 1}`;
    asides.set(`fn${marks.length}`, { is: 'gap' }).set(id, { ...aside, after: lastAt.get(mark) });
    lastAt.set(mark, id);
    marks.push(NOWHERE, mark);
    bounds.push(start - base, end - base);
  }
  const numbers = (values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
  const lists = [Buffer.concat([numbers([...marks, NOWHERE]), Buffer.alloc(2 * marks.length)]), numbers(bounds)];
  numbers([table.length, lists[0].length, table.length + lists[0].length, lists[1].length]).copy(text, LIST.noteMarks);
  // anydoc decodes the text only to the end of the endnotes.
  const [endnotes, boxes] = [LENGTH.endnotes, LENGTH.boxes].map((at) => text.readUInt32LE(at));
  numbers([endnotes + boxes, 0]).copy(text, LENGTH.endnotes);
  return { table: Buffer.concat([table, ...lists]), asides, shown };
}
