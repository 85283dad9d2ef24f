// Writes a PDF's paragraphs as HTML, for the renderer that every format shares.

import { escapeText } from 'entities/escape';
import type { Line } from './lines.ts';
import type { Paragraph } from './paragraphs.ts';
import { OpenTable } from './tables/html.ts';

/** A dash before an amount is a minus, and a number before another is part of a date. */
const ITEM = /^(?:[•‣◦▪▫●○■□►▶➢⁃]\s*|[-–*]\s+(?![\d\p{Sc}])|(\d{1,3})\.\s+(?!\d+\.))(?=\S)/u;

/** Two numbers that stand far apart must not come to look like one. */
const inline = (text: string): string =>
  escapeText(text.replace(/(?: ?\.){5,}/g, ' … ').replace(/(?<=\d)\t(?=\d)/g, ' | ')).replaceAll('\n', '<br>');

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
  let open: OpenTable | undefined;
  for (const paragraph of paragraphs) {
    const { text, first, isCode } = paragraph;
    const { page, table } = first;
    if (open?.takes(first)) continue;
    if (open) parts.push(open.html());
    open = table && new OpenTable(table, first);
    const turns = paragraph.turns.length > 0 ? ` data-turns="${paragraph.turns.join(' ')}"` : '';
    const block = (name: string, html: string): string => `<${name} data-page="${page}"${turns}>${html}</${name}>`;
    const level = levels.get(paragraph);
    const item = ITEM.exec(text);
    if (table) parts.push(lists.closeFrom());
    else if (level) parts.push(lists.closeFrom(), block(`h${level}`, inline(text.replace(/\s+/g, ' '))));
    else if (isCode) parts.push(lists.other(paragraph), block('pre', `\n${escapeText(text)}`));
    else if (item) parts.push(lists.item(first, item[1]), block('p', inline(text.slice(item[0].length))));
    else parts.push(lists.other(paragraph), block('p', inline(text)));
  }
  return parts.join('') + (open?.html() ?? '');
}
