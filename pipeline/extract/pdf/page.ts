import { type Line, lineOf, type Piece } from './lines.ts';
import type { Margins } from './margin-numbers.ts';
import { inReadingOrder } from './order.ts';
import type { Sheet } from './sheet.ts';
import { findTables } from './tables/index.ts';
import type { Table } from './tables/table.ts';
import { tidied } from './words.ts';

function tableLine(table: Table, { number: page, height }: Sheet): Line {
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
    endsPage: bottom > 0.7 * height,
    // A long file's words are not all kept in memory.
    table: { ...table, words: new Set() },
  };
}

/** A page's lines and tables, in reading order. */
export function layOut(sheet: Sheet, margins: Margins = []): Line[] {
  const tidy = tidied(sheet);
  const { tables, rest } = findTables(tidy, margins);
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
    return table ? tableLine(table, tidy) : lineOf(pieces, sheet.number);
  });
}
