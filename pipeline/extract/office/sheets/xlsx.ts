import { attributeOf, childrenOf, elementsIn, parseXml, scanXml } from '../../xml.ts';
import { commentsOn } from '../comments.ts';
import { linked, type Mark, marked, struck } from '../marks.ts';
import type { Package } from '../package.ts';
import { NumberFormats } from './numbers.ts';
import {
  addressInFormula,
  emptySheet,
  inCellFont,
  linkCells,
  mergeCells,
  OWN_FONTS,
  type Place,
  setCell,
  type Worksheet,
} from './worksheet.ts';
import { addShapes } from './xlsx-shapes.ts';

const POSITIONS: Record<string, Mark> = { superscript: 'raised', subscript: 'lowered' };

/** What the sheets of a workbook share. */
interface Shared {
  strings: string[];
  formats: NumberFormats;
  /** Whether each cell style strikes its text. */
  strikes: boolean[];
}

const isOn = (value = '1'): boolean => value === '1' || value === 'true';

/** Calls `take` at the end of each element of a name, with its text and its formula. Phonetic guides are left out. */
function scanTexts(
  xml: string,
  unit: string,
  take: (text: string, formula: string) => void,
  open?: Parameters<typeof scanXml>[1]['open'],
): void {
  let [text, formula, isText, isFormula, isGuide] = ['', '', false, false, false];
  let mark: Mark | undefined;
  let [isStruck, hasFonts] = [false, false];
  scanXml(xml, {
    open(name, attributes) {
      if (name === unit) [text, formula, hasFonts] = ['', '', false];
      else if (name === 'rPr' && !hasFonts) [text, hasFonts] = [text + OWN_FONTS, true];
      else if (name === 'strike') isStruck = isOn(attributes.val);
      else if (name === 'rPh') isGuide = true;
      else if (name === 'vertAlign') mark = POSITIONS[attributes.val ?? ''];
      isText = !isGuide && (name === 't' || name === 'v');
      isFormula = name === 'f';
      open?.(name, attributes);
    },
    text(part) {
      if (isFormula) formula += part;
      if (!isText) return;
      const own = mark ? marked(mark, part) : part;
      text += isStruck ? struck(own) : own;
    },
    close(name) {
      isText = false;
      isFormula = false;
      if (name === 'rPh') isGuide = false;
      else if (name === 'r') [mark, isStruck] = [undefined, false];
      else if (name === unit)
        take(
          text.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
          formula,
        );
    },
  });
}

/** A reference such as `B7`, counted from 0. */
function placeOf(reference: string): Place {
  const column = [...reference.replace(/\d/g, '')].reduce(
    (sum, letter) => 26 * sum + Number.parseInt(letter, 36) - 9,
    0,
  );
  return [Number(reference.replace(/\D/g, '')) - 1, column - 1];
}

function readCells(
  xml: string,
  sheet: Worksheet,
  { strings, formats, strikes }: Shared,
  addresses: Map<string, string>,
): void {
  if (!/(?:<\/[\w:]*sheet>|\/>)\s*$/.test(xml.slice(-200))) throw new Error(`the sheet ${sheet.name} breaks off`);
  let [row, column, type, style] = [-1, -1, 'n', 0];
  const shown = (value: string, formula: string): string => {
    // Scripts write formulas without working them out.
    if (value === '') return formula && type !== 'str' ? `=${formula}` : '';
    sheet.isDamaged ||= type === 's' && strings[Number(value)] === undefined;
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return isOn(value) ? 'TRUE' : 'FALSE';
    return type === 'n' && Number.isFinite(Number(value)) ? formats.show(Number(value), style) : value;
  };
  scanTexts(
    xml,
    'c',
    (value, formula) => {
      const address = formula && addressInFormula(formula);
      // The label of a link that was never worked out is the last text in its formula.
      const label = address && value === '' ? /"([^"]*)"\s*\)$/.exec(formula)?.[1] : undefined;
      const text = inCellFont(label ?? shown(value, formula), strikes[style]);
      setCell(sheet, row, column, text && linked(text, address));
    },
    (name, attributes) => {
      const { r, t, s, ref, location } = attributes;
      if (name === 'hyperlink' && ref) {
        const [first, last = first] = ref.split(':', 2).map(placeOf);
        const target = addresses.get(attributeOf(attributes, 'id') ?? '') ?? '';
        linkCells(sheet, first, last, location ? `${target}#${location}` : target);
      }
      if (name === 'mergeCell' && ref?.includes(':'))
        mergeCells(sheet, ...(ref.split(':', 2).map(placeOf) as [Place, Place]));
      if (name === 'row') [row, column] = [r ? Number(r) - 1 : row + 1, -1];
      if (name !== 'c') return;
      column = r ? placeOf(r)[1] : column + 1;
      [type, style] = [t ?? 'n', Number(s ?? 0)];
    },
  );
}

/** The sheets that are not hidden. */
export function readXlsx(file: Package, main: string): Worksheet[] {
  const workbook = parseXml(file.text(main));
  const styles = parseXml(file.text(file.find(main, 'styles')));
  const formats = new NumberFormats();
  formats.isFrom1904 = /^(?:1|true)$/.test(elementsIn(workbook, 'workbookPr')[0]?.attribs.date1904 ?? '');
  for (const { attribs } of elementsIn(styles, 'numFmts').flatMap(childrenOf))
    formats.patterns.set(Number(attribs.numFmtId), attribs.formatCode);
  const fonts = elementsIn(styles, 'fonts').flatMap(childrenOf);
  const struckFonts = fonts.map((font) => elementsIn(font, 'strike').some(({ attribs }) => isOn(attribs.val)));
  const strikes: boolean[] = [];
  for (const { attribs } of elementsIn(styles, 'cellXfs').flatMap(childrenOf)) {
    formats.ofStyles.push(Number(attribs.numFmtId ?? 0));
    strikes.push(struckFonts[Number(attribs.fontId ?? 0)] ?? false);
  }
  const strings: string[] = [];
  const shared = file.find(main, 'sharedStrings');
  if (shared) scanTexts(file.required(shared), 'si', (text) => strings.push(text));

  const paths = new Map(file.related(main).map(({ id, path }) => [id, path]));
  const shown = elementsIn(workbook, 'sheet').filter(({ attribs }) => (attribs.state ?? 'visible') === 'visible');
  return shown.map(({ attribs }) => {
    const path = paths.get(attributeOf(attribs, 'id') ?? '') ?? '';
    const sheet = emptySheet(attribs.name);
    const addresses = new Map(file.related(path).map(({ id, target }) => [id, target]));
    readCells(file.required(path), sheet, { strings, formats, strikes }, addresses);
    addShapes(sheet, file, path);
    sheet.notes = sheet.notes.concat(commentsOn(file, path, main).map(({ text }) => text));
    return sheet;
  });
}
