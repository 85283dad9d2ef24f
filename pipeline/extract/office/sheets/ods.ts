import { attributeOf, scanXml } from '../../xml.ts';
import { linked, struck } from '../marks.ts';
import { Refusal } from '../package.ts';
import { addressInFormula, emptySheet, mergeCells, setCell, type Worksheet } from './worksheet.ts';

/** A few bytes can repeat a cell without end. */
const MAX_CELLS = 5_000_000;
const MAX_COLUMNS = 16_384;
const MAX_PARENTS = 20;

/** Gives whether a style, by its name, strikes text out. It is undefined if neither that nor a parent says. */
function strikesIn(xml: string): (style: string | undefined) => boolean | undefined {
  const styles = new Map<string | undefined, { parent?: string; isStruck?: boolean }>();
  let last: { parent?: string; isStruck?: boolean } = {};
  scanXml(xml, {
    open(name, attributes) {
      const lines = ['style', 'type'].flatMap((key) => attributeOf(attributes, `text-line-through-${key}`) ?? []);
      if (lines.length > 0) last.isStruck = !lines.includes('none');
      if (name !== 'style') return;
      last = { parent: attributeOf(attributes, 'parent-style-name') };
      styles.set(attributeOf(attributes, 'name') ?? '', last);
    },
    text() {},
    close(name) {
      if (name === 'style') last = {};
    },
  });
  return (name) => {
    let style = styles.get(name);
    for (let n = 0; n < MAX_PARENTS && style && style.isStruck === undefined; n++) style = styles.get(style.parent);
    return style?.isStruck;
  };
}

/** The sheets that are not hidden. OpenDocument stores what each cell shows. */
export function readOds(xml: string, styles: string): Worksheet[] {
  const strikes = strikesIn(styles + xml.split('<office:body', 1)[0]);
  const sheets: Worksheet[] = [];
  const hidden = new Set<string | undefined>();
  let style: string | undefined;
  let sheet = emptySheet('');
  let [row, column, rows, columns, cells] = [0, 0, 1, 1, 0];
  /** The cell's text, and that of each note or shape that is open inside it. */
  const texts = [''];
  let inParagraph = 0;
  /** The style that each column and the row give their cells, and whether text is struck in each open cell, note and span. */
  let columnStyles: (string | undefined)[] = [];
  let rowStyle: string | undefined;
  const isStruck = [false];
  /** The addresses of the open links, after that of the cell's formula. */
  const addresses = [''];
  const add = (text: string): void => {
    texts[texts.length - 1] += text;
  };
  const isCell = (name: string): boolean => name === 'table-cell' || name === 'covered-table-cell';
  const isNote = (name: string): boolean =>
    /^(?:annotation|frame|custom-shape|rect|ellipse|circle|line|connector|polygon|path|caption|shapes)$/.test(name);
  scanXml(xml, {
    open(name, attributes) {
      const count = (key: string): number => Number(attributeOf(attributes, key) ?? 1);
      const styleName = attributeOf(attributes, 'style-name');
      if (name === 'p') inParagraph++;
      else if (name === 'span') isStruck.push(strikes(styleName) ?? isStruck[isStruck.length - 1]);
      else if (name === 'a') {
        texts.push('');
        addresses.push(attributeOf(attributes, 'href') ?? '');
      } else if (name === 'table-column') {
        const own = attributeOf(attributes, 'default-cell-style-name');
        const end = Math.min(columnStyles.length + count('number-columns-repeated'), MAX_COLUMNS);
        while (columnStyles.length < end) columnStyles.push(own);
      } else if (name === 'style') style = attributeOf(attributes, 'name');
      else if (name === 'table-properties' && attributeOf(attributes, 'display') === 'false') hidden.add(style);
      else if (name === 'table-row')
        [column, rows, rowStyle] = [
          0,
          count('number-rows-repeated'),
          attributeOf(attributes, 'default-cell-style-name'),
        ];
      else if (isCell(name)) {
        [texts[0], columns] = ['', count('number-columns-repeated')];
        isStruck[0] = strikes(styleName ?? rowStyle ?? columnStyles[column]) ?? false;
        addresses[0] = addressInFormula(attributeOf(attributes, 'formula') ?? '');
        const [height, width] = [count('number-rows-spanned'), count('number-columns-spanned')];
        if (height * width > 1) mergeCells(sheet, [row, column], [row + height - 1, column + width - 1]);
      } else if (isNote(name)) {
        texts.push('');
        isStruck.push(false);
      } else if (name === 's' || name === 'tab' || name === 'line-break') add(' ');
      else if (name === 'table') {
        [sheet, row, columnStyles] = [emptySheet(attributeOf(attributes, 'name') ?? ''), 0, []];
        if (!hidden.has(styleName ?? '')) sheets.push(sheet);
      }
    },
    text: (text) => inParagraph > 0 && add(isStruck[isStruck.length - 1] ? struck(text) : text),
    close(name) {
      if (name === 'p') {
        inParagraph--;
        add('\n');
      } else if (name === 'table-row') row += rows;
      else if (name === 'span') isStruck.pop();
      else if (name === 'a') add(linked(texts.pop() as string, addresses.pop() as string));
      else if (isNote(name)) {
        sheet.notes.push(texts.pop() as string);
        isStruck.pop();
      } else if (isCell(name)) {
        const count = texts[0].trim() === '' ? 0 : rows * columns;
        cells += count;
        if (cells > MAX_CELLS) throw new Refusal('too-large', `the workbook has over ${MAX_CELLS} cells`);
        const text = linked(texts[0].trimEnd(), addresses[0]);
        for (let n = 0; n < count; n++) setCell(sheet, row + Math.floor(n / columns), column + (n % columns), text);
        column += columns;
      }
    },
  });
  return sheets;
}
