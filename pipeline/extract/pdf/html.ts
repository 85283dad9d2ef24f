// Writes a PDF's paragraphs as HTML, for the renderer that every format shares.

import { escapeText } from 'entities/escape';
import type { Line } from './lines.ts';
import type { Paragraph } from './paragraphs.ts';
import type { Table } from './tables/table.ts';

/** A dash before an amount is a minus, and a number before another is part of a date. */
const ITEM = /^(?:[•‣◦▪▫●○■□►▶➢⁃]\s*|[-–*]\s+(?![\d\p{Sc}])|(\d{1,3})\.\s+(?!\d+\.))(?=\S)/u;

/** Two numbers that stand far apart must not come to look like one. */
const inline = (text: string): string =>
  escapeText(text.replace(/(?: ?\.){5,}/g, ' … ').replace(/(?<=\d)\t(?=\d)/g, ' | ')).replaceAll('\n', '<br>');

function rowsHtml(rows: readonly string[][], page: number, hasHeader: boolean): string {
  const cellsOf = (cells: string[], name: string): string =>
    cells.map((text) => `<${name}>${escapeText(text)}</${name}>`).join('');
  return rows
    .map((cells, at) => `<tr data-page="${page}">${cellsOf(cells, hasHeader && at === 0 ? 'th' : 'td')}</tr>`)
    .join('');
}

/** The rows of a table that goes on from the page before, less the header that it repeats. Null for another table. */
function continuation(first: Table, last: Line, line: Line): string[][] | null {
  const [before, table] = [last.table, line.table];
  if (
    !before ||
    !table ||
    !last.endsPage ||
    line.page !== last.page + 1 ||
    table.borders.length !== before.borders.length
  )
    return null;
  const hasValue = (cells: string[]): boolean =>
    cells.some((text) => /^\W*\d/.test(text) && !/^(?:19|20)\d\d/.test(text));
  const repeated = table.rows.findIndex(
    (cells, at) => cells.join('\t') !== first.rows[at]?.join('\t') || (at > 0 && hasValue(cells)),
  );
  if (repeated > 0) return table.rows.slice(repeated);
  // The margins of facing pages may differ.
  const isAligned = [0, table.left - before.left].some((shift) =>
    table.borders.every((x, at) => Math.abs(x - shift - before.borders[at]) < 3 * line.size),
  );
  // A new table starts with a header of its own: words where the rows under it have numbers.
  const [head, next] = table.rows.map((cells) => cells.map((text) => /^\W*\d/.test(text)));
  const hasHeader = !head.some(Boolean) && next.some(Boolean);
  return isAligned && !hasHeader && table.rows[0][0] !== first.rows[0][0] ? table.rows : null;
}

/** Keeps track of the lists that are open. An item that is further in than the one before starts a list inside it. */
class Lists {
  readonly #open: { left: number; name: string }[] = [];

  /** Closes the lists whose items are not to the left of this place. */
  closeFrom(left = Number.NEGATIVE_INFINITY): string {
    let html = '';
    while ((this.#open.at(-1)?.left ?? Number.NEGATIVE_INFINITY) > left) html += `</li></${this.#open.pop()?.name}>`;
    return html;
  }

  item({ left, size }: Line, number: string | undefined): string {
    const name = number ? 'ol' : 'ul';
    // Far to the right is another column.
    const isBeside = left > (this.#open.at(-1)?.left ?? left) + 8 * size;
    let html = this.closeFrom(isBeside ? undefined : left + 0.7 * size);
    const list = this.#open.at(-1);
    if (list && list.left > left - 0.7 * size) html += list.name === name ? '</li>' : this.closeFrom(list.left - 0.01);
    if (!html.endsWith('</li>')) {
      this.#open.push({ left, name });
      html += `<${name}>`;
    }
    return `${html}<li${number ? ` value="${number}"` : ''}>`;
  }

  /** What is indented under an item belongs to it. */
  other({ left, first: { size } }: Paragraph): string {
    return this.closeFrom(left > (this.#open.at(-1)?.left ?? left) + 8 * size ? undefined : left - 0.7 * size);
  }
}

/** Each block has the page that it starts on as `data-page`, and its `turns` as `data-turns`. */
export function htmlOf(paragraphs: readonly Paragraph[], levels: ReadonlyMap<Paragraph, number>): string {
  const parts: string[] = [];
  const lists = new Lists();
  let open: Table | undefined;
  for (const [at, paragraph] of paragraphs.entries()) {
    const { text, first, isCode } = paragraph;
    const { page, table } = first;
    const more = open && continuation(open, paragraphs[at - 1].first, first);
    if (more) {
      parts.push(rowsHtml(more, page, false));
      continue;
    }
    if (open) parts.push('</table>');
    open = table;
    const turns = paragraph.turns.length > 0 ? ` data-turns="${paragraph.turns.join(' ')}"` : '';
    const block = (name: string, html: string): string => `<${name} data-page="${page}"${turns}>${html}</${name}>`;
    const level = levels.get(paragraph);
    const item = ITEM.exec(text);
    if (table) parts.push(lists.closeFrom(), '<table>', rowsHtml(table.rows, page, true));
    else if (level) parts.push(lists.closeFrom(), block(`h${level}`, inline(text.replace(/\s+/g, ' '))));
    else if (isCode) parts.push(lists.other(paragraph), block('pre', `\n${escapeText(text)}`));
    else if (item) parts.push(lists.item(first, item[1]), block('p', inline(text.slice(item[0].length))));
    else parts.push(lists.other(paragraph), block('p', inline(text)));
  }
  return parts.join('');
}
