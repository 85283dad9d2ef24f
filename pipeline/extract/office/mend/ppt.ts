// anydoc reads the raised digits of a .ppt as if they were on the line, its links without their addresses, and its boxes
// from the back to the front. [MS-PPT] says where they are.

import { escapeText } from 'entities/escape';
import { linkStart } from '../marks.ts';
import { inReadingOrder, type SlideBox } from '../slides/order.ts';
import { type Mended, shifted } from './in-place.ts';
import { addComments, commentsOn } from './ppt-comments.ts';
import { type PptRecord, Presentation, RECORD, stringIn, within } from './ppt-records.ts';

const MASTERS = 1;
const TITLES = [0, 6];
/** A character that starts or ends a link is written as one of these private-use ones. */
const STAND_INS = { first: 0xe000, count: 4096 };
/** The fields that a run's mask may announce, by their bits. Each takes two bytes, so a colour is listed twice. */
const BEFORE_TABS = [0xf, 0x80, 0x10, 0x40, 0x20, 0x20, 0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000];
const AFTER_TABS = [0x1_0000, 0xe_0000, 0x20_0000];
const BEFORE_POSITION = [0xffff, 0x1_0000, 0x20_0000, 0x40_0000, 0x80_0000, 0x2_0000, 0x4_0000, 0x4_0000];
const [TABS, POSITION] = [0x10_0000, 0x8_0000];

const bytesOf = (fields: number[], mask: number): number => 2 * fields.filter((bits) => mask & bits).length;

/** The stretches of a text that are off the line. The runs of its paragraphs come first, then those of its characters. */
function* shiftedIn(length: number, styles: Buffer): Generator<{ from: number; to: number; isRaised: boolean }> {
  let at = 0;
  for (let covered = 0; covered <= length && at + 10 <= styles.length; ) {
    const mask = styles.readUInt32LE(at + 6);
    covered += styles.readUInt32LE(at);
    at += 10 + bytesOf(BEFORE_TABS, mask);
    at += (mask & TABS ? 2 + 4 * styles[at] : 0) + bytesOf(AFTER_TABS, mask);
  }
  for (let from = 0; from < length && at + 8 <= styles.length; ) {
    const [to, mask] = [Math.min(length, from + styles.readUInt32LE(at)), styles.readUInt32LE(at + 4)];
    at += 8 + bytesOf(BEFORE_POSITION, mask) + (mask & POSITION ? 2 : 0);
    const position = mask & POSITION && at <= styles.length ? styles.readInt16LE(at - 2) : 0;
    if (position !== 0) yield { from, to, isRaised: position > 0 };
    from = to;
  }
}

const isText = ({ type }: PptRecord): boolean => type === RECORD.text || type === RECORD.wideText;
const textOf = ({ type, data }: PptRecord): string => data.toString(type === RECORD.text ? 'latin1' : 'utf16le');
const textWithin = (record: PptRecord): string => within(record).filter(isText).map(textOf).join(' ');
const numberAt = (record: PptRecord | undefined, at: number): number =>
  record && record.data.length >= at + 4 ? record.data.readInt32LE(at) : -1;

/** The address of each link that leads out of the file, by its id. */
function addressesIn(records: readonly PptRecord[]): Map<number, string> {
  const links = records.filter(({ type }) => type === RECORD.link);
  return new Map(
    links.map((link) => {
      const [target, fragment] = [1, 3].map((instance) => stringIn(link, instance));
      const address = target && fragment && !target.includes('#') ? `${target}#${fragment}` : (target ?? '');
      return [numberAt(link.children?.[0], 0), address.startsWith('#') ? '' : address];
    }),
  );
}

