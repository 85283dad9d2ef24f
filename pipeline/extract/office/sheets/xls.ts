// The Workbook stream of Excel 97 to 2003, as [MS-XLS] defines it. No maintained library gives its cells' formats.

import { linked, type Mark, marked, struck } from '../marks.ts';
import { ENCRYPTED, Refusal } from '../package.ts';
import { NumberFormats } from './numbers.ts';
import { emptySheet, inCellFont, linkCells, mergeCells, OWN_FONTS, setCell, type Worksheet } from './worksheet.ts';
import { addressIn, hyperlinkIn } from './xls-links.ts';
import { recordsFrom, stringReader, type XlsRecord, type XlsString } from './xls-records.ts';
import { addShapes, isOfShape } from './xls-shapes.ts';

const RECORD = {
  formula: 0x06,
  date1904: 0x22,
  filePass: 0x2f,
  font: 0x31,
  boundSheet: 0x85,
  mulRk: 0xbd,
  xf: 0xe0,
  mergeCells: 0xe5,
  sst: 0xfc,
  labelSst: 0xfd,
  link: 0x1b8,
  number: 0x203,
  label: 0x204,
  boolErr: 0x205,
  string: 0x207,
  rk: 0x27e,
  format: 0x41e,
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

const POSITIONS: (Mark | undefined)[] = [undefined, 'raised', 'lowered'];

interface Font {
  isStruck: boolean;
  mark?: Mark;
}

/** What the sheets of a workbook share. */
interface Shared {
  strings: string[];
  formats: NumberFormats;
  /** Whether each cell style strikes its text. */
  strikes: boolean[];
}

function withFonts({ text, runs }: XlsString, fonts: readonly Font[]): string {
  if (runs.length === 0) return text;
  let from = runs[0].at;
  const parts = runs.map(({ font }, n) => {
    const to = Math.max(from, runs[n + 1]?.at ?? text.length);
    const { isStruck, mark } = fonts[font] ?? {};
    const own = mark && to > from ? marked(mark, text.slice(from, to)) : text.slice(from, to);
    from = to;
    return isStruck ? struck(own) : own;
  });
  return text.slice(0, runs[0].at) + OWN_FONTS + parts.join('');
}

/** A number in four bytes: an integer or the top of a double, perhaps in hundredths. */
function rkNumber(rk: number): number {
  const double = Buffer.alloc(8);
  double.writeInt32LE(rk & ~3, 4);
  return (rk & 2 ? rk >> 2 : double.readDoubleLE()) / (rk & 1 ? 100 : 1);
}

const boolOrError = (value: number, isError: boolean): string =>
  isError ? (ERRORS[value] ?? '#N/A') : value ? 'TRUE' : 'FALSE';

function readCells(stream: Buffer, start: number, sheet: Worksheet, { strings, formats, strikes }: Shared): void {
  let formula: Buffer | undefined;
  const shapes: XlsRecord[] = [];
  const whole = ({ text, isCut }: Omit<XlsString, 'runs'>): string => {
    sheet.isDamaged ||= isCut;
    return text;
  };
  for (const { type, parts } of recordsFrom(stream, start)) {
    const [data] = parts;
    const set = (text: string, cell = data, offset = 0): void => {
      const link = cell === formula ? hyperlinkIn(cell) : null;
      const shown = inCellFont(link?.label ?? text, strikes[cell.readUInt16LE(4 + 6 * offset)]);
      setCell(
        sheet,
        cell.readUInt16LE(0),
        cell.readUInt16LE(2) + offset,
        link && shown ? linked(shown, link.address) : shown,
      );
    };
    if (type === RECORD.formula) formula = data;
    if (type === RECORD.labelSst) {
      const text = strings[data.readUInt32LE(6)];
      set(whole({ text: text ?? '', isCut: text === undefined }));
    } else if (type === RECORD.label) set(whole(stringReader(parts, 6)()));
    else if (type === RECORD.boolErr) set(boolOrError(data[6], data[7] === 1));
    else if (type === RECORD.rk || type === RECORD.mulRk) {
      for (let at = 4; at + 6 <= data.length; at += 6)
        set(formats.show(rkNumber(data.readInt32LE(at + 2)), data.readUInt16LE(at)), data, (at - 4) / 6);
    } else if (type === RECORD.number || (type === RECORD.formula && data.readUInt16LE(12) !== 0xffff)) {
      set(formats.show(data.readDoubleLE(6), data.readUInt16LE(4)));
    } else if (type === RECORD.formula) {
      // A result that is a text follows in a record of its own.
      if (data[6] === 1 || data[6] === 2) set(boolOrError(data[8], data[6] === 2));
    } else if (type === RECORD.mergeCells) {
      for (let at = 2; at + 8 <= data.length; at += 8) {
        const [top, bottom, left, right] = [0, 2, 4, 6].map((offset) => data.readUInt16LE(at + offset));
        mergeCells(sheet, [top, left], [bottom, right]);
      }
    } else if (type === RECORD.string && formula) set(whole(stringReader(parts, 0)()), formula);
    else if (type === RECORD.link && data.length >= 8) {
      const [top, bottom, left, right] = [0, 2, 4, 6].map((offset) => data.readUInt16LE(offset));
      linkCells(sheet, [top, left], [bottom, right], addressIn(Buffer.concat(parts)));
    } else if (isOfShape(type)) shapes.push({ type, parts });
  }
  addShapes(sheet, shapes);
}

/** The sheets that are not hidden. */
export function readXls(stream: Buffer): Worksheet[] {
  const formats = new NumberFormats();
  const strings: string[] = [];
  const [fonts, strikes]: [Font[], boolean[]] = [[], []];
  const sheets: { start: number; name: string }[] = [];
  for (const { type, parts } of recordsFrom(stream, 0)) {
    const [data] = parts;
    if (type === RECORD.filePass) throw new Refusal('unreadable', ENCRYPTED);
    if (type === RECORD.date1904) formats.isFrom1904 = data[0] === 1;
    else if (type === RECORD.format) {
      const { text, isCut } = stringReader(parts, 2)();
      if (text && !isCut) formats.patterns.set(data.readUInt16LE(0), text);
    } else if (type === RECORD.font) {
      // No font has the number 4.
      fonts[fonts.length === 4 ? 5 : fonts.length] = { isStruck: (data[2] & 8) > 0, mark: POSITIONS[data[8]] };
    } else if (type === RECORD.xf) {
      formats.ofStyles.push(data.readUInt16LE(2));
      strikes.push(fonts[data.readUInt16LE(0)]?.isStruck ?? false);
    } else if (type === RECORD.boundSheet && (data[4] & 3) === 0 && data[5] === 0)
      sheets.push({ start: data.readUInt32LE(0), name: stringReader(parts, 6, 1)().text });
    else if (type === RECORD.sst) {
      const next = stringReader(parts, 8);
      for (let string = next(); !string.isCut; string = next()) strings.push(withFonts(string, fonts));
    }
  }
  return sheets.map(({ start, name }) => {
    const sheet = emptySheet(name);
    readCells(stream, start, sheet, { strings, formats, strikes });
    return sheet;
  });
}
