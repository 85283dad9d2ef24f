// Elements that have the roles of a table become one.

import { NO_ATTRIBUTES } from '../attributes.ts';
import { childElements, createElement, type Element, rename } from '../tree.ts';
import type { Edits } from './edits.ts';

const CELLS = new Map([
  ['cell', 'td'],
  ['gridcell', 'td'],
  ['columnheader', 'th'],
  ['rowheader', 'th'],
]);

export function isAriaTable({ name, attributes: { role } }: Element): boolean {
  return (role === 'table' || role === 'grid' || role === 'treegrid') && name !== 'table';
}

const isRow = ({ attributes }: Element): boolean => attributes.role === 'row';
const isCell = ({ attributes }: Element): boolean => CELLS.has(attributes.role ?? '');

/** The outermost elements that pass the test, outside inner tables. Those around them are added to `wrappers`. */
function partsOf(outer: Element, test: (element: Element) => boolean, wrappers: Element[], found: Element[] = []) {
  for (const child of childElements(outer)) {
    const before = found.length;
    if (test(child)) found.push(child);
    else if (child.name !== 'table' && !isAriaTable(child) && partsOf(child, test, wrappers, found).length > before)
      wrappers.push(child);
  }
  return found;
}

function makeCell(edits: Edits, cell: Element): void {
  const { name, attributes, children } = cell;
  // These tags say something of their own.
  if (/^(a|code|pre)$/.test(name))
    edits.setChildren(cell, [createElement(name, name === 'a' ? attributes : NO_ATTRIBUTES, children)]);
  rename(cell, CELLS.get(attributes.role as string) as string);
  for (const span of ['colspan', 'rowspan']) {
    const value = attributes.other(`aria-${span}`);
    if (value) attributes.add(span, value);
  }
}

export function makeTable(edits: Edits, table: Element): void {
  const wrappers: Element[] = [];
  const rows = partsOf(table, isRow, wrappers);
  const cells = rows.map((row) => partsOf(row, isCell, wrappers));
  if (cells.every(({ length }) => length < 2)) return;
  rename(table, 'table');
  for (const row of rows) rename(row, 'tr');
  for (const cell of cells.flat()) makeCell(edits, cell);
  for (const wrapper of wrappers) edits.replace(wrapper, wrapper.children);
}
