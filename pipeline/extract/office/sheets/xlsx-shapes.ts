// What lies on an xlsx sheet: checkboxes, text boxes, diagrams and the titles of charts.

import { attributeOf, type Element, elementsIn, parseXml, textIn } from '../../xml.ts';
import { runText } from '../comments.ts';
import type { Package } from '../package.ts';
import { outlineOf } from '../smart-art.ts';
import { addCheckbox, type Worksheet } from './worksheet.ts';

const CHECKBOX = /^(?:checkbox|radio)$/i;
/** The usual height of a row, in the pixels by which an anchor is offset. */
const ROW_PIXELS = 20;

/** Gives their labels. */
function addCheckboxes(sheet: Worksheet, file: Package, path: string): string[] {
  const partsOf = (kind: string, name: string): Element[] =>
    file
      .related(path)
      .filter(({ type }) => type === kind)
      // Excel's drawings are XML but for their line breaks.
      .flatMap((part) => elementsIn(parseXml(file.text(part.path).replaceAll('<br>', ' ')), name));
  const isBox = (element: Element | undefined, key: string): boolean =>
    CHECKBOX.test(attributeOf(element?.attribs ?? {}, key) ?? '');
  const boxes = partsOf('vmlDrawing', 'shape').filter((shape) =>
    isBox(elementsIn(shape, 'ClientData')[0], 'ObjectType'),
  );
  // LibreOffice says only here which are checked. Excel says it in the drawing too, and lists these in any order.
  const controls = partsOf('ctrlProp', 'formControlPr').filter((control) => isBox(control, 'objectType'));
  const isInDrawing = boxes.some((shape) => elementsIn(shape, 'Checked').length > 0);
  return boxes.map((shape, at) => {
    const [label, anchor, state] = ['textbox', 'Anchor', 'Checked'].map((name) =>
      textIn(elementsIn(shape, name)[0]).replace(/\s+/g, ' '),
    );
    const [column, , top, topOffset, , , bottom, bottomOffset] = anchor.split(',').map(Number);
    const within = (pixels: number): number => Math.min(pixels / ROW_PIXELS, 0.99);
    const row = Math.floor((top + within(topOffset) + bottom + within(bottomOffset)) / 2);
    const isChecked = isInDrawing ? state === '1' : controls[at]?.attribs.checked === 'Checked';
    addCheckbox(sheet, row >= 0 && column >= 0 ? [row, column] : undefined, isChecked, label);
    return label;
  });
}

/** Adds them to a sheet that has its cells. */
export function addShapes(sheet: Worksheet, file: Package, path: string): void {
  const labels = new Set(addCheckboxes(sheet, file, path));
  const drawing = file.find(path, 'drawing');
  const boxes = elementsIn(parseXml(file.text(drawing)), 'txBody').map(runText);
  const others = file.related(drawing).flatMap(({ type, path: part }) => {
    if (type === 'diagramData') return outlineOf(file.text(part)).map(({ text }) => text);
    return type === 'chart' ? elementsIn(parseXml(file.text(part)), 'rich').map(runText) : [];
  });
  sheet.notes = sheet.notes.concat([...boxes.filter((text) => !labels.has(text)), ...others].filter(Boolean));
}
