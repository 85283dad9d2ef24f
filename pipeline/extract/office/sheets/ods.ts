import { attributeOf, scanXml } from '../../xml.ts';
import { Refusal } from '../package.ts';
import { emptySheet, mergeCells, setCell, type Worksheet } from './worksheet.ts';

/** A few bytes can repeat a cell without end. */
const MAX_CELLS = 5_000_000;

/** The sheets that are not hidden. OpenDocument stores what each cell shows. */
export function readOds(xml: string): Worksheet[] {
  const sheets: Worksheet[] = [];
  const hidden = new Set<string | undefined>();
  let style: string | undefined;
  let sheet = emptySheet('');
  let [row, column, rows, columns, cells] = [0, 0, 1, 1, 0];
  /** The cell's text, and that of each note or shape that is open inside it. */
  const texts = [''];
  let inParagraph = 0;
  const add = (text: string): void => {
    texts[texts.length - 1] += text;
  };
  const isCell = (name: string): boolean => name === 'table-cell' || name === 'covered-table-cell';
  const isNote = (name: string): boolean =>
    /^(?:annotation|frame|custom-shape|rect|ellipse|circle|line|connector|polygon|path|caption)$/.test(name);
  scanXml(xml, {
    open(name, attributes) {
      const count = (key: string): number => Number(attributeOf(attributes, key) ?? 1);
      if (name === 'p') inParagraph++;
      else if (name === 'style') style = attributeOf(attributes, 'name');
      else if (name === 'table-properties' && attributeOf(attributes, 'display') === 'false') hidden.add(style);
      else if (name === 'table-row') [column, rows] = [0, count('number-rows-repeated')];
      else if (isCell(name)) {
        [texts[0], columns] = ['', count('number-columns-repeated')];
        const [height, width] = [count('number-rows-spanned'), count('number-columns-spanned')];
        if (height * width > 1) mergeCells(sheet, [row, column], [row + height - 1, column + width - 1]);
      } else if (isNote(name)) texts.push('');
      else if (name === 's' || name === 'tab' || name === 'line-break') add(' ');
      else if (name === 'table') {
        [sheet, row] = [emptySheet(attributeOf(attributes, 'name') ?? ''), 0];
        if (!hidden.has(attributeOf(attributes, 'style-name') ?? '')) sheets.push(sheet);
      }
    },
    text: (text) => inParagraph > 0 && add(text),
    close(name) {
      if (name === 'p') {
        inParagraph--;
        add('\n');
      } else if (name === 'table-row') row += rows;
      else if (isNote(name)) sheet.notes.push(texts.pop() as string);
      else if (isCell(name)) {
        const count = texts[0].trim() === '' ? 0 : rows * columns;
        cells += count;
        if (cells > MAX_CELLS) throw new Refusal('too-large', `the workbook has over ${MAX_CELLS} cells`);
        for (let n = 0; n < count; n++) setCell(sheet, row + Math.floor(n / columns), column + (n % columns), texts[0]);
        column += columns;
      }
    },
  });
  return sheets;
}