function boxOf(record: PptRecord): SlideBox & { record: PptRecord } {
  const all = within(record);
  const anchor = all.find(({ type }) => type === RECORD.anchor || type === RECORD.childAnchor);
  const edge = (n: number): number =>
    anchor?.data.length === 8 ? anchor.data.readInt16LE(2 * n) : numberAt(anchor, 4 * n);
  const [left, top] = anchor?.type === RECORD.anchor ? [edge(1), edge(0)] : [edge(0), edge(1)];
  return {
    record,
    text: textWithin(record).trim(),
    isTitle: all.some((each) => each.type === RECORD.textKind && TITLES.includes(numberAt(each, 0))),
    place: anchor ? { x: [left, edge(2)], y: [top, edge(3)] } : null,
  };
}

/** Mends the texts among a container's children. Each is followed by its styles and links. */
function mendTexts(
  children: PptRecord[],
  addresses: Map<number, string>,
  standIn: (html: string) => string | null,
): void {
  const texts = new Map<PptRecord, string[]>();
  let signs: string[] = [];
  for (const [at, record] of children.entries()) {
    if (isText(record)) {
      signs = textOf(record).split('');
      texts.set(record, signs);
    } else if (record.type === RECORD.textKind) signs = [];
    else if (record.type === RECORD.styles) {
      for (const { from, to, isRaised } of shiftedIn(signs.length, record.data))
        for (const [n, sign] of shifted(signs.slice(from, to).join(''), isRaised).split('').entries())
          signs[from + n] = sign;
    } else if (record.type === RECORD.linkedRange && children[at - 1]?.type === RECORD.action) {
      const address = addresses.get(numberAt(children[at - 1].children?.[0], 4));
      const from = numberAt(record, 0);
      // A link ends with its paragraph, and a stand-in takes the place of a whole character.
      const [label] = signs
        .slice(from, Math.min(numberAt(record, 4), from + 2000))
        .join('')
        .split(/[\r\v\uD800-\uF8FF]/, 1);
      if (!address || from < 0 || label.trim() === '') continue;
      const last = from + label.length - 1;
      const start = standIn(linkStart(address) + escapeText(signs[from]) + (last === from ? '</a>' : ''));
      const end = last === from ? start : standIn(`${escapeText(signs[last])}</a>`);
      if (start && end) [signs[from], signs[last]] = [start, end];
    }
  }
  for (const [record, own] of texts)
    Object.assign(record, { type: RECORD.wideText, data: Buffer.from(own.join(''), 'utf16le') });
}

/** `stream` is "PowerPoint Document". */
export function mendPpt(stream: Buffer): Mended {
  const presentation = new Presentation(stream);
  const records = [...presentation.containers.values()].flatMap(within);
  const lists = records.filter(({ type, head }) => type === RECORD.pages && head >> 4 !== MASTERS);
  const ids = new Set(lists.flatMap(within).flatMap((each) => (each.type === RECORD.page ? numberAt(each, 0) : [])));
  const shown = [...lists, ...[...ids].flatMap((id) => presentation.containers.get(id) ?? [])];
  const comments = shown.map(commentsOn);
  const held = [...shown.map(textWithin), ...comments.flat()].join(' ');

  const addresses = addressesIn(records);
  const used = new Set(held);
  const standIns = new Map<string, string>();
  let count = 0;
  const standIn = (html: string): string | null => {
    while (count < STAND_INS.count) {
      const sign = String.fromCharCode(STAND_INS.first + count++);
      if (used.has(sign)) continue;
      standIns.set(sign, html);
      return sign;
    }
    return null;
  };
  for (const container of shown.flatMap(within)) {
    const { type, children = [] } = container;
    mendTexts(children, addresses, standIn);
    // A group's first shape stands for the group itself.
    if (type === RECORD.group && children.length > 2)
      container.children = [children[0], ...inReadingOrder(children.slice(1).map(boxOf)).map(({ record }) => record)];
  }
  for (const [at, own] of comments.entries()) if (own.length > 0) addComments(shown[at], own);
  return {
    streams: { 'PowerPoint Document': presentation.written() },
    held,
    restore: (html) => html.replace(/[\uE000-\uEFFF]/g, (sign) => standIns.get(sign) ?? sign),
  };
}
