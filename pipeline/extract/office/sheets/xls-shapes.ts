// The checkboxes, text boxes and comments of an xls sheet. Each is a drawing, then an object, then its text.

import { addCheckbox, type Place, type Worksheet } from './worksheet.ts';
import { stringReader, type XlsRecord } from './xls-records.ts';

const RECORD = { object: 0x5d, drawing: 0xec, text: 0x1b6 };
const [CHECKBOX, RADIO_BUTTON] = [0x0b, 0x0c];
/** Excel has a box's state in the second of these parts of an object, and LibreOffice only in the first. */
const [OLD_STATE, STATE] = [0x0a, 0x12];
/** The header of the 18 bytes that say which cells a shape covers. */
const ANCHOR = Buffer.from('10f012000000', 'hex');

function stateIn(object: Buffer): boolean {
  const values = new Map<number, number>();
  for (let at = 0; at + 6 <= object.length; at += 4 + object.readUInt16LE(at + 2))
    values.set(object.readUInt16LE(at), object.readUInt16LE(at + 4));
  return (values.get(STATE) ?? values.get(OLD_STATE)) === 1;
}

/** The cell at the middle of a shape's left edge. Within a row, its edges are in 256ths. */
function placeIn(drawing: Buffer): Place | undefined {
  const at = drawing.lastIndexOf(ANCHOR) + ANCHOR.length;
  if (at < ANCHOR.length || at + 18 > drawing.length) return undefined;
  const [top, bottom] = [6, 14].map(
    (edge) => drawing.readUInt16LE(at + edge) + drawing.readUInt16LE(at + edge + 2) / 256,
  );
  return [Math.floor((top + bottom) / 2), drawing.readUInt16LE(at + 2)];
}

export const isOfShape = (type: number): boolean =>
  type === RECORD.object || type === RECORD.drawing || type === RECORD.text;

/** Adds what these records show to a sheet that has its cells. */
export function addShapes(sheet: Worksheet, records: readonly XlsRecord[]): void {
  const shapes: { place?: Place; isChecked?: boolean; text: string }[] = [];
  let place: Place | undefined;
  for (const { type, parts } of records) {
    const [data] = parts;
    if (type === RECORD.object && data.length >= 6) {
      const isBox = [CHECKBOX, RADIO_BUTTON].includes(data.readUInt16LE(4));
      shapes.push({ place, isChecked: isBox ? stateIn(data) : undefined, text: '' });
    } else if (type === RECORD.text && data.length >= 12 && shapes.length > 0)
      shapes[shapes.length - 1].text = stringReader(parts.slice(1), 0)(data.readUInt16LE(10)).text;
    // A long drawing goes on in what continues the other records.
    place = placeIn(Buffer.concat(parts)) ?? place;
  }
  for (const { place: own, isChecked, text } of shapes) {
    if (isChecked !== undefined) addCheckbox(sheet, own, isChecked, text);
    else if (text.trim() !== '') sheet.notes.push(text);
  }
}
