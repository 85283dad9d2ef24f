import MarkdownIt, { type Token } from 'markdown-it';

/** A block of Markdown, by its lines. `end` is the line after its last. */
export interface Block {
  kind: 'heading' | 'listing' | 'table' | 'item' | 'quote' | 'prose';
  start: number;
  end: number;
  token: Pick<Token, 'type' | 'info' | 'markup'>;
  /** A heading's level, and its Markdown without its marks. */
  level: number;
  inline: string;
  holdsHeading: boolean;
}

const KINDS: Record<string, Block['kind']> = {
  heading_open: 'heading',
  fence: 'listing',
  code_block: 'listing',
  table_open: 'table',
  list_item_open: 'item',
  blockquote_open: 'quote',
};

const HTML_HEADING = /^\s*<h([1-6])(?:\s[^<>]*)?>((?:(?!<\/h\d).){0,2000})<\/h\1>\s*$/is;

/** What begins a list item or a footnote. */
export const ITEM_MARKER = /^ {0,3}(?:(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?=\S)|[ \t]|$)|\[\^[^\]\s]+\]: )/;

// Without that rule, a link's definition or a footnote is a paragraph, and so belongs to some block.
const parser = new MarkdownIt({ html: true }).disable('reference');

/** How a line starts that may be more than a line of a paragraph. */
const MAY_MARK = /^(?:[\s#>+=|:*_`~<[-]|\d+[.)])/;
const PARAGRAPH = { type: 'paragraph_open', info: '', markup: '' };

/** The blocks of lines without any mark. A plain text has no others, and need not be parsed. */
function paragraphsOf(lines: string[]): Block[] {
  const blocks: Block[] = [];
  for (let start = 0, end = 0; start < lines.length; start = ++end) {
    while (lines[end]) end++;
    if (end > start)
      blocks.push({ kind: 'prose', start, end, token: PARAGRAPH, level: 0, inline: '', holdsHeading: false });
  }
  return blocks;
}

/** The outermost blocks, with a list as its items. A footnote counts as an item. */
export function blocksOf(lines: string[]): Block[] {
  if (!lines.some((line) => MAY_MARK.test(line))) return paragraphsOf(lines);
  const tokens: Token[] = [];
  // The parser would make three tokens of every cell, so it is shown only the first rows of a table.
  const shown = [...lines.keys()].filter((at) => ![0, 1, 2, 3].every((back) => lines[at - back]?.startsWith('|')));
  parser.block.parse(shown.map((at) => lines[at]).join('\n'), parser, {}, tokens);
  const blocks: Block[] = [];
  for (const [at, token] of tokens.entries()) {
    const { type, level } = token;
    const map = token.map?.map((at) => shown[at] ?? lines.length);
    const last = blocks.at(-1);
    if (!map || type.endsWith('list_open')) continue;
    if (level > (type === 'list_item_open' ? 1 : 0) || (last && map[0] < last.end)) {
      if (last && type === 'heading_open') last.holdsHeading = true;
      continue;
    }
    let [start, end] = map;
    while (end > start + 1 && lines[end - 1].trim() === '') end--;
    if (type === 'code_block' && last?.kind === 'item' && last.token.type === 'paragraph_open') last.end = end;
    else {
      const html = type === 'html_block' ? HTML_HEADING.exec(token.content) : null;
      const isNote = lines[start].startsWith('[^') && ITEM_MARKER.test(lines[start]);
      const kind = html ? 'heading' : (KINDS[type] ?? (isNote ? 'item' : 'prose'));
      const inline = html?.[2].trim() ?? tokens[at + 1]?.content ?? '';
      blocks.push({ kind, start, end, token, level: Number(html?.[1] ?? token.tag[1]), inline, holdsHeading: false });
    }
  }
  return blocks;
}

/** The lines of an item without its marker and indentation, and those two. */
export function insideItem([first, ...rest]: string[]): { marker: string; indent: string; lines: string[] } {
  const marker = ITEM_MARKER.exec(first)?.[0] ?? '';
  const width = marker.includes('[') ? 4 : marker.trimEnd() === marker ? marker.length + 1 : marker.length;
  const indentation = new RegExp(`^(?: {0,3}\\t| {0,${width}})`);
  const lines = [first.slice(marker.length), ...rest.map((line) => line.replace(indentation, ''))];
  return { marker: marker.padEnd(width), indent: ' '.repeat(width), lines };
}

/** The code of a listing, and its fence. One that is indented gets a fence. */
export function insideListing(lines: string[], { markup }: Block['token']): { fence: string; code: string } {
  const width = markup ? lines[0].indexOf(markup) : 4;
  const isClosed = markup && lines.length > 1 && new RegExp(`^ {0,3}${markup}+\\s*$`).test(lines[lines.length - 1]);
  const indentation = new RegExp(`^(?:${markup ? '' : ' {0,3}\\t|'} {0,${width}})`);
  const inner = markup ? lines.slice(1, isClosed ? -1 : undefined) : lines;
  const code = inner.map((line) => line.replace(indentation, '')).join('\n');
  let fence = markup || '```';
  while (!markup && code.includes(fence)) fence += fence;
  return { fence, code };
}

export function insideQuote(lines: string[]): string[] {
  return lines.map((line) => line.replace(/^ {0,3}> ?/, ''));
}

/** What a reader sees of some inline Markdown. */
export function plainOf(inline: string): string {
  const [{ children }] = parser.parseInline(inline, {});
  const texts = (children ?? []).map(({ type, content }) => {
    return type === 'html_inline' ? '' : type.endsWith('break') ? ' ' : content;
  });
  return texts.join('').replace(/\s+/g, ' ').trim();
}
