// How the characters of a .doc look: by their own properties, and by those of their character style.

import { lineageOf } from './styles.ts';

export const SPRM = {
  deleted: 0x0800,
  hidden: 0x083c,
  script: 0x2a48,
  position: 0x4845,
  style: 0x4a30,
  font: 0x4a4f,
  symbol: 0x6a09,
  data: 0x6a03,
};
const [STRIKE, DOUBLE_STRIKE] = [0x0837, 0x2a53];
/** By a property's top three bits. 0 says that the length comes first. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const CHARACTER_STYLE = 2;
/** In a switch's operand: it is as in the style, or with the lowest bit the opposite. */
const BY_STYLE = 0x80;

/** The operands of those in `SPRM`. */
type Properties = Map<number, Buffer>;
type Styles = Map<number, { parent: number; properties: Properties }>;

/** A double strike becomes a single one on the way. */
function propertiesIn(list: Buffer): Properties {
  const properties: Properties = new Map();
  for (let at = 0; at + 3 <= list.length; ) {
    const sprm = list.readUInt16LE(at);
    const end = at + 2 + (OPERAND_BYTES[sprm >> 13] || 1 + list[at + 2]);
    if (sprm === DOUBLE_STRIKE && list[at + 2] & 0x7f) list.writeUInt16LE(STRIKE, at);
    if (end <= list.length && Object.values(SPRM).includes(sprm)) properties.set(sprm, list.subarray(at + 2, end));
    at = end;
  }
  return properties;
}

/** The character styles of a style sheet, by their numbers. Each has a head, its name, and its properties. */
export function characterStyles(sheet: Buffer): Styles {
  const styles: Styles = new Map();
  if (sheet.length < 6) return styles;
  const [count, headBytes] = [sheet.readUInt16LE(2), sheet.readUInt16LE(4)];
  for (let [n, at] = [0, 2 + sheet.readUInt16LE(0)]; n < count && at + 2 <= sheet.length; n++) {
    const style = sheet.subarray(at + 2, at + 2 + sheet.readUInt16LE(at));
    at += 2 + style.length + (style.length % 2);
    if (style.length < Math.max(4, headBytes + 2) || (style[2] & 0xf) !== CHARACTER_STYLE) continue;
    const rest = style.subarray(headBytes + 4 + 2 * style.readUInt16LE(headBytes));
    const properties = propertiesIn(rest.subarray(2, rest.length < 2 ? 2 : 2 + rest.readUInt16LE(0)));
    styles.set(n, { parent: style.readUInt16LE(2) >> 4, properties });
  }
  return styles;
}

function withStyle(own: Properties, styles: Styles): Properties {
  const style = own.get(SPRM.style)?.readUInt16LE(0);
  if (style === undefined) return own;
  const all: Properties = new Map();
  for (const { properties } of [{ properties: own }, ...lineageOf(styles, style)].reverse())
    for (const [sprm, operand] of properties) {
      const isRelative = sprm === SPRM.hidden && operand[0] & BY_STYLE;
      all.set(sprm, isRelative ? Buffer.of(((all.get(sprm)?.[0] ?? 0) ^ operand[0]) & 1) : operand);
    }
  return all;
}

/** The stretches of the text that have one of the properties in `SPRM`. */
export function* runsOf(
  text: Buffer,
  plc: Buffer,
  styles: Styles,
): Generator<{ start: number; end: number; properties: Properties }> {
  const pages = (plc.length - 4) / 8;
  for (let n = 0; n < pages; n++) {
    const page = text.subarray(512 * (plc.readUInt32LE(4 * (pages + 1 + n)) & 0x3f_ffff)).subarray(0, 512);
    for (let run = 0; run < page[511]; run++) {
      const list = 2 * page[4 * (page[511] + 1) + run];
      if (list === 0) continue;
      const properties = withStyle(propertiesIn(page.subarray(list + 1, list + 1 + page[list])), styles);
      if (properties.size > 0)
        yield { start: page.readUInt32LE(4 * run), end: page.readUInt32LE(4 * run + 4), properties };
    }
  }
}
