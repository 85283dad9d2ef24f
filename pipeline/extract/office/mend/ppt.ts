// anydoc reads the raised digits of a .ppt as if they were on the line. [MS-PPT] says where they are.

import { InPlace, type Stretch, shifted } from './in-place.ts';

const RECORD = { wideText: 0xfa0, styles: 0xfa1, text: 0xfa8 };
const CONTAINER = 0xf;
/** The fields that a run's mask may announce, by their bits. Each takes two bytes, so a colour is listed twice. */
const BEFORE_TABS = [0xf, 0x80, 0x10, 0x40, 0x20, 0x20, 0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000];
const AFTER_TABS = [0x1_0000, 0xe_0000, 0x20_0000];
const BEFORE_POSITION = [0xffff, 0x1_0000, 0x20_0000, 0x40_0000, 0x80_0000, 0x2_0000, 0x4_0000, 0x4_0000];
const [TABS, POSITION] = [0x10_0000, 0x8_0000];

const bytesOf = (fields: number[], mask: number): number => 2 * fields.filter((bits) => mask & bits).length;

/** The stretches of a text that are off the line. The runs of its paragraphs come first, then those of its characters. */
function* shiftedIn({ start, end, bytes }: Stretch, styles: Buffer): Generator<Stretch & { isRaised: boolean }> {
  const length = (end - start) / bytes;
  let at = 0;
  for (let covered = 0; covered <= length && at + 10 <= styles.length; ) {
    const mask = styles.readUInt32LE(at + 6);
    covered += styles.readUInt32LE(at);
    at += 10 + bytesOf(BEFORE_TABS, mask);
    at += (mask & TABS ? 2 + 4 * styles[at] : 0) + bytesOf(AFTER_TABS, mask);
  }
  for (let from = start; from < end && at + 8 <= styles.length; ) {
    const [to, mask] = [Math.min(end, from + bytes * styles.readUInt32LE(at)), styles.readUInt32LE(at + 4)];
    at += 8 + bytesOf(BEFORE_POSITION, mask) + (mask & POSITION ? 2 : 0);
    const position = mask & POSITION && at <= styles.length ? styles.readInt16LE(at - 2) : 0;
    if (position !== 0) yield { start: from, end: to, bytes, isRaised: position > 0 };
    from = to;
  }
}

/** Changes the stream "PowerPoint Document". */
export function mendPpt(stream: Buffer): InPlace {
  const texts: Stretch[] = [];
  const scripts: (Stretch & { isRaised: boolean })[] = [];
  for (let at = 0; at + 8 <= stream.length; ) {
    const [type, start] = [stream.readUInt16LE(at + 2), at + 8];
    const end = Math.min(stream.length, start + stream.readUInt32LE(at + 4));
    const last = texts.at(-1);
    if (type === RECORD.text || type === RECORD.wideText)
      texts.push({ start, end, bytes: type === RECORD.text ? 1 : 2 });
    else if (type === RECORD.styles && last?.end === at) scripts.push(...shiftedIn(last, stream.subarray(start, end)));
    at = (stream[at] & 0xf) === CONTAINER ? start : end;
  }
  const mended = new InPlace(stream, texts);
  for (const stretch of scripts) mended.change(stretch, (text) => shifted(text, stretch.isRaised));
  return mended;
}
