import { type Line, lineOf, type Piece } from './lines.ts';
import { inReadingOrder } from './order.ts';
import type { Sheet } from './sheet.ts';
import { findTables } from './tables/index.ts';
import type { Table } from './tables/table.ts';
import { tidied } from './words.ts';

function tableLine(table: Table, page: number): Line {
  const { left, top, right, bottom, rows, size } = table;
  const text = rows.map((cells) => cells.join('\t')).join('\n');
  return {
    text,
    page,
    left,
    top,
    right,
    bottom,
    y: top,
    size,
    advance: 0,
    monospace: false,
    rightToLeft: false,
    bold: false,
    heading: 0,
    // A long file's words are not all kept in memory.
    table: { ...table, words: new Set() },
  };
}

/** A page's lines and tables, in reading order. */
export function layOut(sheet: Sheet): Line[] {
  const { tables, rest } = findTables(tidied(sheet));
  const standIns = new Map(
    tables.map((table): [Piece, Table] => [
      {
        left: table.left,
        top: table.top,
        right: table.right,
        bottom: table.bottom,
        size: table.size,
        words: [],
        rightToLeft: false,
      },
      table,
    ]),
  );
  return inReadingOrder([...rest, ...standIns.keys()]).map((pieces) => {
    const table = standIns.get(pieces[0]);
    return table ? tableLine(table, sheet.number) : lineOf(pieces, sheet.number);
  });
}
