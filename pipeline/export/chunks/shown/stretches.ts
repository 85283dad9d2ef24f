import MarkdownIt, { type Token } from 'markdown-it';

/** Some whole lines of a Markdown file. `other` is listings, and what lies between blocks. */
export interface Stretch {
  kind: 'inline' | 'html' | 'other';
  text: string;
  /** A block of HTML without the marks of the lists and quotes around it. */
  html: string;
}

/** What is no markup, whatever it looks like: an escaped character, or a code span. */
export const LITERAL = /\\.|(?<!`)(?<ticks>`{1,20})(?!`)[\s\S]{1,4000}?(?<!`)\k<ticks>(?!`)/;

const parser = new MarkdownIt({ html: true }).disable('reference');

const openTables = (html: string): number => html.split(/<table\b/i).length - html.split(/<\/table>/i).length;

/** An empty line ends a block of HTML, but not its table. This gives the line after each table, by its first line. */
function tableEnds(tokens: Token[]): Map<number, number> {
  const ends = new Map<number, number>();
  let [start, depth] = [0, 0];
  for (const { type, map, level, content } of tokens) {
    if (type !== 'html_block' || level > 0 || !map) continue;
    const wasOpen = depth > 0;
    if (!wasOpen) start = map[0];
    depth = Math.max(0, depth + openTables(content));
    if (wasOpen && depth === 0) ends.set(start, map[1]);
  }
  return ends;
}

/** All lines of the Markdown, in order. */
export function* stretchesOf(markdown: string): Generator<Stretch> {
  const lines = markdown.split('\n');
  const tokens: Token[] = [];
  parser.block.parse(markdown, parser, {}, tokens);
  const ends = tableEnds(tokens);
  let done = 0;
  const upTo = (end: number): string => {
    const text = lines.slice(done, end).join('\n');
    done = end;
    return text;
  };
  for (const { type, map, content } of tokens) {
    if (!map || map[0] < done || !/^(?:inline|tr_open|html_block)$/.test(type)) continue;
    if (map[0] > done) yield { kind: 'other', text: upTo(map[0]), html: '' };
    const text = upTo(ends.get(map[0]) ?? map[1]);
    if (type !== 'html_block') yield { kind: 'inline', text, html: '' };
    else if (!ends.has(map[0])) yield { kind: 'html', text, html: content };
    // A table whose cells hold listings cannot be one of Markdown, so it is read block by block.
    else if (!/```|~~~/.test(text)) yield { kind: 'html', text, html: text };
    else {
      done = map[0];
      yield { kind: 'html', text: upTo(map[1]), html: content.replace(/<\/?table\b[^<>]*>/gi, '<div>') };
    }
  }
  if (done < lines.length) yield { kind: 'other', text: upTo(lines.length), html: '' };
}
