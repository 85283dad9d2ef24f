// The Workbook stream of Excel 97 to 2003, as [MS-XLS] defines it. No maintained library gives its cells' formats.

import { ENCRYPTED, Refusal } from '../package.ts';
import { NumberFormats } from './numbers.ts';
import { emptySheet, mergeCells, setCell, type Worksheet } from './worksheet.ts';

const RECORD = {
  formula: 0x06,
  eof: 0x0a,
  date1904: 0x22,
  filePass: 0x2f,
  continue: 0x3c,
  boundSheet: 0x85,
  mulRk: 0xbd,
  xf: 0xe0,
  mergeCells: 0xe5,
  sst: 0xfc,
  labelSst: 0xfd,
  number: 0x203,
  label: 0x204,
  boolErr: 0x205,
  string: 0x207,
  rk: 0x27e,
  format: 0x41e,
  bof: 0x809,
};
const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};

/** Each record with those that continue it, up to the end of the sheet, and without the charts inside that. */
function* recordsFrom(stream: Buffer, start: number): Generator<{ type: number; parts: Buffer[] }> {
  for (let [at, depth] = [start, 0]; ; ) {
    const type = stream.readUInt16LE(at);
    const parts: Buffer[] = [];
    do {
      const end = at + 4 + stream.readUInt16LE(at + 2);
      parts.push(stream.subarray(at + 4, end));
      at = end;
    } while (at + 4 <= stream.length && stream.readUInt16LE(at) === RECORD.continue);
    if (type === RECORD.bof) depth++;
    else if (type === RECORD.eof && --depth <= 0) return;
    else if (depth === 1) yield { type, parts };
  }
}

/** Reads strings one after another. One may go on in the next part, with one or two bytes a character anew. */
function stringReader(parts: Buffer[], start: number, lengthBytes = 2): () => string {
  let [part, at] = [0, start];
  const number = (bytes: number): number => {
    while (at >= parts[part].length) at -= parts[part++].length;
    at += bytes;
    return parts[part].readUIntLE(at - bytes, bytes);
  };
  return () => {
    const length = number(lengthBytes);
    let flags = number(1);
    const trailer = (flags & 8 ? 4 * number(2) : 0) + (flags & 4 ? number(4) : 0);
    let text = '';
    while (text.length < length) {
      if (at >= parts[part].length) flags = number(1);
      const end = Math.min(parts[part].length, at + (length - text.length) * (flags & 1 ? 2 : 1));
      text += parts[part].toString(flags & 1 ? 'utf16le' : 'latin1', at, end);
      at = end;
    }
    at += trailer;
    return text;
  };
}

/** A number in four bytes: an integer or the top of a double, perhaps in hundredths. */
function rkNumber(rk: number): number {
  const double = Buffer.alloc(8);
  double.writeInt32LE(rk & ~3, 4);
  return (rk & 2 ? rk >> 2 : double.readDoubleLE()) / (rk & 1 ? 100 : 1);
}

const boolOrError = (value: number, isError: boolean): string =>
  isError ? (ERRORS[value] ?? '#N/A') : value ? 'TRUE' : 'FALSE';

function readCells(
  stream: Buffer,
  start: number,
  sheet: Worksheet,
  strings: readonly string[],
  formats: NumberFormats,
): void {
  let formula: Buffer | undefined;
  for (const { type, parts } of recordsFrom(stream, start)) {
    const [data] = parts;
    const set = (text: string, cell = data, offset = 0): void =>
      setCell(sheet, cell.readUInt16LE(0), cell.readUInt16LE(2) + offset, text);
    if (type === RECORD.labelSst) set(strings[data.readUInt32LE(6)] ?? '');
    else if (type === RECORD.label) set(stringReader(parts, 6)());
    else if (type === RECORD.boolErr) set(boolOrError(data[6], data[7] === 1));
    else if (type === RECORD.rk || type === RECORD.mulRk) {
      for (let at = 4; at + 6 <= data.length; at += 6)
        set(formats.show(rkNumber(data.readInt32LE(at + 2)), data.readUInt16LE(at)), data, (at - 4) / 6);
    } else if (type === RECORD.number || (type === RECORD.formula && data.readUInt16LE(12) !== 0xffff)) {
      set(formats.show(data.readDoubleLE(6), data.readUInt16LE(4)));
    } else if (type === RECORD.formula) {
      // A result that is a text follows in a record of its own.
      formula = data;
      if (data[6] === 1 || data[6] === 2) set(boolOrError(data[8], data[6] === 2));
    } else if (type === RECORD.mergeCells) {
      for (let at = 2; at + 8 <= data.length; at += 8) {
        const [top, bottom, left, right] = [0, 2, 4, 6].map((offset) => data.readUInt16LE(at + offset));
        mergeCells(sheet, [top, left], [bottom, right]);
      }
    } else if (type === RECORD.string && formula) set(stringReader(parts, 0)(), formula);
  }
}

/** The sheets that are not hidden. */
export function readXls(stream: Buffer): Worksheet[] {
  const formats = new NumberFormats();
  const strings: string[] = [];
  const sheets: { start: number; name: string }[] = [];
  for (const { type, parts } of recordsFrom(stream, 0)) {
    const [data] = parts;
    if (type === RECORD.filePass) throw new Refusal('unreadable', ENCRYPTED);
    if (type === RECORD.date1904) formats.isFrom1904 = data[0] === 1;
    else if (type === RECORD.format) formats.patterns.set(data.readUInt16LE(0), stringReader(parts, 2)());
    else if (type === RECORD.xf) formats.ofStyles.push(data.readUInt16LE(2));
    else if (type === RECORD.boundSheet && (data[4] & 3) === 0 && data[5] === 0)
      sheets.push({ start: data.readUInt32LE(0), name: stringReader(parts, 6, 1)() });
    else if (type === RECORD.sst)
      for (const next = stringReader(parts, 8); strings.length < data.readUInt32LE(4); ) strings.push(next());
  }
  return sheets.map(({ start, name }) => {
    const sheet = emptySheet(name);
    readCells(stream, start, sheet, strings, formats);
    return sheet;
  });
}
