import type { HeldText } from '../../corpus/records/coverage.ts';
import { holdWords } from './held.ts';
import { type Line, lineOf, type Piece } from './lines.ts';
import type { Margins } from './margin-numbers.ts';
import { inReadingOrder } from './order.ts';
import type { Sheet } from './sheet.ts';
import { withSideways } from './sideways.ts';
import { findTables } from './tables/index.ts';
import type { Table } from './tables/table.ts';
import { tidied } from './words.ts';

function tableLine(table: Table, { number: page, height }: Sheet): Line {
  const { left, top, right, bottom, rows, size } = table;
  const text = rows.map((cells) => cells.join('\t')).join('\n');
  return {
    text,
    page,
    pageHeight: height,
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
    font: '',
    colour: 0,
    isUniform: false,
    heading: 0,
    endsPage: bottom > 0.7 * height,
    // A long file's words are not all kept in memory.
    table: { ...table, words: new Set() },
  };
}

/** A page's lines and tables, in reading order. */
export function layOut(sheet: Sheet, margins: Margins = [], held?: HeldText): Line[] {
  const tidy = tidied(sheet);
  const { tables, rest } = findTables(tidy, margins);
  if (held) holdWords(held, tidy.words, margins);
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
  const isUpright = ({ words }: Piece): boolean => words[0].angle === 0;
  const lines = inReadingOrder([...rest.filter(isUpright), ...standIns.keys()], tidy.height).map(
    ({ pieces, isNote }): Line => {
      const table = standIns.get(pieces[0]);
      if (table) return tableLine(table, tidy);
      return isNote ? { ...lineOf(pieces, tidy), aside: 'note' } : lineOf(pieces, tidy);
    },
  );
  return withSideways(
    lines,
    rest.flatMap((piece) => (isUpright(piece) ? [] : piece.words)),
    tidy,
  );
}
