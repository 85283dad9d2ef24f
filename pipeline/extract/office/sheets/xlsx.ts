import { attributeOf, childrenOf, elementsIn, parseXml, scanXml } from '../../xml.ts';
import { commentsOn, runText } from '../comments.ts';
import { type Mark, marked } from '../marks.ts';
import type { Package } from '../package.ts';
import { NumberFormats } from './numbers.ts';
import { emptySheet, mergeCells, type Place, setCell, type Worksheet } from './worksheet.ts';

const POSITIONS: Record<string, Mark> = { superscript: 'raised', subscript: 'lowered' };

/** Calls `take` at the end of each element of a name, with its text and its formula. Phonetic guides are left out. */
function scanTexts(
  xml: string,
  unit: string,
  take: (text: string, formula: string) => void,
  open?: Parameters<typeof scanXml>[1]['open'],
): void {
  let [text, formula, isText, isFormula, isGuide] = ['', '', false, false, false];
  let mark: Mark | undefined;
  scanXml(xml, {
    open(name, attributes) {
      if (name === unit) [text, formula] = ['', ''];
      else if (name === 'rPh') isGuide = true;
      else if (name === 'vertAlign') mark = POSITIONS[attributes.val ?? ''];
      isText = !isGuide && (name === 't' || name === 'v');
      isFormula = name === 'f';
      open?.(name, attributes);
    },
    text(part) {
      if (isFormula) formula += part;
      if (isText) text += mark ? marked(mark, part) : part;
    },
    close(name) {
      isText = false;
      isFormula = false;
      if (name === 'rPh') isGuide = false;
      else if (name === 'r') mark = undefined;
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

function readCells(xml: string, sheet: Worksheet, strings: readonly string[], formats: NumberFormats): void {
  if (!/(?:<\/[\w:]*sheet>|\/>)\s*$/.test(xml.slice(-200))) throw new Error(`the sheet ${sheet.name} breaks off`);
  let [row, column, type, style] = [-1, -1, 'n', 0];
  const shown = (value: string, formula: string): string => {
    // Scripts write formulas without working them out.
    if (value === '') return formula && type !== 'str' ? `=${formula}` : '';
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return value === '1' || value === 'true' ? 'TRUE' : 'FALSE';
    return type === 'n' && Number.isFinite(Number(value)) ? formats.show(Number(value), style) : value;
  };
  scanTexts(
    xml,
    'c',
    (value, formula) => setCell(sheet, row, column, shown(value, formula)),
    (name, { r, t, s, ref }) => {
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
  for (const { attribs } of elementsIn(styles, 'cellXfs').flatMap(childrenOf))
    formats.ofStyles.push(Number(attribs.numFmtId ?? 0));
  const strings: string[] = [];
  const shared = file.find(main, 'sharedStrings');
  if (shared) scanTexts(file.required(shared), 'si', (text) => strings.push(text));

  const paths = new Map(file.related(main).map(({ id, path }) => [id, path]));
  const shown = elementsIn(workbook, 'sheet').filter(({ attribs }) => (attribs.state ?? 'visible') === 'visible');
  return shown.map(({ attribs }) => {
    const path = paths.get(attributeOf(attribs, 'id') ?? '') ?? '';
    const sheet = emptySheet(attribs.name);
    readCells(file.required(path), sheet, strings, formats);
    const boxes = elementsIn(parseXml(file.text(file.find(path, 'drawing'))), 'txBody').map(runText);
    sheet.notes = [...boxes.filter(Boolean), ...commentsOn(file, path, main).map(({ text }) => text)];
    return sheet;
  });
}
